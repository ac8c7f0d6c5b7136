// tickmesh exec: runs a command in which cslc, cs_python and the cerebras modules are ours.
#include <algorithm>

#include "common/error.h"
#include "host/cli/subcommands.h"
#include "host/cli/trace_options.h"
#include "host/device/recorded/recording_file.h"
#include "host/process/supervisor.h"
#include "host/sdk/session.h"

namespace tickmesh::host::cli {
namespace {

// A script can catch the exception, and a shell script can go on after the command that failed.
int status_with_failures(int status, const std::vector<RuntimeRecord>& records, std::string_view what) {
  const auto failed = std::ranges::find_if(records, [](const auto& record) { return !record.failure.empty(); });
  if (failed == records.end()) return status;
  if (status == 0) fmt::print(stderr, "tickmesh: the command ended well, but {}{}\n", what, failed->failure);
  return static_cast<int>(Exit::failed);
}

void print_hotspots(const std::vector<RuntimeRecord>& records) {
  for (std::size_t number = 0; number < records.size(); ++number) {
    const std::string& text = records[number].hotspots_text;
    if (!text.empty()) fmt::print("\n{}{}", records.size() == 1 ? "" : fmt::format("Runtime {}: ", number), text);
  }
}

// A runtime that was never loaded or never run has had no chance to report this itself.
void add_unplayed(std::vector<RuntimeRecord>& records, const Recording& recording) {
  records.resize(std::max(records.size(), recording.runtimes.size()));
  for (std::size_t number = 0; number < recording.runtimes.size(); ++number) {
    if (records[number].width > 0 || recording.runtimes[number].calls.empty()) continue;
    records[number].failure =
        fmt::format("the script departs from the recording: it does not play runtime {} to its end", number + 1);
  }
}

// Nothing on the simulator.
std::shared_ptr<const Recording> choose_recording(const Arguments& arguments, SessionSettings& settings) {
  const DeviceChoice device = arguments.device();
  if (device.kind == DeviceChoice::Kind::agent) {
    throw InputError("--device: an agent runs scenarios; for a host script on a real system, see 'agent.py record'");
  }
  settings.partial = arguments.has("partial");
  settings.any_data = arguments.has("any-data");
  if (device.is_simulator()) {
    if (settings.partial || settings.any_data)
      throw InputError("--partial and --any-data go with --device replay:FILE");
    return nullptr;
  }
  settings.recording = std::filesystem::absolute(device.argument);
  return open_recording(device.argument, settings.partial);
}

Exit exec(const Arguments& arguments) {
  if (arguments.command.empty()) throw InputError("exec needs a command after '--'");
  if (arguments.has("truth") && !arguments.json()) throw InputError("--truth adds to the output of --json; give both");
  SessionSettings settings{.assignments = arguments.assignments(),
                           .folder = std::filesystem::current_path(),
                           .keep_counter_reads = arguments.has("truth"),
                           .trace = read_trace_options(arguments)};
  // Refuse a bad setting now, and not in the middle of the command.
  static_cast<void>(settings.simulator(sim::Arch::wse2));

  const std::shared_ptr<const Recording> recording = choose_recording(arguments, settings);
  const Session session(settings);
  const int own_status =
      run_supervised({.words = arguments.command,
                      .environment = session.environment(arguments.value("python").value_or(default_python())),
                      .output_to_stderr = arguments.json()});
  std::vector<RuntimeRecord> records = session.records();
  if (recording && own_status == 0) add_unplayed(records, *recording);
  if (settings.trace.any() && records.empty())
    fmt::print(stderr, "tickmesh: the command started no runtime to trace\n");
  if (!arguments.json()) print_hotspots(records);
  const int status = status_with_failures(own_status, records, recording ? "" : "a kernel did not: ");
  if (arguments.json()) fmt::print("{}", session_report(status, records));
  return static_cast<Exit>(status);
}

}  // namespace

Subcommand exec_subcommand() {
  return {.name = "exec",
          .usage = "[OPTION]... -- COMMAND...",
          .summary = "Run a command with our cslc and cs_python on its path",
          .options =
              with_trace_options({simulator_set_option,
                                  engine_option,
                                  threads_option,
                                  jitter_option,
                                  {"device", "DEVICE", "sim (the default), or replay:FILE to answer from a recording"},
                                  {"any-data", "", "answer from the recording even if the script writes other data"},
                                  {"partial", "", "accept a recording that is cut off"},
                                  {"python", "PROGRAM", "the interpreter behind cs_python"},
                                  json_option,
                                  {"truth", "", "with --json, give the true cycle of every counter read"}}),
          .takes_command = true,
          .run = exec};
}

}  // namespace tickmesh::host::cli
