#include "host/regress/rules.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "common/spelling.h"

namespace tickmesh::host::regress {
namespace {

constexpr double longest_limit_seconds = 1e7;
// One case of a sweep may have these, and another not.
constexpr std::array occasional_figures{"span_cycles", "cold_mean_cycles", "cold_span_cycles"};

// On its own, so that unknown keys are found here and nowhere else.
Settings regress_table(Settings scenario) {
  Settings table;
  for (const std::string& key : scenario.keys_under("regress")) {
    table.set("regress." + key, scenario.value("regress." + key));
  }
  return table;
}

Tolerance read_tolerance(Settings& settings, const std::string& key) {
  const std::string text = settings.text(key, "0");
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const std::string_view unit(end);
  const bool is_percent = unit == "%" || unit == " %";
  if (error != std::errc() || !std::isfinite(amount) || amount < 0 || (!unit.empty() && !is_percent)) {
    settings.refuse(key, fmt::format("must be a number or a share such as \"2%\", not '{}'", text));
  }
  return is_percent ? Tolerance{.relative = amount / 100} : Tolerance{.absolute = amount};
}

double read_budget(Settings& settings, const std::string& key, const Scope& scope) {
  const std::string text = settings.text(key);
  Bindings none;
  return settings.blame(key, [&] { return to_double(Expression(text, scope).evaluate(none)); });
}

}  // namespace

Tolerance Rules::tolerance_of(const std::string& figure) const {
  const auto own = tolerances.find(figure);
  return own == tolerances.end() ? tolerance : own->second;
}

std::vector<std::string> Rules::check(const Observation& observation) const {
  const std::map<std::string, double>& figures = observation.figures;
  std::vector<std::string> names;
  names.reserve(figures.size());
  for (const auto& known : figures) names.push_back(known.first);
  std::vector<std::string> broken;
  for (const auto& [figure, own] : tolerances) {
    if (figures.contains(figure) || observation.cycles.contains(figure)) continue;
    if (std::ranges::count(occasional_figures, figure) != 0) continue;
    broken.push_back(fmt::format("'{}' has a tolerance, but is no figure{}", figure, did_you_mean(figure, names)));
  }
  for (const auto& [figure, budget] : budgets) {
    if (const auto found = figures.find(figure); found == figures.end()) {
      broken.push_back(fmt::format("'{}' has a budget, but the figures are {}", figure, fmt::join(names, ", ")));
    } else if (!(found->second <= budget)) {
      broken.push_back(fmt::format("{} is {:.12g}, which is {:.6g} over its budget of {:.12g}", figure, found->second,
                                   found->second - budget, budget));
    }
  }
  return broken;
}

Rules read_rules(const Settings& scenario, const Scope& scope) {
  Settings settings = regress_table(scenario);
  Rules rules;
  rules.time_limit = Seconds(settings.real("regress.timeout", rules.time_limit.count()));
  if (rules.time_limit.count() <= 0 || rules.time_limit.count() > longest_limit_seconds) {
    settings.refuse("regress.timeout", fmt::format("must be above 0 and at most {} seconds", longest_limit_seconds));
  }
  rules.tolerance = read_tolerance(settings, "regress.tolerance");
  for (const std::string& figure : settings.keys_under("regress.tolerances")) {
    rules.tolerances[figure] = read_tolerance(settings, "regress.tolerances." + figure);
  }
  for (const std::string& figure : settings.keys_under("regress.budgets")) {
    rules.budgets[figure] = read_budget(settings, "regress.budgets." + figure, scope);
  }
  for (const char* table : {"tolerances", "budgets"}) {
    // So that a misspelt table gets a suggestion.
    for (const std::string& key : settings.keys_under("regress")) {
      settings.has(fmt::format("regress.{}.{}", table, key.substr(key.find('.') + 1)));
    }
  }
  settings.refuse_unknown();
  return rules;
}

}  // namespace tickmesh::host::regress
