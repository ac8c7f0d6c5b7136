// GTKWave's writer maps its scratch files without checking that it could write them, and would die on SIGBUS. It is
// built with this as its configuration, so that after a failed write it gets blank memory instead.
#pragma once

namespace tickmesh::sim {

inline thread_local bool fst_scratch_failed = false;

}  // namespace tickmesh::sim

#ifdef FST_CONFIG_INCLUDE
#include <fst_config.h>
#include <sys/mman.h>

#include <cstdio>

inline int checked_fileno(FILE* file) {
  if (ferror(file) != 0) tickmesh::sim::fst_scratch_failed = true;
  return fileno(file);
}

inline void* checked_mmap(void* at, size_t bytes, int access, int flags, int file, off_t offset) {
  if (!tickmesh::sim::fst_scratch_failed) return mmap(at, bytes, access, flags, file, offset);
  return mmap(at, bytes != 0 ? bytes : 1, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

#define fileno checked_fileno
#define mmap checked_mmap
#endif
