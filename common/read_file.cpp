#include "common/read_file.h"

#include <fstream>
#include <sstream>

#include "common/error.h"

namespace tickmesh {

void check_size(std::string_view name, std::uint64_t bytes, std::uint64_t limit) {
  if (bytes > limit) throw InputError("{}: it holds {} bytes, but the limit is {} MiB", name, bytes, limit >> 20U);
}

std::uint64_t checked_size(const std::filesystem::path& file, std::uint64_t limit) {
  std::error_code error;
  const std::uint64_t bytes = std::filesystem::file_size(file, error);
  if (error) throw InputError("cannot read {}: {}", file.string(), error.message());
  check_size(file.string(), bytes, limit);
  return bytes;
}

std::string read_file(const std::filesystem::path& file, std::uint64_t limit) {
  std::string text(checked_size(file, limit), '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text))) {
    throw InputError("cannot read {}: {}", file.string(), std::generic_category().message(errno));
  }
  return text;
}

std::string text_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(text).str();
}

bool lies_under(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return *path.lexically_relative(folder).begin() != "..";
}

bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return lies_under(weakly_canonical(absolute(path)), weakly_canonical(absolute(folder)));
}

}  // namespace tickmesh
