// A reading of a PE's counter, and a length of time. They are different types so that one cannot pass for the other:
// a Timestamp cannot be summed, ordered, printed or saved, only subtracted from another.
#pragma once

#include <compare>
#include <cstdint>

namespace tickmesh::host {

class Cycles {
 public:
  constexpr Cycles() = default;
  constexpr explicit Cycles(std::int64_t count) : count_(count) {}

  [[nodiscard]] constexpr std::int64_t count() const { return count_; }

  friend constexpr Cycles operator+(Cycles a, Cycles b) { return Cycles(a.count_ + b.count_); }
  friend constexpr Cycles operator-(Cycles a, Cycles b) { return Cycles(a.count_ - b.count_); }
  friend constexpr auto operator<=>(Cycles, Cycles) = default;

 private:
  std::int64_t count_ = 0;
};

constexpr double to_double(Cycles cycles) { return static_cast<double>(cycles.count()); }

class Timestamp {
 public:
  static constexpr unsigned bits = 48;
  static constexpr unsigned words = 3;

  constexpr Timestamp() = default;
  constexpr Timestamp(std::uint16_t low, std::uint16_t middle, std::uint16_t high)
      : value_(low | std::uint64_t{middle} << 16U | std::uint64_t{high} << 32U) {}

  // The shorter way round the counter, so it is right across a wrap, and negative when `a` is the earlier.
  // Both must come from one PE, and be less than 2^47 cycles (nearly two days) apart.
  friend constexpr Cycles operator-(Timestamp a, Timestamp b) {
    return Cycles(static_cast<std::int64_t>((a.value_ - b.value_) << (64 - bits)) >> (64 - bits));
  }
  friend constexpr bool operator==(Timestamp, Timestamp) = default;

 private:
  std::uint64_t value_ = 0;
};

}  // namespace tickmesh::host
