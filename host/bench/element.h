// The types that a copy or a launch can carry. On the host each takes one 32-bit word, from the lowest bit.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace tickmesh::host {

enum class ElementType : std::uint8_t { u32, i32, f32, u16, i16, f16, bf16 };

inline constexpr std::array<std::string_view, 7> element_type_names{"u32", "i32", "f32", "u16", "i16", "f16", "bf16"};

struct ElementTraits {
  unsigned bytes;
  bool is_float;
  std::uint32_t finite_mask;  // clearing the exponent's lowest bit rules out NaN and infinity
  double lowest;
  double highest;
};

inline constexpr std::array<ElementTraits, 7> element_traits{{
    {4, false, 0xffff'ffff, 0, UINT32_MAX},
    {4, false, 0xffff'ffff, INT32_MIN, INT32_MAX},
    {4, true, 0xff7f'ffff, -0x1.fffffep127, 0x1.fffffep127},
    {2, false, 0xffff, 0, UINT16_MAX},
    {2, false, 0xffff, INT16_MIN, INT16_MAX},
    {2, true, 0xfbff, -65504, 65504},
    {2, true, 0xff7f, -0x1.fep127, 0x1.fep127},
}};

constexpr const ElementTraits& traits(ElementType type) { return element_traits[static_cast<std::size_t>(type)]; }
constexpr std::optional<ElementType> element_type_named(std::string_view name) {
  const auto* found = std::ranges::find(element_type_names, name);
  if (found == element_type_names.end()) return std::nullopt;
  return static_cast<ElementType>(found - element_type_names.begin());
}

constexpr std::string_view name_of(ElementType type) { return element_type_names[static_cast<std::size_t>(type)]; }

using Number = std::variant<std::int64_t, double>;

double to_double(Number number);
std::string to_string(Number number);

// Whether `type` has this value, or if it is a float, one near it.
bool holds(ElementType type, Number number);

// Integers wrap, and floats round to nearest even.
std::uint32_t to_word(ElementType type, Number number);
Number from_word(ElementType type, std::uint32_t word);

}  // namespace tickmesh::host
