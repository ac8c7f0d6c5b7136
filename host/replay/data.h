// How the elements of a read are held against the recorded ones.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "host/bench/element.h"
#include "host/device/wire/call.h"
#include "host/replay/result.h"

namespace tickmesh::host::replay {

// For Rules::types: each element is a duration that the kernel worked out itself.
inline constexpr std::string_view cycles_type = "cycles";

// The 16-bit words of a host word that a copy fills.
inline unsigned words_per_host_word(const Copy& copy) {
  return copy.width == CopyWidth::bits16 && !copy.streaming ? 1 : 2;
}

struct Elements {
  ElementType type = ElementType::u32;
  bool are_cycles = false;

  // As the rules say, or else as the program declares. Anything else is plain words.
  static Elements of(const wire::Call& read, const Device& device, const Rules& rules);

  [[nodiscard]] unsigned words() const { return traits(type).bytes / 2; }
  [[nodiscard]] std::string_view name() const { return are_cycles ? cycles_type : name_of(type); }

  // For two bit patterns that are not the same. The error is infinite unless both are finite floats.
  [[nodiscard]] double error(std::uint32_t recorded, std::uint32_t model) const;
  [[nodiscard]] bool agree(std::uint32_t recorded, std::uint32_t model, const Tolerance& floats) const;

  [[nodiscard]] std::string show(std::uint32_t bits) const;
};

}  // namespace tickmesh::host::replay
