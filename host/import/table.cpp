#include "host/import/table.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>

#include "common/error.h"
#include "common/spelling.h"
#include "host/import/limits.h"

namespace tickmesh::host {
namespace {

using Cells = std::vector<std::string>;
using Records = std::vector<CsvRecord>;

constexpr std::array summary_words{"total", "totals", "grand_total", "subtotal"};
constexpr std::array summaries_or_names{"sum", "mean", "average"};

std::size_t filled(const CsvRecord& record) { return record.cells.size() - std::ranges::count(record.cells, ""); }

std::size_t used_width(const Cells& cells) {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); });
}

// As "12,345" is, with the mark ','.
bool looks_grouped(std::string_view cell, char mark) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell[0] != '0' && cell.size() - at == 4 &&
         std::ranges::all_of(cell, [&](char c) { return c == mark || (c >= '0' && c <= '9'); });
}

bool has_number(const CsvRecord& record, char separator) {
  return std::ranges::any_of(
      record.cells, [&](const auto& cell) { return parse_number(cell, separator) || looks_grouped(cell, ','); });
}

// Empty cells, or a rule drawn with dashes.
bool is_blank(const CsvRecord& record) {
  return std::ranges::all_of(record.cells, [](auto& cell) { return cell.find_first_not_of("-=") == cell.npos; });
}

// Of the records above the numbers, the one with the most different names. NumPy writes its header as a comment.
Records::iterator find_header(Records& records, char separator) {
  std::size_t widest = 0;
  for (const CsvRecord& record : records) widest = std::max(widest, record.is_comment ? 0 : filled(record));
  auto header = records.end();
  std::tuple<bool, std::size_t, bool> best;
  for (auto record = records.begin(); record != records.end(); ++record) {
    if (2 * filled(*record) <= widest) continue;
    if (has_number(*record, separator)) {
      if (record->is_comment) continue;
      break;
    }
    if (record->is_comment && filled(*record) != widest) continue;
    std::set names(record->cells.begin(), record->cells.end());
    names.erase("");
    const std::tuple merit{!record->is_comment, names.size(), std::ranges::any_of(names, mentions_cycles)};
    // Of two that name cycles, the first is a title.
    if ((merit < best || (merit == best && !std::get<2>(merit))) && widest > 1) continue;
    header = record;
    best = merit;
  }
  return header;
}

void check_row(const CsvTable& table, const CsvRecord& row) {
  const std::size_t width = table.columns.size();
  if (row.cells.size() < width || used_width(row.cells) > width) {
    throw InputError("line {} has {} cells, but the table has {} columns", row.line, used_width(row.cells), width);
  }
  // Among names, "sum" may be a kernel's.
  if (row.cells[0].empty() || std::isdigit(static_cast<unsigned char>(row.cells[0][0])) != 0) return;
  const std::string first = plain_name(row.cells[0]);
  const bool is_among_numbers = !table.rows.empty() && parse_number(table.rows.back().cells[0], table.separator);
  if (std::ranges::count(summary_words, first) != 0 ||
      (is_among_numbers && std::ranges::count(summaries_or_names, first) != 0)) {
    throw InputError("line {} sums up the table ('{}'), and is no measurement; remove it", row.line, row.cells[0]);
  }
}

void fill(CsvTable& table, Csv csv) {
  Records& records = csv.records;
  table.separator = csv.separator;
  std::erase_if(records, is_blank);
  auto row = find_header(records, csv.separator);
  table.has_header = row != records.end();
  Cells header;
  if (table.has_header) {
    header = (row++)->cells;
  } else {
    row = std::ranges::find_if(records, [&](auto& it) { return !it.is_comment && has_number(it, csv.separator); });
  }
  if (row == records.end()) throw InputError("it has no rows of numbers");
  table.columns = header;
  table.columns.resize(used_width(table.has_header ? header : row->cells));
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].empty()) table.columns[i] = std::to_string(i + 1);
  }
  for (; row != records.end(); ++row) {
    if (row->is_comment || row->cells == header) continue;
    check_row(table, *row);
    row->cells.resize(table.columns.size());
    table.rows.push_back(std::move(*row));
  }
  if (table.rows.empty()) throw InputError("it has no rows of numbers");
}

}  // namespace

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0 || c > 127) {
      plain += static_cast<char>(std::tolower(c));
    } else if (!plain.empty() && plain.back() != '_') {
      plain += '_';
    }
  }
  if (plain.ends_with('_')) plain.pop_back();
  return plain;
}

std::optional<std::size_t> CsvTable::find(std::string_view column_name) const {
  const std::string wanted = plain_name(column_name);
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (plain_name(columns[i]) != wanted) continue;
    if (found) throw InputError("{}: columns {} and {} are both named '{}'", name, *found + 1, i + 1, column_name);
    found = i;
  }
  return found;
}

std::size_t CsvTable::column(std::string_view column_name) const {
  if (const auto found = find(column_name)) return *found;
  throw InputError("{} has no column '{}'{}", name, column_name, did_you_mean(column_name, columns));
}

double CsvTable::number(std::size_t row, std::size_t column) const {
  const std::string& text = cell(row, column);
  // Spreadsheets that separate with semicolons group thousands with points.
  if (looks_grouped(text, ',') || (separator == ';' && looks_grouped(text, '.'))) {
    throw InputError("{}: '{}' may be thousands or a fraction; save the table with plain numbers and commas between",
                     describe(row, column), text);
  }
  return parse_number(text, separator).value_or(NAN);
}

std::string CsvTable::describe(std::size_t row, std::size_t column) const {
  return fmt::format("{}:{}: column {}", name, rows[row].line, columns[column]);
}

CsvTable parse_table(std::string_view text, std::string name) {
  CsvTable table;
  table.name = std::move(name);
  try {
    if (text.find('\0') != std::string_view::npos) {
      throw InputError("it is not UTF-8 text; save a table as CSV in UTF-8, or give --dtype for raw binary");
    }
    fill(table, parse_csv(text));
  } catch (const InputError& error) {
    throw InputError("{}: {}", table.name, error.what());
  }
  return table;
}

CsvTable read_table(const std::filesystem::path& file) {
  return parse_table(read_file(file, max_table_bytes), file.string());
}

}  // namespace tickmesh::host
