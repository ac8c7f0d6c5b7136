// DSD operations that take many cycles, on the main thread or a microthread: those with a fabric operand or a FIFO.
#include <algorithm>
#include <bit>

#include "sim/pe/pe.h"
#include "sim/pe/trap.h"

namespace tickmesh::sim {
namespace {

using Kind = Operand::Kind;

// control_transform keeps the control flag in a wavelet's top two bits while it is in memory.
constexpr std::uint32_t control_mark_bits = 0xc0000000U;

// In fewer words than this a flow cannot settle, be seen to repeat, and have anything left to skip.
constexpr unsigned long_move = 32;

bool moves_plain_words(const Operand& memory, const Operand& port) {
  constexpr std::uint16_t special = Descriptor::indexed | Descriptor::control | Descriptor::control_transform;
  return memory.kind == Kind::linear && memory.stride == 1 && port.kind == Kind::fabric && !port.has(special) &&
         (port.size == 4 || port.has(Descriptor::packed));
}

// Gives the mover all words but the last, which may be half full or move a switch.
void hand_to_mover(VectorRun& run, Mover& mover) {
  const auto& [dest, source, unused] = run.operands;
  const bool sends = moves_plain_words(source, dest);
  if (run.in_bounds == 0 || run.async.ends_on_control || (!sends && !moves_plain_words(dest, source))) return;
  mover.address = sends ? source.value : dest.value;
  mover.words = (run.in_bounds - 1) / run.per_cycle;
  mover.port.key = std::countr_zero(run.needs);
  mover.port.color = dest.color;
  run.done = mover.words * run.per_cycle;
}

// The source that a fabric output clears when the operation ends.
const Operand* zeroed_source(const VectorRun& run) {
  const auto& [dest, first, second] = run.operands;
  if (!dest.carries_wavelets() || !dest.has(Descriptor::zero_first_source | Descriptor::zero_second_source))
    return nullptr;
  const Operand& source = dest.has(Descriptor::zero_second_source) && second.in_memory() ? second : first;
  return source.in_memory() ? &source : nullptr;
}

}  // namespace

// Finds a fabric operand's queue and color, and whether it is really a host stream.
void Pe::connect(Context& context, VectorRun& run, Operand& operand, bool is_dest) {
  const bool names_queue = operand.queue != Descriptor::unnamed;
  const auto& depths = is_dest ? context.setup.timing.output_depths : context.setup.timing.input_depths;
  const std::string_view side = is_dest ? "output" : "input";
  if (names_queue && (operand.queue >= queue_count || depths[operand.queue] == 0)) {
    trap("there is no {} queue {}", side, operand.queue);
  }
  if (names_queue && operand.color == Queues::unbound)
    operand.color = (is_dest ? queues_.outputs : queues_.inputs)[operand.queue];
  if (number(operand.color) >= color_count) {
    trap("{} queue {} has no color; bind one with @initialize_queue", side, operand.queue);
  }

  if (is_dest) {
    operand.port = names_queue ? operand.queue : queues_.output_for(operand.color).value_or(0);
  } else {
    if (names_queue && !queues_.input_for(operand.color)) bind_input(context, operand.queue, number(operand.color));
    operand.port = operand.queue = borrow_input(context, operand.color);
  }

  if (const std::optional<unsigned> stream = context.program.stream_of(operand.color, is_dest)) {
    if (is_dest) extras().output_streams[*stream].queue_depth = depths[operand.port];
    operand.kind = Kind::stream;
    operand.port = *stream;
    update_stream_status(context);
  } else if ((run.needs & need::of(operand, is_dest)) != 0) {
    trap("both sources of this operation read input queue {}", operand.port);
  }
  run.needs |= need::of(operand, is_dest);
}

void Pe::begin_run(Context& context, VectorRun& run, bool copies) {
  auto& [dest, first, second] = run.operands;
  run.pc = task_->pc;
  run.started = context.now;
  Mover mover;
  run.microthread = run.async.microthread;
  run.in_bounds = run.length;
  bool all_packed = true;
  // Such an operation may be meant to end before its memory does.
  const bool open_ended = run.async.ends_on_control || run.length >= Descriptor::endless;

  for (Operand& operand : run.operands) {
    const bool is_dest = &operand == &dest;
    if (operand.has(Descriptor::medium_priority)) run.async.priority = std::max(run.async.priority, Priority::medium);
    if (operand.has(Descriptor::high_priority)) run.async.priority = Priority::high;
    if (operand.kind == Kind::fabric) {
      const std::uint8_t named_queue = operand.queue;
      connect(context, run, operand, is_dest);
      if (run.microthread == Async::unnamed && named_queue != Descriptor::unnamed) run.microthread = named_queue;
      if (!is_dest) run.async.priority = std::max(run.async.priority, queues_.input_priority(operand.queue));
      all_packed &= operand.has(Descriptor::packed);
    } else if (operand.kind == Kind::fifo) {
      const Fifo& buffer = image().image.fifos[operand.value];
      run.needs |= need::fifo;
      run.writes |= memory_.check(buffer.address, buffer.bytes);
      all_packed = false;
    } else if (operand.kind == Kind::linear && open_ended && operand.stride != 0) {
      (is_dest ? run.writes : run.reads) |= check_bounds(operand, 1);
      run.in_bounds = std::min(run.in_bounds, elements_in_bounds(operand));
    } else {
      (is_dest ? run.writes : run.reads) |= check_bounds(operand, run.length);
    }
  }
  // A FIFO with no length takes a lone scalar once.
  if (run.needs == need::fifo && run.length == endless_length && !run.async.enabled) run.in_bounds = run.length = 1;
  if (dest.is_pointer() && run.length != 0) run.held = memory_.read_element(dest.value, dest.size);
  if (zeroed_source(run) != nullptr) run.writes |= run.reads;
  // With no queue to go by, it is on a microthread that nothing else can name.
  if (run.microthread == Async::unnamed) run.microthread = queue_count;
  run.per_cycle = all_packed ? 2 : 1;
  if (copies && !(run.async.enabled && is_blocked(run))) hand_to_mover(run, mover);
  if (mover.words >= long_move && context.setup.reports_long_moves) context.long_moves.push_back(tile_);
  bytes_ = memory_.writable_bytes();
  check_unshared(context, run);

  if (run.length == 0) {
    finish_run(run, false);
  } else if (run.async.enabled) {
    start_microthread(run, mover);
  } else {
    task_->run = run;
    task_->mover = mover;
    task_->waiting = true;
  }
}

std::uint32_t Pe::fetch(Context& context, const VectorRun& run, const Operand& operand) {
  if (operand.kind == Kind::scalar) return operand.value;
  if (operand.in_memory()) return memory_.read_element(address_of(operand, run.done), operand.size);
  if (operand.kind == Kind::fifo) return pop_fifo(operand);

  const bool upper_half = operand.has(Descriptor::packed) && run.done % 2 == 1;
  const bool keeps_wavelet = operand.has(Descriptor::packed) && !upper_half && run.done + 1 < run.length;
  Wavelet wavelet;
  if (operand.kind == Kind::stream) {
    wavelet.payload =
        keeps_wavelet ? extras().input_streams[operand.port].front() : receive_from_host(context, operand.port);
  } else {
    const QueueId queue{operand.port};
    wavelet = keeps_wavelet ? context.fabric.peek(tile_, queue) : context.fabric.receive(tile_, queue);
  }
  if (operand.has(Descriptor::control_transform)) {
    wavelet.payload &= ~control_mark_bits;
    if (wavelet.control) wavelet.payload ^= control_mark_bits | std::uint32_t{queues_.control_mask} << 16U;
  }
  return upper_half ? wavelet.payload >> 16U : wavelet.payload;
}

void Pe::deliver(Context& context, VectorRun& run, std::uint32_t value) {
  Operand& dest = run.operands[0];
  if (dest.kind == Kind::scalar) {
    dest.value = value;
  } else if (dest.in_memory()) {
    memory_.write_element(address_of(dest, run.done), dest.size, value);
  } else if (dest.kind == Kind::fifo) {
    push_fifo(dest, value);
  } else {
    const bool last = run.done + 1 == run.length;
    Wavelet wavelet{value, dest.has(Descriptor::control), last && dest.has(Descriptor::advance_switch)};
    if (dest.has(Descriptor::packed) && run.done % 2 == 1) {
      wavelet.payload = value << 16U | run.held;
    } else if (dest.has(Descriptor::packed) && !last) {
      run.held = value;
      return;
    } else if (dest.has(Descriptor::indexed)) {
      wavelet.payload = (value & 0xffffU) | dest.value;
    }
    if (dest.has(Descriptor::control_transform)) {
      wavelet.control |= (wavelet.payload & control_mark_bits) == control_mark_bits;
      wavelet.payload &= ~control_mark_bits;
    }
    if (dest.kind == Kind::stream) {
      send_to_host(context, dest.port, wavelet.payload);
    } else {
      context.fabric.send(tile_, QueueId{dest.port}, dest.color, wavelet);
    }
  }
}

void Pe::run_elements(Context& context, VectorRun& run, std::uint32_t end) {
  for (; run.done < end; ++run.done) {
    const std::uint32_t x = fetch(context, run, run.operands[1]);
    deliver(context, run, run.kernel->element(x, fetch(context, run, run.operands[2]), run.z));
  }
}

Pe::Progress Pe::step_run(Context& context, VectorRun& run, Mover& mover) {
  run.relieve(mover);
  const auto& [dest, first, second] = run.operands;
  for (const Operand* source : {&first, &second}) {
    if (source->kind != Kind::fabric || source->has(Descriptor::control_transform)) continue;
    // Any other control wavelet is data to an operation that is reading its queue.
    const Wavelet head = context.fabric.peek(tile_, QueueId{source->port});
    const bool is_skipped =
        source->has(Descriptor::drops_data)
            ? !head.control
            : head.control && (run.async.ends_on_control || control_task_of(head) == no_control_task);
    if (is_skipped) {
      context.fabric.receive(tile_, QueueId{source->port});
      return run.async.ends_on_control ? Progress::ended_by_control : Progress::going;
    }
  }

  const std::uint32_t end = std::min(run.done + run.per_cycle, run.length);
  if (end > run.in_bounds) {
    try {
      for (const Operand& operand : run.operands) std::ignore = check_bounds(operand, end);
      trap("an access is out of bounds: the operation has run past its memory");
    } catch (const Trap& error) {
      fail(context, run.pc, error.what());
    }
  }
  run_elements(context, run, end);
  return run.done == run.length ? Progress::finished : Progress::going;
}

void Pe::finish_run(VectorRun& run, bool by_control) {
  if (const Operand* source = zeroed_source(run)) {
    for (std::uint32_t element = 0; element < run.done; ++element)
      memory_.write_element(address_of(*source, element), source->size, 0);
  }
  apply(by_control ? run.async.on_control : run.async.on_done);
}

void Pe::step_waiting_main(Context& context) {
  VectorRun& run = task_->run;
  const bool stopped = (run.needs & need::fifo) != 0 && !fifos_ready(run);
  if (stopped) {
    end_at_fifo(run);
  } else {
    const Progress progress = step_run(context, run, task_->mover);
    if (progress == Progress::going) return;
    finish_run(run, progress == Progress::ended_by_control);
  }
  task_->waiting = false;
  const Instruction& in = image().image.code[run.pc];
  Bits* const r = task_->current_registers;
  if (in.op == Op::read_element) r[in.a] = wrap(in.type, run.operands[0].value);
  if (in.op == Op::vector && in.a != 0) r[in.a] = stopped ? 0 : 1;
}

}  // namespace tickmesh::sim
