// The native engine's wavelet buffers.
#pragma once

#include <cstdint>

#include "sim/fabric/native/quick_list.h"
#include "sim/program/wavelet.h"

namespace tickmesh::sim {

// A wavelet in a buffer. It is stored when it is sent, with the cycle in which it will have arrived.
struct Slot {
  std::uint64_t arrival = 0;
  std::uint64_t content = 0;  // one word, so that a hop copies it in one move

  static Slot of(Wavelet wavelet, Cycle arrival, QueueId queue = {}) {
    const std::uint64_t flags = (wavelet.advances_switch ? 2U : 0U) | (wavelet.control ? 1U : 0U);
    return {arrival, wavelet.payload | std::uint64_t{number(queue)} << 32U | flags << 62U};
  }
  [[nodiscard]] Slot with_payload(std::uint32_t payload) const { return {arrival, content >> 32U << 32U | payload}; }
  [[nodiscard]] std::uint32_t payload() const { return static_cast<std::uint32_t>(content); }
  [[nodiscard]] unsigned queue() const { return content >> 32U & 0xffU; }  // that it was sent on
  [[nodiscard]] Wavelet wavelet() const { return {payload(), (content >> 62U & 1U) != 0, content >> 63U != 0}; }
  [[nodiscard]] bool is_plain() const { return content >> 62U == 0; }
};

struct Band;
struct Channel;

// How a buffer's plain wavelets go on. Each kind is visited in a loop of its own, whose branches are then predictable.
enum class Passage : std::uint8_t {
  routed,  // by their color's rules in full
  up,      // the others take a shortcut: from the ramp to a link,
  along,   // from a link to a link,
  down,    // from a link to the ramp,
  back,    // or from the ramp to the ramp
};

inline constexpr unsigned passage_count = 5;

constexpr bool leaves_ramp(Passage passage) { return passage == Passage::up || passage == Passage::back; }
constexpr bool enters_ramp(Passage passage) { return passage >= Passage::down; }
constexpr Passage passage_between(Direction input, Direction output) {
  if (input == Direction::ramp) return output == Direction::ramp ? Passage::back : Passage::up;
  return output == Direction::ramp ? Passage::down : Passage::along;
}

// One color's buffer at one input of a router, or an input queue. It never moves.
struct alignas(64) Buffer {
  static constexpr std::uint8_t no_visit = UINT8_MAX;

  Slot* ring = nullptr;
  Buffer* target = nullptr;  // where plain wavelets go, unless its passage is routed
  Buffer* waiter = nullptr;  // sleeps until this buffer has room
  Cycle popped_at = never;
  Band* band = nullptr;
  Channel* channel = nullptr;
  TileIndex tile = 0;
  std::uint8_t head = 0;
  std::uint8_t count = 0;
  std::uint8_t visit = no_visit;  // where on its band's agenda it is
  std::uint8_t landed = 0;        // in an input queue: the wavelets that have come down the ramp
  std::uint8_t ring_mask = 0;
  std::uint8_t capacity = 0;
  std::uint8_t name = 0;  // its color, or an input queue's number
  Direction input = Direction::ramp;
  Direction shortcut = Direction::ramp;  // the output that leads to `target`
  Passage passage = Passage::routed;

  // Room that a pop makes shows from the next cycle, so the order in which buffers are stepped never matters.
  [[nodiscard]] bool has_room(Cycle now) const { return count + (popped_at == now ? 1 : 0) < capacity; }
  [[nodiscard]] const Slot& front() const { return ring[head]; }
  Slot& operator[](unsigned place) const { return ring[(head + place) & ring_mask]; }

  // Each returns how many wavelets it then holds.
  [[gnu::always_inline]] unsigned push(Slot slot) {
    const unsigned held = count;
    if (held > ring_mask) [[unlikely]] {
      grow();
    }
    (*this)[held] = slot;
    count = held + 1;
    return held + 1;
  }
  [[gnu::always_inline]] unsigned pop(Cycle now) {
    const unsigned held = count - 1U;
    // Starting over keeps a buffer that is mostly empty in one cache line.
    head = (head + 1U) & ring_mask & -static_cast<unsigned>(held != 0);
    count = held;
    popped_at = now;
    return held;
  }

  // Rings start small, since most of a wafer's buffers never hold more than a wavelet or two.
  void grow();
};

using BufferList = QuickList<Buffer*>;

}  // namespace tickmesh::sim
