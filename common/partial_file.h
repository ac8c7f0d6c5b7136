// A file that takes its name only once it is whole, so that a kill, a full disk or a second writer leaves the earlier
// file as it was. Until then it lies beside it, as NAME.XXXXXXXX.partial.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace tickmesh {

// Throws InputError with errno's reason.
[[noreturn]] void cannot_write(const std::filesystem::path& path);

// Each call throws InputError, naming the destination. A link is followed; a pipe or a device is written directly.
class PartialFile {
 public:
  explicit PartialFile(const std::filesystem::path& destination);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();  // removes what was not committed

  [[nodiscard]] const std::filesystem::path& destination() const { return destination_; }

  // For a writer that opens the file itself.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Appends the parts, and waits until they are on the disk.
  void write(std::initializer_list<std::string_view> parts);

  void commit();

 private:
  void sync() const;

  std::filesystem::path destination_;
  std::filesystem::path target_;  // without links; empty when there is nothing to rename
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_synced_ = false;
};

}  // namespace tickmesh
