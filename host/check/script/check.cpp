#include "host/check/script/check.h"

#include <algorithm>

#include <fmt/format.h>

#include "common/error.h"
#include "common/status_line.h"
#include "host/check/offset_sets.h"
#include "host/check/script/truth.h"

namespace tickmesh::host::check {
namespace {

// How often a change must come back before we believe it of a figure that is no known time.
constexpr int confirmations = 2;

// Arithmetic on stamps in double precision is off by less than this, and no fault is.
constexpr double harmless_cycles = 0.25;

// A time in seconds that is printed to a few digits fits too many clocks to be tied to any.
bool claims_a_statistic(const Figure& figure) {
  const bool is_coarse = figure.values.size() == 1 && std::abs(figure.values[0]) < clock_resolution * figure.tolerance;
  return (says(figure, Sense::span) || says(figure, Sense::statistic)) && (!is_coarse || says(figure, Sense::cycles));
}

class Examination {
 public:
  explicit Examination(const ScriptCheck& check) : check_(check), runner_(check.command) {
    result_.subject = fmt::to_string(fmt::join(check.command.words, " "));
  }

  CheckResult run() {
    set_stage("two runs without offsets");
    pilot_ = runner_.run(no_offsets_);
    std::ranges::copy_if(pilot_.tables, std::back_inserter(result_.devices),
                         [](const StampTable& table) { return !table.stamps.empty() || !table.unreached.empty(); });
    if (pilot_ended_well() && pilot_repeats() && run_sets()) {
      confirm_changes();
      judge();
    }
    result_.facts.emplace_back("Runs", fmt::format("{}, in a scratch copy", runner_.runs()));
    return std::move(result_);
  }

 private:
  bool give_up(std::string why) {
    result_.doubt = std::move(why);
    return false;
  }

  void report_failure(const ScriptRun& run, Fault fault, const std::string& when) {
    result_.add({.fault = fault, .message = run.failure() + when + ".", .output = run.process.last_output()});
  }

  bool pilot_ended_well() {
    if (pilot_.failure().empty()) return true;
    report_failure(pilot_, pilot_.process.timed_out() ? Fault::hang : Fault::crash, "");
    const bool oblong =
        std::ranges::any_of(pilot_.tables, [](const auto& t) { return t.extent.width != t.extent.height; });
    if (oblong && pilot_.process.errors.find("IndexError") != std::string::npos) {
      result_.add({Fault::swapped_axes, "It raised IndexError on a mesh that is not square.", false});
    }
    if (pilot_.process.errors.find("ZeroDivisionError") != std::string::npos) {
      result_.add({Fault::repeat_count, "It divided by zero.", false});
    }
    if (pilot_.process.timed_out()) return false;
    // A command often fails only in its last step, such as tidying up, and then its figures can still be checked.
    const auto is_time = [](const Figure& figure) { return says(figure, Sense::duration); };
    const auto is_sound = [](const RuntimeRecord& record) { return record.failure.empty(); };
    if (std::ranges::all_of(pilot_.records, is_sound) && std::ranges::any_of(pilot_.figures, is_time) && has_stamps()) {
      return true;
    }
    TruthHolder(pilot_, {}, "").judge_stamps(result_);
    return false;
  }

  [[nodiscard]] bool has_stamps() const {
    return std::ranges::any_of(pilot_.tables, [](const StampTable& table) { return !table.stamps.empty(); });
  }

  bool pilot_repeats() {
    if (pilot_.records.empty()) return give_up("The command started no device. Does it run its script with cs_python?");
    if (!has_stamps()) return give_up("No kernel read its counter, so there is no timing to check.");
    choose_timed_pairs();
    const ScriptRun again = runner_.run(no_offsets_);
    if (failed(again)) {
      report_failure(again, again.process.timed_out() ? Fault::hang : Fault::crash, " when it was run a second time");
      return false;
    }
    if (!again.keeps_time_with(pilot_)) {
      return give_up(
          "The stamps moved between two runs that were alike. The kernel's time depends on random inputs, "
          "or on the host's speed; seed or fix them.");
    }
    set_aside_differences(pilot_, again);
    return true;
  }

  // Boundaries are to fall in the interval that the script reports. Failing that, in the longest after any reference.
  void choose_timed_pairs() {
    TruthHolder holder(pilot_, check_.command.words, check_.reference);
    std::vector<std::optional<Pair>> reported(pilot_.tables.size());
    for (const Figure& figure : pilot_.figures) {
      const std::optional<Tie> tie = says(figure, Sense::duration) ? holder.tie(figure) : std::nullopt;
      if (tie && tie->formula.statistic != Statistic::one_pe) reported[tie->device] = tie->formula.pair;
    }
    for (std::size_t device = 0; device < pilot_.tables.size(); ++device) {
      const StampTable& table = pilot_.tables[device];
      const auto mean = [&](Pair pair) { return evaluate({pair}, table)[0]; };
      const auto merit = [&](Pair pair) {
        return std::tuple(pair.to == pair.from + 1, !table.wave(pair.to) && (pair.from > 0 || !table.wave(0)),
                          mean(pair));
      };
      const std::vector<Pair> pairs = table.pairs();
      timed_.push_back(pairs.empty() ? Pair() : reported[device].value_or(std::ranges::max(pairs, {}, merit)));
      if (!pairs.empty()) slack_ = std::min(slack_, harmless_cycles / std::max(mean(timed_.back()), 1.0));
    }
  }

  ScriptRun run_under(Set set) {
    set_stage(fmt::format("run {}, under the set '{}'", runner_.runs() + 1, name_of(set)));
    Offsets offsets;
    for (std::size_t i = 0; i < timed_.size(); ++i) offsets.push_back(offsets_for(set, pilot_.tables[i], timed_[i]));
    return runner_.run(offsets);
  }

  bool run_sets() {
    for (const Set set : all_sets()) {
      runs_.push_back(run_under(set));
      if (!runs_.back().keeps_time_with(pilot_)) {
        return give_up(fmt::format("The stamps moved when {}: the kernel or the script acts on what the counters read.",
                                   condition_of(set)));
      }
      if (set == Set::control && failed(runs_.back())) {
        report_failure(runs_.back(), Fault::crash, fmt::format(" when {}", condition_of(set)));
        return false;
      }
    }
    for (std::size_t i = 0; i < timed_.size() && !failed(under(Set::shifted)); ++i) {
      const std::vector<std::uint64_t>& values = control().records[i].counter_reads.value;
      if (!values.empty() && values.back() == under(Set::shifted).records[i].counter_reads.value.back()) {
        result_.doubt = "The kernel sets its counters itself, or never enables them, so no offset reaches its stamps.";
      }
    }
    return true;
  }

  [[nodiscard]] const ScriptRun& under(Set set) const { return runs_.at(static_cast<std::size_t>(set)); }
  [[nodiscard]] const ScriptRun& control() const { return under(Set::control); }

  // A run that gets as far as the pilot did has not failed, even if the pilot's last step did.
  [[nodiscard]] bool failed(const ScriptRun& run) const {
    return !run.failure().empty() && run.failure() != pilot_.failure();
  }

  [[nodiscard]] bool differ(const Figure* a, const Figure* b) const {
    return a == nullptr || b == nullptr ? a != b : !same_values(*a, *b, slack_);
  }

  void set_aside_differences(const ScriptRun& first, const ScriptRun& second) {
    for (const Figure& figure : first.figures) {
      if (differ(&figure, second.find(figure))) noisy_.insert(figure.column);
    }
  }

  // A run that failed has its own report, and says nothing of the figures that it did not get to.
  [[nodiscard]] std::vector<Set> blame(const Figure& figure) const {
    if (noisy_.contains(figure.column)) return {};
    const auto seen = [&](Set set) {
      const Figure* found = under(set).find(figure);
      return found == nullptr && failed(under(set)) ? &figure : found;
    };
    return sets_to_blame([&](Set a, Set b) { return differ(seen(a), seen(b)); });
  }

  // Two runs can agree on a wall time by chance. So a change counts only if it goes with one in a true figure, or in
  // a raw stamp, or else comes back every time.
  void confirm_changes() {
    TruthHolder holder(control(), check_.command.words, check_.reference);
    std::set<std::vector<Set>> believed{{}};
    for (const Figure& figure : control().figures) {
      const std::vector<Set> sets = blame(figure);
      if (believed.contains(sets) || !says(figure, Sense::duration)) continue;
      const std::optional<Tie> tie = holder.tie(figure);
      if (tie && tie->formula.divisor.doubt < 2) believed.insert(sets);
    }
    const auto doubted = [&](Set set) {
      return std::ranges::any_of(control().figures, [&](const Figure& figure) {
        const std::vector<Set> sets = blame(figure);
        return !believed.contains(sets) && std::ranges::count(sets, set) != 0 && !rose_with_counters(figure);
      });
    };
    for (int round = 0; round < confirmations; ++round) {
      if (std::ranges::none_of(all_sets(), doubted)) return;
      set_aside_differences(control(), run_under(Set::control));
      for (const Set set : all_sets()) {
        if (!doubted(set)) continue;
        const ScriptRun again = run_under(set);
        set_aside_differences(under(set), again);
        set_aside_differences(again, under(set));
      }
    }
  }

  [[nodiscard]] bool rose_with_counters(const Figure& figure) const {
    const Figure* shifted = under(Set::shifted).find(figure);
    const Figure* high = under(Set::high).find(figure);
    return shifted != nullptr && high != nullptr && follows_counters(figure, *shifted, *high);
  }

  [[nodiscard]] bool is_raw(const Figure& figure, Set set) const {
    const Figure* moved = under(set).find(figure);
    return moved != nullptr && under(set).shows_raw_stamps(*moved, figure);
  }

  [[nodiscard]] std::optional<Fault> misreading(const Figure& figure, const TruthHolder& holder) const {
    for (std::size_t device = 0; device < timed_.size(); ++device) {
      std::vector<Sighting> runs;
      for (const Set set : {Set::control, Set::shifted, Set::high}) {
        if (const Figure* seen = under(set).find(figure)) runs.push_back({seen, &under(set).tables.at(device)});
      }
      if (const auto fault = runs.size() == 3 ? find_misreading(runs, holder.candidates(device)) : std::nullopt)
        return fault;
    }
    return std::nullopt;
  }

  void report_change(const Figure& figure, Set set, Fault fault, const std::string& cause = "") {
    const Figure* changed = under(set).find(figure);
    std::string change = changed == nullptr ? "is missing" : "changes";
    if (changed != nullptr && figure.values.size() == 1 && !figure.opaque) {
      change = fmt::format("goes from {} to {}", show(figure.values), show(changed->values));
    }
    Diagnosis diagnosis{fault,
                        fmt::format("{} {} when {}, though the device did the same.{}{}", figure.name(), change,
                                    condition_of(set), cause.empty() ? "" : " ", cause),
                        true,
                        {figure.name()}};
    if (changed != nullptr && !figure.opaque && !moves_all_counters(set)) {
      diagnosis.expected = figure.values;
      diagnosis.actual = changed->values;
    }
    result_.add(std::move(diagnosis));
  }

  // The figure depends on where the counters stand. Only a stamp that is shown as one may do that.
  void judge_moving(const Figure& figure, Set set, const TruthHolder& holder, bool expected) {
    if (figure.opaque) {
      return result_.add({Fault::unchecked,
                          figure.name() + " changes with the counters. It may hold raw stamps, but we "
                                          "read only text and .npy files.",
                          false,
                          {figure.name()}});
    }
    const bool is_result = expected || figure.is_result_file();
    const bool as_stamp = !is_result && says(figure, Sense::stamp);
    const bool as_duration = is_result || (!as_stamp && says(figure, Sense::duration));
    const bool raw = is_raw(figure, set);
    const std::string missing = missing_stamps(control());
    if (const std::optional<Fault> fault = as_stamp && raw ? std::nullopt : misreading(figure, holder)) {
      return report_change(figure, set, *fault);
    }
    if (as_stamp || (raw && !as_duration)) return note_stamp(figure);
    const Figure* shifted = under(Set::shifted).find(figure);
    const bool drifts = rose_with_counters(figure) || (shifted != nullptr && drifts_with_counters(figure, *shifted));
    if (!missing.empty() && drifts && figure.values.size() <= control().tables[0].extent.area()) {
      return report_change(figure, set, Fault::unstamped_start, missing);
    }
    if (raw || rose_with_counters(figure)) {
      return report_change(figure, set, Fault::stamps_as_durations, "It is a reading of the counter, not a duration.");
    }
    unexplained_.emplace_back(&figure, set);
  }

  void note_stamp(const Figure& figure) {
    if (figure.row == 0) result_.readings.push_back({figure.name(), figure.values, "a raw stamp, shown as one"});
  }

  // True if the figure was found to be right, or its fault was named.
  bool judge_figure(const Figure& figure, TruthHolder& holder) {
    const auto expectation =
        std::ranges::find_if(check_.expectations, [&](const auto& each) { return each.covers(figure); });
    const bool expected = expectation != check_.expectations.end();
    const std::vector<Set> sets = blame(figure);
    if (!sets.empty() && moves_all_counters(sets[0])) {
      judge_moving(figure, sets[0], holder, expected);
      return false;
    }
    // Floats that were cut to integers leave nothing of a small count.
    if (!sets.empty() && says(figure, Sense::duration) && figure.values == std::vector<double>(figure.values.size())) {
      report_change(figure, sets[0], Fault::converted_words);
      return true;
    }
    const auto blamed = [&](Set set) { return std::ranges::count(sets, set) != 0; };
    for (const Set set : sets) {
      if (is_raw(figure, set) && says(figure, Sense::stamp)) return false;  // such as a stamp's upper word
    }
    for (const Set set : sets) report_change(figure, set, fault_shown_by(set, under(set).find(figure)));
    if (blamed(Set::unequal)) return true;

    const Traits traits{!sets.empty(), blamed(Set::carry_16)};
    if (expected) holder.judge(figure, traits, *expectation, result_);
    return expected || (!noisy_.contains(figure.column) && holder.judge(figure, traits, result_));
  }

  void judge() {
    using enum Fault;
    set_stage("judging the figures");
    result_.tried = timing_faults();
    require_expected_labels();
    TruthHolder holder(control(), check_.command.words, check_.reference);
    bool any_true = false;
    std::vector<std::string> untied;
    std::vector<std::string> claims;  // those of them that say which statistic they are
    for (const Figure& figure : control().figures) {
      if (judge_figure(figure, holder)) {
        any_true = true;
      } else if (says(figure, Sense::duration) && !says(figure, Sense::stamp) && !noisy_.contains(figure.column)) {
        untied.push_back(figure.name());
        if (claims_a_statistic(figure)) claims.push_back(figure.name());
      }
    }
    // What is worked out from a figure with a named fault, as a bandwidth is, needs no report of its own.
    const bool named = std::ranges::any_of(result_.diagnoses, [](const Diagnosis& each) {
      return each.fails && each.fault >= unstamped_start && each.fault <= fixed_point_text;
    });
    for (const auto& [figure, set] : unexplained_) {
      if (!named) report_change(*figure, set, unknown);
    }
    for (const Set set : sets_to_blame([&](Set a, Set b) { return failed(under(a)) != failed(under(b)); })) {
      const Fault fault = moves_all_counters(set) ? crash : fault_shown_by(set, nullptr);
      report_failure(under(set), fault, fmt::format(" when {}, and not otherwise", condition_of(set)));
    }
    holder.judge_stamps(result_);
    if (result_.verdict() != Verdict::passed) return;
    if (!any_true) {
      doubt_figures("nothing that was printed or saved is a", untied);
    } else if (!claims.empty()) {
      doubt_figures(claims[0] + " is no", claims);
    }
  }

  // Not changing proves little of a number that is no true figure: it might be any constant.
  void doubt_figures(std::string_view what, const std::vector<std::string>& untied) {
    result_.doubt = fmt::format("No offset changed a result, but {} true figure of the stamps.", what);
    if (!untied.empty()) result_.doubt += fmt::format(" Say with --expect what {} should be.", untied[0]);
  }

  void require_expected_labels() const {
    for (const Expectation& expectation : check_.expectations) {
      if (std::ranges::any_of(control().figures, [&](const Figure& each) { return expectation.covers(each); }))
        continue;
      std::set<std::string> labels;
      for (const Figure& figure : control().figures) {
        if (labels.size() < 20) labels.insert(figure.name());
      }
      throw InputError("--expect: the command printed no number labelled '{}', only {}", expectation.label,
                       fmt::join(labels, ", "));
    }
  }

  const ScriptCheck& check_;
  const Offsets no_offsets_{{0}};
  ScriptRunner runner_;
  CheckResult result_{"script", ""};
  ScriptRun pilot_;
  std::vector<Pair> timed_;  // for each device
  double slack_ = 1e-3;
  std::vector<ScriptRun> runs_;  // for each set
  std::set<std::string> noisy_;  // the columns that change by themselves
  std::vector<std::pair<const Figure*, Set>> unexplained_;
};

}  // namespace

CheckResult check_script(const ScriptCheck& check) { return Examination(check).run(); }

}  // namespace tickmesh::host::check
