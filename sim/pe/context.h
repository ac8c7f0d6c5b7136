// What a PE needs from the mesh around it, and what it reports back.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/copy.h"
#include "sim/fabric/fabric.h"
#include "sim/pe/activation.h"
#include "sim/pe/costs.h"
#include "sim/pe/counter_read.h"
#include "sim/pe/jitter.h"

namespace tickmesh::sim {

struct Launch {
  Cycle issued = 0;  // at the north-west corner
  int symbol = 0;
  std::vector<std::uint32_t> arguments;
};

// The commands that the host link has put on the wafer.
struct IssuedCommands {
  std::vector<Launch> launches;
  Copy copy;  // the one under way
  bool copy_reads = false;
  Cycle copy_issued = 0;
};

// What is the same for every PE and thread.
struct Setup {
  const Program& program;
  Costs costs;
  FabricTiming timing;
  std::span<const VectorKernel> kernels;
  std::span<const std::uint64_t> counter_offsets;  // for each PE, or empty
  bool offsets_only_at_startup = false;
  int stream_buffer = 0;  // wavelets that a host stream holds at the west edge, beyond the PE's queue
  int west_buffer = 0;    // and what buffer columns add, for each PE
  int east_buffer = 0;
  Cycle run_ahead = 1;  // how far a PE may get ahead of the mesh through private work
  bool reports_long_moves = false;
  std::optional<Jitter> jitter{};
  IssuedCommands commands{};
};

// A PE has taken up the copy under way, or has moved a word of its stream.
struct CopyNews {
  Cycle cycle = 0;
  TileIndex tile = 0;
};

struct LogLine {
  Cycle cycle = 0;
  TileIndex tile = 0;
  std::string text;
  std::string warning_topic{};  // empty for what a kernel printed; one warning on a topic is enough
};

// One for each thread.
struct Context {
  const Setup& setup;
  Fabric& fabric;
  const Program& program = setup.program;
  const Costs& costs = setup.costs;
  const IssuedCommands& commands = setup.commands;

  bool started = false;  // the start-up functions have all run
  Cycle now = 0;
  Cycle last_work = 0;                  // the latest cycle that any PE has been, or is known to be, busy until
  Cycle main_cycles = 0;                // that main threads have run for, since this was cleared
  bool irregular = false;               // since this was cleared, some PE has done more than move a Mover's word
  std::vector<TileIndex> long_moves{};  // PEs that have begun one
  std::vector<CopyNews> copy_news{};
  std::vector<CounterRead> counter_reads{};
  std::vector<LogLine> log{};
  std::vector<std::unique_ptr<Activation>> spare_activations{};
};

}  // namespace tickmesh::sim
