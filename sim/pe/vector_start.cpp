// Starting a DSD operation: finding its operands, and running it at once if they are all in memory.
#include <algorithm>

#include "sim/pe/pe.h"
#include "sim/pe/trap.h"

namespace tickmesh::sim {
namespace {

using Kind = Operand::Kind;

Bits value_of(Value value, const Bits* r) { return r[value.reg] + value.imm; }

Action resolved(const TaskAction& action, const Bits* r) {
  const Bits task = value_of(action.task, r);
  if (task >= first_microthread_id + queue_count) trap("there is no task id {}", task);
  return {action.kind, static_cast<std::uint8_t>(task)};
}

Async resolved(const AsyncOptions& options, const Bits* r) {
  if (options.empty()) return {};
  const Bits microthread = options.names_microthread ? value_of(options.microthread, r) : Async::unnamed;
  if (options.names_microthread && microthread >= queue_count) trap("there is no microthread {}", microthread);
  return {options.async,
          options.ends_on_control,
          resolved(options.on_done, r),
          resolved(options.on_control, r),
          options.priority,
          static_cast<std::uint8_t>(microthread)};
}

// What a DSR was loaded with outranks what the operation says, since that is where the hardware keeps it.
void merge(Async& into, const Async& loaded) {
  into.enabled |= loaded.enabled;
  if (loaded.on_done.kind != TaskAction::Kind::none) into.on_done = loaded.on_done;
  into.ends_on_control |= loaded.ends_on_control;
  if (loaded.ends_on_control) into.on_control = loaded.on_control;
  if (loaded.microthread != Async::unnamed) into.microthread = loaded.microthread;
  into.priority = std::max(into.priority, loaded.priority);
}

// Elements a cycle.
unsigned simd_width(const Costs& costs, VectorOp op, const std::array<Operand, 3>& operands) {
  unsigned width = costs.simd_widths[static_cast<unsigned>(info(op).simd)];
  for (const Operand& operand : operands) {
    if (operand.kind == Kind::linear) width = std::min(width, widest_for(operand.stride, &operand == operands.data()));
  }
  return width;
}

}  // namespace

Pe::Dsr& Pe::dsr(Bits number) {
  if (number >= dsrs_.size()) [[unlikely]] {
    if (number >= Bits{3} * dsrs_in_a_file) trap("there is no DSR {}", number / 3);
    dsrs_.resize(number + 1);
  }
  return dsrs_[number];
}

void Pe::load_dsr(const DsrLoad& load, const Bits* r) {
  const Async async = load.options.empty() ? Async{} : resolved(load.options, r);
  Dsr& loaded = dsr(value_of(load.dsr, r));
  loaded.descriptor = Descriptor::from_bits(value_of(load.descriptor, r));
  loaded.async = async;
  loaded.save_address = load.save_address;
  loaded.phase = 0;
}

std::uint32_t Pe::length_of(Descriptor descriptor, bool is_dest) {
  switch (descriptor.kind()) {
    case Descriptor::Kind::mem4d:
      if (static_cast<std::size_t>(descriptor.stride) >= image().walks.size()) trap("a mem4d DSD is damaged");
      return image().walks[descriptor.stride].count;
    case Descriptor::Kind::fifo: {
      // With no length of its own, a FIFO goes on for as long as the other operands do.
      const FifoState& state = fifo(descriptor.address);
      const std::uint16_t length = is_dest ? state.write_length : state.read_length;
      return length == 0 || length == Descriptor::endless ? endless_length : length;
    }
    case Descriptor::Kind::fabin:
    case Descriptor::Kind::fabout: return descriptor.extent == Descriptor::endless ? endless_length : descriptor.extent;
    default: return descriptor.extent;
  }
}

// Returns the operand's length. `index` is the operation's .index.
[[gnu::always_inline]] inline std::uint32_t Pe::resolve(Descriptor descriptor, Operand& operand, bool is_dest,
                                                        std::uint32_t index) {
  const Descriptor::Kind kind = descriptor.kind();
  const std::uint32_t own_index = descriptor.has(Descriptor::indexed) ? index : 0;
  operand.flags = descriptor.tag;
  operand.stride = descriptor.stride;
  operand.value = static_cast<std::uint16_t>(descriptor.address + 2 * own_index);
  operand.kind = Kind::linear;
  if (kind == Descriptor::Kind::mem1d) [[likely]] {
    return descriptor.extent;
  }

  if (kind == Descriptor::Kind::mem4d) {
    operand.kind = Kind::shaped;
  } else if (kind == Descriptor::Kind::circular && descriptor.stride > 0) {
    operand.kind = Kind::circular;
  } else if (kind == Descriptor::Kind::fifo) {
    operand.kind = Kind::fifo;
  } else if (kind == (is_dest ? Descriptor::Kind::fabout : Descriptor::Kind::fabin)) {
    operand.kind = Kind::fabric;
    operand.queue = std::min(descriptor.address, Descriptor::unnamed);
    operand.color = static_cast<Color>(std::min(static_cast<std::uint16_t>(descriptor.stride), Descriptor::unnamed));
    operand.value = own_index << 16U;
    if (operand.size != 2) operand.flags &= ~Descriptor::packed;
  } else {
    trap("the {} is a DSR or DSD that was never set, or one of a kind that cannot stand there",
         is_dest ? "destination" : "source");
  }
  return length_of(descriptor, is_dest);
}

std::size_t Pe::address_of(const Operand& operand, std::uint32_t element) const {
  std::int64_t offset = std::int64_t{element} * operand.stride;
  if (operand.kind == Kind::shaped) offset = image().walks[operand.stride].offset(element);
  if (operand.kind == Kind::circular) offset = (std::int64_t{element} + operand.phase) % operand.stride;
  return operand.value + offset * operand.size;
}

std::uint64_t Pe::check_bounds(const Operand& operand, std::uint32_t length) const {
  if (!operand.in_memory() || length == 0) return 0;
  const std::int64_t last = std::int64_t{length - 1} * operand.stride;
  std::int64_t lowest = std::min<std::int64_t>(last, 0);
  std::int64_t highest = std::max<std::int64_t>(last, 0);
  if (operand.kind == Kind::shaped) {
    lowest = image().walks[operand.stride].lowest;
    highest = image().walks[operand.stride].highest;
  } else if (operand.kind == Kind::circular) {
    highest = operand.stride - 1;
  }
  return memory_.check(operand.value, operand.value + lowest * operand.size,
                       operand.value + (highest + 1) * operand.size);
}

// For a linear operand with a stride.
std::uint32_t Pe::elements_in_bounds(const Operand& operand) const {
  const Region region = memory_.region_at(operand.value);
  if (!region.holds(operand.value, operand.value + operand.size)) return 0;
  const std::uint32_t room =
      operand.stride > 0 ? region.end - operand.size - operand.value : operand.value - region.begin;
  return room / (std::abs(operand.stride) * operand.size) + 1;
}

// Nothing that is in bounds depends on the part of such an operation that is not, so the run can go on.
bool Pe::overruns_in_place(const Operand& dest, const Operand& source, std::uint32_t length) const {
  const bool in_place = dest.kind == Kind::linear && source.kind == Kind::linear && dest.value == source.value &&
                        dest.stride == source.stride && dest.size == source.size;
  return in_place && dest.stride != 0 && elements_in_bounds(dest) - 1 < length - 1 && length != 0;
}

void Pe::save_address(Dsr& source, const Operand& operand, std::uint32_t length) {
  if (operand.kind == Kind::linear) source.descriptor.address += length * operand.stride * operand.size;
  if (operand.kind == Kind::shaped) source.descriptor.address += image().walks[operand.stride].onward * operand.size;
  if (operand.kind == Kind::circular) source.phase = (operand.phase + length) % operand.stride;
}

[[gnu::noinline]] std::uint32_t Pe::cut_short(Context& context, Operand dest) const {
  warn(context, task_->pc,
       fmt::format("an operation in place runs past the end of {}. It is cut short here, but on a device it would "
                   "change other variables",
                   memory_.describe(dest.value)));
  return elements_in_bounds(dest);
}

// For operands that are linear or scalar.
void Pe::run_in_memory(const VectorKernel& kernel, const std::array<Operand, 3>& operands, std::uint32_t z,
                       std::uint32_t length) {
  std::uint8_t* const bytes = memory_.writable_bytes();
  const auto& [dest, first, second] = operands;
  const auto source = [bytes](const Operand& operand) -> Strided<const std::uint8_t> {
    if (operand.kind == Kind::scalar) return {reinterpret_cast<const std::uint8_t*>(&operand.value), 0};
    return {bytes + operand.value, std::ptrdiff_t{operand.stride} * operand.size};
  };
  kernel.loop(
      {{bytes + dest.value, std::ptrdiff_t{dest.stride} * dest.size}, source(first), source(second), z, length});
}

Pe::Outcome Pe::execute_vector(Context& context, const Instruction& in, Bits* r, bool ahead, Cycle& owed) {
  const VectorCall& call = image().image.vector_calls[in.imm];
  const auto index = static_cast<std::uint16_t>(value_of(call.index, r));
  Async async = resolved(call.options, r);
  std::array<Operand, 3> operands;
  std::array<std::uint8_t, 3> saving_dsrs{};  // their numbers, plus one
  std::uint32_t length = UINT32_MAX;
  bool takes_time = false;

  // Backwards, so that the destination's DSR has the last word.
  for (int i = 2; i >= 0; --i) {
    Operand& operand = operands[i];
    const Bits value = value_of(call.operands[i].value, r);
    operand.size = size_of(info(call.op).operands[i]);
    Descriptor descriptor = Descriptor::from_bits(value);
    switch (call.operands[i].kind) {
      case VectorOperand::Kind::pointer:
        operand.kind = Kind::linear;
        operand.value = static_cast<std::uint16_t>(value);
        continue;
      case VectorOperand::Kind::descriptor: break;
      case VectorOperand::Kind::dsr: {
        const Dsr& loaded = dsr(value);
        descriptor = loaded.descriptor;
        operand.phase = loaded.phase;
        if (loaded.async.enabled) merge(async, loaded.async);
        if (loaded.save_address) saving_dsrs[i] = value + 1;
        break;
      }
      default:
        if (i == 0) trap("the destination is a scalar");
        operand.value = static_cast<std::uint32_t>(value);
        continue;
    }
    const std::uint32_t own_length = resolve(descriptor, operand, i == 0, index);
    // Public kernels rely on a fabric output sending all of its sources, whatever its own extent says.
    if (i != 0 || operand.kind != Kind::fabric || length >= endless_length) length = std::min(length, own_length);
    takes_time |= !operand.in_memory();
  }
  if (length == UINT32_MAX) length = 1;
  // A DSR that is both destination and source moves on once.
  std::replace(saving_dsrs.begin() + 1, saving_dsrs.end(), saving_dsrs[0], std::uint8_t{0});

  Bits z = value_of(call.operands[3].value, r);
  std::uint64_t reads = 0;
  if (call.operands[3].kind == VectorOperand::Kind::pointer) {
    const unsigned size = size_of(info(call.op).operands[3]);
    reads = memory_.check(z, size);
    z = memory_.read_element(z, size);
  }

  const VectorKernel& kernel = context.setup.kernels[static_cast<unsigned>(call.op)];
  if (takes_time) {
    if (ahead) return Outcome::catch_up;
    // The operation's own .ut_id is that of its DSDs, and the destination's outranks that of a source's DSR.
    if (call.options.names_microthread && call.operands[0].kind == VectorOperand::Kind::descriptor &&
        operands[0].kind == Kind::fabric) {
      async.microthread = resolved(call.options, r).microthread;
    }
    VectorRun run{.length = length,
                  .operands = operands,
                  .z = static_cast<std::uint32_t>(z),
                  .kernel = &kernel,
                  .async = async,
                  .saving_dsrs = saving_dsrs};
    begin_run(context, run, info(call.op).formula == Formula::copy);
    if (async.enabled) owed += context.costs.microthread_start;
  } else {
    if (info(call.op).source_count() == 1 && overruns_in_place(operands[0], operands[1], length)) [[unlikely]] {
      if (ahead) return Outcome::catch_up;
      length = cut_short(context, operands[0]);
    }
    reads |= check_bounds(operands[1], length) | check_bounds(operands[2], length);
    const bool acts = async.on_done.kind != TaskAction::Kind::none;
    if ((shared(reads, check_bounds(operands[0], length)) || acts) && ahead) return Outcome::catch_up;
    if (std::ranges::any_of(operands, [](const Operand& operand) { return operand.kind > Kind::linear; })) {
      VectorRun run{.length = length, .operands = operands, .z = static_cast<std::uint32_t>(z), .kernel = &kernel};
      run_elements(context, run, length);
    } else if (length != 0) {
      run_in_memory(kernel, operands, z, length);
    }
    const unsigned width = simd_width(context.costs, call.op, operands);
    owed += (length + width - 1) / width;
    if (acts) apply(async.on_done);
  }

  for (std::size_t i = 0; i < 3; ++i) {
    if (saving_dsrs[i] != 0) save_address(dsrs_[saving_dsrs[i] - 1], operands[i], length);
  }
  if (in.a != 0) r[in.a] = 1;
  return Outcome::done;
}

// One element of a DSD, which is how @map sees its operands.
Pe::Outcome Pe::execute_element(Context& context, const Instruction& in, Bits* r, bool ahead) {
  const bool writes = in.op == Op::write_element;
  const auto element = static_cast<std::uint32_t>(r[in.c] + in.imm);
  Operand operand;
  operand.size = size_of(in.type) == 4 ? 4 : 2;
  const std::uint32_t length = resolve(Descriptor::from_bits(r[in.b]), operand, writes, 0);

  if (!operand.in_memory()) {
    if (ahead) return Outcome::catch_up;
    operand.flags &= ~(Descriptor::packed | (element + 1 < length ? Descriptor::advance_switch : 0));
    const VectorOp move = operand.size == 4 ? VectorOp::mov32 : VectorOp::mov16;
    VectorRun run{.length = 1, .kernel = &context.setup.kernels[static_cast<unsigned>(move)]};
    run.operands[writes ? 0 : 1] = operand;
    run.operands[writes ? 1 : 0].value = r[in.a];
    begin_run(context, run, false);
    return Outcome::done;
  }

  if (element >= length) trap("element {} is past the end of a DSD that has {}", element, length);
  const auto address = static_cast<std::int64_t>(address_of(operand, element));
  const std::uint64_t region = memory_.check(operand.value, address, address + operand.size);
  if (ahead && shared(region, writes ? region : 0)) return Outcome::catch_up;
  if (writes) {
    memory_.write_element(address, operand.size, r[in.a]);
  } else {
    r[in.a] = wrap(in.type, memory_.read_element(address, operand.size));
  }
  return Outcome::done;
}

}  // namespace tickmesh::sim
