#include "host/process/supervisor.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sstream>
#include <utility>

#include "common/error.h"
#include "common/read_file.h"
#include "host/process/children.h"

// We fork a supervisor, and it forks the command. Orphans pass to the supervisor, so that it can find them all, and
// the kernel tells it if we are killed outright.
namespace tickmesh::host {
namespace {

constexpr int cannot_start = 2;

sigset_t awaited_signals() {
  sigset_t signals = unless_ignored({SIGINT, SIGQUIT, SIGHUP});
  for (const int number : {SIGCHLD, SIGALRM, SIGTERM}) sigaddset(&signals, number);
  return signals;
}

int shell_status(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

// A key such as Ctrl-C has reached every process on the terminal already, and what it means is for the command to say.
bool asks_us_to_stop(const siginfo_t& signal) {
  return signal.si_signo != SIGCHLD && (signal.si_code != SI_KERNEL || signal.si_signo == SIGHUP);
}

siginfo_t next_signal(const sigset_t& signals) {
  siginfo_t signal{};
  while (sigwaitinfo(&signals, &signal) < 0) continue;
  return signal;
}

std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  std::error_code ignored;
  for (const auto& process : std::filesystem::directory_iterator("/proc", ignored)) {
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    std::istringstream fields(text_of(process.path() / "stat"));
    pid_t child = 0;
    pid_t parent = 0;
    char state = 0;
    fields >> child;
    fields.seekg(static_cast<std::streamoff>(fields.view().rfind(')') + 1));
    if (fields >> state >> parent) children.emplace(parent, child);
  }
  return children;
}

void signal_descendants(int number) {
  const std::multimap<pid_t, pid_t> children = children_by_parent();
  for (std::vector<pid_t> parents{getpid()}; !parents.empty();) {
    const auto [first, last] = children.equal_range(parents.back());
    parents.pop_back();
    for (auto entry = first; entry != last; ++entry) {
      kill(entry->second, number);
      parents.push_back(entry->second);
    }
  }
}

void end_descendants() {
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    signal_descendants(SIGKILL);
    waitpid(-1, nullptr, 0);
  }
}

void dismiss_descendants(const sigset_t& signals, unsigned grace_seconds) {
  if (waitpid(-1, nullptr, WNOHANG) < 0) return;
  signal_descendants(SIGTERM);
  alarm(grace_seconds);
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended == 0 && next_signal(signals).si_signo == SIGALRM) return;
  }
}

[[noreturn]] void fail_to_start(const SupervisedCommand& command) {
  fmt::print(stderr, "tickmesh: cannot run '{}': {}\n", command.words[0], std::strerror(errno));
  _exit(cannot_start);
}

bool redirect(int stream, const std::string& file) {
  const int mode = stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
  return file.empty() || dup2(open(file.c_str(), mode | O_CLOEXEC, S_IRUSR | S_IWUSR), stream) == stream;
}

[[noreturn]] void become(SupervisedCommand command, const sigset_t& original_mask) {
  for (const auto& [name, value] : command.environment) setenv(name.c_str(), value.c_str(), 1);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (!redirect(stream, command.streams.at(stream))) fail_to_start(command);
  }
  if (!command.folder.empty() && chdir(command.folder.c_str()) != 0) fail_to_start(command);
  if (command.output_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
  std::vector<char*> words(command.words.size() + 1);
  std::ranges::transform(command.words, words.begin(), [](std::string& word) { return word.data(); });
  sigprocmask(SIG_SETMASK, &original_mask, nullptr);
  execvp(words[0], words.data());
  fail_to_start(command);
}

int wait_as_supervisor(pid_t child, const sigset_t& signals, unsigned grace_seconds) {
  for (bool stopping = false;;) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child) return shell_status(status);
    }
    const siginfo_t signal = next_signal(signals);
    if (signal.si_signo == SIGALRM) {
      if (!stopping) return timed_out_status;
      signal_descendants(SIGKILL);
    } else if (asks_us_to_stop(signal) && !std::exchange(stopping, true)) {
      signal_descendants(signal.si_signo);
      alarm(grace_seconds);
    }
  }
}

[[noreturn]] void supervise(const SupervisedCommand& command, const sigset_t& signals, const sigset_t& original_mask,
                            bool in_background = false) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = fork_dependent(SIGKILL);
  if (child < 0) fail_to_start(command);
  if (child == 0) become(command, original_mask);
  alarm(command.seconds);
  if (in_background) {
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
  }
  const int status = wait_as_supervisor(child, signals, command.grace_seconds);
  if (in_background) dismiss_descendants(signals, command.grace_seconds);
  end_descendants();
  _exit(status);
}

}  // namespace

int run_supervised(const SupervisedCommand& command) {
  const sigset_t signals = awaited_signals();
  sigset_t original_mask;
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, there would be no status to wait for
  sigprocmask(SIG_BLOCK, &signals, &original_mask);
  const pid_t supervisor = fork_dependent(SIGTERM);
  if (supervisor == 0) supervise(command, signals, original_mask);

  int status = 0;
  while (supervisor > 0 && waitpid(supervisor, &status, WNOHANG) == 0) {
    const siginfo_t signal = next_signal(signals);
    if (asks_us_to_stop(signal)) kill(supervisor, signal.si_signo);
  }
  sigprocmask(SIG_SETMASK, &original_mask, nullptr);
  if (supervisor < 0) throw InputError("cannot start a process: {}", std::strerror(errno));
  return shell_status(status);
}

BackgroundCommand::BackgroundCommand(const SupervisedCommand& command, int input, int output) {
  const sigset_t signals = awaited_signals();
  sigset_t original_mask;
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, &original_mask);
  supervisor_ = fork_dependent(SIGTERM);
  if (supervisor_ == 0) {
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);  // or our ends of its pipes would never close
    supervise(command, signals, original_mask, true);
  }
  sigprocmask(SIG_SETMASK, &original_mask, nullptr);
  if (supervisor_ < 0) throw InputError("cannot start a process: {}", std::strerror(errno));
}

std::optional<int> BackgroundCommand::end(std::chrono::duration<double> patience) {
  const pid_t supervisor = std::exchange(supervisor_, 0);
  if (supervisor == 0) return status_;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (int status = 0; std::chrono::steady_clock::now() < deadline; usleep(2000)) {
    if (waitpid(supervisor, &status, WNOHANG) != 0) return status_ = shell_status(status);
  }
  kill(supervisor, SIGTERM);
  waitpid(supervisor, nullptr, 0);
  return std::nullopt;
}

}  // namespace tickmesh::host
