#include "host/import/csv.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include <csv.h>

#include "common/error.h"
#include "common/text.h"
#include "host/import/limits.h"

namespace tickmesh::host {
namespace {

constexpr std::size_t sampled_records = 200;
constexpr std::size_t max_number_length = 64;

// A spreadsheet's error in a row's first cell is no comment.
bool is_comment(std::string_view line) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return line.starts_with('#') && std::ranges::none_of(errors, [&](auto error) { return line.starts_with(error); });
}

// libcsv gets one line at a time, so that each record knows its line.
class Splitter {
 public:
  explicit Splitter(char separator) : separator_(separator) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, std::size_t{1} << 20U);
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  // False for a stray or unclosed quote, after which `line()` is its record's.
  bool split(std::string_view text, std::size_t enough_records) {
    for (std::size_t line = 1; !text.empty() && records.size() < enough_records; ++line) {
      const std::size_t end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
      if (!add_line(text.substr(0, end), line)) return false;
      text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    }
    return !in_record_;
  }

  [[nodiscard]] std::size_t line() const { return record_.line; }

  std::vector<CsvRecord> records;

 private:
  bool add_line(std::string_view text, std::size_t line) {
    // A table that was joined from several files has a mark for each.
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::string comment;
    if (!in_record_) {
      if (text.find_first_not_of(" \t") == std::string_view::npos) return true;
      record_ = {line, {}, is_comment(text)};
      if (record_.is_comment) {
        comment = text.substr(1);
        std::erase(comment, '"');
        text = comment;
      }
      in_record_ = text.find_first_not_of(" \t") != std::string_view::npos;
    }
    const bool well_formed = feed(text) && feed("\n");
    if (record_.cells.size() > max_table_columns || cells_ > max_table_cells || records.size() > max_table_rows) {
      throw InputError("line {} passes the limit of {} columns, {} rows or {} cells", line, max_table_columns,
                       max_table_rows, max_table_cells);
    }
    return well_formed;
  }

  bool feed(std::string_view text) {
    return csv_parse(&parser_, text.data(), text.size(), end_cell, end_record, this) == text.size();
  }

  static void end_cell(void* bytes, std::size_t size, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    if ((size == 0 && splitter.separator_ == ' ') || splitter.record_.cells.size() > max_table_columns) return;
    splitter.record_.cells.emplace_back(size == 0 ? "" : static_cast<const char*>(bytes), size);
    ++splitter.cells_;
  }

  static void end_record(int /*terminator*/, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    splitter.in_record_ = false;
    if (splitter.record_.cells.size() <= max_table_columns) splitter.records.push_back(std::move(splitter.record_));
  }

  csv_parser parser_{};
  char separator_;
  CsvRecord record_;
  bool in_record_ = false;
  std::size_t cells_ = 0;
};

std::size_t numbers_with(char separator, std::string_view text) {
  Splitter splitter(separator);
  splitter.split(text, sampled_records);
  std::size_t numbers = 0;
  for (const CsvRecord& record : splitter.records) {
    if (record.is_comment) continue;
    numbers += std::ranges::count_if(record.cells, [&](auto& cell) { return !!parse_number(cell, separator); });
  }
  return numbers;
}

char find_separator(std::string_view text) {
  std::pair<std::size_t, char> best{0, ','};
  for (const char separator : {'\t', ';', ',', ' '}) {
    // Blanks also lie between the words of a cell, so they are the last resort.
    if (text.find(separator) == std::string_view::npos || (separator == ' ' && best.first > 0)) continue;
    if (const std::size_t numbers = numbers_with(separator, text); numbers > best.first) best = {numbers, separator};
  }
  return best.second;
}

std::optional<double> parse_finite(std::string_view text) {
  const std::optional<double> number = parse_exactly<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

// Thousands that cannot be a fraction: "1,234,567", "1.234.567", and those grouped with a no-break space or an
// apostrophe.
std::optional<double> parse_grouped(std::string_view cell) {
  for (const std::string_view mark : {",", ".", "'", "\u00a0", "\u202f"}) {
    std::string digits(cell);
    std::size_t groups = 0;
    for (; digits.size() > 3 * (groups + 1) + mark.size(); ++groups) {
      const std::size_t at = digits.size() - 3 * (groups + 1) - mark.size();
      if (digits.compare(at, mark.size(), mark) != 0) break;
      digits.erase(at, mark.size());
    }
    const std::size_t lead = digits.size() - 3 * groups - (digits.starts_with('-') ? 1 : 0);
    if (groups < (mark == "," || mark == "." ? 2U : 1U) || lead < 1 || lead > 3) continue;
    if (const auto whole = parse_exactly<std::int64_t>(digits)) return static_cast<double>(*whole);
  }
  return std::nullopt;
}

}  // namespace

Csv parse_csv(std::string_view text) {
  const char separator = find_separator(text);
  Splitter splitter(separator);
  if (!splitter.split(text, SIZE_MAX)) throw InputError("line {} has a stray or unclosed quote", splitter.line());
  return {separator, std::move(splitter.records)};
}

std::optional<double> parse_number(std::string_view cell, char separator) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.starts_with("0x") || cell.starts_with("0X")) return parse_exactly<std::uint64_t>(cell.substr(2), 16);
  if (const auto plain = parse_finite(cell)) return plain;
  if (cell.size() > max_number_length) return std::nullopt;
  if (const auto grouped = parse_grouped(cell)) return grouped;
  if (separator == ',' || cell.ends_with(',')) return std::nullopt;
  std::string with_point(cell);
  std::ranges::replace(with_point, ',', '.');
  return parse_finite(with_point);
}

}  // namespace tickmesh::host
