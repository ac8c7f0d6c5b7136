#include "host/device/wire/sources.h"

#include <algorithm>
#include <fstream>

#include "common/error.h"
#include "common/read_file.h"
#include "host/results/files.h"

namespace tickmesh::host::wire {
namespace {

namespace fs = std::filesystem;

fs::path plain_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

const std::string& checked_name(const std::string& name) {
  const fs::path path(name);
  if (name.empty() || name.find('\0') != std::string::npos || path.is_absolute() ||
      std::find(path.begin(), path.end(), "..") != path.end()) {
    throw InputError("the file name '{}' does not stay inside its folder", name);
  }
  return name;
}

}  // namespace

Sources Sources::gather(std::span<const fs::path> files, std::span<const fs::path> import_paths) {
  std::vector<fs::path> used_paths;
  for (const fs::path& given : import_paths) {
    const fs::path folder = plain_path(given / "").parent_path();
    const auto is_inside = [&](const fs::path& file) { return lies_under(plain_path(file), folder); };
    if (std::ranges::any_of(files, is_inside)) used_paths.push_back(folder);
  }
  fs::path root = plain_path(files.front()).parent_path();
  for (const std::span<const fs::path> paths : {files, std::span<const fs::path>(used_paths)}) {
    for (const fs::path& path : paths) {
      while (!lies_under(plain_path(path), root)) root = root.parent_path();
    }
  }
  const auto name_for = [&](const fs::path& path) { return plain_path(path).lexically_relative(root).string(); };
  Sources sources{name_for(files.front()), {}, {}, {}};
  for (const fs::path& folder : used_paths) sources.import_paths.push_back(name_for(folder));
  for (const fs::path& file : files) sources.files[name_for(file)] = read_file(file);
  return sources;
}

Sources Sources::from(const Head& head, std::string_view body) {
  Sources sources{checked_name(head.text("layout")), head.texts("import_paths"), head.texts("flags"), {}};
  for (const std::string& folder : sources.import_paths) checked_name(folder);
  const std::vector<std::string> names = head.texts("files");
  const std::vector<std::uint32_t> sizes = head.counts("sizes");
  if (names.size() != sizes.size()) throw InputError("{} files have {} sizes", names.size(), sizes.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (sizes[i] > body.size()) throw InputError("the file '{}' claims more bytes than its frame holds", names[i]);
    sources.files[checked_name(names[i])] = body.substr(0, sizes[i]);
    body.remove_prefix(sizes[i]);
  }
  if (!body.empty()) throw InputError("{} bytes belong to no file", body.size());
  return sources;
}

std::string Sources::add_to(Head& head) const {
  std::vector<std::string> names;
  std::vector<std::uint32_t> sizes;
  std::string body;
  for (const auto& [name, content] : files) {
    names.push_back(name);
    sizes.push_back(content.size());
    body += content;
  }
  head.set_text("layout", layout).set_texts("import_paths", import_paths).set_texts("flags", flags);
  head.set_texts("files", names).set_counts("sizes", sizes);
  return body;
}

void Sources::unpack(const fs::path& folder) const {
  for (const auto& [name, content] : files) {
    const fs::path file = folder / checked_name(name);
    std::error_code shows_when_writing;
    fs::create_directories(file.parent_path(), shows_when_writing);
    write_file(file, {content});
  }
}

}  // namespace tickmesh::host::wire
