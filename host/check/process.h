// Runs the code under test, and keeps what it prints.
#pragma once

#include <filesystem>
#include <string>

#include "host/process/supervisor.h"

namespace tickmesh::host::check {

struct Captured {
  int status = 0;
  std::string out;
  std::string errors;

  [[nodiscard]] bool timed_out() const { return status == timed_out_status; }

  // Completes "it ...".
  [[nodiscard]] std::string ending() const;

  // The last lines of both streams, fit to be shown.
  [[nodiscard]] std::string last_output() const;
};

// Throws InputError if the program is not there, and Failure if the user interrupted it.
Captured run_captured(SupervisedCommand command, const std::string& input = "");

inline constexpr std::size_t max_read_bytes = 16 << 20;

// No more than max_read_bytes.
std::string read_start_of(const std::filesystem::path& file);

}  // namespace tickmesh::host::check
