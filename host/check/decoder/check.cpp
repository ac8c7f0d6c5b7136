#include "host/check/decoder/check.h"

#include <algorithm>
#include <cmath>

#include "common/error.h"
#include "host/check/decoder/bench.h"
#include "host/check/decoder/shrink.h"

namespace tickmesh::host::check {
namespace {

constexpr std::int64_t plain_repeats = 10;
constexpr std::array<std::string_view, 6> other_layouts{"packed", "single", "split", "words", "padded", "markers:2"};

// A trial that differs from the plain one in something other than its counters.
struct Variation {
  Fault fault;
  std::string_view condition;
  void (*vary)(Trial&);
  bool may_refuse = false;  // an error is a right answer
};

constexpr std::array<Variation, 7> variations{{
    {Fault::lost_carry, "the interval is longer than 2^16 cycles", [](Trial& t) { t.pause = 70'000; }},
    {Fault::cut_to_32_bits, "the interval is longer than 2^32 cycles", [](Trial& t) { t.pause = 4'400'000'000; }, true},
    {Fault::unknown, "the mesh is 3x3", [](Trial& t) { t.width = t.height = 3; }},
    {Fault::unknown, "the mesh is 12x12", [](Trial& t) { t.width = t.height = 12; }},
    {Fault::swapped_axes, "the mesh is wider than it is high", [](Trial& t) { t.width = 5, t.height = 3; }},
    {Fault::swapped_axes, "the mesh is higher than it is wide", [](Trial& t) { t.width = 3, t.height = 5; }},
    {Fault::repeat_count, "there are 70,000 repeats", [](Trial& t) { t.repeats = 70'000; }, true},
}};

// As run folders and the code in use hold them.
WordType usual_type(const Layout& layout) {
  return layout.reference && layout.arrays[0].words_per_element == 2 ? WordType::float32 : WordType::uint32;
}

WordType other_than(WordType type) { return type == WordType::float32 ? WordType::uint32 : WordType::float32; }

std::string_view name_of(WordType type) { return word_type_names.at(static_cast<std::size_t>(type)); }

class Inquiry {
 public:
  Inquiry(const DecoderCheck& check, Subject& subject, CheckResult& result)
      : check_(check),
        inputs_(subject.inputs()),
        result_(result),
        plain_{.repeats = inputs_.repeats ? plain_repeats : 1},
        bench_(subject,
               {check.layout, {check.form.value_or(Form::mesh), check.type.value_or(usual_type(check.layout))}}) {}

  void run() {
    bench_.ask(all_trials());
    if (!reads_well(bench_[plain_])) {
      try_other_presentations();
      bench_.ask(all_trials());
    }
    const std::vector<Meaning> meanings = meanings_in(bench_[plain_]);
    if (meanings.empty()) {
      report_no_answer();
    } else if (const std::size_t given = bench_[plain_].answer.figures.size(); given < check_.returns.size()) {
      throw InputError("--returns names {} results, but the decoder gave {}", check_.returns.size(), given);
    } else {
      for (const Meaning& meaning : meanings) judge(meaning);
      blame_misreading_alone();
      if (meanings[0].found) warn_of_bad_inputs(meanings[0]);
      report_smallest(wrong_, bench_, inputs_.square_only, check_.out, result_);
    }
    add_facts();
  }

 private:
  [[nodiscard]] std::optional<Trial> trial_for(const Variation& variation) const {
    Trial trial = plain_;
    variation.vary(trial);
    const bool untellable =
        (trial.width != trial.height && inputs_.square_only) || (trial.repeats != 1 && !inputs_.repeats);
    return untellable ? std::nullopt : std::optional(trial);
  }

  [[nodiscard]] Trial no_repeats() const { return {.repeats = inputs_.repeats ? 0 : 1}; }
  [[nodiscard]] Trial lost_end() const { return {.repeats = plain_.repeats, .loses_end = true}; }

  [[nodiscard]] std::vector<Trial> all_trials() const {
    std::vector<Trial> trials{no_repeats(), lost_end()};
    for (const Set set : all_sets()) trials.push_back(plain_.under(set));
    for (const Variation& variation : variations) trials.push_back(trial_for(variation).value_or(plain_));
    return trials;
  }

  [[nodiscard]] std::vector<Meaning> meanings_in(const Response& response) const {
    return response.failed() ? std::vector<Meaning>()
                             : find_meanings(response.answer, response.probe, inputs_, check_.returns);
  }

  // Some result is a figure of the stamps, so the decoder understood what it was given.
  [[nodiscard]] bool reads_well(const Response& response) const {
    return std::ranges::any_of(meanings_in(response), [](const Meaning& each) { return each.found.has_value(); });
  }

  // The usual word type first.
  [[nodiscard]] std::vector<Presentation> other_presentations() const {
    const Convention usual = bench_.presentation().convention;
    std::vector<Presentation> others;
    for (const WordType type : {usual.type, other_than(usual.type)}) {
      for (const Form form : {Form::mesh, Form::pe, Form::flat}) {
        const bool possible = form == check_.form.value_or(form) && (form != Form::pe || !inputs_.mesh_size);
        if (inputs_.arrays && possible) others.push_back({check_.layout, {form, type}});
      }
    }
    for (const std::string_view name : other_layouts) {
      if (name == check_.layout.name) continue;
      Layout layout = layout_preset(name);
      if (layout.reference) layout.sync = check_.layout.sync;
      if (layout.arrays.size() == check_.layout.arrays.size())
        others.push_back({layout, {usual.form, usual_type(layout)}});
    }
    return others;
  }

  // The form is ours to find. So is the word type, but only if the usual one is refused: to take floats for integers
  // without complaint is a fault.
  void try_other_presentations() {
    const std::vector<Presentation> others = other_presentations();
    const std::vector<Response> responses = bench_.compare(plain_, others);
    const WordType usual = bench_.presentation().convention.type;
    std::optional<Presentation> best;
    int best_merit = 0;
    for (std::size_t i = 0; i < others.size(); ++i) {
      const bool same_layout = others[i].layout == check_.layout;
      const bool same_type = others[i].convention.type == usual;
      const bool right = reads_well(responses[i]);
      if (right && !(same_layout && same_type) && mix_up_.empty()) {
        mix_up_ = same_layout
                      ? fmt::format(" It is right on {0} words; if that is what it gets, give --dtype {0}.",
                                    name_of(others[i].convention.type))
                      : fmt::format(" It is right for the layout '{0}'; if that is the kernel's, give --layout {0}.",
                                    others[i].layout.name);
      }
      const int merit = 1 + (right ? 1 : 0) + (same_type ? 2 : 0);
      if (!same_layout || responses[i].failed() || (check_.type && !same_type) || merit <= best_merit) continue;
      best = others[i];
      best_merit = merit;
    }
    const Convention now = bench_.presentation().convention;
    if (best && (best->convention.form != now.form || best->convention.type != now.type)) bench_.present_as(*best);
    if (best_merit % 2 == 0 && best) mix_up_.clear();
  }

  void report_no_answer() {
    const Response& plain = bench_[plain_];
    const std::string what = plain.failed() ? plain.answer.error : "nothing that it gave is a number of cycles";
    const Fault fault = !mix_up_.empty() ? Fault::converted_words : plain.failed() ? Fault::crash : Fault::rubbish;
    result_.add({.fault = fault,
                 .message = fmt::format("On the plainest input, {}.{}", what, mix_up_),
                 .input = plain.probe.describe(),
                 .output = plain.answer.text});
  }

  void blame(Fault fault, const Meaning& meaning, const Trial& trial, std::string_view condition) {
    const Response& response = bench_[trial];
    const std::string what = response.failed() ? response.answer.error : meaning.name + " is wrong";
    wrong_.push_back({fault, meaning, trial, fmt::format("When {}, {}.", condition, what)});
  }

  [[nodiscard]] std::vector<Set> sets_changing(const Meaning& meaning) const {
    return sets_to_blame(
        [&](Set a, Set b) { return disagree(bench_[plain_.under(a)], bench_[plain_.under(b)], meaning.index); });
  }

  void blame_sets(const Meaning& meaning, const std::vector<Set>& sets) {
    for (const Set set : sets) {
      const Trial trial = plain_.under(set);
      blame(fault_shown_by(set, bench_[trial].figure(meaning.index)), meaning, trial, condition_of(set));
    }
  }

  // What gives a result that is wrong even on the plain trial.
  [[nodiscard]] Fault plain_fault(const Meaning& meaning, const std::vector<Set>& sets) const {
    std::vector<Sighting> runs;
    for (const Set set : {Set::control, Set::shifted, Set::high}) {
      const Response& response = bench_[plain_.under(set)];
      if (const Figure* figure = response.figure(meaning.index)) runs.push_back({figure, &response.probe.table});
    }
    const bool complete = runs.size() == 3;
    if (const auto fault = complete ? find_misreading(runs, candidates_for(bench_[plain_].probe)) : std::nullopt)
      return *fault;
    if (!mix_up_.empty()) return Fault::converted_words;
    if (complete && follows_counters(*runs[0].figure, *runs[1].figure, *runs[2].figure))
      return Fault::stamps_as_durations;
    // Where no stamp shares a word with another, text leaves nothing at all of a small count.
    const std::vector<double>& values = runs[0].figure->values;
    return !sets.empty() && values == std::vector<double>(values.size()) ? Fault::fixed_point_text : Fault::unknown;
  }

  void judge(Meaning meaning) {
    const Response& plain = bench_[plain_];
    const std::vector<Set> sets = sets_changing(meaning);
    Reading reading{meaning.name, plain.figure(meaning.index)->values, "", evaluate(meaning.wanted, plain.probe.table)};
    const bool unaligned = std::ranges::count(sets, Set::unequal) != 0;
    if (unaligned && meaning.wanted.statistic != Statistic::durations) meaning.wanted.statistic = Statistic::span;
    const bool with_stamps = check_.layout.markers.size() > 2;
    reading.meaning = meaning.found && !unaligned
                          ? describe(*meaning.found, plain.probe.table, with_stamps)
                          : "meant as " + describe(meaning.wanted, plain.probe.table, with_stamps);
    result_.readings.push_back(reading);

    if (!meaning.found && !unaligned) {
      const Fault fault = plain_fault(meaning, sets);
      const std::string hint = fault == Fault::converted_words ? mix_up_ : meaning.hint;
      wrong_.push_back(
          {fault, meaning, plain_, fmt::format("Even on the plainest input, {} is wrong.{}", meaning.name, hint)});
      if (fault == Fault::unknown && (sets.empty() || !moves_all_counters(sets[0]))) blame_sets(meaning, sets);
      return;
    }
    blame_sets(meaning, sets);
    if (unaligned || (!sets.empty() && moves_all_counters(sets[0]))) return;
    if (const std::optional<Fault> fault = fault_of(*meaning.found, plain.probe.table)) {
      wrong_.push_back(
          {*fault, meaning, plain_, fmt::format("{} is {}. {}", meaning.name, reading.meaning, wave_text(*fault))});
    }
    judge_variations(meaning);
  }

  // Words that are misread go wrong under any set, which is no sign of that set's fault.
  void blame_misreading_alone() {
    const auto misread = std::ranges::find_if(wrong_, [](const WrongAnswer& each) {
      return each.fault == Fault::converted_words || each.fault == Fault::fixed_point_text;
    });
    if (misread == wrong_.end()) return;
    std::iter_swap(wrong_.begin(), misread);
    for (WrongAnswer& each : wrong_) each.fault = wrong_.front().fault;
  }

  // Each is held against the decoder's own formula, so that one fault is not told again as another.
  void judge_variations(const Meaning& meaning) {
    const auto told = [&](Fault fault) {
      return std::ranges::any_of(
          wrong_, [&](const WrongAnswer& each) { return each.fault == fault && each.meaning.index == meaning.index; });
    };
    for (const Variation& variation : variations) {
      const std::optional<Trial> trial = trial_for(variation);
      if (!trial || !is_wrong(bench_[*trial], meaning.index, *meaning.found)) continue;
      const bool refused = variation.may_refuse && bench_[*trial].failed();
      const bool hidden = (trial->pause != 0 && told(Fault::lost_carry)) || told(variation.fault);
      if (!refused && !hidden) blame(variation.fault, meaning, *trial, variation.condition);
    }
  }

  [[nodiscard]] std::string wave_text(Fault fault) const {
    if (fault == Fault::swapped_axes) return "Arrays are indexed [y, x].";
    if (fault == Fault::no_wave) return "With --sync none there is no wave, so no span can be known.";
    return fmt::format("The wave starts in the {}; if your kernel's does not, give --sync.",
                       sync_origin_names.at(static_cast<std::size_t>(check_.layout.sync.origin)));
  }

  // No answer to these is right. A decoder may leave such checks to its caller, so they only warn.
  void warn_of_bad_inputs(const Meaning& meaning) {
    const auto warn = [&](const Trial& trial, Fault fault, std::string_view condition, bool (*absurd)(double)) {
      const Figure* figure = bench_[trial].figure(meaning.index);
      if (figure == nullptr || std::ranges::none_of(figure->values, absurd)) return;
      if (std::ranges::count(wrong_, fault, &WrongAnswer::fault) != 0) return;
      const double shown = *std::ranges::find_if(figure->values, absurd);
      result_.add(
          {fault, fmt::format("When {}, {} is {:g}. An error would be safer.", condition, meaning.name, shown), false});
    };
    warn(no_repeats(), Fault::repeat_count, "there are no repeats", [](double value) { return std::isinf(value); });
    warn(lost_end(), Fault::unsigned_underflow, "one PE never takes its end stamp",
         [](double value) { return std::abs(value) > 1e9; });
  }

  void add_facts() {
    const Convention convention = bench_.presentation().convention;
    std::string called = inputs_.description;
    if (inputs_.arrays) {
      called += fmt::format(" --form {} --dtype {}", form_names.at(static_cast<std::size_t>(convention.form)),
                            name_of(convention.type));
    }
    result_.facts = {
        {"Called with", called},
        {"Inputs", fmt::format("{} dumps in the layout '{}', sync wave {}{}", bench_.size(), check_.layout.name,
                               sync_origin_names.at(static_cast<std::size_t>(check_.layout.sync.origin)),
                               inputs_.square_only ? ", on square meshes only" : "")}};
  }

  const DecoderCheck& check_;
  const Inputs& inputs_;
  CheckResult& result_;
  Trial plain_;
  DecoderBench bench_;
  std::string mix_up_;  // another word type or layout that the decoder gets right
  std::vector<WrongAnswer> wrong_;
};

}  // namespace

CheckResult check_decoder(const DecoderCheck& check) {
  CheckResult result{"decoder", check.name};
  try {
    const std::unique_ptr<Subject> subject = check.open();
    Inquiry(check, *subject, result).run();
  } catch (const Stopped& stopped) {
    result.add(stopped.diagnosis);
  }
  if (!result.readings.empty()) result.tried = timing_faults();
  std::erase(result.tried, Fault::unstamped_start);
  return result;
}

}  // namespace tickmesh::host::check
