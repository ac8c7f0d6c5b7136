// tickmesh replay: a recording's calls on the model, with every read held against the recorded one.
#include "host/replay/replay.h"

#include <fmt/format.h>

#include "common/read_file.h"
#include "common/status_line.h"
#include "common/text.h"
#include "host/cli/cslc.h"
#include "host/cli/inputs.h"
#include "host/cli/replay_report.h"
#include "host/cli/subcommands.h"
#include "host/device/recorded/recording_file.h"
#include "host/sdk/compile_folder.h"
#include "host/sdk/session.h"

namespace tickmesh::host::cli {
namespace {

replay::Rules read_replay_rules(const Arguments& arguments) {
  replay::Rules rules;
  rules.floats = {read_tolerance(arguments, "atol", false), read_tolerance(arguments, "rtol", true)};
  rules.cycles = {read_tolerance(arguments, "cycles-atol", false), read_tolerance(arguments, "cycles-rtol", true)};
  for (const std::string& name : arguments.items("ignore")) rules.ignored.insert(name);
  for (const std::string& item : arguments.items("type")) {
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos) throw InputError("--type takes SYMBOL=TYPE, not '{}'", item);
    rules.types[item.substr(0, equals)] = item.substr(equals + 1);
  }
  return rules;
}

// A recording may come from anyone, so its CSL can import nothing of this machine's but our libraries.
sim::Program compile_recorded(const wire::Sources& sources) {
  const TemporaryFolder scratch;
  const std::filesystem::path& folder = scratch.path();
  try {
    sources.unpack(folder);
    std::vector<std::string> words = sources.flags;
    words.insert(words.end(), {"--", folder / sources.layout});
    Arguments flags = parse_arguments(cslc_subcommand(), words);
    flags.operands = {words.back()};
    csl::CompileOptions options = read_compile_options(flags);
    options.import_paths.clear();
    for (const std::string& name : sources.import_paths) options.import_paths.push_back(folder / name);
    options.on_read = [&](const std::filesystem::path& file) {
      if (lies_within(file, folder) || lies_within(file, options.library)) return;
      throw InputError("{} is not part of the recording", file.string());
    };
    sim::Program program = csl::compile(options);
    for (std::string& file : program.files) {
      if (file.starts_with(folder.native())) file.erase(0, folder.native().size() + 1);
    }
    return program;
  } catch (const InputError& error) {
    throw InputError("the recorded program does not compile (--program takes one of your own): {}",
                     replaced(error.what(), (folder / "").native(), ""));
  }
}

// All of them first, so that a mistake in the last does not cost a run of the others.
std::vector<std::shared_ptr<const sim::Program>> load_programs(const Recording& recording, const Arguments& arguments) {
  const std::vector<std::string> folders = arguments.values("program");
  if (folders.size() > 1 && folders.size() != recording.runtimes.size()) {
    throw InputError("give --program once, or once for each of the {} runtimes", recording.runtimes.size());
  }
  std::vector<std::shared_ptr<const sim::Program>> programs;
  for (std::size_t number = 0; number < recording.runtimes.size(); ++number) {
    const std::optional<wire::Sources>& sources = recording.runtimes[number].sources;
    if (folders.empty() && !sources) {
      throw InputError(
          "the recording lacks the sources of runtime {}; compile them with 'tickmesh cslc', and name "
          "that folder with --program",
          number + 1);
    }
    if (number > 0 && (folders.empty() ? sources == recording.runtimes[number - 1].sources : folders.size() == 1)) {
      programs.push_back(programs.back());
    } else {
      programs.push_back(std::make_shared<const sim::Program>(folders.empty() ? compile_recorded(*sources)
                                                                              : read_compile_folder(folders[number])));
    }
  }
  return programs;
}

Exit replay_recording(const Arguments& arguments) {
  const replay::Rules rules = read_replay_rules(arguments);
  std::optional<StagedFile> junit_file = open_output(arguments, "junit", ".xml");
  std::optional<StatusLine> status("replay");
  set_stage("reading the recording");
  const std::shared_ptr<const Recording> recording = open_recording(arguments.operands[0], arguments.has("partial"));
  replay::check_rules(rules, *recording);
  const SessionSettings settings{arguments.assignments(), std::filesystem::current_path()};
  const bool keep_skew =
      std::ranges::any_of(settings.assignments, [](const std::string& it) { return it.starts_with("clock.skew"); });

  set_stage("compiling");
  const std::vector<std::shared_ptr<const sim::Program>> programs = load_programs(*recording, arguments);
  ReplayReport report(arguments.operands[0], *recording, rules);
  for (std::size_t number = 0; number < programs.size(); ++number) {
    const SimulatorSettings simulator = settings.simulator(programs[number]->arch);
    report.add(number, replay::play(recording->runtimes[number], programs[number], simulator, keep_skew, rules));
  }
  status.reset();
  return report.finish(junit_file, arguments.json());
}

}  // namespace

Subcommand replay_subcommand() {
  return {.name = "replay",
          .usage = "RECORDING [OPTION]...",
          .summary = "Play a recording from a real system on the model, and compare every read",
          .options = {{"atol", "AMOUNT", "the difference to allow in floats (by default their bits must match)"},
                      {"rtol", "FRACTION", "and, on top of that, this much of the recorded value: 0.001 or 0.1%"},
                      {"cycles-atol", "CYCLES", "the difference to allow in durations (by default, none)"},
                      {"cycles-rtol", "FRACTION", "and, on top of that, this much of the recorded duration"},
                      {"type", "SYMBOL=TYPE,...", "take a symbol, or a stream's color:N, for f32, f16, bf16 or cycles"},
                      {"ignore", "NAME,...", "symbols, streams and intervals to leave out"},
                      {"program", "DIR", "play on what 'tickmesh cslc' wrote here, in place of the recorded sources"},
                      {"partial", "", "accept a recording that is cut off"},
                      {"junit", "FILE", "write JUnit XML"},
                      simulator_set_option,
                      engine_option,
                      threads_option,
                      jitter_option,
                      json_option},
          .min_operands = 1,
          .max_operands = 1,
          .run = replay_recording};
}

}  // namespace tickmesh::host::cli
