#include "host/inspect/stamps.h"

#include <algorithm>
#include <cmath>

#include "host/inspect/durations.h"
#include "host/timing/statistics.h"

namespace tickmesh::host {
namespace {

// Two stamps that a kernel takes one after the other lie closer than this, and a launch takes longer.
constexpr double back_to_back = 48;

class Inspector {
 public:
  explicit Inspector(const Dump& dump) : dump_(dump), decoded_(decode(dump)) {
    const Layout& layout = dump.layout;
    starts_ = read(layout.markers.front());
    ends_ = read(layout.markers.back());
    if (layout.reference && dump.arrays.contains(layout.reference->array)) references_ = read(*layout.reference);
    if (std::ranges::count(references_, Timestamp()) == std::ssize(references_)) references_.clear();
  }

  Decoded run() && {
    find_unwritten();
    find_stale();
    find_odd_durations();
    if (!references_.empty() && valid_pes().size() > 1 && !find_false_reference()) find_wrong_corner();
    return std::move(decoded_);
  }

 private:
  [[nodiscard]] std::vector<Timestamp> read(const StampField& field) const {
    const StampReader reader(dump_.layout, field, dump_.extent, dump_.views());
    std::vector<Timestamp> stamps;
    for (std::size_t pe = 0; pe < dump_.extent.area(); ++pe) stamps.push_back(reader(dump_.extent.coord(pe)));
    return stamps;
  }

  [[nodiscard]] std::vector<std::size_t> valid_pes() const {
    std::vector<std::size_t> pes;
    for (std::size_t pe = 0; pe < starts_.size(); ++pe) {
      if (decoded_.valid[pe]) pes.push_back(pe);
    }
    return pes;
  }

  template <typename Measure>
  [[nodiscard]] std::vector<double> over_valid_pes(Measure measure) const {
    std::vector<double> values;
    for (const std::size_t pe : valid_pes()) values.push_back(measure(pe));
    return values;
  }

  [[nodiscard]] double duration(std::size_t pe) const { return to_double(ends_[pe] - starts_[pe]); }
  [[nodiscard]] double since_reference(std::size_t pe) const { return to_double(starts_[pe] - references_[pe]); }
  [[nodiscard]] bool has_zero(std::size_t pe) const { return starts_[pe] == Timestamp() || ends_[pe] == Timestamp(); }

  void add(const Flaw& flaw) {
    if (flaw.places.empty()) return;
    const Finding& finding = decoded_.findings.emplace_back(on_mesh(flaw, dump_.extent));
    if (flaw.fails) exclude(decoded_, finding.pes);
  }

  // A counter does read zero as it wraps, so a zero stands if the PE's other stamps lie just before a wrap.
  void find_unwritten() {
    Flaw start{"unwritten", "the start is zero and was never written, so the duration would be the end's timestamp"};
    Flaw end{"unwritten", "the end is zero and was never written"};
    std::vector<double> sound = over_valid_pes([&](std::size_t pe) { return has_zero(pe) ? 0 : duration(pe); });
    const double longest = sound.empty() ? 0 : std::ranges::max(sound);
    const auto is_brief = [](double cycles) { return cycles > 0 && cycles < 0x1p32; };
    for (std::size_t pe = 0; pe < starts_.size(); ++pe) {
      if (starts_[pe] == ends_[pe]) continue;
      if (ends_[pe] == Timestamp() && !is_brief(duration(pe))) end.places.push_back(pe);
      if (starts_[pe] != Timestamp()) continue;
      const bool wrapped = references_.empty() ? duration(pe) <= longest : is_brief(since_reference(pe));
      if (!wrapped) start.places.push_back(pe);
    }
    add(start);
    add(end);
  }

  // Without a reference only counters that run together can show it, and an odd offset would look the same.
  void find_stale() {
    const std::vector<std::size_t> pes = valid_pes();
    if (pes.size() < 3) return;
    const bool synced = !references_.empty();
    const auto start = [&](std::size_t pe) {
      return synced ? since_reference(pe) : to_double(starts_[pe] - starts_[pes[0]]);
    };
    std::vector<double> starts = over_valid_pes(start);
    std::vector<double> durations = over_valid_pes([&](std::size_t pe) { return duration(pe); });
    const double usual = quantile(starts, 0.5);
    for (double& value : starts) value = std::abs(value - usual);
    const double far = 0x1p17 + 50 * quantile(starts, 0.5) + 10 * quantile(durations, 0.5);

    Flaw early{"stale", "the start lies before the sync's reference, so it is left from an earlier run"};
    Flaw distant{"stale", "the start is far from every other PE's, as if it or the reference were from another run",
                 synced};
    for (const std::size_t pe : pes) {
      if (synced && usual >= 0 && start(pe) < 0) {
        early.places.push_back(pe);
      } else if (std::abs(start(pe) - usual) > far) {
        distant.places.push_back(pe);
      }
    }
    add(early);
    add(distant);
  }

  void find_odd_durations() {
    std::vector<double> cycles(starts_.size(), NAN);
    for (std::size_t pe = 0; pe < cycles.size(); ++pe) {
      // The decoder has named the negative ones, but a torn read may be why they are.
      if (decoded_.valid[pe] || (duration(pe) < 0 && !has_zero(pe))) cycles[pe] = duration(pe);
    }
    for (const Flaw& flaw : inspect_durations(cycles, dump_.extent, INFINITY)) {
      if (flaw.kind != "end-before-start") add(flaw);
    }
  }

  bool find_false_reference() {
    const auto [least, most] = std::ranges::minmax(over_valid_pes([&](std::size_t pe) { return since_reference(pe); }));
    if (least < -back_to_back || most > back_to_back) return false;
    const std::string text = fmt::format(
        "no PE's reference is more than {:.0f} cycles from its start, so it may be just a second stamp of the start; "
        "unless a wave took it, the durations hold but a span is wrong",
        std::max(most, -least));
    decoded_.findings.push_back({"reference-is-start", text, {}, false});
    return true;
  }

  // The median step in the aligned starts from a PE to the next one.
  [[nodiscard]] std::optional<double> slope(Coord step) const {
    const Extent extent = dump_.extent;
    std::vector<double> steps;
    for (const std::size_t pe : valid_pes()) {
      const Coord next{extent.coord(pe).x + step.x, extent.coord(pe).y + step.y};
      if (!extent.contains(next) || !decoded_.valid[extent.index(next)]) continue;
      steps.push_back(to_double(decoded_.starts[extent.index(next)] - decoded_.starts[pe]));
    }
    if (steps.empty()) return std::nullopt;
    return quantile(steps, 0.5);
  }

  // The wrong corner tilts the starts by two hops for each PE. Launches tilt them too, so only a tilt that the other
  // corner would remove is evidence.
  void find_wrong_corner() {
    if (decoded_.starts.empty()) return;
    const Sync sync = dump_.layout.sync;
    const bool north_west = sync.origin == SyncOrigin::north_west;
    bool tilted = false;
    for (const auto& [step, hop] : {std::pair{Coord{1, 0}, sync.hop_x}, std::pair{Coord{0, 1}, sync.hop_y}}) {
      const std::optional<double> found = slope(step);
      if (!found || hop == 0) continue;
      if (std::abs(*found - (north_west ? 2 : -2) * hop) > 0.75 * hop) return;
      tilted = true;
    }
    if (!tilted) return;
    const auto other = static_cast<std::size_t>(north_west ? SyncOrigin::south_east : SyncOrigin::north_west);
    decoded_.findings.push_back({"wrong-corner",
                                 fmt::format("the aligned starts slope by two hops a PE, which --sync {} would level; "
                                             "if the wave began there, this span is wrong",
                                             sync_origin_names.at(other)),
                                 {},
                                 false});
  }

  const Dump& dump_;
  Decoded decoded_;
  std::vector<Timestamp> starts_;
  std::vector<Timestamp> ends_;
  std::vector<Timestamp> references_;  // empty if there are none
};

}  // namespace

Decoded decode_and_inspect(const Dump& dump) { return Inspector(dump).run(); }

Decoded decode_run(const RunRecord& run) { return run.truth ? decode(run.dump) : decode_and_inspect(run.dump); }

}  // namespace tickmesh::host
