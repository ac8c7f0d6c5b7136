#include "host/inspect/times.h"

#include <algorithm>
#include <cmath>

#include "host/inspect/durations.h"
#include "host/inspect/stamps.h"

namespace tickmesh::host {
namespace {

constexpr double longest_saved_duration = 0x1p40;  // over 20 minutes at 850 MHz

// Leaves durations for one repeat, with NaN for each that cannot be one.
std::vector<Flaw> sift(std::vector<double>& cycles, Extent grid, std::int64_t repeats, Flaw absent,
                       bool (*is_absent)(double)) {
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    if (!is_absent(cycles[i])) continue;
    absent.places.push_back(i);
    cycles[i] = NAN;
  }
  std::vector<Flaw> flaws = inspect_durations(cycles, grid, longest_saved_duration);
  if (!absent.places.empty()) flaws.insert(flaws.begin(), std::move(absent));
  for (double& value : cycles) value /= static_cast<double>(repeats);
  for (const Flaw& flaw : flaws) {
    if (!flaw.fails) continue;
    for (const std::size_t place : flaw.places) cycles[place] = NAN;
  }
  return flaws;
}

MeshTimes inspect_content(RunRecord run, std::optional<std::int64_t> repeats) {
  run.dump.repeats = repeats.value_or(run.dump.repeats);
  MeshTimes times;
  times.extent = run.dump.extent;
  times.repeats = run.dump.repeats;
  Decoded decoded = decode_run(run);
  times.findings = decoded.findings;
  std::optional<TruthCheck> truth;
  if (run.truth) {
    truth = check_against_truth(decoded, *run.truth, run.had_jitter());
    std::ranges::copy(truth->findings, std::back_inserter(times.findings));
  }
  for (std::size_t pe = 0; pe < decoded.elapsed.size(); ++pe) {
    const auto elapsed = to_double(decoded.elapsed[pe]);
    times.cycles.push_back(decoded.valid[pe] ? elapsed / static_cast<double>(times.repeats) : NAN);
  }
  times.stamps = {std::move(run), std::move(decoded), std::move(truth)};
  return times;
}

MeshTimes inspect_content(CycleMap map, std::optional<std::int64_t> repeats) {
  MeshTimes times;
  times.extent = map.extent;
  times.repeats = repeats.value_or(1);
  times.cycles = std::move(map.cycles);
  if (times.cycles.empty()) {
    times.cycles.assign(times.extent.area(), NAN);
    return times;
  }
  const auto is_absent = [](double value) { return value == 0 || !std::isfinite(value); };
  const Flaw absent{"unwritten", "there is no duration: it is zero, or not a number"};
  for (const Flaw& flaw : sift(times.cycles, times.extent, times.repeats, absent, is_absent)) {
    times.findings.push_back(on_mesh(flaw, times.extent));
  }
  return times;
}

Finding on_lines(const Flaw& flaw, const CsvTable& table, std::size_t column) {
  Finding finding{std::string(flaw.kind), "", {}, flaw.fails};
  for (const std::size_t row : flaw.places) finding.lines.push_back(table.rows[row].line);
  finding.message = fmt::format("{}, {} ({}'{:.40}'): {}", table.columns[column], list_lines(finding.lines),
                                flaw.places.size() > 1 ? "first " : "", table.cell(flaw.places[0], column), flaw.what);
  return finding;
}

TableTimes inspect_content(CycleTable content, std::optional<std::int64_t> repeats) {
  TableTimes times;
  times.repeats = repeats.value_or(1);
  times.table = std::move(content.table);
  const CsvTable& table = times.table;
  const Extent line{static_cast<int>(table.rows.size()), 1};
  for (const std::size_t column : content.columns) {
    std::vector<double> cycles;
    for (std::size_t row = 0; row < table.rows.size(); ++row) cycles.push_back(table.number(row, column));
    const auto is_absent = [](double value) { return std::isnan(value); };
    for (const Flaw& flaw : sift(cycles, line, times.repeats, {"not-a-number", "there is no number"}, is_absent)) {
      times.findings.push_back(on_lines(flaw, table, column));
    }
    times.series.push_back({column, std::move(cycles)});
  }
  return times;
}

}  // namespace

Times inspect(Source source, std::optional<std::int64_t> repeats) {
  const auto inspect_any = [&](auto& content) -> Times {
    auto times = inspect_content(std::move(content), repeats);
    times.name = source.name;
    times.origin = source.origin;
    times.findings.insert(times.findings.begin(), source.findings.begin(), source.findings.end());
    return times;
  };
  return std::visit(inspect_any, source.content);
}

MeshTimes inspect(RunRecord run, std::string name) {
  return std::get<MeshTimes>(inspect(source_of(std::move(run), std::move(name))));
}

std::vector<double> without_gaps(std::span<const double> values) {
  std::vector<double> numbers;
  std::ranges::copy_if(values, std::back_inserter(numbers), [](double value) { return !std::isnan(value); });
  return numbers;
}

}  // namespace tickmesh::host
