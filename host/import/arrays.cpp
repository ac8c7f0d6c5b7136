#include "host/import/arrays.h"

#include <algorithm>
#include <fstream>
#include <functional>

#include <fmt/format.h>

#include "common/error.h"
#include "host/import/limits.h"
#include "host/import/npz.h"
#include "host/import/table.h"

namespace tickmesh::host {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr std::size_t max_arrays = 8;

std::string extension_of(const fs::path& path) { return plain_name(path.extension().string()); }

// Where the colon of "FILE.npz:NAME" is.
std::optional<std::size_t> member_colon(const fs::path& path) {
  const std::size_t colon = path.native().rfind(':');
  if (colon == std::string::npos || fs::exists(path)) return std::nullopt;
  if (extension_of(path.native().substr(0, colon)) != "npz") return std::nullopt;
  return colon;
}

Names choose(const Names& names, const fs::path& path, const Hints& hints) {
  const auto is_stamps = [&](const std::string& name) {
    if (hints.content == Content::cycles) return false;
    const auto begins = [&](const ArrayFormat& array) { return name.starts_with(array.name); };
    return hints.layout ? std::ranges::any_of(hints.layout->arrays, begins) : name.starts_with("time_");
  };
  Names chosen;
  std::ranges::copy_if(names, std::back_inserter(chosen), is_stamps);
  if (chosen.empty() && !hints.layout) std::ranges::copy_if(names, std::back_inserter(chosen), mentions_cycles);
  if (chosen.empty()) chosen = names;
  if (chosen.empty()) throw InputError("{} holds no .npy arrays", path.string());
  if (chosen.size() > max_arrays) {
    throw InputError("{} holds {} arrays; name the ones to read, as FILE.npy or FILE.npz:NAME", path.string(),
                     chosen.size());
  }
  return chosen;
}

NamedArray read_array(const fs::path& file) {
  checked_size(file, max_array_bytes);
  return {file.stem(), file, read_npy(file)};
}

std::vector<NamedArray> read_folder(const fs::path& folder, const Hints& hints) {
  Names names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".npy") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  names = choose(names, folder, hints);
  // Files in a folder have no order, so only their names can say which is which.
  if (names.size() > 1 && !hints.layout && !names[0].starts_with("time_")) {
    throw InputError("{} holds {}; name the files to read, the start's first", folder.string(), fmt::join(names, ", "));
  }
  std::vector<NamedArray> arrays;
  for (const std::string& name : names) arrays.push_back(read_array(folder / (name + ".npy")));
  return arrays;
}

std::vector<NamedArray> read_members(const fs::path& file, const std::optional<std::string>& only, const Hints& hints) {
  const Npz npz(file);
  std::vector<NamedArray> arrays;
  for (const std::string& name : only ? Names{*only} : choose(npz.names(), file, hints)) {
    arrays.push_back({name, fmt::format("{}:{}", file.string(), name), npz.read(name)});
  }
  return arrays;
}

// As "uint32", "u4" or ">u4".
NpyType parse_dtype(std::string_view text) {
  const std::string_view bare = text.substr(text.starts_with('<') || text.starts_with('>') ? 1 : 0);
  for (const char kind : {'u', 'i', 'f'}) {
    for (const std::size_t bytes : {2, 4, 8}) {
      const NpyType type{kind, bytes};
      if (bare == type.name() || bare == fmt::format("{}{}", kind, bytes)) return type;
    }
  }
  throw InputError("--dtype: '{}' is not a type such as uint16, uint32, float32, uint64 or, big-endian, '>u4'", text);
}

NamedArray read_raw(const fs::path& file, const Hints& hints) {
  const std::uint64_t bytes = checked_size(file, max_array_bytes);
  if (!hints.dtype || !hints.extent) {
    throw InputError("{}: raw binary has no type or shape; give --dtype, --width and --height", file.string());
  }
  const NpyType type = parse_dtype(*hints.dtype);
  if (bytes == 0 || bytes % (type.bytes * hints.extent->area()) != 0) {
    throw InputError("{}: its {} bytes do not give each of {} PEs a whole number of {}", file.string(), bytes,
                     *hints.extent, type.name());
  }
  NpyArray array{type, {bytes / type.bytes}, std::vector<char>(bytes)};
  if (!std::ifstream(file, std::ios::binary).read(array.data.data(), std::ssize(array.data))) {
    throw InputError("{} cannot be read", file.string());
  }
  if (hints.dtype->starts_with('>')) swap_bytes(array);
  return {file.stem(), file, std::move(array)};
}

}  // namespace

std::string describe(const std::vector<NamedArray>& arrays) {
  Names parts;
  for (const auto& [name, label, array] : arrays) {
    parts.push_back(fmt::format("{} ({} of shape {})", label, array.type.name(), describe(array.shape)));
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

bool holds_arrays(const fs::path& path, const Hints& hints) {
  const std::string extension = extension_of(path);
  if (extension == "csv" || extension == "tsv" || extension == "txt") return false;
  return fs::is_directory(path) || member_colon(path) || hints.dtype || extension == "npy" || extension == "npz" ||
         extension == "bin" || extension == "raw";
}

std::vector<NamedArray> read_arrays(const fs::path& path, const Hints& hints) {
  if (fs::is_directory(path)) return read_folder(path, hints);
  if (const auto colon = member_colon(path)) {
    return read_members(path.native().substr(0, *colon), path.native().substr(*colon + 1), hints);
  }
  if (extension_of(path) == "npz") return read_members(path, std::nullopt, hints);
  std::vector<NamedArray> arrays;
  arrays.push_back(extension_of(path) == "npy" ? read_array(path) : read_raw(path, hints));
  return arrays;
}

}  // namespace tickmesh::host
