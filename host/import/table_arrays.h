// Tables that stand for arrays: a row for each PE, or a grid of numbers.
#pragma once

#include <string>
#include <vector>

#include "host/import/arrays.h"
#include "host/import/table.h"

namespace tickmesh::host {

[[nodiscard]] bool has_axes(const CsvTable& table);

// For a table with axes. Empty if it has exactly one row for each PE of a mesh that begins at (0,0).
std::string why_not_a_mesh(const CsvTable& table);

// Every column but x, y and, under a header, those with no name. Throws InputError if their names show
// that they are out of order.
std::vector<std::size_t> data_columns(const CsvTable& table);

// Of float64: (h, w, columns) if there is a row for each PE, and otherwise (rows, columns). Throws InputError, naming
// the line, for a cell that cannot have kept the word or the stamp that was written to it.
NamedArray to_array(const CsvTable& table, const std::vector<std::size_t>& columns, Content content);

}  // namespace tickmesh::host
