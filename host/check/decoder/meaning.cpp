#include "host/check/decoder/meaning.h"

#include <algorithm>
#include <cmath>

#include "common/error.h"

namespace tickmesh::host::check {
namespace {

// The figure cut along its first axis, or along its last.
std::vector<Figure> slices_of(const Figure& figure, std::size_t count, bool along_last) {
  Figure empty = figure;
  empty.values.clear();
  if (!empty.shape.empty()) empty.shape.erase(along_last ? empty.shape.end() - 1 : empty.shape.begin());
  std::vector<Figure> slices(count, empty);
  const std::size_t size = figure.values.size();
  for (std::size_t i = 0; i < size; ++i)
    slices[along_last ? i % count : i * count / size].values.push_back(figure.values[i]);
  return slices;
}

std::vector<Figure> parts_of(const Figure& figure, const Dump& dump) {
  const std::size_t size = figure.values.size();
  const std::size_t area = dump.extent.area();
  if (size == 0) return {};
  if (figure.shape.size() == 3) {
    const bool along_last =
        figure.shape[0] * figure.shape[1] == area && figure.shape[0] == std::size_t(dump.extent.height);
    return slices_of(figure, along_last ? figure.shape[2] : figure.shape[0], along_last);
  }
  if (figure.shape.size() < 2 && size % area != 0) return slices_of(figure, size, false);
  return {figure};
}

bool has_no_value(const Figure& figure) {
  return std::ranges::all_of(figure.values, [](double value) { return std::isnan(value); });
}

bool names_a_time(const Figure& figure) {
  return !says(figure, Sense::stamp) && (says(figure, Sense::duration) || says(figure, Sense::statistic));
}

class Interpreter {
 public:
  Interpreter(const Answer& answer, const Probe& probe, const Inputs& inputs)
      : probe_(probe),
        has_span_(inputs.reference && probe.run.dump.layout.sync.origin != SyncOrigin::none),
        scalars_(std::ranges::count(answer.figures, 1U, [](const Figure& each) { return each.values.size(); })),
        repeats_{static_cast<double>(probe.run.dump.repeats)} {}

  [[nodiscard]] Meaning as_told(const Figure& figure, Statistic statistic) const {
    Candidates candidates = candidates_for(probe_);
    candidates.statistics = {statistic};
    return settle(Explainer(probe_.table, candidates).explain(figure, divisors(figure)), statistic);
  }

  // `place` counts the scalars before this one, and `earlier` are the results before it.
  [[nodiscard]] std::optional<Meaning> guess(const Figure& figure, std::size_t place,
                                             const std::vector<Meaning>& earlier) const {
    if (has_no_value(figure) && (!has_span_ || place > 1 || (!figure.label.empty() && !names_a_time(figure))))
      return {};
    const bool is_scalar = figure.values.size() == 1;
    const bool ends_pair = has_span_ && place == 1 && scalars_ == 2 && figure.label.empty();
    const bool follows_span = !earlier.empty() && earlier.back().wanted.statistic == Statistic::span;
    const bool means_span = says(figure, Sense::span) || (ends_pair && !follows_span);
    const Statistic likely = !is_scalar ? Statistic::durations : means_span ? Statistic::span : Statistic::mean;
    const Explainer explainer(probe_.table, candidates_for(probe_));
    const std::optional<Formula> found = explainer.explain(figure, divisors(figure));
    const bool fits_its_place = found && (!(means_span || ends_pair) || found->statistic == likely);
    if (fits_its_place && !contradicts(figure, found->statistic)) return settle(found, likely);
    const bool is_extra = figure.label.empty() ? is_scalar && place > 1 : !names_a_time(figure);
    if (!found && is_extra) return {};
    Meaning meaning = settle({}, likely);
    if (const auto other = explainer.explain(figure, {repeats_, {1}})) {
      meaning.hint = fmt::format(" It is {}; if that is meant, say so with --returns.", describe(*other, probe_.table));
    }
    return meaning;
  }

 private:
  // A figure is for one repeat, unless it is each PE's, says that it is a total, or is one of many.
  [[nodiscard]] std::vector<Divisor> divisors(const Figure& figure) const {
    if (figure.values.size() > 1 || says(figure, Sense::total) || scalars_ > 2) return {repeats_, {1, 1}};
    return {repeats_};
  }

  [[nodiscard]] Meaning settle(const std::optional<Formula>& found, Statistic likely) const {
    const Formula guessed{probe_.timed(), likely, likely == Statistic::durations ? Divisor{1} : repeats_};
    return {0, "", found, found ? found->corrected() : guessed};
  }

  const Probe& probe_;
  bool has_span_;
  std::ptrdiff_t scalars_;
  Divisor repeats_;
};

}  // namespace

void split_figures(Answer& answer, const Dump& dump) {
  std::vector<Figure> figures;
  for (const Figure& figure : answer.figures) std::ranges::move(parts_of(figure, dump), std::back_inserter(figures));
  answer.figures = std::move(figures);
}

Candidates candidates_for(const Probe& probe) {
  const Pair timed = probe.timed();
  Candidates candidates{{timed}, std::vector<std::size_t>(timed.from)};
  for (std::size_t from = timed.from; from < timed.to && timed.to > timed.from + 1; ++from) {
    candidates.pairs.push_back({from, from + 1});
  }
  std::erase(candidates.statistics, Statistic::one_pe);
  return candidates;
}

std::vector<Meaning> find_meanings(const Answer& answer, const Probe& probe, const Inputs& inputs,
                                   const Returns& returns) {
  if (std::ranges::all_of(answer.figures, has_no_value)) return {};
  const Interpreter interpreter(answer, probe, inputs);
  std::vector<Meaning> meanings;
  std::size_t scalars = 0;
  for (std::size_t i = 0; i < answer.figures.size(); ++i) {
    const Figure& figure = answer.figures[i];
    std::optional<Meaning> meaning;
    if (returns.empty()) meaning = interpreter.guess(figure, scalars, meanings);
    if (i < returns.size() && returns[i]) meaning = interpreter.as_told(figure, *returns[i]);
    if (figure.values.size() == 1) ++scalars;
    if (!meaning) continue;
    meaning->index = i;
    meaning->name = figure.label.empty() ? fmt::format("result {}", i + 1) : figure.name();
    meanings.push_back(std::move(*meaning));
  }
  return meanings;
}

Formula for_repeats(Formula formula, std::int64_t repeats) {
  if (formula.divisor.value != 1) formula.divisor.value = static_cast<double>(repeats);
  return formula;
}

}  // namespace tickmesh::host::check
