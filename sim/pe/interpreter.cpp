// The main thread's instructions, as far as they are about arithmetic, memory and control flow.
#include <algorithm>

#include "sim/pe/pe.h"
#include "sim/pe/trap.h"

namespace tickmesh::sim {
namespace {

template <Op op>
[[gnu::always_inline]] inline void compute(const Instruction& in, Bits* r, Bits y) {
  if (divides_by_zero(op, in.type, y)) trap("an integer is divided by zero");
  // Most arithmetic is on these two, and a constant type folds away every question about it.
  if (in.type == Type::i16) {
    r[in.a] = evaluate(op, Type::i16, r[in.b], y);
  } else if (in.type == Type::f32) {
    r[in.a] = evaluate(op, Type::f32, r[in.b], y);
  } else {
    r[in.a] = evaluate(op, in.type, r[in.b], y);
  }
}

constexpr Bits address_space = 0x10000;

struct Access {
  Bits base;
  Bits address;
  unsigned size;

  Access(const Instruction& in, const Bits* r)
      : base((r[in.b] + in.imm) % address_space), address(base + r[in.c] * size_of(in.type)), size(size_of(in.type)) {}

  [[nodiscard]] std::uint64_t check(const Memory& memory) const {
    // A wild index must not wrap round into the variable.
    const auto first = std::clamp<std::int64_t>(static_cast<std::int64_t>(address), INT32_MIN, INT32_MAX);
    return memory.check(base, first, first + size);
  }
};

}  // namespace

[[gnu::always_inline]] inline Pe::Outcome Pe::load(Context& context, const Instruction& in, Bits* r, bool ahead) {
  const Access access(in, r);
  Bits value = 0;
  if (access.base >= memory_bytes) [[unlikely]] {
    if (ahead) return Outcome::catch_up;
    task_->pc = &in - image().image.code.data();
    for (unsigned byte = 0; byte < access.size; byte += 2) {
      value |= Bits{read_register(context, (access.address + byte) / 2)} << 8 * byte;
    }
  } else if (shared(access.check(memory_), 0) && ahead) {
    return Outcome::catch_up;
  } else if (access.size == 2) {
    value = memory_.read<std::uint16_t>(access.address);
  } else if (access.size == 4) {
    value = memory_.read<std::uint32_t>(access.address);
  } else {
    value = access.size == 8 ? memory_.read<std::uint64_t>(access.address) : memory_.read<std::uint8_t>(access.address);
  }
  r[in.a] = wrap(in.type, value);
  return Outcome::done;
}

[[gnu::always_inline]] inline Pe::Outcome Pe::store(Context& context, const Instruction& in, const Bits* r,
                                                    bool ahead) {
  const Access access(in, r);
  const Bits value = r[in.a];
  if (access.base >= memory_bytes) [[unlikely]] {
    if (ahead) return Outcome::catch_up;
    if (access.size != 2) trap("a configuration register takes 16 bits at a time, not {}", 8 * access.size);
    write_register(context, access.address / 2, static_cast<std::uint16_t>(value));
  } else if (shared(0, access.check(memory_)) && ahead) {
    return Outcome::catch_up;
  } else if (access.size == 2) {
    memory_.write(access.address, static_cast<std::uint16_t>(value));
  } else if (access.size == 4) {
    memory_.write(access.address, static_cast<std::uint32_t>(value));
  } else if (access.size == 8) {
    memory_.write(access.address, value);
  } else {
    memory_.write(access.address, static_cast<std::uint8_t>(value));
  }
  return Outcome::done;
}

// Returns the call's registers.
[[gnu::always_inline]] inline Bits* Pe::push_call(const Function& callee, std::uint32_t return_pc) {
  Activation& task = *task_;
  const std::uint32_t address = memory_.stack_top();
  if (memory_.push_frame(callee)) bytes_ = memory_.writable_bytes();
  const std::uint32_t first = task.frames.empty() ? 0 : task.frames.back().end_register;
  const Activation::Frame frame{return_pc, first, first + callee.register_count, address};
  task.frames.push_back(frame);
  if (task.registers.size() < frame.end_register) task.registers.resize(frame.end_register);
  task.current_registers = task.registers.data() + first;
  std::fill_n(task.current_registers, callee.register_count, 0);
  return task.current_registers;
}

void Pe::enter(Context& context, FunctionId function, std::span<const std::uint32_t> arguments) {
  if (context.spare_activations.empty()) context.spare_activations.push_back(std::make_unique<Activation>());
  task_ = std::move(context.spare_activations.back());
  context.spare_activations.pop_back();
  const Function& callee = image().image.functions[function];
  task_->pc = callee.entry;
  try {
    std::copy_n(arguments.begin(), std::min<std::size_t>(arguments.size(), callee.argument_count),
                push_call(callee, 0) + 1);
  } catch (const Trap& error) {
    fail(context, callee.entry, error.what());
  }
}

// Runs until the task ends or waits, or must let the mesh catch up. Returns the cycles owed, which start at `owed`.
Cycle Pe::execute(Context& context, Cycle owed) {
  Activation& task = *task_;
  const Image& source = image().image;
  const Instruction* const code = source.code.data();
  const std::uint16_t* const costs = image().costs.data();
  const PlainCall* const plain_calls = image().plain_calls.data();
  const Cycle budget = context.setup.run_ahead;
  Bits* r = task.current_registers;
  std::uint32_t pc = task.pc;

  try {
    while (owed < budget) {
      const Instruction& in = code[pc];
      const Bits y = r[in.c] + in.imm;
      std::uint32_t next = pc + 1;
      Outcome outcome = Outcome::done;
      switch (in.op) {
        case Op::add: compute<Op::add>(in, r, y); break;
        case Op::subtract: compute<Op::subtract>(in, r, y); break;
        case Op::multiply: compute<Op::multiply>(in, r, y); break;
        case Op::divide: compute<Op::divide>(in, r, y); break;
        case Op::remainder: compute<Op::remainder>(in, r, y); break;
        case Op::bit_and: compute<Op::bit_and>(in, r, y); break;
        case Op::bit_or: compute<Op::bit_or>(in, r, y); break;
        case Op::bit_xor: compute<Op::bit_xor>(in, r, y); break;
        case Op::shift_left: compute<Op::shift_left>(in, r, y); break;
        case Op::shift_right: compute<Op::shift_right>(in, r, y); break;
        case Op::equal: compute<Op::equal>(in, r, y); break;
        case Op::not_equal: compute<Op::not_equal>(in, r, y); break;
        case Op::less: compute<Op::less>(in, r, y); break;
        case Op::less_equal: compute<Op::less_equal>(in, r, y); break;
        case Op::greater: compute<Op::greater>(in, r, y); break;
        case Op::greater_equal: compute<Op::greater_equal>(in, r, y); break;
        case Op::move: compute<Op::move>(in, r, y); break;
        case Op::bitcast: compute<Op::bitcast>(in, r, y); break;
        case Op::negate: compute<Op::negate>(in, r, y); break;
        case Op::square_root: compute<Op::square_root>(in, r, y); break;
        case Op::set_address: compute<Op::set_address>(in, r, y); break;
        case Op::add_address: compute<Op::add_address>(in, r, y); break;
        case Op::set_extent: compute<Op::set_extent>(in, r, y); break;
        case Op::set_stride: compute<Op::set_stride>(in, r, y); break;
        case Op::convert: r[in.a] = convert(in.type, static_cast<Type>(in.b), y); break;

        case Op::load: outcome = load(context, in, r, owed != 0); break;
        case Op::store: outcome = store(context, in, r, owed != 0); break;
        case Op::frame_address: r[in.a] = task.frames.back().address + in.imm; break;
        case Op::check_index:
          if (r[in.b] >= static_cast<Bits>(in.imm)) {
            trap("index {} is out of bounds: the array has {} elements", static_cast<std::int64_t>(r[in.b]), in.imm);
          }
          break;

        case Op::jump: next = in.imm; break;
        case Op::jump_if: next = r[in.b] != 0 ? in.imm : next; break;
        case Op::jump_unless: next = r[in.b] == 0 ? in.imm : next; break;
        case Op::call: {
          if (y >= source.functions.size()) trap("a call goes through a pointer that is not a function's");
          const Function& callee = source.functions[y];
          const std::uint32_t arguments = task.frames.back().first_register + in.b;
          if (arguments + callee.argument_count > task.frames.back().end_register) {
            trap("a call through a pointer has too few arguments for '{}'", callee.name);
          }
          r = push_call(callee, next);
          const Bits* const given = task.registers.data() + arguments;
          for (unsigned i = 0; i < callee.argument_count; ++i) r[i + 1] = given[i];
          next = callee.entry;
          break;
        }
        case Op::ret: {
          next = task.frames.back().return_pc;
          memory_.pop_to(task.frames.back().address);
          task.frames.pop_back();
          if (task.frames.empty()) {
            context.spare_activations.push_back(std::move(task_));
            return owed + 1;  // a task has no caller to go back to
          }
          r = task.current_registers = task.registers.data() + task.frames.back().first_register;
          if (const Register result = code[next - 1].a; result != 0) r[result] = y;
          break;
        }

        case Op::vector:
          if (const Cycle cycles = budget != 1 ? try_plain(context, plain_calls[in.imm], r, owed != 0) : not_plain) {
            owed += cycles;
            if (in.a != 0) r[in.a] = 1;
            break;
          }
          [[fallthrough]];
        case Op::read_element:
          if (in.op == Op::read_element && budget != 1 && try_plain_read(in, r, owed != 0)) break;
          [[fallthrough]];
        case Op::write_element: {
          task.pc = pc;
          Cycle extra = 0;
          outcome = in.op == Op::vector ? execute_vector(context, in, r, owed != 0, extra)
                                        : execute_element(context, in, r, owed != 0);
          owed += extra;
          if (task.waiting) {
            task.pc = next;
            return owed + costs[pc];
          }
          break;
        }
        default: task.pc = pc; outcome = execute_system(context, in, r, owed != 0);
      }
      if (outcome == Outcome::catch_up) break;
      owed += costs[pc];
      pc = next;
    }
  } catch (const Trap& error) {
    // A fault is observable too. Nothing has changed yet, so the instruction will meet it again at its true cycle.
    if (owed == 0) fail(context, pc, error.what());
  }
  task.pc = pc;
  return owed;
}

}  // namespace tickmesh::sim
