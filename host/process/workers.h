// Runs jobs in processes of their own, so that a crash or a hang costs one job. Nothing that they start outlives us.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace tickmesh::host {

struct JobEnd {
  std::optional<std::string> answer;  // unless it was cut short
  std::string why_none;
  std::string output;  // the end of what it printed, with "$TMPDIR" for its scratch folder
  std::chrono::duration<double> wall{};
};

struct Job {
  std::function<std::string()> work;  // runs in a fork of this process, with a scratch folder of its own as $TMPDIR
  std::chrono::duration<double> time_limit;
  std::function<void(const JobEnd&)> done;  // runs in this process
  // Between being asked to stop and being killed. A command's supervisor takes less to end its processes.
  std::chrono::duration<double> grace{5};
};

// Gives the signal that asked us to stop, or 0 once every job is done. `tick` is called at least once a second.
// The jobs share out usable_processors().
int run_jobs(std::span<const Job> jobs, std::size_t at_once, const std::function<void()>& tick);

// For a job's own use: the file that holds all that it has printed.
std::filesystem::path worker_output();

}  // namespace tickmesh::host
