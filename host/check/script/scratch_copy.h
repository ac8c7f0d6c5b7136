// A copy of the user's folder, made afresh for each run and always at the same path.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/temporary_folder.h"

namespace tickmesh::host::check {

class ScratchCopy {
 public:
  // Throws InputError if the folder is too large to copy.
  explicit ScratchCopy(const std::filesystem::path& original);

  [[nodiscard]] const std::filesystem::path& path() const { return copy_; }

  // The word, with a path into the original leading into the copy.
  [[nodiscard]] std::string redirect(std::string word) const;

  void renew();

  // The files that were made or changed since renew(), relative to path().
  [[nodiscard]] std::vector<std::filesystem::path> written() const;

 private:
  void add_neighbours() const;

  TemporaryFolder root_;
  std::filesystem::path original_;
  std::filesystem::path copy_;
  std::vector<std::filesystem::path> folders_;
  std::vector<std::filesystem::path> links_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> files_;
};

}  // namespace tickmesh::host::check
