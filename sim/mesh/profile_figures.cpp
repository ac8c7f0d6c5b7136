// The table of a profile's figures: their keys, their ranges and where each is kept.
#include <algorithm>
#include <cmath>
#include <variant>

#include "common/error.h"
#include "common/spelling.h"
#include "sim/fabric/timing.h"
#include "sim/mesh/profile.h"

namespace tickmesh::sim {
namespace {

struct Figure {
  std::string key;
  std::variant<int*, double*> value;
  double least;
  double most;
};

std::vector<Figure> figures_of(Profile& profile) {
  FabricTiming& fabric = profile.fabric;
  Costs& cost = profile.costs;
  HostTiming& host = profile.host;
  constexpr double most_cost = 4000;
  constexpr double most_delay = 1e9;
  std::vector<Figure> figures{
      {"wafer.max_width", &profile.max_width, 1, 2048},
      {"wafer.max_height", &profile.max_height, 1, 2048},
      {"wafer.clock_hz", &profile.clock_hz, 1e6, 1e10},
      {"fabric.hop_x", &fabric.hop_x, 1, max_latency},
      {"fabric.hop_y", &fabric.hop_y, 1, max_latency},
      {"fabric.ramp_up", &fabric.ramp_up, 1, max_latency},
      {"fabric.ramp_down", &fabric.ramp_down, 1, max_latency},
      {"fabric.router_depth", &fabric.router_depth, 1, max_router_depth},
      {"fabric.link_duty", &fabric.link_duty, 0, max_link_duty},
      {"fabric.credit_delay", &fabric.credit_delay, 0, max_credit_delay},
      {"cost.move", &cost.move, 0, most_cost},
      {"cost.integer", &cost.integer, 1, most_cost},
      {"cost.multiply", &cost.multiply, 1, most_cost},
      {"cost.divide", &cost.divide, 1, most_cost},
      {"cost.floating", &cost.floating, 1, most_cost},
      {"cost.float_divide", &cost.float_divide, 1, most_cost},
      {"cost.load", &cost.load, 1, most_cost},
      {"cost.store", &cost.store, 1, most_cost},
      {"cost.branch", &cost.branch, 1, most_cost},
      {"cost.call", &cost.call, 1, most_cost},
      {"cost.task_start", &cost.task_start, 1, most_cost},
      {"cost.command_start", &cost.command_start, 1, most_cost},
      {"cost.timestamp", &cost.timestamp, 1, most_cost},
      {"cost.control", &cost.control, 1, most_cost},
      {"cost.descriptor", &cost.descriptor, 0, most_cost},
      {"cost.vector_start", &cost.vector_start, 1, most_cost},
      {"cost.microthread_start", &cost.microthread_start, 0, most_cost},
      {"cost.microthread_switch", &cost.microthread_switch, 0, most_cost},
      {"cost.background_period", &cost.background_period, 1, most_cost},
      {"host.call", &host.call, 1, most_delay},
      {"host.request", &host.request, 1, most_delay},
      {"host.reply", &host.reply, 1, most_delay},
      {"host.read_reply", &host.read_reply, 1, most_delay},
      {"host.transfer_gap", &host.transfer_gap, 0, most_delay},
      {"host.per_column", &host.per_column, 0, most_cost},
      {"host.per_row", &host.per_row, 0, most_cost},
      {"host.write_word", &host.write_word, 1, most_cost},
      {"host.read_word", &host.read_word, 1, most_cost},
      {"host.shared_channels", &host.shared_channels, 1, 16},
      {"host.row_major_word", &host.row_major_word, 0, most_cost},
      {"host.column_major_word", &host.column_major_word, 0, most_cost},
      {"host.wide_copy", &host.wide_copy, 1, 2048},
      {"host.stream_buffer", &host.stream_buffer, 1, 1e6},
      {"host.first_use", &host.first_use, 0, most_delay},
      {"host.cached_buffers", &host.cached_buffers, 0, 1024},
      {"host.cached_cost", &host.cached_cost, 0, 1},
      {"host.compressed_cost", &host.compressed_cost, 0, 1},
  };
  for (unsigned queue = 0; queue < queue_count; ++queue) {
    figures.push_back({fmt::format("input_queue.{}", queue), &fabric.input_depths[queue], 1, max_queue_depth});
  }
  for (unsigned queue = 0; queue < queue_count; ++queue) {
    figures.push_back(
        {fmt::format("output_queue.{}", queue), &fabric.output_depths[queue], queue == 0 ? 1.0 : 0.0, max_queue_depth});
  }
  constexpr std::array<std::string_view, simd_class_count> classes{"half", "single", "compare_half", "convert",
                                                                   "serial"};
  for (unsigned simd = 0; simd < simd_class_count; ++simd) {
    figures.push_back({fmt::format("simd.{}", classes[simd]), &cost.simd_widths[simd], 1, 64});
  }
  return figures;
}

Figure figure_of(Profile& profile, std::string_view key) {
  const std::vector<Figure> figures = figures_of(profile);
  const auto found = std::ranges::find(figures, key, &Figure::key);
  if (found == figures.end())
    throw InputError("a profile has no figure '{}'{}", key, did_you_mean(key, Profile::keys()));
  return *found;
}

}  // namespace

std::vector<std::string> Profile::keys() {
  Profile any;
  std::vector<std::string> keys;
  for (const Figure& figure : figures_of(any)) keys.push_back(figure.key);
  return keys;
}

double Profile::get(std::string_view key) const {
  // The table serves both ways, and nothing is written here.
  return std::visit([](auto* value) { return static_cast<double>(*value); },
                    figure_of(const_cast<Profile&>(*this), key).value);
}

bool Profile::is_whole(std::string_view key) {
  Profile any;
  return std::holds_alternative<int*>(figure_of(any, key).value);
}

void Profile::set(std::string_view key, double value) {
  const Figure figure = figure_of(*this, key);
  const bool whole = std::holds_alternative<int*>(figure.value);
  if (!(value >= figure.least && value <= figure.most) || (whole && value != std::floor(value))) {
    throw InputError("{} must be a {}number from {} to {}, not {}", key, whole ? "whole " : "", figure.least,
                     figure.most, value);
  }
  std::visit([value]<typename Number>(Number* kept) { *kept = static_cast<Number>(value); }, figure.value);
}

}  // namespace tickmesh::sim
