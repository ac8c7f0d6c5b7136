// Colors, queues and task ids, and what is bound to them.
#include "sim/csl/builtins/tasks.h"

#include <algorithm>
#include <array>

#include "sim/csl/builtins/options.h"
#include "sim/csl/lower/convert.h"
#include "sim/csl/lower/operators.h"

namespace tickmesh::csl {
namespace {

using sim::Op;

constexpr int last_local_task = 30;
constexpr int last_control_task = 63;
constexpr int teardown_task = 29;
constexpr int wse2_output_queues = 6;

Value make_id(const Call& call, const Type* type, int lowest, int highest) {
  return call[0].is_known() ? Value{type, call.integer(0, lowest, highest)} : retyped(call.as(0, call.types.u16), type);
}

// Up to SDK 1.1, programs used a color past the routable ones to mean none. Using such a color is still an error.
Value get_color(Call& call) {
  Value color = make_id(call, call.types.color, 0, last_control_task);
  if (color.bits >= sim::color_count) {
    call.evaluator.compilation.warn(call.node.where,
                                    fmt::format("there is no color {}; SDK 1.2 and later refuse this", color.bits));
  }
  return color;
}

int last_queue(const Call& call, const Type* type) {
  return (type == call.types.output_queue && !call.is_wse3() ? wse2_output_queues : int{sim::queue_count}) - 1;
}

Value get_queue(const Call& call, const Type* type) { return make_id(call, type, 0, last_queue(call, type)); }

Value flushable_queue(const Call& call, const Value& queue) {
  const Types& types = call.types;
  if (queue.type != types.input_queue) return retyped(coerce(call.emitter, queue, types.output_queue), types.u16);
  return apply(call.emitter, Op::add, retyped(queue, types.u16), {types.u16, sim::first_flushable_input});
}

// On a WSE-3, the first ids are those of the input queues.
Value get_local_task_id(Call& call) {
  return make_id(call, call.types.local_task_id, call.is_wse3() ? sim::queue_count : 0, last_local_task);
}

Value get_data_task_id(Call& call) {
  return retyped(routable(call.as(0, call.is_wse3() ? call.types.input_queue : call.types.color)),
                 call.types.data_task_id);
}

Value get_ut_id(Call& call) { return make_id(call, call.types.ut_id, 0, sim::queue_count - 1); }

Callable& callable_argument(const Call& call, bool is_task) {
  return *call.with(0, [&](const Value& value) {
    const Type& type = *value.type;
    if (!type.is(TypeKind::function) || type.is_task != is_task || type.element != call.types.nothing) {
      throw Problem("expected a {} that returns void, found '{}'", is_task ? "task" : "function", type);
    }
    return &value.as_callable();
  });
}

using TaskKind = sim::Task::Kind;

bool memcpy_binds(TaskKind kind, unsigned id) {
  return kind == TaskKind::control ? id >= 33 && id <= 37 : id == 27 || id == 28 || id == 30;
}

Value bind_to_id(const Call& call, TaskKind kind, const Type* id_type) {
  Callable& task = callable_argument(call, true);
  const auto id = static_cast<std::uint8_t>(call.known(1, id_type).bits);
  if (call.evaluator.compilation.options.memcpy && memcpy_binds(kind, id)) {
    call.evaluator.compilation.warn(call.node.where, fmt::format("on a real system, memcpy has task id {}", id));
  }
  if (kind == TaskKind::local && task.type->count > 0) throw Problem("a local task takes no arguments");
  if (kind == TaskKind::data && task.type->count == 0) throw Problem("a data task takes the wavelet as an argument");
  Tile& tile = call.tile();
  for (const sim::Task& other : tile.image.tasks) {
    if (other.id != id || (other.kind == TaskKind::control) != (kind == TaskKind::control)) continue;
    throw Problem("task id {} is bound already, to '{}'", id, tile.linker.instance(other.function).callable->name());
  }
  if (id == teardown_task && kind == TaskKind::local && !tile.image.handlers.empty()) {
    throw Problem("task id {} runs this program's handlers", teardown_task);
  }
  tile.image.tasks.push_back({kind, id, tile.linker.number_of(task, Instance::Entry::wavelet)});
  if (kind != TaskKind::control) tile.task_ids.emplace(&task, id);
  return call.nothing();
}

// Up to SDK 1.0, a color stood for every kind of task id.
Value bind_to_color(Call& call) {
  if (call.is_wse3())
    throw Problem("@bind_task needs --arch=wse2; use @bind_local_task, @bind_data_task or @bind_control_task");
  const Integer id = call.known(1, call.types.color).bits;
  const bool takes_wavelet = callable_argument(call, true).type->count > 0;
  const bool is_control = id > last_local_task || (takes_wavelet && id >= sim::color_count);
  return bind_to_id(call,
                    is_control      ? TaskKind::control
                    : takes_wavelet ? TaskKind::data
                                    : TaskKind::local,
                    call.types.color);
}

Value set_handler(Call& call) {
  const auto kind = static_cast<sim::Handler::Kind>(call.builtin.variant);
  const bool is_teardown = kind == sim::Handler::Kind::teardown;
  if (!is_teardown) call.require_wse3(call.builtin.name);
  Callable& handler = callable_argument(call, false);
  if (handler.type->count > 0) throw Problem("a handler takes no arguments");
  const Value subject =
      is_teardown ? routable(call.known(1, call.types.color)) : flushable_queue(call, require_known(call[1]));
  const auto id = static_cast<std::uint8_t>(subject.bits);
  sim::Image& image = call.tile().image;
  if (std::ranges::any_of(image.handlers,
                          [&](const sim::Handler& other) { return other.kind == kind && other.id == id; })) {
    throw Problem("{} {} has a handler already", *call[1].type, call[1].bits);
  }
  if (std::ranges::any_of(image.tasks, [](const sim::Task& task) {
        return task.kind == TaskKind::local && task.id == teardown_task;
      })) {
    throw Problem("handlers need task id {}, which is bound to a task", teardown_task);
  }
  image.handlers.push_back({kind, id, call.tile().linker.number_of(handler)});
  return call.nothing();
}

Value signal(Call& call) {
  const auto op = static_cast<Op>(call.builtin.variant);
  return call.perform(op, {call.with(0, [&](const Value& task) {
                        return op == Op::activate ? activatable_id(call.evaluator, task)
                                                  : blockable_id(call.evaluator, task);
                      })});
}

Value initialize_queue(Call& call) {
  const bool is_input = call[0].type != call.types.output_queue;
  const auto queue = static_cast<unsigned>(
      require_known(queue_of(call, call[0], is_input ? call.types.input_queue : call.types.output_queue)).bits);
  const Options options(call.emitter, call.struct_or_empty(1), {"color", "priority", "ctrl_table_id"});
  if (options.integer("ctrl_table_id", 0, UINT16_MAX) != 0)
    throw Problem("a .ctrl_table_id other than 0 is not supported");
  if (options.has("priority")) {
    if (!is_input) throw Problem("only an input queue has a .priority");
    call.tile().configuration[sim::registers::input_priority] |= static_cast<unsigned>(options.priority()) / 2
                                                                 << 2 * queue;
  }
  // A WSE-2's output queue sends on whichever color each DSD names.
  if (!is_input && !call.is_wse3() && !options.has("color")) return call.nothing();
  const auto color = static_cast<unsigned>(routable(require_known(options.get("color", call.types.color))).bits);
  auto& colors = is_input ? call.tile().input_colors : call.tile().output_colors;
  if (!colors.emplace(queue, color).second)
    throw Problem("{} queue {} is initialized twice", is_input ? "input" : "output", queue);
  return call.nothing();
}

Value queue_flush(Call& call) {
  call.require_wse3(call.builtin.name);
  return call.perform(Op::flush_queue, {flushable_queue(call, call[0])});
}

// Control tasks always have a table of their own here, so only the settings are checked.
Value set_control_task_table(Call& call) {
  call.require_wse3(call.builtin.name);
  const Options options(call.emitter, call.struct_or_empty(0), {"instructions", "stride"});
  static_cast<void>(options.integer("instructions", 2, 8) + options.integer("stride", 1, 7));
  if (std::exchange(call.tile().has_control_task_table, true)) throw Problem("the control task table is set twice");
  return call.nothing();
}

template <typename Enum>
constexpr int variant(Enum value) {
  return static_cast<int>(value);
}

}  // namespace

std::span<const Builtin> task_builtins() {
  using enum Allowed;
  static constexpr auto table = std::to_array<Builtin>({
      {"@get_color", 1, 1, anywhere, get_color},
      {"@get_input_queue", 1, 1, anywhere, [](Call& c) { return get_queue(c, c.types.input_queue); }},
      {"@get_output_queue", 1, 1, anywhere, [](Call& c) { return get_queue(c, c.types.output_queue); }},
      {"@get_color_id", 1, 1, anywhere, [](Call& c) { return retyped(c.as(0, c.types.color), c.types.u16); }},
      {"@get_local_task_id", 1, 1, anywhere, get_local_task_id},
      {"@get_data_task_id", 1, 1, anywhere, get_data_task_id},
      {"@get_control_task_id", 1, 1, anywhere,
       [](Call& c) { return make_id(c, c.types.control_task_id, 0, last_control_task); }},
      {"@get_ut_id", 1, 1, anywhere, get_ut_id},
      {"@bind_local_task", 2, 2, in_setup,
       [](Call& c) { return bind_to_id(c, TaskKind::local, c.types.local_task_id); }},
      {"@bind_data_task", 2, 2, in_setup, [](Call& c) { return bind_to_id(c, TaskKind::data, c.types.data_task_id); }},
      {"@bind_control_task", 2, 2, in_setup,
       [](Call& c) { return bind_to_id(c, TaskKind::control, c.types.control_task_id); }},
      {"@bind_task", 2, 2, in_setup, bind_to_color},
      {"@set_teardown_handler", 2, 2, in_setup, set_handler, variant(sim::Handler::Kind::teardown)},
      {"@set_empty_queue_handler", 2, 2, in_setup, set_handler, variant(sim::Handler::Kind::empty_queue)},
      {"@set_control_task_table", 0, 1, in_setup, set_control_task_table},
      {"@activate", 1, 1, on_the_pe, signal, variant(Op::activate)},
      {"@block", 1, 1, on_the_pe, signal, variant(Op::block)},
      {"@unblock", 1, 1, on_the_pe, signal, variant(Op::unblock)},
      {"@initialize_queue", 1, 2, in_setup, initialize_queue},
      {"@queue_flush", 1, 1, at_run_time, queue_flush},
  });
  return table;
}

Value queue_of(const Call& call, const Value& queue, const Type* type) {
  if (queue.type->is_integer()) return {type, bounded(queue, 0, last_queue(call, type))};
  return coerce(call.emitter, queue, type);
}

Value activatable_id(Evaluator& evaluator, const Value& task) {
  const Types& types = evaluator.types;
  if (task.type == types.color && !evaluator.compilation.is_wse3()) return retyped(task, types.u16);
  if (!task.type->is_task) return retyped(coerce(evaluator.emitter, task, types.local_task_id), types.u16);
  const auto& ids = evaluator.tile().task_ids;
  const auto bound = ids.find(&task.as_callable());
  if (bound == ids.end())
    throw Problem("the task '{}' is not bound to a local or data task id", task.as_callable().name());
  return {types.u16, bound->second};
}

Value blockable_id(Evaluator& evaluator, const Value& task) {
  const Types& types = evaluator.types;
  Value number = retyped(task, types.u16);
  if (task.type == types.ut_id)
    return apply(evaluator.emitter, Op::add, number, {types.u16, sim::first_microthread_id});
  const Type* channel = evaluator.compilation.is_wse3() ? types.input_queue : types.color;
  if (task.type == channel || task.type == types.data_task_id) return number;
  if (task.type == types.local_task_id || task.type->is_task) return activatable_id(evaluator, task);
  if (task.type == types.control_task_id) {
    throw Problem("a control task cannot be blocked; block the color or input queue that brings its wavelets");
  }
  throw Problem("expected a task, a task id or {}, found '{}'", channel == types.color ? "a color" : "an input queue",
                *task.type);
}

}  // namespace tickmesh::csl
