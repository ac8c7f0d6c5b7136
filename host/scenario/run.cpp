#include "host/scenario/run.h"

#include <chrono>
#include <utility>

#include "common/status_line.h"
#include "host/bench/workload_run.h"
#include "host/device/simulated/simulated_device.h"
#include "host/inspect/stamps.h"
#include "host/scenario/agent_run.h"
#include "host/scenario/true_stamps.h"
#include "host/settings/data_folder.h"
#include "sim/csl/compile.h"
#include "sim/mesh/footprint.h"

namespace tickmesh::host {
namespace {

using Clock = std::chrono::steady_clock;

void print_line(std::string_view line) { fmt::print(stderr, "{}\n", line); }

void append(std::vector<Finding>& findings, const std::vector<Finding>& more) {
  findings.insert(findings.end(), more.begin(), more.end());
}

std::vector<TrueStamps> true_stamps(const SimulatedDevice& device, const Scenario& scenario) {
  return find_true_stamps(device.truth(), scenario.timer.layout.markers.size(), scenario.stamp_variables);
}

// Skew never moves an event, so a run without any shows where each PE's stamps will fall.
std::vector<PilotStamps> run_pilot(const Scenario& scenario, const std::shared_ptr<const sim::Program>& program) {
  SimulatorSettings plain = scenario.simulator;
  plain.skew = SkewMode::none;
  plain.engine = sim::Engine::native;
  SimulatedDevice device(program, plain.profile, plain.options(scenario.extent));
  WorkloadRun(scenario.workload, scenario.plan).run(device, scenario.timer);
  std::vector<PilotStamps> pilot;
  for (const auto& [start, end] : true_stamps(device, scenario)) pilot.push_back({start.value, end.value});
  return pilot;
}

// A run that hangs has no outcome to carry its hot spots.
Outcome run_traced(SimulatedDevice& device, const Scenario& scenario, const HotHooks& hooks) {
  try {
    return run_on(device, scenario, hooks);
  } catch (const Failure&) {
    if (const auto hotspots = device.end_trace()) print_line(hotspots->text());
    throw;
  }
}

Outcome simulate(const Scenario& scenario, const HotHooks& hooks) {
  const std::shared_ptr<const sim::Program> program = compile_kernel(scenario);
  sim::require_room(*program, scenario.simulator.engine, buffer_bytes(scenario.workload, scenario.plan));
  std::vector<PilotStamps> pilot;
  if (scenario.simulator.skew == SkewMode::edges) pilot = run_pilot(scenario, program);
  sim::Options options = scenario.simulator.options(scenario.extent, pilot);
  options.log = print_line;

  set_stage("loading the mesh");
  const Clock::time_point begin = Clock::now();
  SimulatedDevice device(program, scenario.simulator.profile, std::move(options), scenario.simulator.trace);
  const Seconds building = Clock::now() - begin;
  Outcome outcome = run_traced(device, scenario, hooks);
  outcome.wall += building;

  Truth& truth = outcome.record.truth.emplace();
  for (const auto& [start, end] : true_stamps(device, scenario)) {
    truth.start.push_back(start.cycle);
    truth.end.push_back(end.cycle);
  }
  const TruthCheck check = check_against_truth(outcome.decoded(), truth, scenario.simulator.jitter.has_value());
  outcome.simulation = {check, device.truth().host_cycle(), device.truth().wavelet_hops(), device.end_trace()};
  append(outcome.findings, check.findings);
  return outcome;
}

}  // namespace

std::optional<double> Outcome::bytes_per_second() const {
  const double span = decoded().span_cycles.value_or(0);
  if (bytes == 0 || span == 0) return std::nullopt;
  return static_cast<double>(bytes) * record.clock_hz / span;
}

std::shared_ptr<const sim::Program> compile_kernel(const Scenario& scenario) {
  const Kernel& kernel = scenario.kernel;
  set_stage("compiling");
  auto program = std::make_shared<const sim::Program>(csl::compile({
      .layout = kernel.layout,
      .arch = scenario.simulator.profile.arch,
      .half_format = kernel.bf16 ? sim::Type::bf16 : sim::Type::f16,
      .params = kernel.params,
      .colors = kernel.colors,
      .import_paths = kernel.import_paths,
      .library = csl_library_folder(),
      .channels = kernel.channels,
      .report = print_line,
      .on_read = kernel.on_read,
  }));
  if (program->extent != scenario.extent) {
    throw InputError("{} lays out {} PEs, but device.width and device.height say {}", kernel.layout.string(),
                     program->extent, scenario.extent);
  }
  return program;
}

Outcome run_on(Device& device, const Scenario& scenario, const HotHooks& hooks) {
  WorkloadRun run(scenario.workload, scenario.plan);
  Outcome outcome;
  const Clock::time_point begin = Clock::now();
  outcome.benchmark = run.run(device, scenario.timer, hooks);
  outcome.wall = Clock::now() - begin;

  const DeviceInfo& info = device.info();
  // With no truth to hold them against, the stamps must speak for themselves.
  if (!info.simulated && passed(outcome.benchmark.findings)) {
    outcome.benchmark.hot.decoded = decode_and_inspect(outcome.benchmark.hot.dump);
    outcome.benchmark.findings = outcome.benchmark.hot.decoded.findings;
  }
  outcome.record = {
      info.simulated, scenario.name, info.profile, info.clock_hz, scenario.recorded, outcome.benchmark.hot.dump, {}};
  outcome.bytes = scenario.bytes;
  Verification verification = run.verify();
  outcome.verified_words = verification.words;
  outcome.unverified = std::move(verification.unverified);
  outcome.findings = std::move(verification.findings);
  append(outcome.findings, outcome.benchmark.findings);
  return outcome;
}

Outcome run_scenario(const Scenario& scenario, const DeviceChoice& device, const HotHooks& hooks) {
  if (device.kind == DeviceChoice::Kind::recording) {
    throw InputError("--device: a recording answers the host script that made it, so it goes with exec");
  }
  return device.is_simulator() ? simulate(scenario, hooks) : run_through_agent(scenario, device, hooks);
}

}  // namespace tickmesh::host
