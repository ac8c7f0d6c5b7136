// A number, or an array of them, that the code under test printed, saved or returned.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/results/npy.h"

namespace tickmesh::host::check {

// How many values a figure must be told from, for a match through some clock rate to mean anything.
inline constexpr double clock_resolution = 1e4;

// A whole number may have been rounded down.
inline constexpr double whole_rounding = 0.999;

struct Figure {
  // Together, these find the same figure in another run. Figures of one `column` differ only in their row.
  std::string column;
  std::size_t row = 0;

  std::string label{};  // the words that go with it
  std::string unit{};   // the word that follows it
  std::string file{};   // unless it was printed or returned

  std::vector<double> values{};
  Shape shape{};         // if it is known
  double tolerance = 0;  // what printing may have rounded away
  bool opaque = false;   // the value is only a hash of a file that we cannot read

  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_result_file() const { return file.ends_with("perf_cycles.npy"); }
  [[nodiscard]] bool is_close(double value, double expected) const;
};

// Every number in the text. A list in square brackets is one figure, however many lines it takes.
std::vector<Figure> figures_in(std::string_view text, const std::string& place, const std::string& file = "");

// What a figure's words say that it is.
enum class Sense : std::uint8_t {
  stamp,     // "start", "tsc"
  duration,  // "cycles", "elapsed"
  cycles,
  statistic,  // "mean", "max"
  mean,
  span,
  total,
  count,  // "repeats"
};

bool says(const Figure& figure, Sense sense);

// Non-integers may differ by the share `slack`. NaN equals NaN.
bool same_values(const Figure& a, const Figure& b, double slack);

// The first few values.
std::string show(const std::vector<double>& values);

}  // namespace tickmesh::host::check
