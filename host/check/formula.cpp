#include "host/check/formula.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "common/error.h"
#include "host/timing/statistics.h"

namespace tickmesh::host::check {
namespace {

struct StatisticInfo {
  std::string_view name;
  std::string_view text;
  double Summary::*member;
};

constexpr std::array<StatisticInfo, 7> statistics{{
    {"mean", "the mean", &Summary::mean},
    {"span", "the span", nullptr},
    {"max", "the slowest PE's time", &Summary::max},
    {"min", "the fastest PE's time", &Summary::min},
    {"median", "the median", &Summary::median},
    {"durations", "each PE's time", nullptr},
    {"pe", "one PE's time", nullptr},
}};

const StatisticInfo& info(Statistic statistic) { return statistics.at(static_cast<std::size_t>(statistic)); }

std::uint64_t misread_word(Misread misread, std::uint64_t word) {
  const auto bits = static_cast<std::uint32_t>(word);
  if (misread == Misread::converted_to_float) return std::bit_cast<std::uint32_t>(static_cast<float>(bits));
  return std::bit_cast<std::uint32_t>(std::strtof(fmt::format("{:f}", std::bit_cast<float>(bits)).c_str(), nullptr));
}

// Two stamps, as they come out of three packed 32-bit words.
std::pair<std::uint64_t, std::uint64_t> misread_pair(Misread misread, std::uint64_t first, std::uint64_t second) {
  if (misread == Misread::none) return {first, second};
  if (misread == Misread::low_word_only) return {first & 0xffffU, second & 0xffffU};
  const std::uint64_t shared = misread_word(misread, first >> 32U | second << 16U);
  return {misread_word(misread, first) | (shared & 0xffffU) << 32U, shared >> 16U | misread_word(misread, second >> 16U)
                                                                                        << 16U};
}

// Not Timestamp's, so that the truth owes nothing to our own decoder.
std::int64_t difference(std::uint64_t later, std::uint64_t earlier) {
  return static_cast<std::int64_t>((later - earlier) << 16U) >> 16U;
}

struct Interval {
  std::int64_t start = 0;
  std::int64_t duration = 0;
};

Interval interval_of(const Formula& formula, const StampTable& table, std::size_t pe) {
  const Stamp::Read from = *table.stamps[formula.pair.from].reads[pe];
  const Stamp::Read to = *table.stamps[formula.pair.to].reads[pe];
  Interval interval{static_cast<std::int64_t>(from.cycle), static_cast<std::int64_t>(to.cycle - from.cycle)};
  const auto [start, end] = misread_pair(formula.misread, from.value, to.value);
  if (formula.misread != Misread::none) interval.duration = difference(end, start);
  if (formula.unsigned_durations) interval.duration &= counter_range - 1;
  if (const auto& alignment = formula.alignment) {
    const Stamp::Read reference = table.stamps[alignment->reference].reads[pe].value_or(Stamp::Read());
    const Misread misread = formula.spares_reference ? Misread::none : formula.misread;
    interval.start =
        difference(start, misread_pair(misread, reference.value, 0).first) + alignment->travel.cycles(table.extent, pe);
  }
  return interval;
}

std::vector<double> transposed(const std::vector<double>& values, Extent extent) {
  if (values.size() != extent.area()) return values;
  std::vector<double> columns;
  for (int x = 0; x < extent.width; ++x) {
    for (int y = 0; y < extent.height; ++y) columns.push_back(values[extent.index({x, y})]);
  }
  return columns;
}

std::vector<Travel> travels_to_try(const StampTable& table) {
  std::vector<Travel> travels;
  for (const Corner corner : all_corners) {
    travels.push_back({corner, table.context.hop_x, table.context.hop_y});
    if (table.context.hop_x != 1 || table.context.hop_y != 1) travels.push_back({corner, 1, 1});
  }
  travels.push_back({Corner::north_west, 0, 0});
  return travels;
}

std::vector<Formula> formulas_of(const Candidates& candidates, const StampTable& table) {
  std::vector<Formula> formulas;
  for (const Pair pair : candidates.pairs) {
    for (const Statistic statistic : candidates.statistics) {
      Formula formula{.pair = pair, .statistic = statistic, .misread = candidates.misread};
      for (const std::size_t reference : candidates.references) {
        if (statistic != Statistic::span || reference == pair.from || reference == pair.to) continue;
        for (const Travel travel : travels_to_try(table)) {
          formulas.emplace_back(formula).alignment = {reference, travel};
        }
      }
      formulas.push_back(formula);
    }
  }
  return formulas;
}

// How the figure holds the durations, if it does.
std::optional<Order> order_of(const Figure& figure, std::vector<double> durations, Extent extent) {
  const Shape sideways{static_cast<std::size_t>(extent.width), static_cast<std::size_t>(extent.height)};
  const bool says_sideways = extent.width != extent.height && figure.shape == sideways;
  if (matches(figure, transposed(durations, extent)) && (says_sideways || !matches(figure, durations))) {
    return Order::columns;
  }
  if (matches(figure, durations)) return says_sideways ? Order::mislabelled : Order::rows;
  if (figure.shape.size() < 2 || std::ranges::any_of(figure.values, [](double x) { return std::isnan(x); })) return {};
  Figure sorted = figure;
  std::ranges::sort(sorted.values);
  std::ranges::sort(durations);
  return matches(sorted, durations) ? std::optional(Order::shuffled) : std::nullopt;
}

std::optional<Order> fit(const Figure& figure, const Formula& formula, std::vector<double> values, Extent extent) {
  for (double& value : values) value /= formula.divisor.value;
  if (formula.statistic == Statistic::durations) return order_of(figure, std::move(values), extent);
  const auto close = [&](double value) { return figure.is_close(figure.values[0], value); };
  return std::ranges::any_of(values, close) ? std::optional(Order::rows) : std::nullopt;
}

// With many formulas to choose from, some fit by chance. The more unusual one is, the likelier that is.
int doubt(const Formula& formula, bool says_span) {
  return formula.divisor.doubt + (formula.pair.to != formula.pair.from + 1 ? 1 : 0) +
         (formula.statistic == Statistic::one_pe ? 2 : 0) + (says_span && formula.statistic != Statistic::span ? 3 : 0);
}

bool fits_in_some_unit(Formula formula, const std::vector<Sighting>& runs) {
  if (runs[0].figure->values.empty() || formula.statistic == Statistic::one_pe) return false;
  const double scale = evaluate(formula, *runs[0].table)[0] / runs[0].figure->values[0];
  if (!std::isnormal(scale) || scale < 0) return false;
  formula.divisor.value = scale;
  return std::ranges::all_of(runs, [&](const Sighting& run) {
    const std::vector<double> expected = evaluate(formula, *run.table);
    return std::ranges::equal(run.figure->values, expected, [&](double value, double model) {
      return std::abs(value - model) <= run.figure->tolerance + 1e-4 * std::abs(model);
    });
  });
}

}  // namespace

Statistic statistic_named(std::string_view name) {
  const auto* found = std::ranges::find(statistics, name, &StatisticInfo::name);
  if (found != statistics.end()) return static_cast<Statistic>(found - statistics.begin());
  std::vector<std::string_view> names(statistics.size());
  std::ranges::transform(statistics, names.begin(), &StatisticInfo::name);
  throw InputError("'{}' is not one of the statistics {}", name, fmt::join(names, ", "));
}

std::vector<double> evaluate(const Formula& formula, const StampTable& table) {
  std::vector<double> durations;
  std::int64_t first = std::numeric_limits<std::int64_t>::max();
  std::int64_t last = std::numeric_limits<std::int64_t>::min();
  for (const std::size_t pe : table.pes(formula.pair)) {
    const Interval interval = interval_of(formula, table, pe);
    durations.push_back(static_cast<double>(interval.duration) / formula.divisor.value);
    first = std::min(first, interval.start);
    last = std::max(last, interval.start + interval.duration);
  }
  if (formula.statistic == Statistic::span) return {static_cast<double>(last - first) / formula.divisor.value};
  if (const auto member = info(formula.statistic).member) return {summarize(std::move(durations)).*member};
  return formula.order == Order::columns ? transposed(durations, table.extent) : durations;
}

bool matches(const Figure& figure, const std::vector<double>& expected) {
  return std::ranges::equal(figure.values, expected, [&](double a, double b) { return figure.is_close(a, b); });
}

bool contradicts(const Figure& figure, Statistic statistic) {
  if (says(figure, Sense::span)) return statistic != Statistic::span;
  return says(figure, Sense::mean) && statistic == Statistic::min;
}

std::optional<Fault> fault_of(const Formula& formula, const StampTable& table) {
  if (formula.divisor.overflowed) return Fault::repeat_count;
  if (formula.order != Order::rows) return Fault::swapped_axes;
  if (!formula.alignment) return std::nullopt;
  const std::optional<Wave> wave = table.wave(formula.alignment->reference);
  if (!wave) return Fault::no_wave;
  const Travel taken = formula.alignment->travel;
  if (taken.hop_x != wave->travel.hop_x || taken.hop_y != wave->travel.hop_y) return Fault::wrong_hop_cost;
  if (taken.origin == wave->travel.origin) return std::nullopt;
  return taken.origin == opposite(wave->travel.origin) ? Fault::corner_or_sign : Fault::wrong_corner;
}

std::string describe(const Formula& formula, const StampTable& table, bool with_stamps) {
  constexpr std::array<std::string_view, 4> orders{"", ", indexed [x, y]", ", in rows but shaped (width, height)",
                                                   ", out of order"};
  std::string text(info(formula.statistic).text);
  if (with_stamps) text += " from " + table.name(formula.pair);
  if (formula.divisor.value != 1) text += fmt::format(", over {:g}", formula.divisor.value);
  if (const auto& alignment = formula.alignment) {
    text += ", aligned on " + (with_stamps ? table.stamps[alignment->reference].source : "the reference");
    text += alignment->travel.hop_x == 0 ? " with no hop correction"
                                         : fmt::format(" less the hops from the {}", name_of(alignment->travel.origin));
  }
  return text + std::string(orders.at(static_cast<std::size_t>(formula.order)));
}

Explainer::Explainer(const StampTable& table, const Candidates& candidates) : extent_(table.extent) {
  for (const Formula& formula : formulas_of(candidates, table)) {
    entries_.push_back({formula, evaluate(formula, table), fault_of(formula, table).has_value()});
  }
}

std::optional<Formula> Explainer::explain(const Figure& figure, const std::vector<Divisor>& divisors) const {
  const bool says_span = says(figure, Sense::span);
  std::optional<Formula> best;
  std::pair least{std::numeric_limits<int>::max(), true};
  for (const Entry& entry : entries_) {
    const std::size_t size = entry.formula.statistic == Statistic::durations ? entry.values.size() : 1;
    if (figure.values.size() != size) continue;
    for (const Divisor& divisor : divisors) {
      Formula formula = entry.formula;
      formula.divisor = divisor;
      const std::pair rank{doubt(formula, says_span), entry.faulty};
      const std::optional<Order> order = rank < least ? fit(figure, formula, entry.values, extent_) : std::nullopt;
      if (!order) continue;
      formula.order = *order;
      best = formula;
      least = rank;
    }
  }
  return best;
}

std::optional<Fault> find_misreading(const std::vector<Sighting>& runs, Candidates candidates) {
  for (const auto& [misread, fault] : {std::pair(Misread::fixed_point_text, Fault::fixed_point_text),
                                       std::pair(Misread::converted_to_float, Fault::converted_words)}) {
    candidates.misread = misread;
    for (Formula formula : formulas_of(candidates, *runs[0].table)) {
      for (const unsigned variant : {0, 1, 2, 3}) {
        formula.unsigned_durations = variant % 2 == 1;
        formula.spares_reference = variant >= 2;
        if (fits_in_some_unit(formula, runs)) return fault;
      }
    }
  }
  return std::nullopt;
}

}  // namespace tickmesh::host::check
