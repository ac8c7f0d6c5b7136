#include "host/results/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "common/error.h"
#include "common/folder_lock.h"
#include "common/partial_file.h"

namespace tickmesh::host {
namespace {

namespace fs = std::filesystem;

// Without links or a final slash, so that it has a parent and a name.
fs::path resolved(const fs::path& folder) {
  const fs::path path = fs::weakly_canonical(fs::absolute(folder));
  return path.has_filename() ? path : path.parent_path();
}

}  // namespace

void write_file(const fs::path& file, std::initializer_list<std::string_view> parts) {
  PartialFile out(file);
  out.write(parts);
  out.commit();
}

void check_writable(const fs::path& path) {
  fs::path parent = resolved(path).parent_path();
  while (!fs::exists(parent)) parent = parent.parent_path();
  // The final slash makes this fail for a file.
  if (access((parent / "").c_str(), W_OK | X_OK) != 0) cannot_write(path);
}

StagedFolder::StagedFolder(const fs::path& destination) : destination_(resolved(destination)) {
  std::error_code error;
  fs::create_directories(destination_.parent_path(), error);
  if (error) throw InputError("cannot write {}: {}", destination.string(), error.message());
  // mkdtemp's folder is private to its owner. One inside it gets the permissions that the user's umask asks for.
  std::string name = destination_.parent_path() / ".tickmesh-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) cannot_write(destination);
  scratch_ = name;
  stage_ = scratch_ / "new";
  fs::create_directory(stage_);
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
}

void StagedFolder::commit(const std::function<void()>& approve) {
  const FolderLock lock(destination_.parent_path(), FolderLock::write);
  approve();
  if (std::rename(stage_.c_str(), destination_.c_str()) == 0) return;
  if (renameat2(AT_FDCWD, stage_.c_str(), AT_FDCWD, destination_.c_str(), RENAME_EXCHANGE) == 0) return;
  if (errno != EINVAL) cannot_write(destination_);

  // NFS and Lustre cannot exchange. There the old folder steps aside first, and comes back on failure.
  const fs::path old = scratch_ / "old";
  fs::rename(destination_, old);
  if (std::rename(stage_.c_str(), destination_.c_str()) == 0) return;
  fs::rename(old, destination_);
  cannot_write(destination_);
}

StagedFile::StagedFile(const fs::path& destination) : destination_(resolved(destination)) {
  if (fs::exists(destination_) && !fs::is_regular_file(destination_)) {
    throw InputError("cannot write {}: it is not a plain file", destination.string());
  }
  check_writable(destination);
}

void StagedFile::commit(std::string_view text) {
  std::error_code shows_when_writing;
  fs::create_directories(destination_.parent_path(), shows_when_writing);
  write_file(destination_, {text});
}

}  // namespace tickmesh::host
