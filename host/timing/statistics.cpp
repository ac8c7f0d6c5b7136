#include "host/timing/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/error.h"

namespace tickmesh::host {

Summary summarize(std::vector<double> values) {
  if (values.empty()) throw InputError("there are no values to summarize");
  const auto count = static_cast<double>(values.size());
  const auto [min, max] = std::ranges::minmax(values);
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {min, quantile(values, 0.5), mean, max, values.size() > 1 ? std::sqrt(squares / (count - 1)) : 0};
}

double quantile(std::span<double> values, double fraction) {
  const double rank = fraction * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(values, below);
  if (rank == std::floor(rank)) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), rank - std::floor(rank));
}

std::optional<PeSummary> summarize_pes(const Decoded& decoded) {
  std::vector<double> cycles;
  std::size_t slowest = 0;
  for (std::size_t pe = 0; pe < decoded.elapsed.size(); ++pe) {
    if (!decoded.valid[pe]) continue;
    if (cycles.empty() || decoded.elapsed[pe] > decoded.elapsed[slowest]) slowest = pe;
    cycles.push_back(to_double(decoded.elapsed[pe]) / static_cast<double>(decoded.repeats));
  }
  if (cycles.empty()) return std::nullopt;
  return PeSummary{summarize(std::move(cycles)), decoded.extent.coord(slowest)};
}

}  // namespace tickmesh::host
