#include "host/check/script/truth.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "common/error.h"

namespace tickmesh::host::check {
namespace {

constexpr std::array<double, 16> usual_repeats{2, 3, 4, 5, 8, 10, 16, 20, 25, 32, 50, 64, 100, 200, 500, 1000};
constexpr std::array<double, 5> usual_clocks_mhz{750, 850, 875, 1000, 1100};
constexpr std::array<double, 4> microseconds_in_unit{1e-3, 1, 1e3, 1e6};
constexpr std::size_t max_counts = 32;
constexpr std::int64_t most_overflows = 16;

// How many values the figure can be told from. The fewer, the less a match means.
double resolution_of(const Figure& figure) {
  return std::abs(figure.values[0]) * static_cast<double>(figure.values.size()) / std::max(figure.tolerance, 1e-12);
}

std::string no_wave_text(const StampTable& table, std::size_t reference) {
  return fmt::format("No wave triggers the reference at {}: {}, so it is a different moment on each PE.",
                     table.stamps[reference].name(),
                     table.runs_into_next(reference)
                         ? "each PE takes it just before " + table.stamps[reference + 1].source
                         : "it does not spread from a corner at the fabric's speed");
}

}  // namespace

TruthHolder::TruthHolder(const ScriptRun& run, const std::vector<std::string>& command, std::string reference)
    : run_(run), reference_(std::move(reference)) {
  if (!reference_.empty()) require_stamp(reference_, "--reference");
  const auto keep = [&](double count) {
    if (count > 1 && count < 1e9 && counts_.size() < max_counts) counts_.insert(std::llround(count));
  };
  for (const StampTable& table : run.tables) {
    for (const std::uint32_t argument : table.context.launch_arguments) keep(argument);
  }
  for (const std::int64_t count : counts_) {
    if (count > INT16_MAX) overflowed_counts_.insert(static_cast<std::int16_t>(count));
    for (std::int64_t i = 1; count <= UINT16_MAX && i <= most_overflows; ++i)
      overflowed_counts_.insert(count + (i << 16));
  }
  for (const Figure& figure : run.figures) {
    if (!figure.values.empty() && says(figure, Sense::count) && !says(figure, Sense::duration)) keep(figure.values[0]);
  }
  for (const Figure& figure : figures_in(fmt::to_string(fmt::join(command, " ")), "command")) keep(figure.values[0]);
  std::erase_if(counts_, [&](std::int64_t count) { return overflowed_counts_.contains(count); });
}

std::optional<std::size_t> TruthHolder::find_stamp(std::size_t device, const std::string& name) const {
  const std::vector<Stamp>& stamps = run_.tables[device].stamps;
  const auto found = std::ranges::find_if(stamps, [&](const Stamp& stamp) { return stamp.answers_to(name); });
  return name.empty() || found == stamps.end() ? std::nullopt : std::optional<std::size_t>(found - stamps.begin());
}

void TruthHolder::require_stamp(const std::string& name, std::string_view option) const {
  std::set<std::string> names;
  for (std::size_t device = 0; device < run_.tables.size(); ++device) {
    if (find_stamp(device, name)) return;
    for (const Stamp& stamp : run_.tables[device].stamps) names.insert(stamp.name());
  }
  throw InputError("{}: no PE took a stamp '{}'; those taken are {}", option, name, fmt::join(names, ", "));
}

Candidates TruthHolder::candidates(std::size_t device) const {
  const StampTable& table = run_.tables[device];
  Candidates candidates{table.pairs(), {}};
  const std::optional<std::size_t> named = find_stamp(device, reference_);
  for (std::size_t i = 0; i < table.stamps.size(); ++i) {
    if (named ? i == *named : i < 2 || i + 1 == table.stamps.size() || table.wave(i))
      candidates.references.push_back(i);
  }
  return candidates;
}

std::vector<Divisor> TruthHolder::divisors_for(const Figure& figure) const {
  std::vector<Divisor> divisors{{1}};
  const double resolution = resolution_of(figure);
  if (resolution < 20) return divisors;
  for (const std::int64_t count : counts_) divisors.push_back({static_cast<double>(count), 1});
  if (resolution < 200) return divisors;
  for (const double count : usual_repeats) divisors.push_back({count, 2});
  if (resolution < clock_resolution) return divisors;
  for (const Divisor repeats : std::vector(divisors)) {
    for (const double clock : usual_clocks_mhz) {
      for (const double unit : microseconds_in_unit) {
        if (repeats.doubt < 2) divisors.push_back({repeats.value * clock * unit, repeats.doubt + 2});
      }
    }
  }
  for (const std::int64_t count : overflowed_counts_) divisors.push_back({static_cast<double>(count), 3, true});
  return divisors;
}

std::optional<Tie> TruthHolder::tie(const Figure& figure, Traits traits) {
  const bool unlabelled = figure.label.empty() && (figure.file.empty() || figure.values.size() > 1);
  const bool may_be_time =
      traits.from_stamps || unlabelled || says(figure, Sense::duration) || says(figure, Sense::statistic);
  if (figure.opaque || figure.values.empty() || !may_be_time) return std::nullopt;
  const Misread misread = traits.low_word_only ? Misread::low_word_only : Misread::none;
  const std::vector<Divisor> divisors = divisors_for(figure);
  std::optional<Tie> best;
  const auto rank = [&](const Tie& each) {
    return std::pair(each.formula.divisor.doubt, fault_of(each.formula, run_.tables[each.device]).has_value());
  };
  for (std::size_t device = 0; device < run_.tables.size(); ++device) {
    if (!explainers_.contains({device, misread})) {
      Candidates all = candidates(device);
      all.misread = misread;
      explainers_.try_emplace({device, misread}, run_.tables[device], all);
    }
    const std::optional<Formula> formula = explainers_.at({device, misread}).explain(figure, divisors);
    if (formula && (!best || rank({device, *formula}) < rank(*best))) best = {device, *formula};
  }
  return best;
}

void TruthHolder::record(const Figure& figure, const Tie& tie, bool sure, CheckResult& result) {
  const Formula& formula = tie.formula;
  const StampTable& table = run_.tables[tie.device];
  const std::optional<Fault> fault = fault_of(formula, table);
  std::string meaning = describe(formula, table);
  if (formula.alignment) {
    used_references_.emplace(tie.device, formula.alignment->reference);
    if (!fault) meaning += "; the corner and the sign are right";
  }
  Formula right = formula.corrected();
  if (formula.divisor.overflowed) {
    const auto passed = std::ranges::find_if(table.context.launch_arguments, [&](std::uint32_t argument) {
      return (argument - std::llround(formula.divisor.value)) % 0x10000 == 0;
    });
    if (passed != table.context.launch_arguments.end()) right.divisor = {static_cast<double>(*passed)};
  }
  const std::vector<double> truth = formula.statistic == Statistic::one_pe ? figure.values : evaluate(right, table);
  result.readings.push_back({figure.name(), figure.values, meaning, truth});
  if (!fault) return;

  std::string message = fmt::format("{} is {}.", figure.name(), meaning);
  if (fault == Fault::no_wave) {
    message += " " + no_wave_text(table, formula.alignment->reference);
  } else if (fault == Fault::repeat_count) {
    message += fmt::format(" The kernel was given {}.", right.divisor.value);
  } else if (formula.alignment) {
    message +=
        fmt::format(" The wave starts in the {}.", name_of(table.wave(formula.alignment->reference)->travel.origin));
  }
  // A script may index its own arrays [x, y] on purpose. perf_cycles.npy is read by others.
  const bool may_be_meant = formula.order == Order::columns && !figure.is_result_file();
  result.add({*fault, message, sure && !may_be_meant, {figure.name()}, truth, figure.values});
}

bool TruthHolder::judge(const Figure& figure, Traits traits, CheckResult& result) {
  const bool is_time = traits.from_stamps || says(figure, Sense::duration);
  const auto finite = [](double value) { return std::isfinite(value); };
  if (says(figure, Sense::duration) && !figure.values.empty() && std::ranges::none_of(figure.values, finite)) {
    const bool sure = std::ranges::any_of(figure.values, [](double value) { return std::isinf(value); });
    const std::string message = figure.name() + " is not a finite number, as after a division by zero repeats.";
    result.add({Fault::repeat_count, message, sure, {figure.name()}, {}, figure.values});
    return sure;
  }
  const std::optional<Tie> found = tie(figure, traits);
  if (!found || contradicts(figure, found->formula.statistic)) return false;
  // Any number may match by chance, so one that nothing marks as a time is only believed when it is right.
  const bool is_count = figure.values.size() == 1 && figure.values[0] == std::floor(figure.values[0]) &&
                        counts_.contains(std::llround(figure.values[0]));
  const bool sure = traits.from_stamps || (is_time && !is_count) || figure.values.size() > 1;
  const bool faulty = fault_of(found->formula, run_.tables[found->device]).has_value();
  if (!sure && (is_count || resolution_of(figure) < (faulty ? 200 : 20))) return false;
  record(figure, *found, sure, result);
  return true;
}

void TruthHolder::judge(const Figure& figure, Traits traits, const Expectation& expectation, CheckResult& result) {
  for (const std::string& name : {expectation.from, expectation.to}) {
    if (!name.empty()) require_stamp(name, "--expect");
  }
  const std::vector<Divisor> divisors =
      expectation.divisor ? std::vector<Divisor>{{*expectation.divisor}} : divisors_for(figure);
  Diagnosis wrong{Fault::unexpected, "No PE took both of the stamps for " + figure.name() + ".", true, {figure.name()}};
  for (std::size_t device = 0; device < run_.tables.size() && !figure.values.empty(); ++device) {
    const StampTable& table = run_.tables[device];
    Candidates allowed = candidates(device);
    allowed.statistics = {expectation.statistic};
    allowed.misread = traits.low_word_only ? Misread::low_word_only : Misread::none;
    if (!expectation.from.empty()) {
      const auto from = find_stamp(device, expectation.from);
      const auto to = find_stamp(device, expectation.to);
      allowed.pairs.clear();
      if (from && to && !table.pes({*from, *to}).empty()) allowed.pairs.push_back({*from, *to});
    }
    if (const auto formula = Explainer(table, allowed).explain(figure, divisors)) {
      return record(figure, {device, *formula}, true, result);
    }
    if (allowed.pairs.empty()) continue;
    const Divisor divisor{expectation.divisor.value_or(1)};
    const Pair nearest = std::ranges::min(allowed.pairs, {}, [&](Pair pair) {
      return std::abs(evaluate({pair, expectation.statistic, divisor}, table)[0] - figure.values[0]);
    });
    const Formula wanted{nearest, expectation.statistic, divisor};
    wrong.message = fmt::format("{} is not {}.", figure.name(), describe(wanted, table));
    wrong.expected = evaluate(wanted, table);
  }
  if (const std::optional<Tie> other = tie(figure, {true, traits.low_word_only})) {
    wrong.message += fmt::format(" It is {}.", describe(other->formula, run_.tables[other->device]));
  }
  wrong.actual = figure.values;
  result.add(std::move(wrong));
}

void TruthHolder::judge_references(std::size_t device, CheckResult& result) const {
  const StampTable& table = run_.tables[device];
  bool has_wave = false;
  for (std::size_t i = 0; i < table.stamps.size(); ++i) has_wave = has_wave || table.wave(i);
  const bool told = std::ranges::count(result.diagnoses, Fault::no_wave, &Diagnosis::fault) != 0;
  for (std::size_t i = 0; i < table.stamps.size(); ++i) {
    const bool named = find_stamp(device, reference_) == i;
    const std::optional<Wave> wave = table.wave(i);
    if (wave && wave->root_bias != 0 && (named || used_references_.contains({device, i}))) {
      result.add(
          {Fault::root_bias,
           fmt::format("The {} PE takes the reference at {} {} cycles {} than the wave implies, so a span can be "
                       "off by that much.",
                       name_of(wave->travel.origin), table.stamps[i].name(), std::abs(wave->root_bias),
                       wave->root_bias < 0 ? "earlier" : "later"),
           false,
           {table.stamps[i].name()}});
    }
    const bool looks_like_one =
        reference_.empty() && !has_wave && i == 0 && table.stamps.size() > 2 && table.runs_into_next(i);
    if (!wave && !told && (named || looks_like_one)) {
      result.add({Fault::no_wave, no_wave_text(table, i), named, {table.stamps[i].name()}});
    }
  }
}

void TruthHolder::judge_stamps(CheckResult& result) const {
  for (std::size_t device = 0; device < run_.tables.size(); ++device) {
    judge_references(device, result);
    const StampTable& table = run_.tables[device];
    const bool told = std::ranges::count(result.diagnoses, Fault::unstamped_start, &Diagnosis::fault) != 0;
    if (table.stamps.size() == 1 && !table.unreached.empty() && !told) {
      result.add({Fault::unstamped_start, missing_stamps(run_) + " One stamp alone cannot make a duration."});
    }
  }
}

std::string missing_stamps(const ScriptRun& run) {
  for (const StampTable& table : run.tables) {
    if (table.stamps.empty()) continue;
    if (!table.unreached.empty()) {
      return fmt::format("No PE reached get_timestamp at {}.", fmt::join(table.unreached, " or "));
    }
    if (table.stamps.size() == 1) return fmt::format("The only stamp is {}.", table.stamps[0].name());
    const auto [fewest, most] = std::ranges::minmax_element(table.stamps, {}, &Stamp::pe_count);
    if (fewest->pe_count() < most->pe_count()) {
      return fmt::format("{} PEs took {}, but only {} took {}.", most->pe_count(), most->name(), fewest->pe_count(),
                         fewest->name());
    }
  }
  return "";
}

}  // namespace tickmesh::host::check
