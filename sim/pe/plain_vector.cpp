// A shortcut for most DSD operations: those with no options, whose operands are scalars or mem1d vectors. It leaves any
// that would trap, warn or wait to vector_start.cpp.
#include <algorithm>

#include "sim/pe/pe.h"

namespace tickmesh::sim {
namespace {

// Where an operand's elements are.
struct Line {
  std::int64_t address = 0;
  std::int64_t stride = 0;
  std::uint32_t scalar = 0;
};

constexpr std::uint16_t plain_tag = Descriptor::make_tag(Descriptor::Kind::mem1d);

}  // namespace

PlainCall::PlainCall(const VectorCall& call, const Costs& costs)
    : op(call.op), simd_width(costs.simd_widths[static_cast<unsigned>(info(op).simd)]) {
  using enum VectorOperand::Kind;
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    constants[i] = call.operands[i].value.imm;
    registers[i] = call.operands[i].value.reg;
  }
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    kinds[i] = call.operands[i].kind == none ? scalar : call.operands[i].kind;
    sizes[i] = size_of(info(op).operands[i]);
  }
  const bool unary = info(op).source_count() == 1;
  if (!call.options.empty() || kinds[0] == scalar || call.operands[3].kind == pointer || (unary && kinds[2] != scalar))
    return;
  const bool dense = std::all_of(kinds.begin(), kinds.end() - (unary ? 1 : 0),
                                 [](VectorOperand::Kind kind) { return kind == descriptor || kind == dsr; });
  form = dense ? (unary ? Form::dense_unary : Form::dense_binary) : (unary ? Form::unary : Form::binary);
}

// If `dense`, the operands are all vectors with a stride of one; and if they prove not to be, it starts over.
template <unsigned operand_count, bool dense>
[[gnu::noinline]] Cycle Pe::run_plain(const Context& context, const PlainCall& call, const Bits* r, bool ahead) {
  std::array<Line, 3> lines;
  std::array<Dsr*, 3> saving{};
  std::uint32_t length = UINT32_MAX;
#pragma GCC unroll 3
  for (unsigned i = 0; i < operand_count; ++i) {
    const VectorOperand::Kind kind = call.kinds[i];
    Bits value = r[call.registers[i]] + call.constants[i];
    if (!dense && (kind == VectorOperand::Kind::scalar || kind == VectorOperand::Kind::pointer)) {
      lines[i] = {static_cast<std::uint16_t>(value), 0, static_cast<std::uint32_t>(value)};
      continue;
    }
    if (kind == VectorOperand::Kind::dsr) {
      if (value >= dsrs_.size() || dsrs_[value].async.enabled) return not_plain;
      if (dsrs_[value].save_address) saving[i] = &dsrs_[value];
      value = dsrs_[value].descriptor.bits();
    }
    const Descriptor descriptor = Descriptor::from_bits(value);
    if (descriptor.tag != plain_tag) return not_plain;
    if (dense && descriptor.stride != 1) return run_plain<operand_count, false>(context, call, r, ahead);
    lines[i] = {descriptor.address, dense ? 1 : descriptor.stride};
    length = std::min<std::uint32_t>(length, descriptor.extent);
  }
  if (!dense && length == UINT32_MAX) length = 1;
  if (length == 0) return not_plain;

  std::array<std::uint64_t, 3> regions{};
  unsigned width = call.simd_width;
#pragma GCC unroll 3
  for (unsigned i = 0; i < operand_count; ++i) {
    if (!dense && call.kinds[i] == VectorOperand::Kind::scalar) continue;
    const Region region = memory_.region_at(lines[i].address);
    const std::int64_t reach = (length - 1) * lines[i].stride * call.sizes[i];
    const bool fits = lines[i].address + std::max<std::int64_t>(reach, 0) + call.sizes[i] <= region.end &&
                      (dense || lines[i].address + reach >= region.begin);
    if (!fits) return not_plain;
    regions[i] = region.bit;
    if (!dense) width = std::min(width, widest_for(static_cast<int>(lines[i].stride), i == 0));
  }
  if (ahead && shared(regions[1] | regions[2], regions[0])) return not_plain;

  std::uint8_t* const bytes = memory_.writable_bytes();
  const VectorKernel& kernel = context.setup.kernels[static_cast<unsigned>(call.op)];
  const auto z = static_cast<std::uint32_t>(r[call.registers[3]] + call.constants[3]);
  const auto is_apart = [&](unsigned i) {
    return regions[i] != regions[0] || (lines[i].address == lines[0].address && call.sizes[i] == call.sizes[0]);
  };
  if (dense && is_apart(1) && is_apart(2)) {
    kernel.dense(bytes + lines[0].address, bytes + lines[1].address, bytes + lines[2].address, z, length);
  } else {
    const std::array scalars{lines[1].scalar, lines[2].scalar};
    const auto source = [&](unsigned i) -> Strided<const std::uint8_t> {
      if (i >= operand_count || call.kinds[i] == VectorOperand::Kind::scalar)
        return {reinterpret_cast<const std::uint8_t*>(&scalars[i - 1]), 0};
      return {bytes + lines[i].address, lines[i].stride * call.sizes[i]};
    };
    kernel.loop({{bytes + lines[0].address, lines[0].stride * call.sizes[0]}, source(1), source(2), z, length});
  }

#pragma GCC unroll 3
  for (unsigned i = 0; i < operand_count; ++i) {
    // A DSR that is both destination and source moves on once.
    if (saving[i] != nullptr && (i == 0 || saving[i] != saving[0]))
      saving[i]->descriptor.address += length * lines[i].stride * call.sizes[i];
  }
  return (length + width - 1) / width;
}

Cycle Pe::try_plain(const Context& context, const PlainCall& call, const Bits* r, bool ahead) {
  switch (call.form) {
    case PlainCall::Form::dense_unary: return run_plain<2, true>(context, call, r, ahead);
    case PlainCall::Form::dense_binary: return run_plain<3, true>(context, call, r, ahead);
    case PlainCall::Form::unary: return run_plain<2, false>(context, call, r, ahead);
    case PlainCall::Form::binary: return run_plain<3, false>(context, call, r, ahead);
    default: return not_plain;
  }
}

[[gnu::flatten]] bool Pe::try_plain_read(const Instruction& in, Bits* r, bool ahead) const {
  const Descriptor descriptor = Descriptor::from_bits(r[in.b]);
  const Bits element = r[in.c] + in.imm;
  if (descriptor.tag != plain_tag || element >= descriptor.extent) return false;
  const unsigned size = size_of(in.type) == 4 ? 4 : 2;
  const std::int64_t address = descriptor.address + static_cast<std::int64_t>(element) * descriptor.stride * size;
  const Region region = memory_.region_at(descriptor.address);
  if (!region.holds(address, address + size) || (ahead && shared(region.bit, 0))) return false;
  r[in.a] = wrap(in.type, memory_.read_element(address, size));
  return true;
}

}  // namespace tickmesh::sim
