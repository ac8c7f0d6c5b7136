// tickmesh run: one scenario, decoded and held against the truth.
#include "host/scenario/run.h"

#include "common/read_file.h"
#include "common/status_line.h"
#include "host/cli/report.h"
#include "host/cli/subcommands.h"
#include "host/cli/trace_options.h"
#include "host/page/reports.h"

namespace tickmesh::host::cli {
namespace {

Json to_json(const Measurement& measurement) {
  return {{"calls", measurement.calls},
          {"mean_cycles", or_null(measurement.decoded.mean_cycles)},
          {"span_cycles", or_null(measurement.decoded.span_cycles)},
          {"host_seconds", measurement.host.count()}};
}

std::string to_text(const Measurement& measurement) {
  const Decoded& decoded = measurement.decoded;
  return fmt::format("{}, with a {} of {:.2f} cycles a repeat; {:.1f} us in all on the host's clock", measurement.calls,
                     decoded.span_cycles ? "span" : "mean",
                     decoded.span_cycles.value_or(decoded.mean_cycles.value_or(0)), measurement.host.count() * 1e6);
}

void add_benchmark(Report& report, const Outcome& outcome, const Plan& plan) {
  const BenchmarkResult& result = outcome.benchmark;
  const auto summary = [](const std::optional<Summary>& figures) { return figures ? cli::to_json(*figures) : Json(); };
  const std::optional<double> bandwidth = outcome.bytes_per_second();
  report.json.update({{"bytes", outcome.bytes},
                      {"bytes_per_second", or_null(bandwidth)},
                      {"cold", result.cold ? to_json(*result.cold) : Json()},
                      {"hot", to_json(result.hot)},
                      {"over_repetitions",
                       {{"count", plan.repetitions},
                        {"mean_cycles", summary(result.mean_cycles)},
                        {"span_cycles", summary(result.span_cycles)},
                        {"host_seconds", cli::to_json(result.host_seconds)}}},
                      {"verified_words", outcome.verified_words}});

  if (bandwidth)
    report.text += row("Bandwidth", fmt::format("{:.3f} GB/s, for {} bytes a repeat", *bandwidth / 1e9, outcome.bytes));
  if (result.cold) report.text += row("Cold calls", to_text(*result.cold));
  report.text += row("Hot calls", to_text(result.hot));
  if (const auto& figures = result.span_cycles ? result.span_cycles : result.mean_cycles;
      figures && plan.repetitions > 1) {
    report.text += row("Over repetitions", cli::to_text(*figures));
  }
  report.text += row("Data", outcome.verified_words == 0
                                 ? "no output has an expected value"
                                 : fmt::format("{} words held against the host's reference", outcome.verified_words));
}

void add_simulation(Report& report, const Outcome& outcome) {
  report.json.update(
      {{"simulated_cycles", nullptr}, {"wavelet_hops", nullptr}, {"wall_seconds", outcome.wall.count()}});
  if (!outcome.simulation) return;
  report.json["simulated_cycles"] = outcome.simulation->cycles;
  report.json["wavelet_hops"] = outcome.simulation->wavelet_hops;
  report.text +=
      row("Simulator", fmt::format("{} cycles and {} wavelet hops in {:.3f} s of wall time", outcome.simulation->cycles,
                                   outcome.simulation->wavelet_hops, outcome.wall.count()));
  if (const std::optional<sim::HotSpots>& hotspots = outcome.simulation->hotspots) {
    report.json["hotspots"] = Json::parse(hotspots->json());
    report.text += "\n" + hotspots->text();
  }
}

Exit run(const Arguments& arguments) {
  Scenario scenario = read_scenario(open_scenario(arguments.operands[0], arguments.assignments()));
  scenario.simulator.trace = read_trace_options(arguments);
  const std::optional<std::string> out = arguments.value("out");
  if (out) check_run_destination(*out);
  for (const char* option : {"wave", "trace", "report"}) {
    if (const auto file = arguments.value(option); file && out && lies_within(*file, *out)) {
      throw InputError("--{}: the run folder {} holds only the run; write this beside it", option, *out);
    }
  }
  std::optional<StagedFile> page_file = open_output(arguments, "report", ".html");
  std::optional<StatusLine> status(scenario.name);
  const Outcome outcome = run_scenario(scenario, arguments.device());
  set_stage("saving");
  if (out) write_run(*out, outcome.record, outcome.decoded());
  if (page_file) {
    MeshTimes times = inspect(outcome.record, scenario.name);
    times.findings = outcome.findings;
    page_file->commit(to_html(page_of(times)));
  }
  status.reset();

  const RunRecord& record = outcome.record;
  Report report{
      {{"scenario", record.scenario},
       {"origin", record.origin()},
       {"profile", record.profile},
       {"settings", record.settings}},
      row("Scenario", scenario.description.empty() ? scenario.name : scenario.name + ": " + scenario.description)};
  const std::string skew =
      fmt::format(", counter skew {} (seed {})", record.settings.at("clock.skew"), scenario.simulator.seed);
  report.text += row("Device", fmt::format("{} {}{}", record.origin(), record.profile, record.simulated ? skew : ""));
  report.add_times(record.dump, outcome.decoded(), outcome.simulation ? &outcome.simulation->truth : nullptr,
                   record.clock_hz);
  add_benchmark(report, outcome, scenario.plan);
  add_simulation(report, outcome);
  if (out) report.text += row("Saved in", *out);
  return report.finish(outcome.findings, arguments.json());
}

}  // namespace

Subcommand run_subcommand() {
  return {
      .name = "run",
      .usage = "SCENARIO [OPTION]...",
      .summary = "Run one scenario, decode it, and check the decoded times against the truth",
      .options = with_trace_options({{"out", "DIR", "save the run in this folder, which only an earlier run may fill"},
                                     report_option,
                                     set_option,
                                     engine_option,
                                     threads_option,
                                     jitter_option,
                                     device_option,
                                     device_timeout_option,
                                     json_option}),
      .min_operands = 1,
      .max_operands = 1,
      .run = run};
}

}  // namespace tickmesh::host::cli
