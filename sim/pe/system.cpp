// The main thread's instructions that are about tasks, queues and the PE's surroundings.
#include <cstring>

#include "sim/pe/pe.h"
#include "sim/pe/trap.h"

namespace tickmesh::sim {
namespace {

std::string with_point(const std::string& real) {
  return real.find_first_not_of("-0123456789") == std::string::npos ? real + ".0" : real;
}

std::string formatted(Type type, Bits value, PrintStyle style) {
  const Bits bits = value & ~Bits{0} >> (64 - 8 * size_of(type));
  switch (style) {
    case PrintStyle::hex: return fmt::format("{:0{}X}", bits, 2 * size_of(type));
    case PrintStyle::binary: return fmt::format("{:0{}b}", bits, 8 * size_of(type));
    default:
      if (is_float(type)) return with_point(fmt::format("{}", to_float(type, value)));
      return is_signed(type) ? fmt::format("{}", static_cast<std::int64_t>(value)) : fmt::format("{}", value);
  }
}

constexpr std::uint32_t generator_mask = 0x7fffff;

// The reference's generator: 128 steps of the shift register x^23 + x^18 + 1, here 16 at a time.
std::uint16_t next_random(std::uint32_t& state) {
  for (int i = 0; i < 8; ++i) state = (state << 16U | ((state >> 7U ^ state >> 2U) & 0xffffU)) & generator_mask;
  return static_cast<std::uint16_t>(state);
}

unsigned checked(Bits value, unsigned count, std::string_view what) {
  if (value >= count) trap("there is no {} {}", what, static_cast<std::int64_t>(value));
  return static_cast<unsigned>(value);
}

}  // namespace

Pe::Outcome Pe::execute_system(Context& context, const Instruction& in, Bits* r, bool ahead) {
  const Bits y = r[in.c] + in.imm;
  const Image& source = image().image;

  // These never leave the PE.
  switch (in.op) {
    case Op::copy_bytes: return copy_bytes(r[in.a], r[in.b], in.imm, ahead);
    case Op::assert_that:
      if (r[in.b] == 0) trap("{}", source.texts[in.imm]);
      return Outcome::done;
    case Op::load_dsr: load_dsr(source.dsr_loads[in.imm], r); return Outcome::done;
    case Op::read_dsr: r[in.a] = dsr(y).descriptor.bits(); return Outcome::done;
    case Op::write_dsr: dsr(y).descriptor = Descriptor::from_bits(r[in.b]); return Outcome::done;
    case Op::length: r[in.a] = length_of(Descriptor::from_bits(r[in.b]), false); return Outcome::done;
    case Op::activate:
      // Activations commute with each other, and nothing looks at them until the task ends.
      apply({TaskAction::Kind::activate, static_cast<std::uint8_t>(checked(y, task_id_count, "task id"))});
      return Outcome::done;
    case Op::unblock_commands: holds_commands_ = false; return Outcome::done;
    case Op::coordinate: r[in.a] = y == 0 ? coord(context).x : coord(context).y; return Outcome::done;
    case Op::random: r[in.a] = next_random(extras().generators[checked(y, 4, "generator")]); return Outcome::done;
    case Op::seed:
      // A shift register never leaves zero.
      extras().generators[checked(y, 4, "generator")] =
          (r[in.b] & generator_mask) != 0 ? r[in.b] : Extras::default_seed;
      return Outcome::done;
    case Op::block:
    case Op::unblock: {
      const unsigned id = checked(y, first_microthread_id + queue_count, "task id");
      const bool needs_queue = in.op == Op::unblock && context.program.arch == Arch::wse2 && id < color_count &&
                               image().local_tasks[id] == no_function && !queues_.input_for(static_cast<Color>(id));
      // A microthread that ends may unblock the same id.
      if (ahead && (needs_queue || running_ != 0)) return Outcome::catch_up;
      if (needs_queue && context.started) borrow_input(context, static_cast<Color>(id));
      set_blocked(id, in.op == Op::block);
      return Outcome::done;
    }
    default: break;
  }

  if (ahead) return Outcome::catch_up;
  switch (in.op) {
    case Op::set_fifo_read_length: fifo(Descriptor::from_bits(r[in.b]).address).read_length = y; break;
    case Op::set_fifo_write_length: fifo(Descriptor::from_bits(r[in.b]).address).write_length = y; break;
    case Op::bind_input: bind_input(context, r[in.b], y); break;
    case Op::bind_output: bind_output(r[in.b], y); break;
    case Op::flush_queue:
      flushing_ |= 1U << checked(y, flushable_queues, "queue");
      refresh_summaries();
      break;
    case Op::timestamp: {
      constexpr std::size_t stamp_bytes = 6;
      std::ignore = memory_.check(y, stamp_bytes);
      const std::uint64_t value = read_counter(context, y);
      std::memcpy(memory_.writable_bytes() + y, &value, stamp_bytes);
      break;
    }
    case Op::print: print(context, formatted(in.type, r[in.b], static_cast<PrintStyle>(in.imm))); break;
    default: print(context, source.texts[in.imm]);
  }
  return Outcome::done;
}

Pe::Outcome Pe::copy_bytes(Bits to, Bits from, Bits size, bool ahead) {
  if (size == 0) return Outcome::done;
  if (shared(memory_.check(from, size), memory_.check(to, size)) && ahead) return Outcome::catch_up;
  std::uint8_t* const bytes = memory_.writable_bytes();
  std::memmove(bytes + to, bytes + from, size);
  return Outcome::done;
}

void Pe::print(Context& context, std::string_view text) {
  std::string& line = extras().log_line;
  for (const char letter : text) {
    if (letter != '\n') {
      line += letter;
    } else {
      context.log.push_back({context.now, tile_, std::exchange(line, {})});
    }
  }
}

Pe::Extras& Pe::extras() {
  if (extras_ == nullptr) {
    extras_ = std::make_unique<Extras>();
    extras_->fifos.resize(image().image.fifos.size());
  }
  return *extras_;
}

}  // namespace tickmesh::sim
