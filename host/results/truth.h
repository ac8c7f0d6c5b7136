// Holding decoded times against the simulator's truth.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "host/timing/decoder.h"

namespace tickmesh::host {

// The global cycle of each PE's first and last marker, in row-major order. Only a simulation knows them.
struct Truth {
  std::vector<std::uint64_t> start;
  std::vector<std::uint64_t> end;
};

struct TruthCheck {
  double mean_cycles = 0;  // the true figures, for one repeat
  double span_cycles = 0;
  Cycles worst_error;                // the largest error in any PE's duration, over the whole timed region
  std::optional<Cycles> span_error;  // decoded less true, likewise
  std::vector<Finding> findings;     // any error at all is one
};

// With jitter, a PE that is stalled as the sync wave arrives takes its reference late. No decoder can know that, here
// or on silicon, so a wrong span is then only a warning.
TruthCheck check_against_truth(const Decoded& decoded, const Truth& truth, bool jitter = false);

}  // namespace tickmesh::host
