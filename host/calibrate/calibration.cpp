#include "host/calibrate/calibration.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/calibrate/model.h"

namespace tickmesh::host::calibrate {
namespace {

std::vector<double> must_predict(const Model& model, const Values& values, bool left_out) {
  const Prediction prediction = model.predict({&values, 1}, left_out).front();
  if (prediction.error) std::rethrow_exception(prediction.error);
  return prediction.values;
}

Misses misses_of(const FitFile& fit, const std::vector<double>& modelled) {
  Misses misses;
  for (const MeasuredRun& run : fit.runs) {
    if (run.left_out) continue;
    for (const auto& value : run.values) misses.push_back(std::log(modelled[misses.size()] / value.measured));
  }
  return misses;
}

std::vector<Point> points_of(const FitFile& fit, const std::vector<double>& fitted,
                             const std::vector<double>& left_out) {
  std::vector<Point> points;
  auto next_fitted = fitted.begin();
  auto next_left_out = left_out.begin();
  for (const MeasuredRun& run : fit.runs) {
    for (const auto& [quantity, measured] : run.values) {
      points.push_back({run.name, quantity, measured, run.left_out ? *next_left_out++ : *next_fitted++, run.left_out});
    }
  }
  return points;
}

}  // namespace

std::optional<ErrorSummary> Calibration::errors(bool left_out) const {
  std::vector<double> sizes;
  for (const Point& point : points) {
    if (point.left_out == left_out) sizes.push_back(std::abs(point.error()));
  }
  if (sizes.empty()) return std::nullopt;
  return ErrorSummary{sizes.size(), quantile(sizes, 0.5), quantile(sizes, 0.9), std::ranges::max(sizes)};
}

Calibration calibrate(const FitFile& fit, const CalibrationOptions& options) {
  if (!fit.unknowns.empty() && std::ranges::all_of(fit.runs, &MeasuredRun::left_out)) {
    throw InputError("every run is left out, so there is nothing to fit the figures to");
  }
  const Model model(fit, options.jobs, options.time_limit);
  Values values;
  for (const Unknown& unknown : fit.unknowns) {
    values.push_back(std::clamp(fit.base.get(unknown.key), unknown.least, unknown.most));
  }
  // A mistake in a run that is left out must not cost a whole search.
  if (!fit.unknowns.empty()) must_predict(model, values, true);
  std::map<Values, std::vector<double>> modelled{{values, must_predict(model, values, false)}};

  Calibration result{fit.base};
  if (!fit.unknowns.empty()) {
    const auto evaluate = [&](std::span<const Values> candidates) {
      if (options.progress) options.progress(modelled.size());
      std::vector<std::optional<Misses>> misses;
      for (const Prediction& prediction : model.predict(candidates, false)) {
        modelled[candidates[misses.size()]] = prediction.values;
        misses.push_back(prediction.error ? std::nullopt : std::optional(misses_of(fit, prediction.values)));
      }
      return misses;
    };
    const Found found = search(fit.unknowns, values, misses_of(fit, modelled.at(values)), evaluate);
    result.combinations = found.combinations;
    result.evaluations = found.evaluations;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Unknown& unknown = fit.unknowns[i];
      const bool has_effect = found.has_effect[i] || found.values[i] != values[i];
      result.figures.push_back({unknown, fit.base.get(unknown.key), found.values[i], has_effect});
      result.profile.set(unknown.key, found.values[i]);
      if (has_effect) {
        result.profile.provenance[unknown.key] = {sim::Profile::Basis::fitted, fit.source};
      } else if (found.values[i] != fit.base.get(unknown.key)) {
        result.profile.provenance[unknown.key] = {sim::Profile::Basis::assumed, "a bound of the fit"};
      }
    }
    values = found.values;
  }
  result.points = points_of(fit, modelled.at(values), must_predict(model, values, true));
  return result;
}

}  // namespace tickmesh::host::calibrate
