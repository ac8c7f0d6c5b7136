// The tickmesh program: finds the subcommand, and turns what it throws into a message and an exit status.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <new>

#include "common/error.h"
#include "common/spelling.h"
#include "host/cli/subcommands.h"
#include "host/results/json.h"

namespace tickmesh::host::cli {
namespace {

// In the order of the help.
std::vector<Subcommand> subcommands() {
  return {
      run_subcommand(),   decode_subcommand(),    compare_subcommand(), bench_subcommand(),
      exec_subcommand(),  check_subcommand(),     regress_subcommand(), replay_subcommand(),
      agent_subcommand(), calibrate_subcommand(), cslc_subcommand(),
  };
}

std::string overview() {
  std::string text = "Usage: tickmesh COMMAND [OPTION]...\n\n" TICKMESH_DESCRIPTION ".\n\nCommands:\n";
  for (const Subcommand& subcommand : subcommands()) {
    text += fmt::format("  {:<11}{}\n", subcommand.name, subcommand.summary);
  }
  return text +
         "\n'tickmesh COMMAND --help' lists a command's options.\n"
         "Exit status: 0 passed, 1 the thing under test failed, 2 bad usage or input.\n";
}

Subcommand find_subcommand(std::string_view name) {
  std::vector<std::string> names;
  for (const Subcommand& subcommand : subcommands()) {
    if (subcommand.name == name) return subcommand;
    names.emplace_back(subcommand.name);
  }
  throw InputError("unknown command '{}' (see tickmesh --help){}", name, did_you_mean(name, names));
}

Exit show(std::string_view text) {
  fmt::print("{}", text);
  return Exit::passed;
}

Exit dispatch(std::span<const std::string> words) {
  if (words.empty()) throw InputError("no command was given\n\n{}", overview());
  if (words[0] == "help" && words.size() == 2) return show(help_text(find_subcommand(words[1])));
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") return show(overview());
  if (words[0] == "--version") return show("tickmesh " TICKMESH_VERSION "\n");
  const Subcommand subcommand = find_subcommand(words[0]);
  const Arguments arguments = parse_arguments(subcommand, words.subspan(1));
  return arguments.has("help") ? show(help_text(subcommand)) : subcommand.run(arguments);
}

// Looks at the words themselves, since the error may be that they could not be parsed.
Exit report(std::span<const std::string> words, std::string_view message, Exit status) {
  fmt::print(stderr, "tickmesh: {}\n", message);
  if (std::ranges::find(words, "--json") < std::ranges::find(words, "--")) {
    fmt::print("{}", json_text({{"passed", false}, {"error", message}}));
  }
  return status;
}

Exit run_program(std::span<const std::string> words) {
  try {
    const Exit status = dispatch(words);
    if (std::fflush(stdout) != 0) return report({}, "could not write to standard output", Exit::bad_input);
    return status;
  } catch (const Failure& failure) {
    return report(words, failure.what(), Exit::failed);
  } catch (const std::bad_alloc&) {
    return report(words, "out of memory; try a smaller mesh or less data", Exit::bad_input);
  } catch (const std::exception& error) {
    return report(words, error.what(), Exit::bad_input);
  }
}

}  // namespace
}  // namespace tickmesh::host::cli

int main(int argc, char** argv) {
  // A write past ulimit -f then fails as on a full disk. Unlike SIG_IGN, a handler is not passed on to commands.
  std::signal(SIGXFSZ, [](int /*number*/) {});
  return static_cast<int>(tickmesh::host::cli::run_program(std::vector<std::string>(argv + 1, argv + argc)));
}
