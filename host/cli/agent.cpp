// tickmesh agent: hands out the one file that goes beside a real system.
#include "common/error.h"
#include "common/read_file.h"
#include "host/cli/subcommands.h"
#include "host/settings/data_folder.h"

namespace tickmesh::host::cli {
namespace {

Exit print_agent(const Arguments& arguments) {
  const std::filesystem::path file = std::filesystem::absolute(data_folder() / "sdk/agent.py");
  const std::string text = read_file(file);
  fmt::print("{}", arguments.has("path") ? file.string() + "\n" : text);
  return Exit::passed;
}

}  // namespace

Subcommand agent_subcommand() {
  return {.name = "agent",
          .usage = "[--path] > agent.py",
          .summary = "Print the Python file that serves and records a real system",
          .options = {{"path", "", "print where it is installed instead"}},
          .run = print_agent};
}

}  // namespace tickmesh::host::cli
