// Saying what is wrong with a PE.
#include <algorithm>

#include "common/error.h"
#include "sim/pe/pe.h"

namespace tickmesh::sim {

SourceLocation declaration_of(const Image& image, FunctionId function) {
  if (function == no_function) return {};
  const auto next = static_cast<std::size_t>(function) + 1;
  std::size_t pc = (next < image.functions.size() ? image.functions[next].entry : image.code.size()) - 1;
  while (pc > image.functions[function].entry && image.code[pc].op != Op::ret) --pc;
  return image.locations[pc];
}

Snapshot::Run Pe::inspect(const VectorRun& run, Mover mover, std::uint32_t ready) const {
  const std::uint32_t done = run.done - run.per_cycle * mover.words;
  Wait wait{.since = run.started, .location = image().image.locations[run.pc]};
  if (run.async.enabled && (run.needs & need::fifo) != 0 && !fifos_ready(run)) wait.kind = Wait::Kind::fifo;
  // A missing input comes last and so wins, since it is the likelier cause.
  for (const Operand& operand : run.operands) {
    if (!operand.carries_wavelets()) continue;
    const bool is_dest = &operand == run.operands.data();
    const bool is_stream = operand.kind == Operand::Kind::stream;
    if ((ready & need::of(operand, is_dest)) != 0) continue;
    wait.kind = is_stream ? (is_dest ? Wait::Kind::send_to_host : Wait::Kind::receive_from_host)
                          : (is_dest ? Wait::Kind::send : Wait::Kind::receive);
    wait.color = operand.color;
    const std::uint32_t elements = run.length == endless_length ? 0 : run.length - done;
    wait.remaining = operand.has(Descriptor::packed) ? (elements + 1) / 2 : elements;
  }
  if (run.async.enabled && is_blocked(run)) wait.kind = Wait::Kind::blocked_microthread;
  return {wait, run.pc, done, run.microthread};
}

Snapshot Pe::snapshot(const Context& context) const {
  const RampStatus status = context.fabric.status(tile_);
  const std::uint32_t ready = met_needs(status);
  Snapshot snapshot;
  snapshot.busy_until = busy_until_;
  snapshot.filled_inputs = status.filled_inputs;
  if (task_ != nullptr) {
    // Every function ends in a jump or a return, and those take time.
    for (snapshot.pc = task_->pc; image().costs[*snapshot.pc] == 0;) ++*snapshot.pc;
    if (task_->waiting) snapshot.main_run = inspect(task_->run, task_->mover, ready);
  }
  for_each_slot(
      [&](unsigned slot) { snapshot.microthreads[slot] = inspect(microthreads_[slot], movers_[slot], ready); });
  return snapshot;
}

std::optional<Wait> Pe::unfinished_launch(const Context& context) const {
  if (!holds_commands_) return std::nullopt;
  if (const std::uint64_t stuck = activated_ & blocked_ & image().local_ids; stuck != 0) {
    return Wait{.kind = Wait::Kind::blocked_task,
                .location = declaration_of(image().image, image().local_tasks[std::countr_zero(stuck)])};
  }
  if (const std::uint64_t lost = activated_ & ~image().local_ids & ~(std::uint64_t{1} << handler_task); lost != 0) {
    return Wait{.kind = Wait::Kind::unbound_task, .task = static_cast<std::uint8_t>(std::countr_zero(lost))};
  }
  const Binding* binding = image().binding(context.commands.launches[launches_taken_ - 1].symbol);
  return Wait{.kind = Wait::Kind::held_commands,
              .since = busy_until_,
              .location = declaration_of(image().image, static_cast<FunctionId>(binding->target))};
}

std::optional<Wait> Pe::unfinished_stream(const Context& context) const {
  const Copy& copy = context.commands.copy;
  if (!took_copy() || !copy.streaming) return std::nullopt;
  const bool reads = context.commands.copy_reads;
  const auto color = static_cast<Color>(copy.target);
  const unsigned stream = context.program.stream_of(color, reads).value_or(0);
  if ((reads ? stream_words(stream) : stream_room(context, stream)) != 0) return std::nullopt;
  return Wait{.kind = reads ? Wait::Kind::unsent_stream : Wait::Kind::unread_stream, .color = color};
}

// The main thread's comes first.
std::vector<Wait> Pe::waits(const Context& context) const {
  const Snapshot threads = snapshot(context);
  std::vector<Wait> waits;
  if (threads.main_run) {
    waits.push_back(threads.main_run->wait);
  } else if (task_ != nullptr) {
    waits.push_back({.location = image().image.locations[task_->pc]});
  } else if (busy_until_ >= context.now) {
    waits.push_back({.location = declaration_of(
                         image().image, std::max(image().local_tasks[last_task_], image().data_tasks[last_task_]))});
  }
  for (const std::optional<Snapshot::Run>& run : threads.microthreads) {
    if (run) waits.push_back(run->wait);
  }

  if (const auto launch = unfinished_launch(context); launch && waits.empty()) waits.push_back(*launch);
  const std::uint32_t read_inputs = claimed_inputs_ | (threads.main_run ? task_->run.needs : 0);
  for (unsigned queue = 0; queue < queue_count; ++queue) {
    if ((threads.filled_inputs & ~read_inputs & need::input(queue)) != 0) {
      waits.push_back({.kind = Wait::Kind::unread_wavelets, .color = queues_.inputs[queue]});
    }
  }
  if (const auto stream = unfinished_stream(context)) waits.push_back(*stream);
  return waits;
}

std::string Pe::placed(const Context& context, std::uint32_t pc, std::string_view what) const {
  const std::vector<SourceLocation>& locations = image().image.locations;
  const std::string place = pc < locations.size() ? context.program.describe(locations[pc]) + ": " : "";
  return fmt::format("{}PE {} in cycle {}: {}", place, coord(context), context.now, what);
}

void Pe::warn(Context& context, std::uint32_t pc, std::string_view what) const {
  const std::string topic = pc == nowhere ? std::string(what) : context.program.describe(image().image.locations[pc]);
  context.log.push_back({context.now, tile_, placed(context, pc, fmt::format("warning: {}", what)), topic});
}

void Pe::fail(const Context& context, std::uint32_t pc, std::string_view what) const {
  throw Failure("{}", placed(context, pc, what));
}

}  // namespace tickmesh::sim
