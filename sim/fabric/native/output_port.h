// One output of a router in the native engine. The twin of rtl_models/arbiter.sv and link_credits.sv.
//
// Each output serves colors in turn. The turn moves to the next color that is waiting, or stays if none is. So the
// color whose turn it is can go at once, without knowing of the others; they bid, and are served afterwards.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "sim/program/wavelet.h"

namespace tickmesh::sim {

// The first member of a set that is not empty, looking from `start` upwards and then from zero.
constexpr std::uint8_t first_from(std::uint32_t members, unsigned start) {
  const std::uint32_t later = members >> start << start;
  return std::countr_zero(later != 0 ? later : members);
}

class OutputPort {
 public:
  [[nodiscard]] bool has_turn(unsigned color) const { return turn_ == color; }
  [[nodiscard]] bool rests(Cycle now, unsigned duty) const { return run_ == duty && used_until_ == now; }

  void use(Cycle now) {
    run_ = run_ * static_cast<unsigned>(used_until_ == now) + 1;
    used_until_ = now + 1;
  }

  void bid(unsigned color) { bids_ |= 1U << color; }

  // Every bidder asks once, after all bids are in. The winner has used the output.
  bool wins(unsigned color, Cycle now) {
    if (bids_ == 0) return false;
    const bool free = used_until_ != now + 1;
    if (free && first_from(bids_, turn_) != color) return false;
    turn_ = first_from(bids_, (free ? color : turn_) + 1);
    bids_ = 0;
    if (free) use(now);
    return free;
  }

  // All that its next cycles depend on. A run counts only on a link that may rest.
  [[nodiscard]] std::uint64_t describe(Cycle now, bool may_rest) const {
    return std::uint64_t{turn_} << 16U | (may_rest && used_until_ == now ? run_ : 0U);
  }
  void postpone(Cycle now, Cycle cycles) {
    if (used_until_ == now) used_until_ += cycles;
  }

 private:
  Cycle used_until_ = 0;
  std::uint32_t bids_ = 0;
  std::uint16_t turn_ = 0;
  std::uint16_t run_ = 0;  // wavelets in consecutive cycles
};

}  // namespace tickmesh::sim
