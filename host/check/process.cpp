#include "host/check/process.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include "common/error.h"
#include "common/temporary_folder.h"

namespace tickmesh::host::check {
namespace {

constexpr int signal_status = 128;
constexpr std::size_t max_shown_bytes = 800;

std::string last_lines(std::string_view text) {
  std::string shown(text.substr(text.size() - std::min(text.size(), max_shown_bytes)));
  if (shown.size() < text.size()) shown.replace(0, std::min(shown.find('\n'), max_shown_bytes / 2), "...");
  std::erase(shown, '\r');
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  return shown.empty() || shown.ends_with('\n') ? shown : shown + '\n';
}

}  // namespace

std::string Captured::ending() const {
  if (timed_out()) return "ran out of time";
  if (status > signal_status && status < signal_status + NSIG) {
    return fmt::format("was killed by a signal ({})", strsignal(status - signal_status));
  }
  return fmt::format("ended with status {}", status);
}

std::string Captured::last_output() const { return last_lines(out) + last_lines(errors); }

Captured run_captured(SupervisedCommand command, const std::string& input) {
  const TemporaryFolder folder;
  command.streams = {folder.path() / "in", folder.path() / "out", folder.path() / "errors"};
  std::ofstream(command.streams[0]) << input;
  // What was printed before a hang must not be lost in a buffer, and the user's folders get no __pycache__.
  command.environment.insert({{"PYTHONUNBUFFERED", "1"}, {"PYTHONDONTWRITEBYTECODE", "1"}});
  const int status = run_supervised(command);
  Captured captured{status, read_start_of(command.streams[1]), read_start_of(command.streams[2])};

  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    if (status == signal_status + number) throw Failure("the check was interrupted");
  }
  const std::string_view own = "tickmesh: ";
  if (const std::string_view errors = captured.errors; errors.starts_with(fmt::format("{}cannot run '", own))) {
    throw InputError("{}", errors.substr(own.size(), errors.find('\n') - own.size()));
  }
  return captured;
}

std::string read_start_of(const std::filesystem::path& file) {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(file, missing);
  std::string text(missing ? 0 : std::min<std::uintmax_t>(size, max_read_bytes), '\0');
  std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text));
  return text;
}

}  // namespace tickmesh::host::check
