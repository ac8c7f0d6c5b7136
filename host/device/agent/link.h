// The pipes to an agent's command. No wait on them outlasts the time-out, and the command never outlives them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "host/device/agent/replies.h"
#include "host/device/wire/head.h"

namespace tickmesh::host {

// A dropped pipe, a time-out, a damaged reply and a signal that asks us to stop all throw Failure.
class AgentLink {
 public:
  // Starts the command in a shell, and awaits the agent's greeting. Throws InputError if there is none.
  AgentLink(const std::string& command, Seconds timeout);
  AgentLink(const AgentLink&) = delete;
  AgentLink& operator=(const AgentLink&) = delete;

  // Closes the pipes, on which the agent stops the device, and gives it time for that.
  ~AgentLink();

  void send(const wire::Head& head, std::string_view body = {});

  // `doing` completes "while ...". The agent's own errors are thrown too.
  Reply receive(std::string_view doing, std::uint64_t max_body = 0);

 private:
  class Process;

  void flush();
  void write_all(std::string_view bytes);
  void greet();

  std::unique_ptr<Process> process_;
  Seconds timeout_;
  ReplyReader replies_;
  std::string unsent_;
};

}  // namespace tickmesh::host
