// Fits a profile to measured runs. The search never sees the runs that are left out.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/calibrate/fit_file.h"

namespace tickmesh::host::calibrate {

struct FittedFigure {
  Unknown unknown;
  double before = 0;
  double after = 0;
  bool has_effect = false;  // if not, it keeps its value and its basis

  [[nodiscard]] bool at_bound() const { return has_effect && (after == unknown.least || after == unknown.most); }
};

struct Point {
  std::string run;
  std::string quantity;
  double measured = 0;
  double modelled = 0;
  bool left_out = false;

  [[nodiscard]] double error() const { return modelled / measured - 1; }
};

// Of the errors' sizes, as shares of the measured values.
struct ErrorSummary {
  std::size_t points = 0;
  double median = 0;
  double percentile_90 = 0;
  double max = 0;
};

struct Calibration {
  sim::Profile profile;
  std::vector<FittedFigure> figures{};
  std::size_t combinations = 0;  // of the figures that the fitted points determine
  std::size_t evaluations = 1;   // of all the fitted runs
  std::vector<Point> points{};   // in the file's order

  [[nodiscard]] std::optional<ErrorSummary> errors(bool left_out) const;
};

struct CalibrationOptions {
  std::size_t jobs = 1;
  Seconds time_limit{};                                     // for each run
  std::function<void(std::size_t evaluations)> progress{};  // now and then
};

// With no unknowns, it only finds the base profile's errors. Throws Failure if a run faults, hangs or gives wrong data
// with the first or the final figures.
Calibration calibrate(const FitFile& fit, const CalibrationOptions& options);

}  // namespace tickmesh::host::calibrate
