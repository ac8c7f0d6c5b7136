// Decoding a dump that has no truth, with the checks that its own stamps allow.
#pragma once

#include "host/results/run_folder.h"
#include "host/timing/decoder.h"

namespace tickmesh::host {

// Like decode(), with more findings. Those that fail take their PEs out of the figures; no value is ever changed.
Decoded decode_and_inspect(const Dump& dump);

// Inspects the stamps only if the run has no truth to hold them against.
Decoded decode_run(const RunRecord& run);

}  // namespace tickmesh::host
