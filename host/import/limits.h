// The largest files that are read, each well above what a whole wafer gives. docs/limits.md states them.
#pragma once

#include <cstdint>

#include "common/read_file.h"

namespace tickmesh::host {

inline constexpr std::uint64_t max_array_bytes = std::uint64_t{512} << 20U;
inline constexpr std::uint64_t max_table_bytes = std::uint64_t{256} << 20U;
inline constexpr std::size_t max_table_cells = 12'000'000;
inline constexpr std::size_t max_table_rows = 2'000'000;
inline constexpr std::size_t max_table_columns = 8192;
inline constexpr int max_mesh_side = 2048;

}  // namespace tickmesh::host
