#include "host/cli/replay_report.h"

#include <fmt/format.h>

namespace tickmesh::host::cli {
namespace {

constexpr std::size_t max_rows_shown = 40;
constexpr std::size_t max_calls_listed = 100;

}  // namespace

ReplayReport::ReplayReport(const std::string& file, const Recording& recording, const replay::Rules& rules)
    : recording_(recording), rules_(rules) {
  report_.json = {{"recording", file},
                  {"command", recording.command},
                  {"whole", recording.is_whole()},
                  {"exit_status", or_null(recording.exit_status)},
                  {"runtimes", Json::array()}};
  report_.text = row("Recording", fmt::format("{}, of: {}", file, fmt::join(recording.command, " ")));
  if (!recording.is_whole()) {
    findings_.push_back({"cut-off", "the recording is cut off, and only its start was played", {}, false});
  } else if (recording.exit_status != 0) {
    findings_.push_back(
        {"script-failed", fmt::format("the recorded script ended with status {}", *recording.exit_status), {}, false});
  }
}

void ReplayReport::add(std::size_t number, const replay::RuntimeResult& result) {
  const RecordedRuntime& runtime = recording_.runtimes[number];
  group_ = fmt::format("runtime {}", number + 1);
  report_.text += row(
      fmt::format("Runtime {}", number + 1),
      fmt::format("{} PEs, recorded on {}; {} of {} calls played on the {} model", result.extent,
                  runtime.on_system ? "hardware" : "a simulator", result.calls, runtime.calls.size(), result.profile));
  Json json{{"origin", runtime.on_system ? "hardware" : "simulated"},
            {"profile", result.profile},
            {"width", result.extent.width},
            {"height", result.extent.height},
            {"calls", runtime.calls.size()},
            {"calls_played", result.calls}};
  add_case("calls", result.findings);
  json["reads"] = add_reads(result);
  json["intervals"] = add_intervals(result, runtime);
  report_.json["runtimes"].push_back(std::move(json));
  report_.text += number + 1 < recording_.runtimes.size() ? "\n" : "";
}

Exit ReplayReport::finish(std::optional<StagedFile>& junit_file, bool as_json) {
  if (!has_reads_ && passed(findings_)) {
    add_case("reads", {{"nothing-compared", "no read was compared, so the replay shows nothing"}});
  }
  if (junit_file) junit_file->commit(junit_xml("tickmesh replay", cases_));
  return report_.finish(findings_, as_json);
}

Json ReplayReport::add_reads(const replay::RuntimeResult& result) {
  constexpr std::string_view cells = "{:>7}{:>9}{:>12}{:>9}{:>11}{:>14}";
  if (!result.data.empty()) {
    report_.text +=
        "\n" + row("Data", fmt::format(cells, "type", "reads", "elements", "stamps", "differing", "worst error"));
  }
  Json all = Json::array();
  for (const auto& [name, data] : result.data) {
    has_reads_ = true;
    add_case(name, findings_of(data, rules_));
    report_.text +=
        row("  " + name, fmt::format(cells, data.type, data.reads, data.elements, data.stamps, data.differing,
                                     data.worst_error > 0 ? fmt::format("{:.3g}", data.worst_error) : "-"));
    const std::span calls(data.differing_calls);
    all.push_back({{"name", name},
                   {"type", data.type},
                   {"reads", data.reads},
                   {"elements", data.elements},
                   {"stamps", data.stamps},
                   {"differing", data.differing},
                   {"worst_float_error", data.worst_error},
                   {"differing_reads", calls.size()},
                   {"differing_calls", calls.first(std::min(calls.size(), max_calls_listed))}});
  }
  return all;
}

Json ReplayReport::add_intervals(const replay::RuntimeResult& result, const RecordedRuntime& runtime) {
  constexpr std::string_view cells = "{:<36}{:>10}{:>11}{:>14}{:>14}{:>9}\n";
  if (!result.intervals.empty()) {
    report_.text += "\n" + fmt::format(cells, "Mean cycles", "durations", "differing", "recorded", "model", "error");
  }
  Json all = Json::array();
  for (const auto& [name, interval] : result.intervals) {
    add_case("cycles of " + name, findings_of(interval, runtime));
    const double recorded = interval.recorded_sum / static_cast<double>(interval.compared);
    const double model = interval.model_sum / static_cast<double>(interval.compared);
    if (all.size() < max_rows_shown) {
      report_.text += fmt::format(cells, "  " + name, interval.compared, interval.differing,
                                  fmt::format("{:.2f}", recorded), fmt::format("{:.2f}", model),
                                  recorded > 0 ? fmt::format("{:+.1f}%", 100 * (model - recorded) / recorded) : "-");
    }
    const replay::IntervalResult::Sample& worst = interval.worst;
    all.push_back({{"name", name},
                   {"durations", interval.compared},
                   {"differing", interval.differing},
                   {"recorded_mean_cycles", recorded},
                   {"model_mean_cycles", model},
                   {"worst",
                    {{"call", worst.call + 1},
                     {"x", worst.pe.x},
                     {"y", worst.pe.y},
                     {"recorded_cycles", worst.recorded},
                     {"model_cycles", worst.model}}}});
  }
  if (all.size() > max_rows_shown)
    report_.text += fmt::format("  and {} more in --json\n", all.size() - max_rows_shown);
  return all;
}

void ReplayReport::add_case(const std::string& name, const std::vector<Finding>& findings) {
  cases_.push_back(junit_case(group_, name, findings));
  for (Finding finding : findings) {
    if (recording_.runtimes.size() > 1) finding.message = fmt::format("{}: {}", group_, finding.message);
    findings_.push_back(std::move(finding));
  }
}

}  // namespace tickmesh::host::cli
