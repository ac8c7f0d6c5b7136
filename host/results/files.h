// Writing results so that a kill, a full disk or a second writer never leaves half of one behind.
#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string_view>

namespace tickmesh::host {

// The parts one after another, through a PartialFile.
void write_file(const std::filesystem::path& file, std::initializer_list<std::string_view> parts);

// Throws InputError if nothing could be made at `path`, so that a long run is not wasted on it. Makes nothing itself.
void check_writable(const std::filesystem::path& path);

// A hidden folder beside the destination, which takes its place in one step. It is removed unless it is committed.
class StagedFolder {
 public:
  explicit StagedFolder(const std::filesystem::path& destination);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return stage_; }

  // `approve` is called while no other StagedFolder can touch the destination, and throws to keep what is there.
  void commit(const std::function<void()>& approve);

 private:
  std::filesystem::path destination_;
  std::filesystem::path scratch_;
  std::filesystem::path stage_;
};

// Likewise for one file. Made before a long run, it shows early whether the file can be written.
class StagedFile {
 public:
  explicit StagedFile(const std::filesystem::path& destination);

  void commit(std::string_view text);

 private:
  std::filesystem::path destination_;
};

}  // namespace tickmesh::host
