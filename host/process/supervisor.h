// Runs a command so that nothing it starts outlives it, or us.
#pragma once

#include <array>
#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tickmesh::host {

struct SupervisedCommand {
  std::vector<std::string> words;                  // the first is looked up on the command's own PATH
  std::map<std::string, std::string> environment;  // on top of ours
  bool output_to_stderr = false;
  std::string folder{};                  // where it runs, if not where we do
  std::array<std::string, 3> streams{};  // files for its standard input, output and error, in place of ours
  unsigned seconds = 0;                  // unless 0, it is killed after this long
  unsigned grace_seconds = 2;            // between being asked to stop and being killed
};

// The status of a command that ran out of time, as timeout(1) gives it.
inline constexpr int timed_out_status = 124;

// Gives the exit status as a shell does, except that a command that cannot be started gives a message and 2.
// The command keeps our terminal. A signal that asks us to stop reaches all its processes, and they get a moment to
// end.
int run_supervised(const SupervisedCommand& command);

// Likewise for a command that runs beside us. Whatever it leaves running also gets its grace before it is killed.
class BackgroundCommand {
 public:
  // The descriptors become its standard input and output.
  BackgroundCommand(const SupervisedCommand& command, int input, int output);
  BackgroundCommand(const BackgroundCommand&) = delete;
  BackgroundCommand& operator=(const BackgroundCommand&) = delete;
  ~BackgroundCommand() { end({}); }

  // Gives its exit status if it ends by itself within `patience`. Either way, all its processes are then gone.
  std::optional<int> end(std::chrono::duration<double> patience);

 private:
  int supervisor_ = 0;
  std::optional<int> status_;
};

}  // namespace tickmesh::host
