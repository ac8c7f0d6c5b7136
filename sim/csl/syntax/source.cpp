#include "sim/csl/syntax/source.h"

#include <algorithm>

#include "common/error.h"
#include "common/read_file.h"
#include "sim/csl/limits.h"

namespace tickmesh::csl {
namespace {

std::string_view line_of(std::string_view text, int line) {
  for (; line > 1; --line) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find_first_of("\r\n"));
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }

}  // namespace

Source Source::read(const std::filesystem::path& path) {
  std::string text = read_file(path, limits::source_bytes);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw InputError("{} is UTF-16 text; save it as UTF-8", path.string());
  }
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark)) text.erase(0, mark.size());
  return {.path = path, .text = std::move(text)};
}

std::string Location::position() const { return fmt::format("{}:{}:{}", source->path.string(), line, column); }

std::string Location::error(std::string_view message) const {
  // Generated files have very long lines, so show a window around the column.
  constexpr std::size_t reach = 120;
  const std::string_view whole = line_of(source->text, line);
  const std::size_t at = std::min(static_cast<std::size_t>(column - 1), whole.size());
  const std::size_t first = at - std::min(at, reach);
  std::string indent;
  for (const char byte : whole.substr(first, at - first)) {
    if (!continues_character(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}: {}\n  {}\n  {}^", position(), message, whole.substr(first, at - first + reach), indent);
}

}  // namespace tickmesh::csl
