#include "host/compare/comparison.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "common/error.h"
#include "host/compare/join.h"
#include "host/inspect/durations.h"
#include "host/timing/statistics.h"

namespace tickmesh::host {
namespace {

using Configuration = std::map<std::string, std::string>;

Errors errors_of(std::vector<double> sizes) {
  if (sizes.empty()) return {};
  return {quantile(sizes, 0.5), quantile(sizes, 0.9), std::ranges::max(sizes)};
}

Agreement agreement_of(std::span<const Pair> pairs, Tolerance tolerance) {
  std::vector<double> absolute;
  std::vector<double> relative;
  std::vector<double> relative_to_b;
  std::size_t differing = 0;
  for (const Pair& pair : pairs) {
    const double size = absolute.emplace_back(std::abs(pair.b - pair.a));
    if (pair.a != 0) relative.push_back(size / pair.a);
    if (pair.b != 0) relative_to_b.push_back(size / pair.b);
    if (!tolerance.allows(pair.a, pair.b)) ++differing;
  }
  return {pairs.size(), differing, errors_of(absolute), errors_of(relative), errors_of(relative_to_b)};
}

// Turns one series' differences into findings.
class Explainer {
 public:
  Explainer(ComparedSeries& series, const Comparison& whole) : series_(series), whole_(whole) {}

  void explain(double resolution) {
    if (series_.agreement.differing == 0) return;
    const Account account = find_pattern(series_.pairs, resolution);
    const Pattern& pattern = series_.pattern = account.pattern;
    std::vector<double> sizes;
    for (const Pair& pair : series_.pairs) sizes.push_back(pair.a);
    const double usual = std::max(quantile(sizes, 0.5), resolution);
    std::vector<Pair> differing;
    std::vector<Pair> outliers;
    std::size_t scattered = 0;
    for (const Pair& pair : series_.pairs) {
      if (!whole_.tolerance.allows(pair.a, pair.b)) differing.push_back(pair);
      const double left = std::abs(pattern.residual(pair));
      if (left <= std::max(whole_.tolerance.around(pair.a), 0.9 * resolution)) continue;
      // Long durations scatter more than short ones.
      if (left > 5 * pattern.scatter * std::max(1.0, std::min(pair.a, pair.b) / usual)) {
        outliers.push_back(pair);
      } else {
        ++scattered;
      }
    }

    add("difference", fmt::format("B is past the tolerance (at worst {})", worst(differing)), differing);
    add_terms();
    if (account.rival) {
      add("ambiguous", fmt::format("{} fits as well as {}; A's own shape cannot tell them apart",
                                   formula_of(*account.rival), formula_of(pattern)));
      series_.findings.back().fails = false;
    }
    if (!outliers.empty()) add("outliers", "local outliers stand apart from the rest", outliers);
    if (scattered > 0) {
      add("scatter",
          fmt::format("no offset, scale or slope explains a scatter of about {:.4g} cycles", pattern.scatter));
    }
  }

 private:
  [[nodiscard]] std::string worst(const std::vector<Pair>& pairs) const {
    const Pair pair = std::ranges::max(pairs, {}, [](const Pair& it) { return std::abs(it.b - it.a); });
    return fmt::format("{:.10g} against {:.10g} at {}", pair.b, pair.a,
                       whole_.extent ? fmt::format("PE {}", pair.pe) : fmt::format("line {}", pair.line));
  }

  void add_terms() {
    const Pattern& pattern = series_.pattern;
    if (pattern.offset) add("offset", fmt::format("B is offset from A by a constant {:+.5g} cycles", *pattern.offset));
    if (pattern.scale) add("scale", fmt::format("B is A scaled by a factor of {:.5g}", *pattern.scale));
    for (const auto& [axis, slope] : {std::pair{'x', pattern.slope_x}, std::pair{'y', pattern.slope_y}}) {
      if (!slope) continue;
      add(fmt::format("slope-{}", axis), fmt::format("B - A slopes by {:+.4g} cycles a PE along {}", *slope, axis));
    }
  }

  void add(std::string kind, std::string text, const std::vector<Pair>& places = {}) {
    Finding finding{std::move(kind), std::move(text)};
    if (whole_.extent) {
      for (const Pair& pair : places) finding.pes.push_back(pair.pe);
      if (!places.empty()) finding.message += ", on " + list_pes(finding.pes, *whole_.extent);
    } else {
      for (const Pair& pair : places) finding.lines.push_back(pair.line);
      finding.message = fmt::format("{}: {}", series_.name, finding.message);
      if (!places.empty()) finding.message += ", on A's " + list_lines(finding.lines);
    }
    series_.findings.push_back(std::move(finding));
  }

  ComparedSeries& series_;
  const Comparison& whole_;
};

// One cycle over the repeats; or, for fractions from elsewhere, next to nothing.
double resolution_of(const std::vector<Pair>& pairs, std::int64_t repeats) {
  const auto count = static_cast<double>(repeats);
  const auto is_whole = [&](double value) { return std::abs(value * count - std::round(value * count)) < 1e-6; };
  double largest = 0;
  bool whole = true;
  for (const Pair& pair : pairs) {
    largest = std::max({largest, pair.a, pair.b});
    whole = whole && is_whole(pair.a) && is_whole(pair.b);
  }
  return whole && (largest * count >= 1 || largest == 0) ? 1 / count : largest * 1e-9;
}

void add_series(Comparison& comparison, std::string name, std::vector<Pair> pairs, std::int64_t repeats) {
  std::erase_if(pairs, [](const Pair& pair) { return std::isnan(pair.a) || std::isnan(pair.b); });
  const Agreement agreement = agreement_of(pairs, comparison.tolerance);
  ComparedSeries series{std::move(name), std::move(pairs), agreement, {}, {}};
  Explainer(series, comparison).explain(resolution_of(series.pairs, repeats));
  comparison.series.push_back(std::move(series));
}

template <typename Input>
Comparison begin(const Input& a, const Input& b, Tolerance tolerance) {
  Comparison comparison{{a.name, a.origin}, {b.name, b.origin}, tolerance, {}, {}, {}, {}, {}};
  for (const auto& [side, input] : {std::pair{'A', &a}, std::pair{'B', &b}}) {
    for (Finding finding : input->findings) {
      finding.message = fmt::format("in {}, {}", side, finding.message);
      comparison.other_findings.push_back(std::move(finding));
    }
  }
  return comparison;
}

// What a run folder says was run. Skew moves no event, and the model's figures are what a comparison is there to judge.
Configuration configuration_of(const MeshTimes& times, const std::vector<std::string>& ignored) {
  if (!times.stamps || times.stamps->run.scenario.empty()) return {};
  const RunRecord& run = times.stamps->run;
  Configuration keys = run.settings;
  keys.insert(
      {{"scenario", run.scenario}, {"device.profile", run.profile}, {"repeats", std::to_string(times.repeats)}});
  std::erase_if(keys, [&](const auto& entry) {
    return entry.first.starts_with("clock.") || entry.first.starts_with("profile.") ||
           std::ranges::any_of(ignored,
                               [&](const std::string& key) { return (entry.first + ".").starts_with(key + "."); });
  });
  return keys;
}

void refuse_mismatch(const MeshTimes& a, const MeshTimes& b, const std::vector<std::string>& ignored) {
  if (a.extent != b.extent) throw InputError("{} has {} PEs, but {} has {}", a.name, a.extent, b.name, b.extent);
  Configuration of_a = configuration_of(a, ignored);
  Configuration of_b = configuration_of(b, ignored);
  if (of_a.empty() || of_b.empty() || of_a == of_b) return;
  for (const auto& [key, value] : of_b) of_a.try_emplace(key, "unset");
  std::vector<std::string> differences;
  for (const auto& [key, value] : of_a) {
    const std::string& other = of_b.try_emplace(key, "unset").first->second;
    if (other != value) differences.push_back(fmt::format("{} is {} against {}", key, value, other));
  }
  throw InputError("{} and {} are runs of different configurations: {}; to compare them anyway, give --ignore for each",
                   a.name, b.name, fmt::join(differences, ", "));
}

const TableTimes::Series* find_twin(const TableTimes& times, const std::string& name) {
  const std::optional<std::size_t> column = times.table.find(name);
  const auto found = std::ranges::find_if(times.series, [&](const auto& series) { return series.column == column; });
  return found == times.series.end() ? nullptr : &*found;
}

void add_unmatched(Comparison& comparison, char side, const TableTimes& times, const TableTimes& other,
                   const std::vector<std::size_t>& lines) {
  if (!lines.empty()) {
    const std::string text = fmt::format("only {} has the key of its {}", side, list_lines(lines));
    comparison.other_findings.push_back({"unmatched", text, {}, true, lines});
  }
  for (const TableTimes::Series& series : times.series) {
    const std::string& name = times.table.columns[series.column];
    if (find_twin(other, name) != nullptr) continue;
    comparison.other_findings.push_back(
        {"unmatched", fmt::format("only {} has the column '{}'; --columns chooses those to compare", side, name)});
  }
}

}  // namespace

std::vector<Finding> Comparison::findings() const {
  std::vector<Finding> all = other_findings;
  for (const ComparedSeries& one : series) all.insert(all.end(), one.findings.begin(), one.findings.end());
  return all;
}

Comparison compare(const MeshTimes& a, const MeshTimes& b, const CompareOptions& options) {
  refuse_mismatch(a, b, options.ignored);
  Comparison comparison = begin(a, b, options.tolerance);
  comparison.extent = a.extent;
  std::vector<Pair> pairs;
  for (std::size_t pe = 0; pe < a.cycles.size(); ++pe)
    pairs.push_back({a.cycles[pe], b.cycles[pe], a.extent.coord(pe)});
  add_series(comparison, "durations", std::move(pairs), std::max(a.repeats, b.repeats));
  comparison.overall = comparison.series[0].agreement;

  const std::optional<double> span_a = comparison.a.span_cycles = a.span_cycles();
  const std::optional<double> span_b = comparison.b.span_cycles = b.span_cycles();
  if (span_a && span_b && !options.tolerance.allows(*span_a, *span_b)) {
    comparison.other_findings.push_back(
        {"span", fmt::format("B's span is {:.2f} cycles, against A's {:.2f}", *span_b, *span_a)});
  }
  return comparison;
}

Comparison compare(const TableTimes& a, const TableTimes& b, const CompareOptions& options) {
  const Join joined = join(a, b, options.keys);
  Comparison comparison = begin(a, b, options.tolerance);
  comparison.keys = joined.keys;
  add_unmatched(comparison, 'A', a, b, joined.lines_only_in_a);
  add_unmatched(comparison, 'B', b, a, joined.lines_only_in_b);
  std::vector<Pair> all;
  for (const TableTimes::Series& series : a.series) {
    const std::string& name = a.table.columns[series.column];
    const TableTimes::Series* twin = find_twin(b, name);
    if (twin == nullptr) continue;
    std::vector<Pair> pairs;
    for (const auto& [row, partner] : joined.rows) {
      pairs.push_back({series.cycles[row], twin->cycles[partner], {}, a.table.rows[row].line});
    }
    add_series(comparison, name, std::move(pairs), std::max(a.repeats, b.repeats));
    std::ranges::copy(comparison.series.back().pairs, std::back_inserter(all));
  }
  if (comparison.series.empty()) throw InputError("{} and {} share no column of durations", a.name, b.name);
  comparison.overall = agreement_of(all, options.tolerance);
  return comparison;
}

Comparison compare(const Times& a, const Times& b, const CompareOptions& options) {
  const auto compare_any = [&]<typename A, typename B>(const A& first, const B& second) -> Comparison {
    if constexpr (std::is_same_v<A, B>) {
      return compare(first, second, options);
    } else {
      throw InputError(
          "of {} and {}, one is a mesh and the other a table; a table is a mesh when it has x, y, one "
          "column of durations, and a row for every PE from (0,0)",
          first.name, second.name);
    }
  };
  return std::visit(compare_any, a, b);
}

}  // namespace tickmesh::host
