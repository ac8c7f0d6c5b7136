// All that it takes to compile a program somewhere else: its CSL files, and the flags for cslc.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/device/wire/head.h"

namespace tickmesh::host::wire {

// Every name is a relative path that never leads upwards.
struct Sources {
  std::string layout;
  std::vector<std::string> import_paths;
  std::vector<std::string> flags;  // none of which names a file
  std::map<std::string, std::string> files;

  // Reads the files, and names them from the deepest folder that holds them all. The first is the layout file.
  static Sources gather(std::span<const std::filesystem::path> files,
                        std::span<const std::filesystem::path> import_paths);

  // Throws InputError for a name that could lead out of a folder, and for sizes that do not add up to the body.
  static Sources from(const Head& head, std::string_view body);

  // Gives the frame's body.
  std::string add_to(Head& head) const;

  // Writes the files into an empty folder.
  void unpack(const std::filesystem::path& folder) const;

  friend bool operator==(const Sources&, const Sources&) = default;
};

}  // namespace tickmesh::host::wire
