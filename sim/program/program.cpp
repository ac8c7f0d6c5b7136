#include "sim/program/program.h"

#include <algorithm>

namespace tickmesh::sim {

std::optional<int> Program::find_symbol(std::string_view name) const {
  const auto found = std::ranges::find(symbols, name, &Symbol::name);
  if (found == symbols.end()) return std::nullopt;
  return static_cast<int>(found - symbols.begin());
}

std::optional<unsigned> Program::stream_of(Color color, bool is_output) const {
  const std::vector<Color>& streams = is_output ? output_streams : input_streams;
  const auto found = std::ranges::find(streams, color);
  if (found == streams.end()) return std::nullopt;
  return found - streams.begin();
}

std::string Program::describe(SourceLocation location) const {
  return fmt::format("{}:{}:{}", location.file < files.size() ? files[location.file] : "?", location.line,
                     location.column);
}

}  // namespace tickmesh::sim
