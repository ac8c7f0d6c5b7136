// What is due in each of the next few cycles.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "sim/program/wavelet.h"

namespace tickmesh::sim {

inline constexpr unsigned wheel_cycles = 8;

template <typename Due>
class Wheel {
 public:
  Wheel() = default;
  explicit Wheel(const Due& nothing) { slots_.fill(nothing); }

  Due& operator[](Cycle cycle) { return slots_[cycle % wheel_cycles]; }
  const Due& operator[](Cycle cycle) const { return slots_[cycle % wheel_cycles]; }

  // For adding to a cycle.
  Due& book(Cycle cycle) {
    booked_ |= 1U << cycle % wheel_cycles;
    return (*this)[cycle];
  }

  // Ends a cycle, and returns the next one that is booked.
  Cycle pass(Cycle cycle) {
    booked_ &= ~(1U << cycle % wheel_cycles);
    if (empty()) return never;
    return cycle + std::countr_zero(std::rotr(static_cast<std::uint8_t>(booked_), cycle % wheel_cycles));
  }

  [[nodiscard]] bool is_booked(Cycle cycle) const { return (booked_ >> cycle % wheel_cycles & 1U) != 0; }
  [[nodiscard]] bool empty() const { return booked_ == 0; }

  void postpone(Cycle cycles) {
    std::ranges::rotate(slots_, slots_.end() - cycles % wheel_cycles);
    booked_ = std::rotl(static_cast<std::uint8_t>(booked_), cycles % wheel_cycles);
  }

 private:
  unsigned booked_ = 0;
  std::array<Due, wheel_cycles> slots_;
};

}  // namespace tickmesh::sim
