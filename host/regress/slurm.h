// Running a suite's shards as a Slurm job array. The nodes must see this program and the files at the same paths.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tickmesh::host::regress {

struct JobArray {
  std::vector<std::string> command;  // to which each task adds its --shard and --jobs
  std::size_t shards = 1;
  std::optional<std::size_t> jobs;  // in each task; by default one for each processor that it was given
  std::vector<std::string> sbatch_options;
  std::filesystem::path folder;  // for the script and the logs

  [[nodiscard]] std::string script() const;
  [[nodiscard]] std::filesystem::path log_of(std::size_t shard) const;

  // Waits for every task, however it ends, and gives 0. If a signal asks us to stop, cancels them and gives that.
  // Throws InputError if Slurm does not take the job.
  [[nodiscard]] int run() const;
};

}  // namespace tickmesh::host::regress
