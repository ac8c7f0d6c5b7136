#include "common/partial_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>

#include "common/error.h"

namespace tickmesh {

void cannot_write(const std::filesystem::path& path) {
  throw InputError("cannot write {}: {}", path.string(), std::generic_category().message(errno));
}

PartialFile::PartialFile(const std::filesystem::path& destination) : destination_(destination), path_(destination) {
  constexpr int longest_stem = 200;  // a name has at most 255 bytes
  struct stat earlier {};
  const bool replaces = stat(destination.c_str(), &earlier) == 0;
  if (replaces && !S_ISREG(earlier.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = replaces ? canonical(destination) : absolute(destination);
    const std::string stem = target_.filename().native().substr(0, longest_stem);
    path_ = target_.parent_path() / fmt::format("{}.{:08x}.partial", stem, std::random_device()());
    // A private file stays private.
    const mode_t mode = replaces ? (earlier.st_mode & ACCESSPERMS) | S_IWUSR : DEFFILEMODE;
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) cannot_write(destination_);
}

PartialFile::~PartialFile() {
  close(descriptor_);
  if (!target_.empty()) unlink(path_.c_str());
}

void PartialFile::write(std::initializer_list<std::string_view> parts) {
  for (std::string_view part : parts) {
    while (!part.empty()) {
      const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor_, part.data(), part.size()));
      if (written < 0) cannot_write(destination_);
      part.remove_prefix(written);
    }
  }
  sync();
  is_synced_ = true;
}

// NFS and quotas report a full disk only here.
void PartialFile::sync() const {
  if (!target_.empty() && fsync(descriptor_) != 0) cannot_write(destination_);
}

void PartialFile::commit() {
  if (target_.empty()) return;
  if (!is_synced_) sync();
  if (std::rename(path_.c_str(), target_.c_str()) != 0) cannot_write(destination_);
  target_.clear();
}

}  // namespace tickmesh
