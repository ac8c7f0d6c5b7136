#include "host/replay/data.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tickmesh::host::replay {

Elements Elements::of(const wire::Call& read, const Device& device, const Rules& rules) {
  std::string_view wanted;
  if (const auto chosen = rules.types.find(read.target()); chosen != rules.types.end()) {
    wanted = chosen->second;
  } else if (!read.copy.streaming) {
    wanted = device.info().symbols[device.id(read.name)].type;
    wanted.remove_prefix(wanted.find_last_of("]* ") + 1);
  }
  const bool is_narrow = words_per_host_word(read.copy) == 1;
  const std::optional<ElementType> type = element_type_named(wanted);
  if (type && (!is_narrow || traits(*type).bytes == 2)) return {*type};
  return {is_narrow ? ElementType::u16 : ElementType::u32, wanted == cycles_type};
}

double Elements::error(std::uint32_t recorded, std::uint32_t model) const {
  const double difference = std::abs(to_double(from_word(type, model)) - to_double(from_word(type, recorded)));
  return traits(type).is_float && std::isfinite(difference) ? difference : std::numeric_limits<double>::infinity();
}

bool Elements::agree(std::uint32_t recorded, std::uint32_t model, const Tolerance& floats) const {
  if (!traits(type).is_float || !floats.any()) return false;
  const double was = to_double(from_word(type, recorded));
  const double is = to_double(from_word(type, model));
  return std::isfinite(was) ? floats.allows(was, is) : std::isnan(was) && std::isnan(is);
}

std::string Elements::show(std::uint32_t bits) const {
  const Number value = from_word(type, bits);
  return traits(type).is_float ? fmt::format("{:.9g} ({:#x})", to_double(value), bits) : to_string(value);
}

}  // namespace tickmesh::host::replay
