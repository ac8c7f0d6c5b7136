#include "common/toml_text.h"

#include "common/error.h"
#include "common/read_file.h"

namespace tickmesh {

// In a real file, a comma or a line's end soon comes between one key's dots and the next's.
void check_key_depth(std::string_view toml, std::string_view source) {
  constexpr int max_dots = 64;
  int dots = 0;
  char closing = 0;  // of the string or comment that we are in
  for (std::size_t at = 0; at < toml.size(); ++at) {
    const char letter = toml[at];
    if (letter == '\n' || (letter == ',' && closing == 0)) {
      dots = 0;
      closing = 0;
    } else if (closing != 0) {
      if (letter == closing) closing = 0;
      if (letter == '\\' && closing == '"') ++at;
    } else if (letter == '"' || letter == '\'' || letter == '#') {
      closing = letter == '#' ? '\n' : letter;
    } else if (letter == '.' && ++dots > max_dots) {
      throw InputError("{}: a key is nested more than {} deep", source, max_dots);
    }
  }
}

std::string read_toml_text(const std::filesystem::path& file) {
  constexpr std::uint64_t max_bytes = 16 << 20;
  std::string text = read_file(file, max_bytes);
  check_key_depth(text, file.native());
  return text;
}

}  // namespace tickmesh
