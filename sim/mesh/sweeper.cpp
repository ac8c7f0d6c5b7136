#include "sim/mesh/sweeper.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "sim/mesh/stepper.h"

namespace tickmesh::sim {
namespace {

// The tiles whose state fits a core's own cache, roughly.
constexpr std::size_t tiles_in_core = 384;
// With fewer buffers than this to visit, asking ahead costs more than it saves.
constexpr std::size_t visits_to_prefetch = 8;
// About how many cycles a main thread runs in the time that a step takes.
constexpr Cycle main_cycles_a_step = 32;

}  // namespace

std::size_t diagonals_together(const PeArray& pes) {
  return std::clamp<std::size_t>(tiles_in_core / pes.band_tiles(), 1, 8);
}

Sweeper::Sweeper(const Context& shared, PeArray& pes, Bands& bands, const Options& options)
    : reached(pes.band_count()),
      fabric_(dynamic_cast<NativeFabric&>(shared.fabric)),
      context_{shared.setup, fabric_},
      pes_(pes),
      bands_(bands),
      options_(options),
      diagonals_together_(diagonals_together(pes)),
      steps_(pes.band_count() + longest_window + diagonals_together_) {
  context_.started = true;
  if (options.on_transfers) fabric_.watch(&transfers_);
}

void Sweeper::sweep(Window window, const ActiveSet& live) {
  window_ = window;
  first_diagonal_ = SIZE_MAX;
  last_diagonal_ = 0;
  live.for_each([this](std::size_t band) { plan(band); });
  for (; first_diagonal_ <= last_diagonal_; first_diagonal_ += diagonals_together_) sweep_diagonals(first_diagonal_);
}

void Sweeper::follow(Window window, std::uint32_t number, const Baton& leader) {
  window_ = window;
  const std::size_t cycles = window.end - window.begin;
  Cycle earlier_fault = never;
  for (std::size_t first = 0; first < pes_.band_count() + cycles; first += diagonals_together_) {
    const std::size_t past = first + diagonals_together_;
    // These diagonals touch bands up to `past`. The leader's next touch those from its diagonal less its cycles.
    if (number != 0) earlier_fault = leader.await(number - 1, past + cycles + 2);
    if (std::min(earlier_fault, fault.cycle) < window.begin) break;
    for (std::size_t band = first; band < std::min(past, pes_.band_count()); ++band) plan(band);
    sweep_diagonals(first);
    baton.pass(number, past, std::min(earlier_fault, fault.cycle));
  }
  baton.pass(number, Baton::all_diagonals, std::min(earlier_fault, fault.cycle));
}

std::uint64_t Sweeper::take_work() {
  return std::exchange(work_, 0) + std::exchange(context_.main_cycles, 0) / main_cycles_a_step;
}

[[gnu::always_inline]] inline void Sweeper::plan(std::size_t band) {
  const Cycle cycle = due(band);
  const Cycle step = cycle - window_.begin;
  if (cycle >= window_.end) return;
  steps_[band + step] |= 1U << step;
  first_diagonal_ = std::min(first_diagonal_, band + step);
  last_diagonal_ = std::max(last_diagonal_, band + step);
}

void Sweeper::sweep_diagonals(std::size_t first) {
  const std::span<std::uint32_t> diagonals(&steps_[first], diagonals_together_);
  while (const std::uint32_t due = std::accumulate(diagonals.begin(), diagonals.end(), 0U, std::bit_or{})) {
    const unsigned step = std::countr_zero(due);
    for (std::size_t i = 0; i < diagonals.size(); ++i) {
      if ((diagonals[i] >> step & 1U) == 0) continue;
      diagonals[i] &= ~(1U << step);
      run(first + i - step, window_.begin + step, i == 0 || step == 0);
    }
  }
}

void Sweeper::run(std::size_t band, Cycle cycle, bool is_cold) {
  // After a fault only an earlier one matters, and the band that had it cannot go on.
  if (!(Fault{cycle, band, {}} < fault)) return;
  // A plan that was made before the band was left behind would only bring it back.
  if (due(band) > cycle) return plan(band);
  fabric_.seek(band, cycle);
  const std::size_t visits = fabric_.visits_due();
  if (visits >= visits_to_prefetch && pes_.size() > 2 * tiles_in_core) {
    pes_.prefetch_awake(band, cycle);
    if (is_cold) fabric_.prefetch_band();
  }
  SteadyFlows& flows = bands_.flows[band];
  const bool was_behind = flows.is_behind();
  try {
    if (was_behind) [[unlikely]] {
      skipped_repeats += flows.catch_up({fabric_, pes_, context_, band, cycle}, [&](Cycle late) { step(band, late); });
    }
    step(band, cycle);
    if (!transfers_.empty()) report_transfers(options_, cycle, transfers_);
  } catch (...) {
    fault = {cycle, band, std::current_exception()};
    return;
  }
  watch_flows(band, cycle + 1);

  // Only a visit can wake a neighbour.
  const std::size_t reach = visits != 0 || was_behind ? 1 : 0;
  for (std::size_t near = std::max(band, reach) - reach; near <= band + reach && near < pes_.band_count(); ++near) {
    bands_.wavelets_due[near] = fabric_.due(near);
    reached.insert(near);
    plan(near);
  }
}

void Sweeper::step(std::size_t band, Cycle cycle) {
  context_.now = cycle;
  fabric_.seek(band, cycle);
  std::uint64_t steps = fabric_.visits_due() + 1;
  if (context_.setup.jitter) {
    steps += pes_.step(band, context_, fabric_, [this](Pe& pe) { return pes_.step_slowly(pe, context_); });
  } else {
    steps += pes_.step(
        band, context_, fabric_, [this](Pe & pe) __attribute__((always_inline)) { return pe.step(context_, fabric_); });
  }
  work_ += steps;
}

void Sweeper::watch_flows(std::size_t band, Cycle now) {
  SteadyFlows& flows = bands_.flows[band];
  if (std::exchange(context_.irregular, false) || fabric_.band_routed()) {
    for (const TileIndex tile : context_.long_moves) flows.add_candidate(tile - band * pes_.band_tiles());
    context_.long_moves.clear();
    flows.disturb(now);
  } else if (flows.wants_look(now)) {
    flows.look({fabric_, pes_, context_, band, now}, window_.horizon);
  }
}

}  // namespace tickmesh::sim
