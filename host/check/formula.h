// What a figure may be: a statistic of two stamps, worked out rightly or in one of the known wrong ways.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/check/fault.h"
#include "host/check/figure.h"
#include "host/check/stamps.h"

namespace tickmesh::host::check {

enum class Statistic : std::uint8_t { mean, span, max, min, median, durations, one_pe };

// Throws InputError for a name that users cannot give.
Statistic statistic_named(std::string_view name);

// What happens to the words before they are joined.
enum class Misread : std::uint8_t { none, low_word_only, fixed_point_text, converted_to_float };

// How `durations` are laid out. `mislabelled` is [y, x] in an array whose shape says [x, y].
enum class Order : std::uint8_t { rows, columns, mislabelled, shuffled };

struct Divisor {
  double value = 1;
  int doubt = 0;            // how much of a guess it is
  bool overflowed = false;  // it is a count of repeats, wrong by a multiple of 2^16
};

// A span on counters that a reference stamp aligns.
struct Alignment {
  std::size_t reference = 0;
  Travel travel;
};

struct Formula {
  Pair pair;
  Statistic statistic = Statistic::mean;
  Divisor divisor{};
  std::optional<Alignment> alignment{};  // without one, a span is the true one
  Misread misread = Misread::none;
  bool unsigned_durations = false;
  bool spares_reference = false;  // the misreading does
  Order order = Order::rows;

  // The same statistic, as it truly is.
  [[nodiscard]] Formula corrected() const { return {pair, statistic, divisor}; }
};

// One value, or for `durations` and `one_pe` one for each PE that took both stamps.
std::vector<double> evaluate(const Formula& formula, const StampTable& table);

bool matches(const Figure& figure, const std::vector<double>& expected);

// Whether the figure's words say that it is another statistic.
bool contradicts(const Figure& figure, Statistic statistic);

// What is wrong with the formula's alignment, order or divisor.
std::optional<Fault> fault_of(const Formula& formula, const StampTable& table);

std::string describe(const Formula& formula, const StampTable& table, bool with_stamps = true);

// The formulas that a figure is held against.
struct Candidates {
  std::vector<Pair> pairs;
  std::vector<std::size_t> references;
  std::vector<Statistic> statistics{Statistic::mean,   Statistic::max,       Statistic::min,   Statistic::span,
                                    Statistic::median, Statistic::durations, Statistic::one_pe};
  Misread misread = Misread::none;
};

class Explainer {
 public:
  Explainer(const StampTable& table, const Candidates& candidates);

  // The plainest formula that gives the figure. Where a right and a wrong one are equally plain, the right one.
  [[nodiscard]] std::optional<Formula> explain(const Figure& figure, const std::vector<Divisor>& divisors) const;

 private:
  struct Entry {
    Formula formula;
    std::vector<double> values;
    bool faulty = false;
  };

  Extent extent_;
  std::vector<Entry> entries_;
};

// A figure, and the truth of the run that gave it.
struct Sighting {
  const Figure* figure;
  const StampTable* table;
};

// The fault of a misreading that gives the figure, in whatever unit, in every one of the runs.
std::optional<Fault> find_misreading(const std::vector<Sighting>& runs, Candidates candidates);

}  // namespace tickmesh::host::check
