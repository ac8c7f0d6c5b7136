// tickmesh calibrate: fits a profile's figures to measured runs, and says how far off it is on those left out.
#include <algorithm>
#include <cmath>
#include <utility>

#include "common/processors.h"
#include "common/status_line.h"
#include "host/calibrate/calibration.h"
#include "host/cli/report.h"
#include "host/cli/subcommands.h"

namespace tickmesh::host::cli {
namespace {

using calibrate::Calibration;
using calibrate::FittedFigure;
using calibrate::Point;

constexpr std::size_t most_points_shown = 40;
constexpr std::int64_t most_fit_jobs = 4096;
constexpr std::int64_t default_run_seconds = 600;

std::string figures_text(const Calibration& result) {
  if (result.figures.empty()) return "";
  std::string text = fmt::format("{:<26}{:>10}{:>10}\n", "figure", "before", "after");
  for (const FittedFigure& figure : result.figures) {
    const char* note = figure.at_bound() ? "  at its bound" : figure.has_effect ? "" : "  moves no fitted point";
    text += fmt::format("{:<26}{:>10}{:>10}{}\n", figure.unknown.key, figure.before, figure.after, note);
  }
  if (std::cmp_less(result.combinations, std::ranges::count_if(result.figures, &FittedFigure::has_effect))) {
    text += fmt::format("The runs settle only {} of these, given the rest: other values would fit as well.\n",
                        result.combinations);
  }
  return text + "\n";
}

std::string points_text(std::vector<Point> points) {
  std::string text;
  if (points.size() > most_points_shown) {
    text = fmt::format("The worst {} of {} points; --json gives all.\n", most_points_shown, points.size());
    std::ranges::stable_sort(points, std::greater{}, [](const Point& point) { return std::abs(point.error()); });
    points.resize(most_points_shown);
  }
  text += fmt::format("{:>11}{:>11}{:>9}\n", "measured", "modelled", "error");
  for (const Point& point : points) {
    text += fmt::format("{:>11.5g}{:>11.5g}{:>+8.1f}%  {:<10}{}: {}\n", point.measured, point.modelled,
                        100 * point.error(), point.left_out ? "left out" : "fitted", point.run, point.quantity);
  }
  return text + "\n";
}

std::string errors_text(const std::optional<calibrate::ErrorSummary>& errors) {
  if (!errors) return "no points";
  return fmt::format("{} point{}: median {:.1f}%, 90th percentile {:.1f}%, worst {:.1f}%", errors->points,
                     errors->points == 1 ? "" : "s", 100 * errors->median, 100 * errors->percentile_90,
                     100 * errors->max);
}

Json errors_json(const std::optional<calibrate::ErrorSummary>& errors) {
  if (!errors) return nullptr;
  return {{"points", errors->points},
          {"median", errors->median},
          {"percentile_90", errors->percentile_90},
          {"max", errors->max}};
}

Json calibration_json(const Calibration& result) {
  Json figures = Json::object();
  for (const FittedFigure& figure : result.figures) {
    figures[figure.unknown.key] = {{"before", figure.before},
                                   {"after", figure.after},
                                   {"has_effect", figure.has_effect},
                                   {"at_bound", figure.at_bound()}};
  }
  Json points = Json::array();
  for (const Point& point : result.points) {
    points.push_back({{"run", point.run},
                      {"quantity", point.quantity},
                      {"measured", point.measured},
                      {"modelled", point.modelled},
                      {"error", point.error()},
                      {"left_out", point.left_out}});
  }
  return {{"passed", true},
          {"figures", figures},
          {"combinations", result.combinations},
          {"evaluations", result.evaluations},
          {"fitted", errors_json(result.errors(false))},
          {"left_out", errors_json(result.errors(true))},
          {"points", points}};
}

Calibration fit_with_progress(const calibrate::FitFile& fit, Settings options) {
  Calibration result = calibrate::calibrate(
      fit, {options.integer("--jobs", usable_processors(), 1, most_fit_jobs),
            Seconds(options.integer("--timeout", default_run_seconds, 1)),
            [](std::size_t tried) { draw_status(fmt::format("{} sets of figures tried", tried)); }});
  draw_status("");
  return result;
}

// Fit files and scenarios end in .toml too, so the name alone does not make a file safe to replace.
std::optional<StagedFile> open_profile(const Arguments& arguments) {
  std::optional<StagedFile> out = open_output(arguments, "out", ".toml");
  std::error_code missing;
  if (!out || std::filesystem::file_size(*arguments.value("out"), missing) == 0 || missing) return out;
  try {
    sim::load_profile(*arguments.value("out"));
  } catch (const InputError& error) {
    throw InputError("--out replaces only a profile, and this is none: {}", error.what());
  }
  return out;
}

Exit run_calibration(const Arguments& arguments) {
  if (arguments.has("no-fit") && arguments.has("out")) throw InputError("give --no-fit or --out, but not both");
  calibrate::FitFile fit = calibrate::read_fit_file(arguments.operands[0], arguments.value("profile"));
  if (arguments.has("no-fit")) fit.unknowns.clear();
  std::optional<StagedFile> out = open_profile(arguments);

  Calibration result = fit_with_progress(fit, arguments.as_settings());
  std::string text = figures_text(result) + points_text(result.points) +
                     row("fitted", errors_text(result.errors(false))) +
                     row("left out", errors_text(result.errors(true)));
  if (out) {
    result.profile.name = std::filesystem::path(*arguments.value("out")).stem();
    out->commit(sim::to_toml(result.profile));
  }
  if (out || !fit.unknowns.empty())
    text += row("profile", arguments.value("out").value_or("not written; give --out FILE"));
  fmt::print("{}", arguments.json() ? json_text(calibration_json(result)) : text);
  return Exit::passed;
}

}  // namespace

Subcommand calibrate_subcommand() {
  return {.name = "calibrate",
          .usage = "FIT.toml [OPTION]...",
          .summary = "Fit a profile's figures to measured runs, and give the error on those left out",
          .options = {{"out", "FILE", "write the fitted profile"},
                      {"profile", "PROFILE", "start from this profile, in place of the fit file's"},
                      {"no-fit", "", "change no figure, and give the profile's errors as it is"},
                      {"jobs,j", "N", "how many runs go at once; by default one for each processor"},
                      {"timeout", "SECONDS", "each run's time limit; by default 600"},
                      json_option},
          .min_operands = 1,
          .max_operands = 1,
          .run = run_calibration};
}

}  // namespace tickmesh::host::cli
