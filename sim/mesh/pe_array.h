// The compute elements of a mesh in bands of rows, and which of them need a step in which cycle.
#pragma once

#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "sim/fabric/active_set.h"
#include "sim/fabric/huge_pages.h"
#include "sim/fabric/wheel.h"
#include "sim/mesh/calendar.h"
#include "sim/mesh/profile.h"
#include "sim/pe/step.h"

namespace tickmesh::sim {

class Recorder;

// The tiles whose state fits a processor's shared cache, roughly.
inline constexpr std::size_t tiles_in_cache = 4096;
// How far along a row to ask for state. What that points to is asked for half as far ahead.
inline constexpr std::size_t tiles_ahead = 4;

class PeArray {
 public:
  // Runs every PE's start-up function.
  PeArray(const Profile& profile, Context& context, int band_rows, Recorder* recorder);

  Pe& operator[](TileIndex tile) { return pes_[tile]; }
  const Pe& operator[](TileIndex tile) const { return pes_[tile]; }
  [[nodiscard]] std::span<const Pe> all() const { return pes_; }
  [[nodiscard]] TileIndex size() const { return static_cast<TileIndex>(pes_.size()); }
  [[nodiscard]] std::size_t band_count() const { return bands_.size(); }
  [[nodiscard]] TileIndex band_tiles() const { return band_tiles_; }

  void wake_at(Cycle cycle, TileIndex tile) {
    const TileIndex band = tile / band_tiles_;
    bands_[band].alarms.schedule(cycle, tile % band_tiles_);
    due_[band] = std::min(due_[band], cycle);
    woken_bands_.insert(band);
  }

  // The next cycle in which one of a band's PEs needs a step.
  [[nodiscard]] Cycle due(std::size_t band) const { return due_[band]; }

  // Those that wake_at() has reached since the caller last drained it.
  ActiveSet& woken_bands() { return woken_bands_; }

  // On a large mesh a PE's state is always a cache miss, so ask for many at once: for those of a band that are awake,
  // or for the next ones along, which is where commands and copies go next. That returns whether it was worth it.
  void prefetch_awake(std::size_t band, Cycle cycle) const {
    const Pe* const pes = &pes_[band * band_tiles_];
    bands_[band].awake[cycle].for_each([&](TileIndex tile) { prefetch(&pes[tile], Pe::busiest_bytes); });
    if (pes_.size() <= tiles_in_cache) return;
    for (const bool registers : {false, true}) {
      bands_[band].awake[cycle].for_each([&](TileIndex tile) { pes[tile].prefetch_activation(cycle, registers); });
    }
  }
  bool prefetch_after(std::size_t tile) const {
    if (pes_.size() <= tiles_in_cache || tile + tiles_ahead >= pes_.size()) return false;
    prefetch(&pes_[tile + tiles_ahead], sizeof(Pe));
    pes_[tile + tiles_ahead / 2].prefetch_task();
    return true;
  }

  // Runs cycle context.now of one band: its PEs, each through `step_pe`, and then its fabric. Returns how many PEs took
  // a step.
  template <typename Engine, typename StepPe>
  [[gnu::noinline]] unsigned step(std::size_t index, Context& context, Engine& fabric, StepPe step_pe) {
    Band& band = bands_[index];
    Pe* const pes = &pes_[index * band_tiles_];
    const Cycle now = context.now;
    ActiveSet& awake = band.awake[now];
    ActiveSet& next = band.awake[now + 1];
    unsigned steps = 0;

    band.alarms.drain(now, [&](TileIndex tile) {
      awake.insert(tile);
      if (!prefetch_after(index * band_tiles_ + tile) || tile + 2 * tiles_ahead >= band.own_alarms.size()) return;
      prefetch(&band.own_alarms[tile + 2 * tiles_ahead]);
      if constexpr (requires { fabric.prefetch_tile(tile); })
        fabric.prefetch_tile(index * band_tiles_ + tile + tiles_ahead);
    });
    awake.drain_into(
        next, [&](TileIndex tile) __attribute__((always_inline)) {
          ++steps;
          const Cycle wanted = step_pe(pes[tile]);
          if (wanted <= now + 1) return true;
          if (wanted < now + wheel_cycles) {
            band.awake.book(wanted).insert(tile);
          } else if (wanted != never && (band.own_alarms[tile] <= now || band.own_alarms[tile] > wanted)) {
            band.alarms.schedule(band.own_alarms[tile] = wanted, tile);
          }
          return false;
        });
    fabric.step(next);
    if (!next.empty()) band.awake.book(now + 1);
    due_[index] = std::min(band.awake.pass(now), band.alarms.next());
    return steps;
  }

  // A step with the setup's jitter and the recorder, on any engine.
  Cycle step_slowly(Pe& pe, Context& context);

  // For skipping a band's repeats. A held band is due only for its alarms, until the given cycle.
  [[nodiscard]] unsigned wakes_of(std::size_t band, TileIndex tile, Cycle now) const;  // a bit for each cycle from now
  [[nodiscard]] bool wakes_only(std::size_t band, std::span<const TileIndex> sorted_tiles) const;
  void hold_band(std::size_t band, Cycle until) { due_[band] = std::min(until, bands_[band].alarms.next()); }
  void postpone_band(std::size_t band, Cycle cycles) { bands_[band].awake.postpone(cycles); }

 private:
  // Its tiles are numbered from its first.
  struct Band {
    explicit Band(std::size_t tiles) : own_alarms(tiles), awake(ActiveSet(tiles)) {}

    Calendar<TileIndex> alarms;     // for cycles further off than the wheel reaches
    std::vector<Cycle> own_alarms;  // the last that each PE asked for; microthreads keep putting off a task's end
    Wheel<ActiveSet> awake;
  };

  Recorder* recorder_;
  Image empty_image_;
  std::deque<LoadedImage> images_;
  std::pmr::monotonic_buffer_resource memory_{huge_pages()};
  std::pmr::vector<Pe> pes_{huge_pages()};
  TileIndex band_tiles_;
  std::vector<Band> bands_;
  std::vector<Cycle> due_;
  ActiveSet woken_bands_;
};

}  // namespace tickmesh::sim
