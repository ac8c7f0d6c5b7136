// What the main thread does next: a task, a handler or a command.
#include <algorithm>
#include <bit>

#include "sim/pe/pe.h"
#include "sim/pe/trap.h"

namespace tickmesh::sim {
namespace {

constexpr unsigned first_control_only_id = 32;

// Tasks go ahead of a waiting command, but a kernel that always has one to run must not lock the host out.
constexpr unsigned most_command_patience = 64;

constexpr std::uint64_t bit(unsigned id) { return std::uint64_t{1} << id; }

// The task id that an input queue's wavelets activate.
unsigned id_of_input(const Program& program, const Queues& queues, unsigned queue) {
  return program.arch == Arch::wse2 ? number(queues.inputs[queue]) : queue;
}

unsigned empty_queues(const Fabric& fabric, TileIndex tile) {
  return fabric.empty_outputs(tile) | (~fabric.status(tile).filled_inputs & 0xffU) << first_flushable_input;
}

}  // namespace

Pe::Pe(const LoadedImage& image, std::uint8_t* memory, TileIndex tile, std::uint32_t command_delay)
    : tile_(tile),
      memory_(image, memory),
      command_delay_(command_delay),
      blocked_((bit(first_control_only_id) - 1) & ~(image.local_ids | image.data_ids | bit(handler_task))) {}

bool Pe::start(Context& context) {
  if (const FunctionId startup = image().image.startup; startup != no_function) {
    enter(context, startup, {});
    // It is straight-line code, so this bound only stops a damaged program.
    for (std::size_t steps = 0; task_ != nullptr; ++steps) {
      if (task_->waiting || steps > image().image.code.size()) fail(context, task_->pc, "start-up does not finish");
      execute(context, 0);
    }
  }
  if (context.program.arch == Arch::wse2) {
    // A WSE-2 kernel need not give a queue to a color whose wavelets start tasks.
    // A local task's id is also a color, and unblocking the one lets control wavelets in on the other.
    const bool takes_control = std::ranges::count(image().image.tasks, Task::Kind::control, &Task::kind) != 0;
    std::uint64_t colors = image().data_ids | (~blocked_ & ~image().local_ids);
    for (const Route& route : context.program.route_sets[context.program.tile_routes[tile_]]) {
      if (takes_control && route.tx.has(Direction::ramp)) colors |= ~blocked_ & bit(number(route.color));
    }
    try {
      for (unsigned color = 0; color < color_count; ++color) {
        if ((colors & bit(color)) != 0) borrow_input(context, static_cast<Color>(color));
      }
    } catch (const Trap& error) {
      fail(context, nowhere, error.what());
    }
  }
  return activated_ != 0 || context.fabric.status(tile_).teardown;
}

void Pe::notice_events(Context& context, bool teardown) {
  const std::uint32_t flushed = flushing_ != 0 ? flushing_ & empty_queues(context.fabric, tile_) : 0;
  flushing_ &= ~flushed;
  queues_.flushed |= flushed;
  if (flushed != 0) refresh_summaries();
  const std::uint64_t events = (teardown ? context.fabric.take_teardowns(tile_) : 0) | std::uint64_t{flushed}
                                                                                           << color_count;
  for (std::uint64_t rest = events; rest != 0; rest &= rest - 1) {
    const int event = std::countr_zero(rest);
    if (image().handlers[event] != no_function) {
      due_handlers_ |= bit(event);
    } else {
      activated_ |= bit(handler_task);
      extras().unhandled_teardowns |= bit(event) & (bit(color_count) - 1);
    }
    may_have_work_ = true;
  }
}

std::uint64_t Pe::runnable_tasks(const Context& context, std::uint32_t ready) const {
  std::uint64_t ids = (activated_ & image().local_ids) | (due_handlers_ != 0 ? bit(handler_task) : 0);
  for (unsigned rest = task_inputs_; rest != 0; rest &= rest - 1) {
    const unsigned queue = std::countr_zero(rest);
    const unsigned id = id_of_input(context.program, queues_, queue);
    const bool takes_data = (image().data_ids & bit(id)) != 0;
    if ((ready & need::input(queue)) != 0) {
      const Wavelet head = context.fabric.peek(tile_, static_cast<QueueId>(queue));
      const unsigned control_id = control_task_of(head);
      const bool takes_control = control_id < first_control_only_id || (blocked_ & bit(control_id)) == 0;
      if (head.control ? takes_control : takes_data) ids |= bit(id);
    } else if (stream_status_ != 0 && takes_data) {
      const std::optional<unsigned> stream = context.program.stream_of(queues_.inputs[queue], false);
      if (stream && (ready & need::input_stream(*stream)) != 0) ids |= bit(id);
    }
  }
  return ids & ~blocked_;
}

Cycle Pe::next_command(const Context& context) const {
  const IssuedCommands& commands = context.commands;
  if (holds_commands_) return never;
  if (launches_taken_ < commands.launches.size()) {
    const std::optional<Jitter>& jitter = context.setup.jitter;
    return commands.launches[launches_taken_].issued + command_delay_ +
           (jitter ? jitter->launch_delay(tile_, launches_taken_) : 0);
  }
  return copy_ == CopyState::offered ? commands.copy_issued + command_delay_ : never;
}

bool Pe::has_work(Context& context, std::uint32_t ready) {
  const bool has_task = runnable_tasks(context, ready) != 0;
  const Cycle command = next_command(context);
  may_have_work_ = has_task || command != never;
  if (command > context.now) return has_task;
  if (launches_taken_ < context.commands.launches.size()) return true;
  // A copy runs beside the main thread, which it needs only to start. A stream cannot disturb a task, so it goes first.
  if (!has_task || context.commands.copy.streaming || command_patience_ >= most_command_patience) take_copy(context);
  return has_task;
}

void Pe::run_main(Context& context, std::uint32_t ready) {
  context.irregular = true;
  Cycle cycles = 1;
  if (task_ == nullptr) {
    cycles = start_task(context, ready);
  } else if (task_->waiting) {
    step_waiting_main(context);
  } else {
    cycles = 0;
  }
  if (task_ != nullptr && !task_->waiting) cycles = execute(context, cycles);
  busy_until_ = context.now + cycles;
  context.main_cycles += cycles;
  context.last_work = std::max(context.last_work, busy_until_);
  may_have_work_ = true;
}

int Pe::start_task(Context& context, std::uint32_t ready) {
  std::uint64_t ids = runnable_tasks(context, ready);
  if (next_command(context) <= context.now) {
    if (ids == 0 || command_patience_ >= most_command_patience) {
      start_launch(context);
      return context.costs.command_start;
    }
    ++command_patience_;
  }

  if ((ids & high_priority_) != 0) ids &= high_priority_;
  const int first_in_turn = last_task_ + 1;
  const unsigned id = (first_in_turn + std::countr_zero(std::rotr(ids, first_in_turn))) % task_id_count;
  last_task_ = id;
  if (id == handler_task && due_handlers_ != 0) {
    enter(context, image().handlers[std::countr_zero(due_handlers_)], {});
    due_handlers_ &= due_handlers_ - 1;
  } else if ((activated_ & image().local_ids & bit(id)) != 0) {
    activated_ &= ~bit(id);
    enter(context, image().local_tasks[id], {});
  } else {
    start_wavelet_task(context, id);
  }
  return context.costs.task_start;
}

void Pe::start_launch(Context& context) {
  const Launch& launch = context.commands.launches[launches_taken_++];
  command_patience_ = 0;
  commanded_ = true;
  const Binding* binding = image().binding(launch.symbol);
  if (binding == nullptr || binding->kind != Binding::Kind::function) return;
  holds_commands_ = true;
  enter(context, static_cast<FunctionId>(binding->target), launch.arguments);
}

void Pe::start_wavelet_task(Context& context, unsigned id) {
  const unsigned queue =
      context.program.arch == Arch::wse2 ? queues_.input_for(static_cast<Color>(id)).value_or(0) : id;
  const Color color = queues_.inputs[queue];
  const bool from_fabric = (context.fabric.status(tile_).filled_inputs & need::input(queue)) != 0;
  const Wavelet wavelet =
      from_fabric ? context.fabric.receive(tile_, static_cast<QueueId>(queue))
                  : Wavelet{receive_from_host(context, context.program.stream_of(color, false).value_or(0))};
  FunctionId function = image().data_tasks[id];
  if (wavelet.control) {
    const unsigned control_id = control_task_of(wavelet);
    function = image().control_tasks[control_id];
    // A WSE-2 has one table for all its tasks.
    if (function == no_function && context.program.arch == Arch::wse2) function = image().local_tasks[control_id];
    if (function == no_function && control_id == no_control_task) return;
    if (function == no_function) {
      fail(context, nowhere,
           fmt::format("a control wavelet on color {} names task {}, which is not bound", number(color), control_id));
    }
  }
  enter(context, function, {&wavelet.payload, 1});
}

void Pe::apply(Action action) {
  if (action.kind == TaskAction::Kind::activate) activated_ |= bit(action.task % task_id_count);
  if (action.kind == TaskAction::Kind::unblock) set_blocked(action.task, false);
  may_have_work_ = true;
}

void Pe::set_blocked(unsigned id, bool blocked) {
  if (id < first_microthread_id) {
    blocked_ = blocked ? blocked_ | bit(id) : blocked_ & ~bit(id);
    return;
  }
  const unsigned microthread = id - first_microthread_id;
  blocked_microthreads_ =
      blocked ? blocked_microthreads_ | bit(microthread) : blocked_microthreads_ & ~bit(microthread);
  for_each_slot([&](unsigned slot) {
    if (is_blocked(microthreads_[slot])) microthreads_[slot].relieve(movers_[slot]);
  });
  refresh_summaries();
}

}  // namespace tickmesh::sim
