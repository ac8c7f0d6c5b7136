#include "host/cli/report.h"

#include <algorithm>

namespace tickmesh::host::cli {
namespace {

constexpr std::size_t max_listed = 100;

std::string cycles(std::optional<double> count) { return count ? fmt::format("{:.2f}", *count) : "unknown"; }

Json to_json(Coord at) { return {{"x", at.x}, {"y", at.y}}; }

Json to_json(const Finding& finding) {
  Json pes = Json::array();
  for (std::size_t i = 0; i < std::min(finding.pes.size(), max_listed); ++i) pes.push_back(to_json(finding.pes[i]));
  return {{"kind", finding.kind},
          {"message", finding.message},
          {"fails", finding.fails},
          {"pe_count", finding.pes.size()},
          {"pes", pes},
          {"line_count", finding.lines.size()},
          {"lines", std::span(finding.lines).first(std::min(finding.lines.size(), max_listed))}};
}

Json to_json(const TruthCheck& truth) {
  return {{"mean_cycles", truth.mean_cycles},
          {"span_cycles", truth.span_cycles},
          {"worst_pe_error_cycles", truth.worst_error.count()},
          {"span_error_cycles", truth.span_error ? Json(truth.span_error->count()) : Json()}};
}

std::string times_table(const Decoded& decoded, const TruthCheck* truth, double uncorrected) {
  std::string text =
      "\n" + row("Cycles a repeat", fmt::format("{:>20}{}", "decoded",
                                                truth != nullptr ? fmt::format("{:>16}{:>22}", "truth", "error") : ""));
  const auto add = [&](std::string_view label, std::optional<double> value, double TruthCheck::*actual) {
    std::string cells = fmt::format("{:>20}", cycles(value));
    if (truth != nullptr && actual != nullptr) {
      cells += fmt::format("{:>16}{:>22}", cycles(truth->*actual), value ? cycles(*value - truth->*actual) : "");
    }
    text += row(fmt::format("  {}", label), cells);
  };
  add("mean over PEs", decoded.mean_cycles, &TruthCheck::mean_cycles);
  for (const Phase& phase : decoded.phases) add("  " + phase.name, phase.mean_cycles, nullptr);
  add("span", decoded.span_cycles, &TruthCheck::span_cycles);
  add("uncorrected span", uncorrected, &TruthCheck::span_cycles);
  return text + "\n";
}

}  // namespace

Json to_json(const Summary& summary) {
  return {{"min", summary.min},
          {"median", summary.median},
          {"mean", summary.mean},
          {"max", summary.max},
          {"stddev", summary.stddev}};
}

std::string to_text(const Summary& summary) {
  return fmt::format("min {:.2f}, median {:.2f}, max {:.2f}, stddev {:.2f}", summary.min, summary.median, summary.max,
                     summary.stddev);
}

std::string row(std::string_view label, std::string_view text) { return fmt::format("{:<19} {}\n", label, text); }

std::optional<StagedFile> open_output(const Arguments& arguments, std::string_view option, std::string_view extension) {
  const std::optional<std::string> file = arguments.value(option);
  if (!file) return std::nullopt;
  std::error_code missing;
  if (!file->ends_with(extension) && std::filesystem::file_size(*file, missing) > 0 && !missing) {
    throw InputError("--{}: {} is no {} file, and will not be replaced", option, *file, extension);
  }
  return StagedFile(*file);
}

void Report::add_times(const Dump& dump, const Decoded& decoded, const TruthCheck* truth,
                       std::optional<double> clock_hz) {
  const Layout& layout = dump.layout;
  const std::string_view origin = sync_origin_names.at(static_cast<std::size_t>(layout.sync.origin));
  const double uncorrected =
      to_double(uncorrected_span(layout, dump.extent, dump.views())) / static_cast<double>(dump.repeats);
  json.update({{"width", dump.extent.width},
               {"height", dump.extent.height},
               {"repeats", dump.repeats},
               {"layout", layout.name},
               {"sync_origin", origin},
               {"clock_hz", or_null(clock_hz)},
               {"mean_cycles", or_null(decoded.mean_cycles)},
               {"span_cycles", or_null(decoded.span_cycles)},
               {"uncorrected_span_cycles", uncorrected},
               {"truth", truth != nullptr ? to_json(*truth) : Json()},
               {"phases", Json::array()},
               {"over_pes", nullptr}});
  for (const Phase& phase : decoded.phases) {
    json["phases"].push_back({{"name", phase.name}, {"mean_cycles", or_null(phase.mean_cycles)}});
  }
  text += row("Stamps", fmt::format("{} PEs, repeats {}, layout {}, sync wave {}", dump.extent, dump.repeats,
                                    layout.name, origin));
  text += times_table(decoded, truth, uncorrected);

  if (const std::optional<PeSummary> pes = summarize_pes(decoded)) {
    (json["over_pes"] = to_json(pes->cycles))["slowest"] = to_json(pes->slowest);
    text += row("Over PEs", fmt::format("{}; the slowest is {}", to_text(pes->cycles), pes->slowest));
  }
  if (const std::optional<double> figure = decoded.span_cycles ? decoded.span_cycles : decoded.mean_cycles;
      figure && clock_hz) {
    text += row("Device time", fmt::format("{:.3f} us for the {}, at {:g} MHz", *figure / *clock_hz * 1e6,
                                           decoded.span_cycles ? "span" : "mean", *clock_hz / 1e6));
  }
}

Exit Report::finish(const std::vector<Finding>& findings, bool as_json) {
  json["findings"] = Json::array();
  text += "\n";
  for (const Finding& finding : findings) {
    json["findings"].push_back(to_json(finding));
    text += fmt::format("{}: {} [{}]\n", finding.fails ? "error" : "warning", finding.message, finding.kind);
  }
  json["passed"] = passed(findings);
  text += passed(findings) ? "PASSED" : "FAILED";
  fmt::print("{}", as_json ? json_text(json) : text + "\n");
  return passed(findings) ? Exit::passed : Exit::failed;
}

}  // namespace tickmesh::host::cli
