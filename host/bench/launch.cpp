#include "host/bench/launch.h"

#include <algorithm>

#include "common/error.h"

namespace tickmesh::host {

std::vector<std::uint32_t> argument_words(const Device& device, const Launch& launch) {
  const Symbol& function = device.info().symbols.at(device.id(launch.function));
  if (!function.is_function) throw InputError("'{}' is a variable, not a function", function.name);
  if (function.parameters.size() != launch.arguments.size()) {
    throw InputError("'{}' takes {} arguments, not {}", function.name, function.parameters.size(),
                     launch.arguments.size());
  }
  std::vector<std::uint32_t> words;
  for (const Symbol::Parameter& parameter : function.parameters) {
    const Number argument = launch.arguments[words.size()];
    const std::optional<ElementType> type = element_type_named(parameter.type);
    if (!type || !holds(*type, argument)) {
      throw InputError("{} cannot be passed as '{}: {}' of '{}'", to_string(argument), parameter.name, parameter.type,
                       function.name);
    }
    words.push_back(to_word(*type, argument));
  }
  return words;
}

}  // namespace tickmesh::host
