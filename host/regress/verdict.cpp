#include "host/regress/verdict.h"

#include <algorithm>
#include <cmath>

#include "host/regress/expected.h"

namespace tickmesh::host::regress {
namespace {

using Lines = std::vector<std::string>;

// Calls compare(name, expected, actual) for each name that both have, and adds a line for every other.
template <typename Value, typename Compare>
void pair_up(const std::map<std::string, Value>& expected, const std::map<std::string, Value>& actual, Lines& lines,
             Compare compare) {
  for (const auto& [name, value] : expected) {
    const auto found = actual.find(name);
    if (found == actual.end()) {
      lines.push_back(fmt::format("{} was expected, but is missing", name));
    } else if (std::string line = compare(name, value, found->second); !line.empty()) {
      lines.push_back(std::move(line));
    }
  }
  for (const auto& entry : actual) {
    if (!expected.contains(entry.first)) lines.push_back(fmt::format("{} has no expected value", entry.first));
  }
}

std::string figure_change(const std::string& name, double expected, double actual, Tolerance tolerance) {
  if (tolerance.allows(expected, actual)) return "";
  std::string line = fmt::format("{} {} from {:.12g} to {:.12g} ({:+.8g}", name, actual > expected ? "rose" : "fell",
                                 expected, actual, actual - expected);
  if (expected != 0) line += fmt::format(", {:+.3g}%", (actual - expected) / std::abs(expected) * 100);
  if (tolerance.absolute > 0) line += fmt::format("; {:g} is allowed", tolerance.absolute);
  if (tolerance.relative > 0) line += fmt::format("; {:g}% is allowed", 100 * tolerance.relative);
  return line + ")";
}

std::vector<std::size_t> moved_cells(const PeMap& expected, const PeMap& actual, Tolerance tolerance) {
  std::vector<std::size_t> moved;
  for (std::size_t i = 0; i < expected.cells().size(); ++i) {
    if (!tolerance.allows(static_cast<double>(expected.cells()[i]), static_cast<double>(actual.cells()[i]))) {
      moved.push_back(i);
    }
  }
  return moved;
}

std::string where(const PeMap& map, std::span<const std::size_t> cells) {
  if (cells.empty()) return "on PEs too scattered for its blocks to show";
  return fmt::format("on {} of {} {}: {}", cells.size(), map.cells().size(), map.has_blocks() ? "blocks of PEs" : "PEs",
                     map.describe(cells));
}

std::string shape_change(const std::string& name, Rect expected, Rect actual) {
  return fmt::format("{} covers {} PEs at {}, not {} at {}", name, actual.extent, actual.origin, expected.extent,
                     expected.origin);
}

std::string cycles_change(const std::string& name, const PeMap& expected, const PeMap& actual, Tolerance tolerance) {
  if (expected.rect() != actual.rect()) return shape_change(name, expected.rect(), actual.rect());
  const std::vector<std::size_t> moved = moved_cells(expected, actual, tolerance);
  if (moved.empty()) {
    return expected == actual || tolerance.any() ? "" : fmt::format("{} moved {}", name, where(actual, moved));
  }
  const auto gain = [&](std::size_t cell) {
    return static_cast<double>(actual.cells()[cell]) - static_cast<double>(expected.cells()[cell]);
  };
  const auto [least, most] = std::ranges::minmax(moved, {}, gain);
  const std::size_t worst = std::ranges::max(moved, {}, [&](std::size_t cell) { return std::abs(gain(cell)); });
  const char* way = gain(least) > 0 ? "slower" : gain(most) < 0 ? "faster" : "both slower and faster";
  return fmt::format("{}: {} {}; most on {}, from {} to {} ({:+.0f})", name, way, where(actual, moved),
                     actual.describe({&worst, 1}), expected.cells()[worst], actual.cells()[worst], gain(worst));
}

std::string data_change(const std::string& name, const PeMap& expected, const PeMap& actual) {
  if (expected.rect() != actual.rect()) return shape_change(name, expected.rect(), actual.rect());
  if (expected == actual) return "";
  return fmt::format("wrong-data: the output '{}' differs {}", name, where(actual, moved_cells(expected, actual, {})));
}

void compare_data(const Observation& expected, const Observation& actual, Lines& lines) {
  pair_up(expected.data, actual.data, lines, data_change);
  pair_up(expected.files, actual.files, lines, [](const auto& name, const auto& was, const auto& is) {
    return was == is ? "" : fmt::format("wrong-data: the file '{}' differs", name);
  });
}

void compare_cycles(const Observation& expected, const Observation& actual, const Rules& rules, Lines& lines) {
  pair_up(expected.figures, actual.figures, lines, [&](const std::string& name, double was, double is) {
    return figure_change(name, was, is, rules.tolerance_of(name));
  });
  pair_up(expected.cycles, actual.cycles, lines, [&](const std::string& name, const PeMap& was, const PeMap& is) {
    return cycles_change(name, was, is, rules.tolerance_of(name));
  });
}

Observation without_model_figures(Observation observation) {
  for (const char* figure : model_only_figures) observation.figures.erase(figure);
  return observation;
}

Lines changed_inputs(const Observation& expected, const Observation& actual) {
  const auto or_nothing = [](const std::string& value) { return value.empty() ? "nothing" : value; };
  Lines lines;
  for (const auto& [name, value] : actual.inputs) {
    const auto was = expected.inputs.find(name);
    const bool is_new = was == expected.inputs.end();
    if (!is_new && was->second == value) continue;
    if (name.starts_with(file_input)) {
      lines.push_back(name.substr(file_input.size()) + (is_new ? " is new" : " was edited"));
    } else if (!is_new) {
      lines.push_back(fmt::format("{} went from {} to {}", name, or_nothing(was->second), or_nothing(value)));
    }
  }
  return lines;
}

}  // namespace

Verdict judge(const RegressionCase& test, const CaseResult& result, const Observation* expected) {
  Verdict verdict;
  verdict.problems = result.faults;
  const bool comparable = result.faults.empty() && expected != nullptr;
  if (comparable) compare_data(*expected, result.observation, verdict.problems);
  verdict.misbehaved = !verdict.passed();
  if (comparable && !test.jitter) {
    compare_cycles(test.device.is_simulator() ? *expected : without_model_figures(*expected), result.observation,
                   test.rules, verdict.problems);
  }
  verdict.problems.insert(verdict.problems.end(), result.over_budget.begin(), result.over_budget.end());
  if (expected == nullptr && verdict.passed()) {
    verdict.problems.push_back(fmt::format("it has no expected result in {}; --update records one",
                                           expected_file(test.file).filename().string()));
  }
  if (expected != nullptr && !verdict.passed()) verdict.causes = changed_inputs(*expected, result.observation);
  return verdict;
}

std::vector<std::string> differences(const Observation& before, const Observation& after) {
  Lines lines;
  compare_data(before, after, lines);
  compare_cycles(before, after, {}, lines);
  return lines;
}

}  // namespace tickmesh::host::regress
