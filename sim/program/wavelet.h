// The fabric's vocabulary: colors, queues, directions and wavelets.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string_view>

namespace tickmesh::sim {

// A point on the mesh's one true clock, or a number of its cycles.
using Cycle = std::uint64_t;
inline constexpr Cycle never = UINT64_MAX;

// A PE's place in row-major order (Extent::index).
using TileIndex = std::uint32_t;

enum class Color : std::uint8_t {};
enum class QueueId : std::uint8_t {};

inline constexpr unsigned color_count = 24;
inline constexpr unsigned queue_count = 8;  // each way

constexpr unsigned number(Color color) { return static_cast<unsigned>(color); }
constexpr unsigned number(QueueId queue) { return static_cast<unsigned>(queue); }

// In the order of the bits of a route register.
enum class Direction : std::uint8_t { west, east, south, north, ramp };

inline constexpr unsigned direction_count = 5;
inline constexpr std::array<std::string_view, direction_count> direction_names{"WEST", "EAST", "SOUTH", "NORTH",
                                                                               "RAMP"};

constexpr unsigned number(Direction direction) { return static_cast<unsigned>(direction); }

struct Directions {
  std::uint8_t bits = 0;

  static constexpr Directions of(std::initializer_list<Direction> directions) {
    Directions set;
    for (const Direction direction : directions) set.add(direction);
    return set;
  }
  constexpr void add(Direction direction) { bits |= 1U << number(direction); }
  [[nodiscard]] constexpr bool has(Direction direction) const { return (bits >> number(direction) & 1U) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits == 0; }

  friend auto operator<=>(Directions, Directions) = default;
};

struct Wavelet {
  std::uint32_t payload = 0;
  bool control = false;
  bool advances_switch = false;  // the sender's own switch moves on once this wavelet has passed it

  friend bool operator==(Wavelet, Wavelet) = default;
};

inline constexpr std::size_t word_bytes = sizeof(Wavelet::payload);

inline Wavelet wavelet_at(const std::uint8_t* word) {
  Wavelet wavelet;
  std::memcpy(&wavelet.payload, word, word_bytes);
  return wavelet;
}
inline void store_payload(Wavelet wavelet, std::uint8_t* word) { std::memcpy(word, &wavelet.payload, word_bytes); }

// A control wavelet names a control task in bits 16 to 21.
inline constexpr unsigned no_control_task = 31;
constexpr unsigned control_task_of(Wavelet wavelet) { return wavelet.payload >> 16U & 63U; }

}  // namespace tickmesh::sim
