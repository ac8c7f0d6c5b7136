// For readers that take a path: a folder that holds one case's files.
#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

#include "common/temporary_folder.h"

namespace tickmesh::fuzz {

class CaseFolder : public TemporaryFolder {
 public:
  std::filesystem::path write(std::string_view name, std::string_view bytes) const {
    std::ofstream(path() / name, std::ios::binary) << bytes;
    return path() / name;
  }
};

}  // namespace tickmesh::fuzz
