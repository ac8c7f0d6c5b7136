#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "host/page/heat_map.h"
#include "host/page/plots.h"
#include "host/page/reports.h"
#include "host/timing/statistics.h"

namespace tickmesh::host {
namespace {

constexpr std::size_t max_histograms = 11;

Timestamp as_timestamp(std::uint64_t cycle) {
  return {static_cast<std::uint16_t>(cycle), static_cast<std::uint16_t>(cycle >> 16U),
          static_cast<std::uint16_t>(cycle >> 32U)};
}

class MeshPage {
 public:
  explicit MeshPage(const MeshTimes& times)
      : times_(times), valid_(without_gaps(times.cycles)), ringed_(singled_out(times.findings, times.extent)) {}

  Page make() && {
    page_.title = times_.name;
    page_.subtitle = fmt::format("{}×{} PEs · {} · {} repeat{}", times_.extent.width, times_.extent.height,
                                 label_of(times_.origin), times_.repeats, times_.repeats == 1 ? "" : "s");
    page_.findings = times_.findings;
    page_.note = note_on_maps(times_.extent);
    add_tiles();
    add_map("Durations", "Each PE's end less its start.", Palette::sequential,
            [&](std::size_t pe) { return times_.cycles[pe]; });
    page_.figures.push_back({"Spread of durations",
                             {{times_.origin}},
                             "PEs with an error are left out.",
                             histogram(valid_, "cycles", "PEs")});
    add_residuals();
    if (times_.stamps) add_stamps(*times_.stamps);
    return std::move(page_);
  }

 private:
  template <typename Value>
  void add_map(std::string title, const std::string& caption, Palette palette, Value value_of) {
    std::vector<double> values(times_.cycles.size());
    for (std::size_t pe = 0; pe < values.size(); ++pe) values[pe] = std::isnan(times_.cycles[pe]) ? NAN : value_of(pe);
    page_.figures.push_back(
        {std::move(title), {{times_.origin}}, caption, heat_map(times_.extent, values, palette, ringed_)});
  }

  void add_tiles() {
    const std::optional<double> span = times_.span_cycles();
    page_.tiles.push_back({span ? readable(*span) : "unknown", "span, first start to last end"});
    if (!valid_.empty()) {
      const Summary summary = summarize(valid_);
      page_.tiles.push_back({readable(summary.mean), "mean duration"});
      page_.tiles.push_back({readable(summary.min) + " – " + readable(summary.max), "fastest and slowest PE"});
    }
    page_.tiles.push_back({readable(static_cast<double>(valid_.size())),
                           fmt::format("valid PEs, of {}", readable(static_cast<double>(times_.extent.area())))});
    if (times_.stamps && times_.stamps->truth) {
      page_.tiles.push_back({readable(to_double(times_.stamps->truth->worst_error)), "worst error against the truth"});
    }
  }

  [[nodiscard]] Pair against_nothing(std::size_t pe) const { return {0, times_.cycles[pe], times_.extent.coord(pe)}; }

  void add_residuals() {
    if (!times_.stamps || !times_.stamps->run.truth) {
      std::vector<Pair> pairs;
      for (std::size_t pe = 0; pe < times_.cycles.size(); ++pe) {
        if (!std::isnan(times_.cycles[pe])) pairs.push_back(against_nothing(pe));
      }
      const Pattern plane = find_pattern(pairs, 1 / static_cast<double>(times_.repeats)).pattern;
      add_map("Residuals", "Each duration less the plane that fits them best.", Palette::diverging,
              [&](std::size_t pe) { return plane.residual(against_nothing(pe)); });
      return;
    }
    const Truth& truth = *times_.stamps->run.truth;
    add_map("Residuals", "Each decoded duration less the true one, over all repeats.", Palette::diverging,
            [&](std::size_t pe) {
              return to_double(times_.stamps->decoded.elapsed[pe]) -
                     static_cast<double>(truth.end[pe] - truth.start[pe]);
            });
  }

  void add_stamps(const MeshTimes::Stamps& stamps) {
    add_offsets(stamps);
    const std::vector<Cycles>& starts = stamps.decoded.starts;
    if (stamps.decoded.span) {
      Cycles first(INT64_MAX);
      for (std::size_t pe = 0; pe < starts.size(); ++pe) {
        if (stamps.decoded.valid[pe]) first = std::min(first, starts[pe]);
      }
      add_map("Starts", "When each PE began, in cycles after the first.", Palette::sequential,
              [&](std::size_t pe) { return to_double(starts[pe] - first); });
      add_map("Ends", "When each PE finished its last repeat, on the same clock.", Palette::sequential,
              [&](std::size_t pe) { return to_double(starts[pe] - first + stamps.decoded.elapsed[pe]); });
    }
    const RunRecord& run = stamps.run;
    page_.subtitle += fmt::format(" · layout {} · sync wave {}", run.dump.layout.name,
                                  sync_origin_names.at(static_cast<std::size_t>(run.dump.layout.sync.origin)));
    if (run.scenario.empty()) return;
    page_.subtitle = fmt::format("{} · {}", run.profile, page_.subtitle);
    Page::Grid settings{"Settings", {{"Key", "Value"}, {"scenario", run.scenario}, {"device.profile", run.profile}}};
    for (const auto& [key, value] : run.settings) settings.rows.push_back({key, value});
    page_.grids.push_back(std::move(settings));
  }

  // A counter's reading at the start, less when that was.
  void add_offsets(const MeshTimes::Stamps& stamps) {
    const Dump& dump = stamps.run.dump;
    const StampReader start(dump.layout, dump.layout.markers.front(), dump.extent, dump.views());
    const std::vector<Cycles>& starts = stamps.decoded.starts;
    const std::size_t first = std::ranges::find(stamps.decoded.valid, true) - stamps.decoded.valid.begin();
    const auto later_than_first = [&](std::size_t pe) {
      if (stamps.run.truth)
        return as_timestamp(stamps.run.truth->start[pe]) - as_timestamp(stamps.run.truth->start[first]);
      return starts.empty() ? Cycles() : starts[pe] - starts[first];
    };
    const bool is_known = stamps.run.truth || !starts.empty();
    add_map("Counter offsets",
            is_known ? "How far each counter runs ahead of the first PE's. Decoding removes this."
                     : "Each start stamp less the first PE's. With no sync wave, a late start looks like an offset.",
            Palette::diverging, [&](std::size_t pe) {
              return to_double(start(dump.extent.coord(pe)) - start(dump.extent.coord(first)) - later_than_first(pe));
            });
  }

  const MeshTimes& times_;
  std::vector<double> valid_;
  std::vector<Coord> ringed_;
  Page page_;
};

}  // namespace

Page page_of(const MeshTimes& times) { return MeshPage(times).make(); }

Page page_of(const TableTimes& times) {
  Page page{times.name, fmt::format("A table of durations · {}", label_of(times.origin))};
  page.findings = times.findings;
  Page::Grid columns{"Columns", {{"Column", "Valid", "Min", "Median", "Mean", "Max"}}};
  std::vector<Dots> by_line;
  std::vector<Page::Figure> histograms;
  double invalid = 0;
  for (const TableTimes::Series& series : times.series) {
    const std::string& name = times.table.columns[series.column];
    const std::vector<double> valid = without_gaps(series.cycles);
    invalid += static_cast<double>(series.cycles.size() - valid.size());
    if (valid.empty()) continue;
    const Summary summary = summarize(valid);
    columns.rows.push_back({name, readable(static_cast<double>(valid.size())), readable(summary.min),
                            readable(summary.median), readable(summary.mean), readable(summary.max)});
    Dots& dots = by_line.emplace_back(Dots{name, {}});
    for (std::size_t row = 0; row < series.cycles.size(); ++row) {
      if (!std::isnan(series.cycles[row])) dots.points.emplace_back(times.table.rows[row].line, series.cycles[row]);
    }
    if (histograms.size() == max_histograms) continue;
    histograms.push_back(
        {name, {{times.origin}}, "Rows with an error are left out.", histogram(valid, "cycles", "rows")});
  }
  page.tiles = {{readable(static_cast<double>(times.table.rows.size())), "rows"},
                {readable(static_cast<double>(times.series.size())), "columns of durations"},
                {readable(invalid), "values that cannot be durations"}};
  page.figures.push_back({"Durations",
                          {{times.origin}},
                          "Each valid value, in the file's order.",
                          scatter_plot(by_line, "line", "cycles", Guide::zero)});
  page.figures.insert(page.figures.end(), histograms.begin(), histograms.end());
  page.grids.push_back(std::move(columns));
  return page;
}

}  // namespace tickmesh::host
