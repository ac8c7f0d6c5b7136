#include "sim/trace/recorder.h"

#include <algorithm>

#include "common/error.h"
#include "common/memory_budget.h"
#include "sim/pe/pe.h"

namespace tickmesh::sim {
namespace {

Rect region_on(Extent mesh, Rect wanted) {
  if (wanted == Rect{}) return {{}, mesh};
  if (!wanted.fits_in(mesh)) {
    throw InputError("the {} region at {} is not inside the {} mesh", wanted.extent, wanted.origin, mesh);
  }
  return wanted;
}

bool in_stall(const Context& context, TileIndex tile) {
  return context.setup.jitter && context.setup.jitter->stall_from(tile, context.now).begin <= context.now;
}

}  // namespace

Recorder::Recorder(std::shared_ptr<const Program> program, const TraceOptions& options)
    : program_(std::move(program)),
      scene_{*program_, region_on(program_->extent, options.region), options.from},
      until_(options.until) {
  const double bytes_of_a_pe = options.wave.empty() ? 1000 : 6000;  // measured
  require_memory(bytes_of_a_pe * static_cast<double>(scene_.pe_count()),
                 fmt::format("watching {} PEs", scene_.region.extent), "watch fewer, with --region");
  if (!options.wave.empty()) sinks_.push_back(make_waveform(scene_, options.wave));
  if (!options.timeline.empty()) sinks_.push_back(make_timeline(scene_, options.timeline));
  if (options.hotspots) sinks_.push_back(make_hotspot_counter(scene_, hotspots_.emplace()));
  trackers_.resize(scene_.pe_count());
  activities_.resize(scene_.pe_count());
}

// What led up to a fault or an interruption is the part that is most worth seeing.
Recorder::~Recorder() {
  if (phase_ == Phase::before_window && next_cycle_ == 0) return;  // nothing ran, so earlier files stay
  try {
    finish(0);
  } catch (const InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
}

std::optional<std::size_t> Recorder::number_of(TileIndex tile) const {
  const auto [origin, extent] = scene_.region;
  const Coord at = program_->extent.coord(tile);
  if (phase_ == Phase::finished || !scene_.region.contains(at)) return std::nullopt;
  return extent.index({at.x - origin.x, at.y - origin.y});
}

Cycle Recorder::step(Pe& pe, TileIndex tile, Context& context) {
  const Cycle now = context.now;
  if (now >= until_) finish(until_);
  const std::optional<std::size_t> number = number_of(tile);
  if (!number) return pe.step_with_jitter(context);
  if (now > scene_.from) open_window();

  const Snapshot before = pe.snapshot(context);
  const Cycle wanted = pe.step_with_jitter(context);
  const Snapshot after = pe.snapshot(context);
  const Activity is =
      trackers_[*number].follow({pe.memory().image().image, now, in_stall(context, tile), before, after});
  if (Activity& was = activities_[*number]; is != was) {
    if (phase_ == Phase::in_window) {
      for (const auto& sink : sinks_) sink->change(now, *number, was, is);
    }
    was = is;
    next_cycle_ = now + 1;
  }
  // Nothing wakes a PE for a queue that it has emptied itself.
  return after.filled_inputs != before.filled_inputs ? now + 1 : wanted;
}

void Recorder::hear(Cycle cycle, std::span<const Transfer> transfers) {
  if (cycle < scene_.from || cycle >= until_) return;
  open_window();
  next_cycle_ = cycle + 1;
  for (const Transfer& transfer : transfers) {
    const std::optional<std::size_t> number = number_of(transfer.tile);
    if (!number) continue;
    for (const auto& sink : sinks_) sink->transfer(cycle, *number, transfer);
  }
}

void Recorder::open_window() {
  if (phase_ != Phase::before_window) return;
  phase_ = Phase::in_window;
  for (std::size_t pe = 0; pe < activities_.size(); ++pe) {
    if (activities_[pe] == Activity{}) continue;
    for (const auto& sink : sinks_) sink->change(scene_.from, pe, {}, activities_[pe]);
  }
}

void Recorder::finish(Cycle end) {
  if (phase_ == Phase::finished) return;
  open_window();
  phase_ = Phase::finished;
  end = std::max(scene_.from, std::min(std::max(end, next_cycle_), until_));
  // One file that cannot be written must not cost the others.
  std::exception_ptr failure;
  for (const auto& sink : sinks_) {
    try {
      sink->finish(end, activities_);
    } catch (const InputError&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tickmesh::sim
