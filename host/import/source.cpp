#include "host/import/source.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "common/error.h"
#include "common/text.h"
#include "host/import/arrays.h"
#include "host/import/limits.h"
#include "host/import/table_arrays.h"
#include "host/import/words.h"

namespace tickmesh::host {
namespace {

namespace fs = std::filesystem;
using Arrays = std::vector<NamedArray>;
using Columns = std::vector<std::size_t>;

void check_extent(Extent extent, std::string_view name) {
  if (std::min(extent.width, extent.height) >= 1 && std::max(extent.width, extent.height) <= max_mesh_side) return;
  throw InputError("{}: a mesh of {} PEs is outside the limit of 1 to {} a side", name, extent, max_mesh_side);
}

// One number for each PE, from (h, w), (h, w, 1) or a flat array.
CycleMap to_map(const NamedArray& named, const Hints& hints) {
  const NpyArray& array = named.array;
  Shape shape = array.shape;
  if (shape.size() == 3 && shape[2] == 1) shape.pop_back();
  const auto side = [](std::size_t length) { return static_cast<int>(std::min<std::size_t>(length, INT32_MAX)); };
  CycleMap map;
  if (hints.extent && hints.extent->area() == array.size() && std::ranges::count(shape, array.size()) != 0) {
    map.extent = *hints.extent;
  } else if (shape.size() == 2) {
    map.extent = {side(shape[1]), side(shape[0])};
  }
  if (map.extent == Extent{} || map.extent != hints.extent.value_or(map.extent)) {
    throw InputError(
        "{}: a number for each PE needs the shape (height, width), or a flat array with its --width and "
        "--height",
        describe({named}));
  }
  check_extent(map.extent, named.label);
  // A difference that went below zero in uint64 comes back as the negative number that it is.
  const bool wraps = array.type == npy_uint64;
  for (std::size_t i = 0; i < array.size(); ++i) {
    map.cycles.push_back(wraps ? static_cast<double>(static_cast<std::int64_t>(array.bits(i))) : array.value(i));
  }
  return map;
}

// The start, the end and perhaps the reference, along the first axis or the last.
Arrays unstack(const NamedArray& stack, bool along_first) {
  const Shape& shape = stack.array.shape;
  const std::size_t count = along_first ? shape.front() : shape.back();
  const Shape rest(shape.begin() + (along_first ? 1 : 0), shape.end() - (along_first ? 0 : 1));
  const std::size_t pes = stack.array.size() / count;
  Arrays planes;
  for (std::size_t plane = 0; plane < count; ++plane) {
    std::vector<double> values(pes);
    for (std::size_t i = 0; i < pes; ++i)
      values[i] = stack.array.value(along_first ? plane * pes + i : i * count + plane);
    planes.push_back({stack.name, stack.label, make_array({'f', 8}, rest, values)});
  }
  return planes;
}

Arrays unstack_stamps(const NamedArray& stack, const Hints& hints) {
  const Shape& shape = stack.array.shape;
  const auto fits = [&](std::size_t count, const Shape& rest) {
    if (count != 2 && count != 3) return false;
    if (!hints.extent) return rest.size() == 2;
    return rest == Shape{hints.extent->area()} ||
           rest == Shape{static_cast<std::size_t>(hints.extent->height), static_cast<std::size_t>(hints.extent->width)};
  };
  const bool first = shape.size() > 1 && fits(shape.front(), {shape.begin() + 1, shape.end()});
  const bool last = shape.size() > 1 && fits(shape.back(), {shape.begin(), shape.end() - 1});
  if (first != last) return unstack(stack, first);
  throw InputError(
      "{}: stamps need just one of the shapes (2, h, w) and (h, w, 2); give --width and --height, or "
      "an array for the starts and one for the ends",
      describe({stack}));
}

// In the packed layout, as the device would have returned them.
Dump dump_from_stamps(const Arrays& planes, const Hints& hints) {
  if (planes.size() > 3) throw InputError("{}: stamps are a start, an end and a reference", describe(planes));
  Dump dump{layout_preset("packed"), to_map(planes[0], hints).extent, 1, {}};
  const std::array fields{dump.layout.markers[0], dump.layout.markers[1], *dump.layout.reference};
  for (std::size_t i = 0; i < planes.size(); ++i) {
    if (planes[i].array.type.kind == 'f' && planes[i].array.type.bytes < 8) {
      throw InputError("{}: this type cannot hold a 48-bit stamp", describe({planes[i]}));
    }
    const CycleMap stamps = to_map(planes[i], {.extent = dump.extent});
    const std::size_t elements = dump.layout.array(fields.at(i).array).elements;
    std::vector<std::uint32_t>& words = dump.arrays[fields.at(i).array];
    words.resize(elements * dump.extent.area());
    for (std::size_t pe = 0; pe < stamps.cycles.size(); ++pe) {
      const double stamp = stamps.cycles[pe];
      if (stamp < 0 || stamp >= 0x1p48 || stamp != std::trunc(stamp)) {
        throw InputError("{}: PE {} has {}, which is no 48-bit stamp", planes[i].label, dump.extent.coord(pe), stamp);
      }
      for (unsigned word = 0; word < Timestamp::words; ++word) {
        const unsigned place = fields.at(i).offset + word;
        const std::uint32_t half = static_cast<std::uint16_t>(static_cast<std::uint64_t>(stamp) >> (16 * word));
        words[pe * elements + place / 2] |= half << (16 * (place % 2));
      }
    }
  }
  return dump;
}

// Starts and ends that were saved under the name of their difference.
CycleMap stamps_in_disguise(const NamedArray& stack, const Hints& hints, std::vector<Finding>& findings) {
  const Arrays planes = unstack(stack, stack.array.shape[0] == 2);
  CycleMap map = to_map(planes[0], hints);
  map.cycles.clear();
  findings.push_back({"timestamp", fmt::format("{} has two numbers for each PE: timestamps, not durations; "
                                               "--as stamps subtracts them",
                                               describe({stack}))});
  return map;
}

Content content_of(const Arrays& arrays, const Hints& hints) {
  if (hints.content) return *hints.content;
  if (hints.layout) return Content::words;
  const NpyArray& first = arrays[0].array;
  const Shape& shape = first.shape;
  const bool one_for_each_pe = hints.extent ? first.size() == hints.extent->area() : shape.size() == 2;
  if (arrays.size() > 1) {
    if (!one_for_each_pe) return Content::words;
    throw InputError(
        "{}: give --as stamps if these are starts and ends, --width and --height if they are words, or "
        "only the one that holds durations",
        describe(arrays));
  }
  if (mentions_cycles(arrays[0].name) || (one_for_each_pe && hints.extent)) return Content::cycles;
  if (!one_for_each_pe) return Content::words;
  // No layout has fewer elements for a PE, and float32 durations are never as small as most words are.
  const bool could_be_words = shape[1] >= 3 && (shape[1] <= 6 || (first.size() > 0 && std::abs(first.value(2)) < 1));
  if (!could_be_words) return Content::cycles;
  throw InputError(
      "{}: give --as cycles if it holds a duration for each PE, or --width and --height if it holds "
      "words",
      describe(arrays));
}

// By their names if those tell, and otherwise as they came.
Arrays in_order_of_stamps(Arrays arrays) {
  constexpr int unknown = 3;
  const auto place = [](const NamedArray& named) {
    const std::string name = fmt::format("_{}", plain_name(named.name));
    const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
    if (has("_start")) return 0;
    if (has("_end") || has("_stop")) return 1;
    return has("_ref") ? 2 : unknown;
  };
  if (std::ranges::count(arrays, unknown, place) == 0) std::ranges::stable_sort(arrays, {}, place);
  return arrays;
}

void read_content(Source& source, Arrays arrays, Content content, const Hints& hints) {
  if (content == Content::cycles) {
    if (arrays.size() > 1) throw InputError("{}: name the one that holds the durations", describe(arrays));
    const Shape& shape = arrays[0].array.shape;
    const bool pairs = shape.size() == 3 && (shape[0] == 2 || shape[2] == 2);
    source.content = pairs ? stamps_in_disguise(arrays[0], hints, source.findings) : to_map(arrays[0], hints);
    return;
  }
  RunRecord& run = source.content.emplace<RunRecord>();
  if (content == Content::words) {
    run.dump = dump_from_words(std::move(arrays), hints, source.findings);
  } else {
    run.dump = dump_from_stamps(
        arrays.size() == 1 ? unstack_stamps(arrays[0], hints) : in_order_of_stamps(std::move(arrays)), hints);
  }
  check_extent(run.dump.extent, source.name);
}

Columns columns_named(const CsvTable& table, std::initializer_list<std::string_view> parts) {
  Columns columns;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const std::string name = fmt::format("_{}", plain_name(table.columns[i]));
    if (std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; })) columns.push_back(i);
  }
  return columns;
}

// A column of starts and one of ends could be durations instead, such as "startup_cycles" and "end_to_end_cycles".
bool hold_stamps(const CsvTable& table, std::size_t start, std::size_t end, std::optional<Content> told) {
  const std::string first = fmt::format("_{}_", plain_name(table.columns[start]));
  const std::string last = fmt::format("_{}_", plain_name(table.columns[end]));
  const std::string rest = replaced(first, "_start", "");
  const bool are_a_pair = rest == replaced(last, "_end", "") || rest == replaced(last, "_stop", "");
  if (are_a_pair || !mentions_cycles(first + last)) return true;
  if (told) return told == Content::stamps;
  if (first.find("_start_") == std::string::npos || last.find("_to_end_") != std::string::npos) return false;
  throw InputError(
      "{}: give --as stamps if '{}' and '{}' are readings of a counter, or --as cycles if they are durations",
      table.name, table.columns[start], table.columns[end]);
}

// Empty unless there is one column of starts and one of ends.
Columns stamp_columns(const CsvTable& table, std::optional<Content> told) {
  const Columns starts = columns_named(table, {"_start"});
  const Columns ends = columns_named(table, {"_end", "_stop"});
  const Columns references = columns_named(table, {"_ref"});
  if (starts.size() != 1 || ends.size() != 1 || !hold_stamps(table, starts[0], ends[0], told)) return {};
  return references.size() == 1 ? Columns{starts[0], ends[0], references[0]} : Columns{starts[0], ends[0]};
}

std::pair<Content, Columns> table_content(const CsvTable& table, const Hints& hints) {
  const std::optional<Content> told = hints.layout ? Content::words : hints.content;
  Columns columns;
  for (const std::string& name : hints.columns) columns.push_back(table.column(name));
  if (!columns.empty()) return {told.value_or(Content::cycles), columns};

  const Columns stamps = stamp_columns(table, told);
  columns = columns_named(table, {"cycle"});
  std::erase_if(columns, [&](std::size_t column) { return std::ranges::count(stamps, column) != 0; });
  if (!columns.empty() && told.value_or(Content::cycles) == Content::cycles) return {Content::cycles, columns};
  if (!stamps.empty() && told.value_or(Content::stamps) == Content::stamps) return {Content::stamps, stamps};

  columns = data_columns(table);
  if (told) return {*told, columns};
  const bool is_grid = hints.extent && table.rows.size() * columns.size() == hints.extent->area();
  if (is_grid) return {Content::cycles, columns};
  if (hints.extent || (columns.size() >= 3 && has_axes(table))) return {Content::words, columns};
  throw InputError(
      "{}: {}; give --columns to name those with durations, --as cycles if every cell is one, or --width "
      "and --height if they are words",
      table.name,
      table.has_header ? fmt::format("none of its columns ({:.200}) is named for cycles",
                                     fmt::format("{}", fmt::join(table.columns, ", ")))
                       : "it has no header, so its columns go by number");
}

// As pandas does unless it is told not to.
void refuse_numbered_columns(const CsvTable& grid) {
  const std::vector<std::string>& top = grid.rows[0].cells;
  const auto zero = std::ranges::find(top, "0");
  if (top.end() - zero < 2 || zero[1] != "1" || top.back() != std::to_string(top.end() - zero - 1)) return;
  throw InputError("{}: line {} numbers the columns; save the grid with no header or index", grid.name,
                   grid.rows[0].line);
}

void read_tables(Source& source, std::span<const fs::path> paths, const Hints& hints) {
  Arrays arrays;
  Content content{};
  for (const fs::path& path : paths) {
    CsvTable table = read_table(path);
    Columns columns;
    std::tie(content, columns) = table_content(table, hints);
    if (content == Content::cycles && paths.size() == 1) {
      const bool is_grid = !table.has_header && hints.columns.empty();
      const bool may_be_list = columns.size() == 1 && !hints.keep_table;
      const std::string why_no_mesh = may_be_list && has_axes(table) ? why_not_a_mesh(table) : "";
      if (is_grid) refuse_numbered_columns(table);
      if (is_grid || (may_be_list && (hints.extent || (has_axes(table) && why_no_mesh.empty())))) {
        source.content = to_map(to_array(table, columns, content), hints);
      } else {
        if (!why_no_mesh.empty()) {
          source.findings.push_back({"not-a-mesh", why_no_mesh + ", so it is read as a table", {}, false});
        }
        source.content = CycleTable{std::move(table), std::move(columns)};
      }
      return;
    }
    NamedArray array = to_array(table, columns, content);
    if (content == Content::stamps && paths.size() == 1 && columns.size() > 1 && columns.size() <= 3) {
      if (array.array.shape.size() == 2 && !hints.extent) {
        throw InputError("{}: stamps need the columns x and y, or --width and --height", table.name);
      }
      arrays = unstack(array, false);
    } else {
      arrays.push_back(std::move(array));
    }
  }
  read_content(source, std::move(arrays), content, hints);
}

}  // namespace

Source source_of(RunRecord run, std::string name) {
  const Origin origin = run.simulated ? Origin::simulated : Origin::measured;
  return {std::move(name), origin, std::move(run)};
}

Source open_source(std::span<const fs::path> paths, const Hints& hints) {
  if (paths.size() == 1 && is_run_folder(paths[0])) return source_of(read_run(paths[0]), paths[0]);
  Source source{paths.front(), Origin::unstated, {}};
  if (hints.extent) check_extent(*hints.extent, source.name);
  if (!holds_arrays(paths.front(), hints)) {
    read_tables(source, paths, hints);
    return source;
  }
  Arrays arrays;
  for (const fs::path& path : paths) std::ranges::move(read_arrays(path, hints), std::back_inserter(arrays));
  for (const NamedArray& named : arrays) {
    if (named.array.data.empty()) throw InputError("{} is empty", describe({named}));
  }
  const Content content = content_of(arrays, hints);
  read_content(source, std::move(arrays), content, hints);
  return source;
}

}  // namespace tickmesh::host
