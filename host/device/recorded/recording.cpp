#include "host/device/recorded/recording.h"

#include <set>

#include "common/error.h"
#include "common/text.h"
#include "host/device/wire/frame.h"

namespace tickmesh::host {
namespace {

// Gives the length of the first line.
std::size_t check_version(std::string_view bytes) {
  constexpr std::size_t longest_line = 32;
  const std::size_t end = bytes.substr(0, longest_line).find('\n');
  if (!bytes.starts_with(recording_magic) || end == std::string_view::npos) {
    throw InputError("it is not a recording, or is cut off in its first line");
  }
  if (bytes[end - 1] == '\r') throw InputError("its line ends were changed on the way; copy it again as binary");
  const unsigned version = parse_exactly<unsigned>(bytes.substr(0, end).substr(recording_magic.size())).value_or(0);
  if (version == 0) throw InputError("its first line holds no format version");
  if (version > recording_version) {
    throw InputError("it has format version {}, and this tickmesh reads only up to {}; upgrade tickmesh", version,
                     recording_version);
  }
  return end + 1;
}

RecordedCall& earlier_call(RecordedRuntime& runtime, std::uint32_t index) {
  if (index >= runtime.calls.size()) throw InputError("a frame refers to a call that was not made");
  return runtime.calls[index];
}

void take_words(RecordedCall& recorded, std::string_view body) {
  const std::size_t expected = recorded.call.copy.words() * sizeof(std::uint32_t);
  if (body.size() != expected) throw InputError("a copy of {} bytes comes with {}", expected, body.size());
  recorded.words = body;
}

void add_call(RecordedRuntime& runtime, wire::Call call, const wire::Head& head, std::string_view body) {
  if (call.kind == wire::Call::Kind::wait) earlier_call(runtime, call.awaited);
  RecordedCall& recorded = runtime.calls.emplace_back(
      RecordedCall{std::move(call), head.flag("blocking"), head.text("place"), Seconds(head.real("time"))});
  if (recorded.call.kind == wire::Call::Kind::write) take_words(recorded, body);
}

void add_to_runtime(RecordedRuntime& runtime, const wire::Head& head, std::string_view body) {
  const std::string& kind = head.text("kind");
  if (std::optional<wire::Call> call = wire::Call::from(head)) {
    add_call(runtime, std::move(*call), head, body);
  } else if (kind == "words") {
    RecordedCall& read = earlier_call(runtime, head.count("call"));
    if (read.call.kind != wire::Call::Kind::read || read.words) throw InputError("words come for no pending read");
    take_words(read, body);
  } else if (kind == "raised") {
    earlier_call(runtime, head.count("call")).raised = head.text("message");
  } else if (kind == "unrecorded") {
    if (runtime.unrecorded.empty()) runtime.unrecorded = head.text("name");
  } else {
    throw InputError("there is no frame of the kind '{}'", kind);
  }
}

void add_frame(Recording& recording, std::size_t number, const wire::Frame& frame) {
  const wire::Head head = wire::Head::parse(frame.head);
  const std::string& kind = head.text("kind");
  if ((kind == "begin") != (number == 0)) throw InputError("its frames are out of order");
  if (kind == "begin") {
    recording.command = head.texts("command");
  } else if (kind == "runtime") {
    recording.runtimes.push_back({head.flag("on_system"), head.has("layout")
                                                              ? std::optional(wire::Sources::from(head, frame.body))
                                                              : std::nullopt});
  } else if (kind == "end") {
    if (head.count("frames") != number) throw InputError("it had {} frames, not {}", head.count("frames"), number);
    recording.exit_status = head.count("exit_status", UINT8_MAX);
  } else {
    const std::uint32_t runtime = head.count("runtime");
    if (runtime >= recording.runtimes.size()) throw InputError("a frame refers to a runtime that was not loaded");
    add_to_runtime(recording.runtimes[runtime], head, frame.body);
  }
}

// A read without words was overwritten if a later one of its size has them. So no read is larger than the file.
void drop_unfinished_calls(RecordedRuntime& runtime) {
  std::vector<RecordedCall>& calls = runtime.calls;
  std::set<std::size_t> later_sizes;
  std::size_t end = calls.size();
  for (std::size_t index = calls.size(); index-- > 0;) {
    const RecordedCall& recorded = calls[index];
    if (recorded.call.kind != wire::Call::Kind::read || recorded.raised) continue;
    if (recorded.words) later_sizes.insert(recorded.call.copy.words());
    if (!later_sizes.contains(recorded.call.copy.words())) end = index;
  }
  runtime.dropped_calls = calls.size() - end;
  calls.resize(end);
}

}  // namespace

std::string RecordedRuntime::name_call(std::size_t index) const {
  return fmt::format("call {} ({})", index + 1, calls.at(index).place);
}

Recording parse_recording(std::string_view bytes) {
  Recording recording;
  std::size_t position = check_version(bytes);
  try {
    for (std::size_t number = 0; !recording.is_whole(); ++number) {
      const std::optional<wire::Frame> frame = wire::read_frame(bytes.substr(position));
      if (!frame) break;
      add_frame(recording, number, *frame);
      position += frame->size;
    }
    if (recording.is_whole() && position < bytes.size()) throw InputError("it goes on after its end");
  } catch (const InputError& error) {
    throw InputError("it is damaged at byte {}: {}", position, error.what());
  }
  for (RecordedRuntime& runtime : recording.runtimes) drop_unfinished_calls(runtime);
  return recording;
}

}  // namespace tickmesh::host
