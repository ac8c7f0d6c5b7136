#include "host/import/table_arrays.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "common/error.h"
#include "host/import/limits.h"

namespace tickmesh::host {
namespace {

struct PeRows {
  Extent extent;
  std::vector<std::size_t> row_of_pe;
};

std::optional<std::size_t> find_axis(const CsvTable& table, char axis) {
  for (const char* prefix : {"", "p", "pe_"}) {
    if (const auto column = table.find(fmt::format("{}{}", prefix, axis))) return column;
  }
  return std::nullopt;
}

// As a spreadsheet's "1.23457E+14" is.
bool is_rounded(std::string_view cell, double value) {
  const std::size_t exponent = cell.find_first_of("eE");
  if (exponent == std::string_view::npos || cell.find_first_of("xX") != std::string_view::npos) return false;
  const auto digits = std::ranges::count_if(cell.substr(0, exponent), [](unsigned char c) { return std::isdigit(c); });
  return std::abs(value) >= std::pow(10.0, static_cast<double>(digits));
}

// Words are taken in the columns' order, which "w1" before "w0" casts doubt on.
void check_order(const CsvTable& table, const std::vector<std::size_t>& columns) {
  for (std::size_t i = 1; i < columns.size(); ++i) {
    const std::string& before = table.columns[columns[i - 1]];
    const std::string& name = table.columns[columns[i]];
    const auto stem = [](const std::string& text) { return text.substr(0, text.find_last_not_of("0123456789") + 1); };
    if (stem(before) != stem(name) || before.size() != name.size() || before < name) continue;
    throw InputError("{}: '{}' comes before '{}'; give --columns in the order of the words", table.name, before, name);
  }
}

double checked_number(const CsvTable& table, std::size_t row, std::size_t column, Content content) {
  const double value = table.number(row, column);
  const std::string& cell = table.cell(row, column);
  const auto refuse = [&](std::string_view why) {
    throw InputError("{}: '{}' {}", table.describe(row, column), cell, why);
  };
  if (content == Content::cycles) return value;
  if (std::isnan(value))
    refuse(content == Content::stamps ? "is no number" : "is no number; save words with view(np.uint32)");
  if (content == Content::stamps && is_rounded(cell, value)) refuse("has lost its last digits; save whole numbers");
  if (content == Content::words && value == 0 && cell.ends_with("000") && cell.find('.') != std::string::npos) {
    refuse("is fixed-point text, which turns most words into zero; save whole numbers, with view(np.uint32)");
  }
  return value;
}

PeRows pe_rows(const CsvTable& table) {
  const auto place = [&](std::size_t row, std::size_t column) {
    const double at = table.number(row, column);
    if (at >= 0 && at < max_mesh_side && at == std::trunc(at)) return static_cast<int>(at);
    throw InputError("{}: '{:.40}' is no place on a mesh", table.describe(row, column), table.cell(row, column));
  };
  const std::size_t x_column = *find_axis(table, 'x');
  const std::size_t y_column = *find_axis(table, 'y');
  std::vector<Coord> pes;
  Extent extent;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const Coord at = pes.emplace_back(Coord{place(row, x_column), place(row, y_column)});
    extent = {std::max(extent.width, at.x + 1), std::max(extent.height, at.y + 1)};
  }
  const std::size_t none = pes.size();
  PeRows found{extent, std::vector(extent.area(), none)};
  for (std::size_t row = 0; row < pes.size(); ++row) {
    const std::size_t earlier = std::exchange(found.row_of_pe[extent.index(pes[row])], row);
    if (earlier == none) continue;
    throw InputError("{}: lines {} and {} are both for PE {}", table.name, table.rows[earlier].line,
                     table.rows[row].line, pes[row]);
  }
  const auto missing = std::ranges::find(found.row_of_pe, none);
  if (missing == found.row_of_pe.end()) return found;
  throw InputError("{}: no row is for PE {} of the {} mesh", table.name,
                   extent.coord(missing - found.row_of_pe.begin()), extent);
}

}  // namespace

bool has_axes(const CsvTable& table) { return find_axis(table, 'x') && find_axis(table, 'y'); }

std::string why_not_a_mesh(const CsvTable& table) {
  try {
    pe_rows(table);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

std::vector<std::size_t> data_columns(const CsvTable& table) {
  const auto x_column = find_axis(table, 'x');
  const auto y_column = find_axis(table, 'y');
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (i != x_column && i != y_column && (table.is_named(i) || !table.has_header)) columns.push_back(i);
  }
  check_order(table, columns);
  return columns;
}

NamedArray to_array(const CsvTable& table, const std::vector<std::size_t>& columns, Content content) {
  const std::optional<PeRows> pes = has_axes(table) ? std::optional(pe_rows(table)) : std::nullopt;
  std::vector<double> values;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    for (const std::size_t column : columns) {
      values.push_back(checked_number(table, pes ? pes->row_of_pe[i] : i, column, content));
    }
  }
  Shape shape{table.rows.size(), columns.size()};
  if (pes) {
    shape = {static_cast<std::size_t>(pes->extent.height), static_cast<std::size_t>(pes->extent.width), columns.size()};
  }
  return {std::filesystem::path(table.name).stem(), table.name, make_array({'f', 8}, std::move(shape), values)};
}

}  // namespace tickmesh::host
