#include "host/regress/inputs.h"

#include <algorithm>
#include <array>
#include <fstream>

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/read_file.h"
#include "host/settings/data_folder.h"

namespace tickmesh::host::regress {
namespace {

namespace fs = std::filesystem;

std::string hex(std::uint64_t value) { return fmt::format("{:016x}", value); }

bool is_left_out(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (name.starts_with('.') || name == "__pycache__") return true;
  std::error_code ignored;
  return entry.is_directory(ignored) &&
         (fs::exists(entry.path() / "CMakeCache.txt", ignored) || fs::exists(entry.path() / "pyvenv.cfg", ignored));
}

// Links are followed, but never into a folder that the search is already inside.
void add_files(const fs::path& root, const fs::path& folder, std::vector<fs::path>& entered,
               std::vector<fs::path>& files) {
  const fs::path place = fs::canonical(root / folder);
  if (std::ranges::count(entered, place) > 0) return;
  entered.push_back(place);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(root / folder)) {
    if (is_left_out(entry)) continue;
    const fs::path path = folder / entry.path().filename();
    if (entry.is_directory(ignored)) add_files(root, path, entered, files);
    if (entry.is_regular_file(ignored)) files.push_back(path);
  }
  entered.pop_back();
}

}  // namespace

std::uint64_t hash(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

std::string digest(std::string_view bytes) { return hex(hash(bytes)); }

std::string file_digest(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) return "missing";
  XXH64_state_t state;
  XXH64_reset(&state, 0);
  for (std::array<char, 1 << 16> chunk{}; in.read(chunk.data(), chunk.size()).gcount() > 0;) {
    XXH64_update(&state, chunk.data(), in.gcount());
  }
  return hex(XXH64_digest(&state));
}

std::string source_digest(const fs::path& file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string text = text_of(file);
  std::erase(text, '\r');
  return digest(std::string_view(text).substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
}

std::string installation_digest() {
  std::string digests = file_digest("/proc/self/exe");
  const fs::path data = data_folder();
  for (const char* part : {"configs/devices", "configs/kernels", "csl", "python/tickmesh", "sdk"}) {
    if (!fs::exists(data / part)) continue;
    for (const fs::path& file : files_under(data / part)) digests += file.string() + file_digest(data / part / file);
  }
  return digest(digests);
}

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  std::vector<fs::path> entered;
  add_files(folder, {}, entered, files);
  std::ranges::sort(files);
  return files;
}

}  // namespace tickmesh::host::regress
