// A DSD, packed into 64 bits so that it lives in a register or in 8 bytes of memory like any other scalar.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "sim/program/registers.h"
#include "sim/program/wavelet.h"

namespace tickmesh::sim {

struct Descriptor {
  enum class Kind : std::uint8_t { none, mem1d, mem4d, circular, fabin, fabout, fifo };

  static constexpr std::uint16_t indexed = 1U << 0U;  // wavelet_index_offset
  static constexpr std::uint16_t control = 1U << 1U;
  static constexpr std::uint16_t packed = 1U << 2U;  // any simd_mode: two 16-bit elements to a wavelet
  static constexpr std::uint16_t advance_switch = 1U << 3U;
  static constexpr std::uint16_t control_transform = 1U << 4U;
  static constexpr std::uint16_t zero_first_source = 1U << 5U;
  static constexpr std::uint16_t zero_second_source = 1U << 6U;
  static constexpr std::uint16_t medium_priority = 1U << 7U;
  static constexpr std::uint16_t high_priority = 1U << 8U;
  static constexpr std::uint16_t drops_data = 1U << 9U;  // @dfilt: only control wavelets are elements

  // A fabric DSD names a queue, a color or both, and the PE finds the other from its bindings.
  static constexpr std::uint16_t unnamed = 31;
  // An extent of a fabric DSD, or a FIFO's length, that never runs out.
  static constexpr std::uint16_t endless = 0x7fff;

  std::uint16_t address = 0;  // memory: a byte address. Fabric: the queue. FIFO: an index into Image::fifos
  std::uint16_t extent = 0;   // in elements; unused by mem4d and FIFOs
  std::int16_t stride = 0;    // mem1d: in elements. mem4d: an index into Image::shapes. Fabric: the color.
                              // Circular: the elements after which it wraps back to `address`
  std::uint16_t tag = 0;      // the kind in the top three bits, and the flags above

  static constexpr std::uint16_t make_tag(Kind kind, std::uint16_t flags = 0) {
    return static_cast<std::uint16_t>(static_cast<unsigned>(kind) << 13U | flags);
  }
  static constexpr Descriptor from_bits(std::uint64_t bits) {
    // Not a bit_cast, which GCC takes through memory.
    const auto field = [bits](unsigned place) { return static_cast<std::uint16_t>(bits >> 16 * place); };
    return {field(0), field(1), static_cast<std::int16_t>(field(2)), field(3)};
  }

  [[nodiscard]] constexpr std::uint64_t bits() const { return std::bit_cast<std::uint64_t>(*this); }
  [[nodiscard]] constexpr Kind kind() const { return static_cast<Kind>(tag >> 13U); }
  [[nodiscard]] constexpr bool has(std::uint16_t flag) const { return (tag & flag) != 0; }
};

// The loops of a mem4d DSD, innermost first. A stride is the jump from the last element visited, as in CSL.
struct Shape {
  std::array<std::uint16_t, 4> extents{1, 1, 1, 1};
  std::array<std::int16_t, 4> strides{};

  friend bool operator==(const Shape&, const Shape&) = default;
};

// The three DSR files in one range of numbers.
enum class DsrFile : std::uint8_t { dest, src0, src1 };

inline constexpr unsigned dsrs_in_a_file = 64;
constexpr unsigned dsr_number(DsrFile file, unsigned id) { return id * 3 + static_cast<unsigned>(file); }

}  // namespace tickmesh::sim
