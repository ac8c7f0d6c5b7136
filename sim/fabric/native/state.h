// What the native engine knows about a mesh. It has state only for the colors that a tile uses.
#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "sim/fabric/backlog.h"
#include "sim/fabric/color_rules.h"
#include "sim/fabric/fabric.h"
#include "sim/fabric/huge_pages.h"
#include "sim/fabric/native/buffer.h"
#include "sim/fabric/native/flow.h"
#include "sim/fabric/native/output_port.h"
#include "sim/fabric/timing.h"
#include "sim/fabric/wheel.h"

namespace tickmesh::sim {

// One color in one router. It never moves.
struct Channel {
  ColorRegisters registers;
  std::array<Buffer*, direction_count> inputs{};
  std::array<Buffer*, direction_count> targets{};
  Channel* next = nullptr;
  Channel* partner = nullptr;
  Buffer* unfinished = nullptr;  // holds the wavelet that `owed` is about
  Cycle bid_at = never;
  TileIndex tile = 0;
  Color color{};
  Routing routing;
  Directions edges;       // outputs that are known to leave the mesh
  Directions owed;        // outputs that have yet to take a wavelet that others took
  Directions handed;      // inputs whose first wavelet this color has routed, and its swapping partner has not
  std::uint8_t turn = 0;  // among the inputs

  [[nodiscard]] Directions partner_takes() const {
    return partner != nullptr ? partner->routing.swapped : Directions{};
  }
};

// What a compute element touches. An output queue is only a count: its wavelets are in their colors' ramp buffers.
struct Ramp {
  RampStatus status;
  std::uint8_t controls = 0;  // control wavelets in the input queues
  std::uint32_t teardowns = 0;
  std::array<std::uint8_t, queue_count> unsent{};
};

struct Counter {
  std::uint64_t origin = 0;  // its value in cycle 0 if it runs, and in every cycle if not
  bool running = false;
};

// The seldom-used rest of a tile.
struct Tile {
  Counter counter;
  Channel* channels = nullptr;  // the head of a list
};

// What is due in one cycle.
struct Agenda {
  std::array<BufferList, passage_count> visits;  // by the passage that each had when it was booked
  BufferList landings;                           // input queues in which a wavelet lands at its end
  BufferList credits;                            // and those of which a freed slot shows

  [[nodiscard]] std::size_t visit_count() const {
    std::size_t count = 0;
#pragma GCC unroll passage_count
    for (const BufferList& buffers : visits) count += buffers.size();
    return count;
  }
};

static_assert(max_latency <= wheel_cycles && max_credit_delay < wheel_cycles);

// Whole rows that are stepped together. A step touches its own band and the two beside it, and no others.
struct alignas(64) Band {
  Cycle due = never;  // the next cycle in which it has anything to do
  TileIndex first_tile = 0;
  bool routed = false;  // in its last step, a wavelet needed more than a shortcut
  Moves moves;
  Wheel<Agenda> agenda;
  std::array<std::array<std::uint32_t, passage_count>, wheel_cycles> held{};  // visits due when it was left behind
  LostWavelets lost;
  ArenaPool* pool = nullptr;
  Arena buffer_arena;
  Arena ring_arena;
  Arena channel_arena;
};

struct NativeState {
  ArenaPool pool;
  std::pmr::vector<Ramp> ramps{huge_pages()};
  std::pmr::vector<Tile> tiles{huge_pages()};
  // By queue or side and then by tile, so that only those in use take up cache.
  std::pmr::vector<Buffer*> inputs{huge_pages()};
  std::pmr::vector<Buffer*> outputs{huge_pages()};  // where each queue's last wavelet went
  std::pmr::vector<OutputPort> ports{huge_pages()};
  std::vector<Band> bands;
};

}  // namespace tickmesh::sim
