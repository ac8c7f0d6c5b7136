// How far a thread has swept, for the thread that has the next window.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "sim/program/wavelet.h"

namespace tickmesh::sim {

class alignas(64) Baton {
 public:
  static constexpr std::uint32_t all_diagonals = UINT32_MAX;

  void reset() { place_.store(0); }

  // `fault` is the cycle of the earliest fault that it knows of.
  void pass(std::uint32_t window, std::uint32_t diagonals, Cycle fault) {
    fault_.store(fault, std::memory_order_relaxed);
    place_.store(place(window, diagonals), std::memory_order_release);
  }

  // Returns that cycle. The wait is shorter than a thread takes to fall asleep and wake.
  Cycle await(std::uint32_t window, std::uint32_t diagonals) const {
    while (place_.load(std::memory_order_acquire) < place(window, diagonals)) std::this_thread::yield();
    return fault_.load(std::memory_order_relaxed);
  }

 private:
  static std::uint64_t place(std::uint32_t window, std::uint32_t diagonals) {
    return std::uint64_t{window} << 32U | diagonals;
  }

  std::atomic<std::uint64_t> place_ = 0;
  std::atomic<Cycle> fault_ = never;
};

}  // namespace tickmesh::sim
