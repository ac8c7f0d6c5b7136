// The truth about one run: when each PE took each of its stamps, and what its counter read.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/geometry.h"
#include "host/sdk/session.h"

namespace tickmesh::host::check {

inline constexpr std::uint64_t counter_range = 1ULL << 48U;

enum class Corner : std::uint8_t { north_west, south_east, north_east, south_west };

inline constexpr std::array all_corners{Corner::north_west, Corner::south_east, Corner::north_east, Corner::south_west};

std::string_view name_of(Corner corner);
Corner opposite(Corner corner);

// The time that a wave is taken to need to reach each PE.
struct Travel {
  Corner origin = Corner::north_west;
  int hop_x = 1;
  int hop_y = 1;

  [[nodiscard]] std::int64_t cycles(Extent extent, std::size_t pe) const;
};

struct Wave {
  Travel travel;
  std::int64_t root_bias = 0;  // how much later the root stamps than the other PEs imply
};

// One place in the kernel that reads the counter. Of several reads, a PE's last counts: the host sees no other.
struct Stamp {
  struct Read {
    std::uint64_t cycle = 0;
    std::uint64_t value = 0;
  };

  std::string source;                      // FILE:LINE
  std::string variable;                    // where it is stored, if that is a global
  std::vector<std::optional<Read>> reads;  // for each PE

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::size_t pe_count() const;

  // Users name a stamp by LINE, FILE:LINE or its variable.
  [[nodiscard]] bool answers_to(std::string_view text) const;
};

// Indices into StampTable::stamps.
struct Pair {
  std::size_t from = 0;
  std::size_t to = 0;
};

struct StampTable {
  Extent extent;
  TimingContext context;
  std::vector<Stamp> stamps;           // the earliest first
  std::vector<std::uint64_t> lowest;   // for each PE, the least value of any read
  std::vector<std::string> unreached;  // the FILE:LINE of each stamp that no PE took

  // The PEs that took both stamps.
  [[nodiscard]] std::vector<std::size_t> pes(Pair pair) const;

  // Those that some PE took. Of very many stamps, only neighbours and the outermost pair.
  [[nodiscard]] std::vector<Pair> pairs() const;

  // The wave, if the stamp spreads from a corner at the fabric's speed.
  [[nodiscard]] std::optional<Wave> wave(std::size_t stamp) const;

  // Whether every PE takes the next stamp within a few instructions of this one.
  [[nodiscard]] bool runs_into_next(std::size_t stamp) const;

  [[nodiscard]] std::string name(Pair pair) const;
};

StampTable tabulate(const RuntimeRecord& record);

}  // namespace tickmesh::host::check
