// A private folder that lasts as long as this object.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "common/error.h"

namespace tickmesh {

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "tickmesh-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw InputError("cannot make {}: {}", name, std::generic_category().message(errno));
    }
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace tickmesh
