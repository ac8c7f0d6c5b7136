#include "host/process/workers.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <list>

#include "common/error.h"
#include "common/processors.h"
#include "common/read_file.h"
#include "common/temporary_folder.h"
#include "host/process/children.h"

namespace tickmesh::host {
namespace {

namespace fs = std::filesystem;

using Clock = std::chrono::steady_clock;

constexpr std::size_t output_bytes_kept = 4000;
constexpr std::streamoff output_bytes_read = 1 << 16;

std::string end_of(const fs::path& file, std::streamoff bytes) {
  std::ifstream in(file, std::ios::binary);
  if (!in.seekg(-bytes, std::ios::end)) in.clear();
  return {std::istreambuf_iterator<char>(in), {}};
}

// While this lives, the signals that we wait for are held back. Those that we were told to ignore stay ignored.
class HeldSignals {
 public:
  HeldSignals() {
    std::signal(SIGCHLD, SIG_DFL);
    held_ = unless_ignored({SIGCHLD, SIGINT, SIGTERM, SIGHUP});
    sigprocmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { release(); }

  void release() const { sigprocmask(SIG_SETMASK, &before_, nullptr); }

  // Returns when a child ends, or soon anyway. Gives the signal that asks us to stop, or 0.
  [[nodiscard]] int wait() const {
    constexpr timespec patience{0, 100'000'000};
    const int number = sigtimedwait(&held_, nullptr, &patience);
    return number > 0 && number != SIGCHLD ? number : 0;
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

class Worker {
 public:
  Worker(const Job& job, const HeldSignals& signals, std::size_t processors) : job_(job) {
    std::fflush(nullptr);
    pid_ = fork_dependent(SIGTERM);
    if (pid_ == 0) work(signals, processors);
    if (pid_ < 0) throw InputError("cannot start a process: {}", std::strerror(errno));
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    stop();
    while (!has_ended()) usleep(10'000);
  }

  void stop() {
    if (status_ || stopped_at_) return;
    stopped_at_ = Clock::now();
    kill(pid_, SIGTERM);
  }

  // Also holds it to its time limit.
  bool has_ended() {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) != 0) status_ = status;
    if (status_) return true;
    if (Clock::now() - started_at_ > job_.time_limit) stop();
    if (stopped_at_ && Clock::now() - *stopped_at_ > job_.grace) kill(pid_, SIGKILL);
    return false;
  }

  void report() const {
    JobEnd end{{}, why_no_answer(), printed(), Clock::now() - started_at_};
    if (end.why_none.empty()) end.answer = text_of(scratch_ / "answer");
    job_.done(end);
  }

 private:
  // In a session of its own, it hears of Ctrl-C only from us, and cannot wait for the terminal.
  [[noreturn]] void work(const HeldSignals& signals, std::size_t processors) const noexcept {
    setsid();
    std::signal(SIGTERM, SIG_DFL);
    signals.release();
    setenv(processors_variable, std::to_string(processors).c_str(), 1);
    setenv("TMPDIR", scratch_.c_str(), 1);
    const int output = open(worker_output().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    std::ofstream answer(scratch_ / "answer", std::ios::binary);
    answer << job_.work() << std::flush;
    std::fflush(nullptr);
    _exit(answer ? 0 : 1);
  }

  [[nodiscard]] std::string why_no_answer() const {
    if (stopped_at_)
      return fmt::format("it passed its time limit of {:g} s (regress.timeout)", job_.time_limit.count());
    if (WIFSIGNALED(*status_)) {
      const int number = WTERMSIG(*status_);
      return fmt::format("its process ended on signal {} ({}){}", number, strsignal(number),
                         number == SIGKILL ? "; if memory ran out, try fewer --jobs" : "");
    }
    return WEXITSTATUS(*status_) == 0 ? "" : "its process could not hand over a result; is $TMPDIR full?";
  }

  [[nodiscard]] std::string printed() const {
    const std::string text = replaced(end_of(scratch_ / "output", output_bytes_read), scratch_.native(), "$TMPDIR");
    return text.size() <= output_bytes_kept ? text : "..." + text.substr(text.size() - output_bytes_kept);
  }

  const Job& job_;
  TemporaryFolder folder_;
  fs::path scratch_ = fs::canonical(folder_.path());
  pid_t pid_ = 0;
  Clock::time_point started_at_ = Clock::now();
  std::optional<Clock::time_point> stopped_at_;
  std::optional<int> status_;
};

}  // namespace

int run_jobs(std::span<const Job> jobs, std::size_t at_once, const std::function<void()>& tick) {
  const HeldSignals signals;
  const std::size_t share = usable_processors() / std::max<std::size_t>(1, std::min(at_once, jobs.size()));
  std::list<Worker> workers;
  for (auto next = jobs.begin(); next != jobs.end() || !workers.empty();) {
    while (next != jobs.end() && workers.size() < at_once) workers.emplace_back(*next++, signals, share);
    tick();
    if (const int stop = signals.wait()) {
      for (Worker& worker : workers) worker.stop();
      return stop;
    }
    workers.remove_if([](Worker& worker) {
      if (!worker.has_ended()) return false;
      worker.report();
      return true;
    });
  }
  return 0;
}

fs::path worker_output() { return fs::temp_directory_path() / "output"; }

}  // namespace tickmesh::host
