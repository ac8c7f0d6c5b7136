#include "host/regress/slurm.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <csignal>

#include <fmt/format.h>

#include "common/error.h"
#include "common/text.h"
#include "host/process/shell.h"
#include "host/process/supervisor.h"
#include "host/regress/inputs.h"
#include "host/results/files.h"

namespace tickmesh::host::regress {
namespace {

namespace fs = std::filesystem;

// The supervisor signals this shell even if we are killed outright, so the job never outlives us.
constexpr const char* submit_and_wait = R"sh(
name=$1 receipt=$2
shift 2
cancel() { scancel --name="$name" --user="$(id -u)"; exit "$1"; }
trap 'cancel 129' HUP
trap 'cancel 130' INT
trap 'cancel 143' TERM
sbatch --wait --parsable "$@" >"$receipt"
exit 0
)sh";

}  // namespace

// Slurm reads no directive after the first command, so nothing in a user's words can be one.
std::string JobArray::script() const {
  return fmt::format("#!/bin/sh\nset -eu\ncd {}\nexec {} --shard \"$SLURM_ARRAY_TASK_ID/{}\" --jobs {}\n",
                     shell_word(fs::current_path()), shell_command(command), shards,
                     jobs ? std::to_string(*jobs) : "\"${SLURM_CPUS_PER_TASK:-1}\"");
}

fs::path JobArray::log_of(std::size_t shard) const { return folder / fmt::format("shard-{}.log", shard); }

int JobArray::run() const {
  const fs::path place = fs::absolute(folder);
  StagedFile(place / ".gitignore").commit("*\n");
  StagedFile(place / "shard.sbatch").commit(script());
  for (std::size_t shard = 1; shard <= shards; ++shard) fs::remove(log_of(shard));

  const std::string name = fmt::format("tickmesh-{:.8}", digest(place.string() + std::to_string(getpid())));
  const fs::path receipt = place / "job-id";
  std::vector<std::string> words{"sh", "-c", submit_and_wait, "sh", name, receipt};
  words.insert(words.end(), sbatch_options.begin(), sbatch_options.end());
  words.insert(words.end(),
               {"--job-name=" + name, fmt::format("--array=1-{}", shards),
                fmt::format("--output={}/shard-%a.log", replaced(place.string(), "%", "%%")), place / "shard.sbatch"});
  fmt::print(stderr, "submitting {} shards as the Slurm job {}; their logs go to {}\n", shards, name, folder.string());
  if (const int status = run_supervised({.words = words, .environment = {}}); status > 128) return status - 128;
  if (!fs::exists(receipt) || fs::is_empty(receipt)) throw InputError("--slurm: sbatch did not take the job");
  return 0;
}

}  // namespace tickmesh::host::regress
