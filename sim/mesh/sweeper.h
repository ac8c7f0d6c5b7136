// One thread's way through a window of cycles.
//
// Stepping a large mesh one cycle at a time streams all of its state through the cache in every cycle. But a band
// needs only its neighbours' last cycle, so a window can be swept along diagonals instead: band b takes the window's
// step k on diagonal b + k. Each band then comes from memory once for the whole window. A few diagonals go together,
// step by step, so that a band takes that many steps before it leaves the core's own cache.
#pragma once

#include <exception>
#include <utility>
#include <vector>

#include "sim/mesh/baton.h"
#include "sim/mesh/options.h"
#include "sim/mesh/steady_flows.h"

namespace tickmesh::sim {

inline constexpr Cycle longest_window = 32;

struct Window {
  Cycle begin = 0;
  Cycle end = 0;
  Cycle horizon = 0;  // as in Stepper::run
};

struct Fault {
  Cycle cycle = never;
  std::size_t band = 0;
  std::exception_ptr error;

  bool operator<(const Fault& other) const { return std::pair{cycle, band} < std::pair{other.cycle, other.band}; }
};

// How many diagonals go together.
std::size_t diagonals_together(const PeArray& pes);

// What all sweepers know of each band, in flat arrays.
struct Bands {
  explicit Bands(const PeArray& pes)
      : wavelets_due(pes.band_count(), never), flows(pes.band_count(), SteadyFlows(pes.band_tiles())) {}

  std::vector<Cycle> wavelets_due;
  std::vector<SteadyFlows> flows;
};

class alignas(64) Sweeper {
 public:
  // `shared` has the native engine, in the same bands as `pes`.
  Sweeper(const Context& shared, PeArray& pes, Bands& bands, const Options& options);

  [[nodiscard]] Cycle due(std::size_t band) const { return std::min(pes_.due(band), bands_.wavelets_due[band]); }

  // Takes every step that is due in the window, given at least every band that is. It keeps the earliest fault, and
  // throws none.
  void sweep(Window window, const ActiveSet& live);

  // Likewise for one of a relay's windows, which are numbered from 0. It keeps far enough behind `leader`, which has
  // the window before, that no band is near both. That window is at most a cycle longer.
  void follow(Window window, std::uint32_t number, const Baton& leader);

  // In steps of a PE or a buffer, since the last call.
  std::uint64_t take_work();

  Context& context() { return context_; }

  Baton baton;
  Fault fault;
  ActiveSet reached;  // the bands that it may have made due
  Cycle skipped_repeats = 0;

 private:
  void plan(std::size_t band);
  void sweep_diagonals(std::size_t first);
  void run(std::size_t band, Cycle cycle, bool is_cold);
  void step(std::size_t band, Cycle cycle);
  void watch_flows(std::size_t band, Cycle now);

  NativeFabric fabric_;
  Context context_;
  PeArray& pes_;
  Bands& bands_;
  const Options& options_;
  std::size_t diagonals_together_;
  std::vector<Transfer> transfers_;
  Window window_;
  std::uint64_t work_ = 0;
  std::vector<std::uint32_t> steps_;  // for each diagonal, the window's steps that are due on it
  std::size_t first_diagonal_ = SIZE_MAX;
  std::size_t last_diagonal_ = 0;
};

}  // namespace tickmesh::sim
