#include "host/device/agent/link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <vector>

#include "common/error.h"
#include "host/device/wire/frame.h"
#include "host/process/children.h"
#include "host/process/supervisor.h"

namespace tickmesh::host {
namespace {

using LinkClock = std::chrono::steady_clock;

constexpr Seconds longest_farewell{30};  // above the time that the agent gives the SDK to stop
constexpr std::size_t chunk_bytes = 1 << 18;
constexpr std::size_t max_chatter_bytes = 1 << 20;  // in one wait, so that a command that is no agent is soon found out

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  [[nodiscard]] int get() const { return number_; }
  void reset(int number = -1) {
    if (number_ >= 0) close(number_);
    number_ = number;
  }

 private:
  int number_;
};

struct Pipe {
  Descriptor reading;
  Descriptor writing;

  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw InputError("cannot make a pipe: {}", std::strerror(errno));
    reading.reset(ends[0]);
    writing.reset(ends[1]);
  }
};

// While this lives, the signals that would end us wait to be read, so that the device is stopped first.
class DeferredSignals {
 public:
  DeferredSignals() {
    const sigset_t signals = unless_ignored({SIGINT, SIGTERM, SIGHUP, SIGPIPE});
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
    arrivals_.reset(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  [[nodiscard]] int descriptor() const { return arrivals_.get(); }

  // A broken pipe shows as the error of the write.
  void throw_if_any() const {
    for (signalfd_siginfo signal{}; read(descriptor(), &signal, sizeof signal) > 0;) {
      if (signal.ssi_signo != SIGPIPE) throw Failure("interrupted ({})", strsignal(static_cast<int>(signal.ssi_signo)));
    }
  }

 private:
  sigset_t before_{};
  Descriptor arrivals_;
};

}  // namespace

class AgentLink::Process {
 public:
  Process(const std::string& command, Seconds timeout)
      : farewell_(std::min(timeout, longest_farewell)),
        command_({.words = {"/bin/sh", "-c", command},
                  .environment = {},
                  .grace_seconds = static_cast<unsigned>(std::ceil(farewell_.count()))},
                 input_.reading.get(), output_.writing.get()) {
    input_.reading.reset();
    output_.writing.reset();
    fcntl(input_.writing.get(), F_SETFL, O_NONBLOCK);
  }

  // Gives its exit status, unless it has to be ended. Only an agent is worth waiting for.
  std::optional<int> end(bool is_agent) {
    input_.writing.reset();
    output_.reading.reset();
    return command_.end(is_agent ? farewell_ : Seconds(0));
  }

  [[nodiscard]] bool has_closed() const { return closed_; }

  // Waits until some of `unsent` is written or some output is read, but not past the deadline. Gives the output.
  std::string_view exchange(std::string_view& unsent, LinkClock::time_point deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - LinkClock::now()).count();
    std::array<pollfd, 3> watched{{{output_.reading.get(), POLLIN, 0},
                                   {unsent.empty() ? -1 : input_.writing.get(), POLLOUT, 0},
                                   {signals_.descriptor(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), static_cast<int>(std::clamp<std::int64_t>(left, 0, INT32_MAX)));
    if (watched[1].revents != 0) {
      const ssize_t written = write(input_.writing.get(), unsent.data(), unsent.size());
      // If it no longer reads, what it printed last will say why.
      if (written >= 0 || errno == EPIPE) unsent.remove_prefix(written >= 0 ? written : unsent.size());
    }
    signals_.throw_if_any();
    if (watched[0].revents == 0) return {};
    const ssize_t count = read(output_.reading.get(), chunk_.data(), chunk_.size());
    closed_ = count == 0;
    return {chunk_.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
  }

 private:
  Seconds farewell_;
  Pipe input_;
  Pipe output_;
  BackgroundCommand command_;
  DeferredSignals signals_;
  std::vector<char> chunk_ = std::vector<char>(chunk_bytes);
  bool closed_ = false;
};

namespace {

LinkClock::time_point deadline_in(Seconds timeout) {
  return LinkClock::now() + std::chrono::duration_cast<LinkClock::duration>(timeout);
}

[[noreturn]] void time_out(Seconds timeout, std::string_view doing) {
  throw Failure("the agent was silent for {:g} s while {}; if it needs longer, raise --device-timeout", timeout.count(),
                doing);
}

}  // namespace

AgentLink::AgentLink(const std::string& command, Seconds timeout)
    : process_(std::make_unique<Process>(command, timeout)), timeout_(timeout) {
  try {
    greet();
  } catch (const Error& error) {
    process_->end(false);
    throw InputError("--device: '{}' gave no working agent: {}", command, error.what());
  }
}

AgentLink::~AgentLink() { process_->end(true); }

void AgentLink::greet() {
  const Reply hello = receive("starting");
  if (hello.kind == Reply::Kind::hello && hello.protocol == agent_protocol) return;
  throw InputError("it speaks protocol {}, and this tickmesh {}; copy the agent again with 'tickmesh agent'",
                   hello.protocol, agent_protocol);
}

void AgentLink::send(const wire::Head& head, std::string_view body) {
  unsent_ += wire::frame_opening(head.json(), body);
  if (unsent_.size() + body.size() < chunk_bytes) {
    unsent_ += body;
    return;
  }
  flush();
  write_all(body);
}

void AgentLink::flush() { write_all(std::exchange(unsent_, {})); }

// Output is read meanwhile, since a command that cannot print does not read either.
void AgentLink::write_all(std::string_view bytes) {
  std::size_t printed = 0;
  for (auto deadline = deadline_in(timeout_); !bytes.empty() && !process_->has_closed();) {
    const std::size_t before = bytes.size();
    const std::string_view output = process_->exchange(bytes, deadline);
    replies_.feed(output);
    printed += output.size();
    if (printed > max_chatter_bytes) throw Failure("the agent's command prints without end");
    if (bytes.size() < before) deadline = deadline_in(timeout_);
    if (LinkClock::now() >= deadline) time_out(timeout_, "taking our requests");
  }
}

Reply AgentLink::receive(std::string_view doing, std::uint64_t max_body) {
  flush();
  std::size_t chatter_bytes = 0;
  for (auto deadline = deadline_in(timeout_);;) {
    std::optional<Reply> reply;
    try {
      reply = replies_.next(max_body);
    } catch (const InputError& error) {
      throw Failure("the agent's reply was damaged while {}: {}", doing, error.what());
    }
    const std::string chatter = replies_.take_chatter();
    fmt::print(stderr, "{}", chatter);
    chatter_bytes += chatter.size();
    if (chatter_bytes > max_chatter_bytes) throw Failure("the agent's command prints without end");

    if (reply && reply->kind != Reply::Kind::error) return *reply;
    if (reply && reply->bad_input) throw InputError("the agent: {}", reply->message);
    if (reply) throw Failure("the device failed: {}", reply->message);
    if (process_->has_closed()) {
      const std::optional<int> status = process_->end(true);
      throw Failure("the pipe to the agent dropped{} while {}{}",
                    replies_.in_reply() ? " in the middle of a reply" : "", doing,
                    status ? fmt::format("; its command's exit status was {}", *status) : "");
    }

    std::string_view nothing;
    const std::string_view output = process_->exchange(nothing, deadline);
    if (!output.empty() && replies_.in_reply()) deadline = deadline_in(timeout_);
    if (LinkClock::now() >= deadline) time_out(timeout_, doing);
    replies_.feed(output);
  }
}

}  // namespace tickmesh::host
