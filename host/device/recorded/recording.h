// What a host script did on a real system, as the agent recorded it. It is data only: none of it is ever run as host
// code. docs/hardware.md has the format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/device/wire/call.h"
#include "host/device/wire/sources.h"

namespace tickmesh::host {

inline constexpr std::string_view recording_magic = "tickmesh recording ";
inline constexpr unsigned recording_version = 1;

struct RecordedCall {
  wire::Call call;
  bool blocking = false;
  std::string place;  // FILE:LINE in the script
  Seconds time{};     // when it was made, from the start of the script

  // Four bytes for each word of a copy. A read has none if a later one overwrote its array before either finished.
  std::optional<std::string_view> words{};
  std::optional<std::string> raised{};  // what the SDK threw, if it did
};

struct RecordedRuntime {
  bool on_system = false;                // otherwise the SDK's simulator answered
  std::optional<wire::Sources> sources;  // unless the recorder never saw the compiler's command
  std::string unrecorded{};              // the first method that it used and that a recording cannot hold
  std::vector<RecordedCall> calls{};     // up to the first read that never finished
  std::size_t dropped_calls = 0;         // that read, and those after it

  // "call 7 (run.py:41)"
  [[nodiscard]] std::string name_call(std::size_t index) const;
};

struct Recording {
  std::vector<std::string> command;       // the script and its arguments
  std::vector<RecordedRuntime> runtimes;  // in the order in which they were loaded
  std::optional<int> exit_status;         // the script's; only a whole recording has one

  [[nodiscard]] bool is_whole() const { return exit_status.has_value(); }
};

// The copies' words are views into `bytes`, and no length in them is trusted. A recording that is cut off gives what
// comes before the cut, and is not whole. Throws InputError for damage and for a newer version.
Recording parse_recording(std::string_view bytes);

}  // namespace tickmesh::host
