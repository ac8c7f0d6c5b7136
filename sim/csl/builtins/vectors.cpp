#include "sim/csl/builtins/vectors.h"

#include <algorithm>
#include <array>

#include "sim/csl/builtins/dsrs.h"
#include "sim/csl/builtins/tasks.h"
#include "sim/csl/lower/convert.h"
#include "sim/csl/lower/operators.h"

namespace tickmesh::csl {
namespace {

using code::Operand;
using sim::Op;
using OperandKind = sim::VectorOperand::Kind;

sim::TaskAction::Kind read_action(const Call& call, const Options& options, std::vector<Operand>& inputs) {
  using Kind = sim::TaskAction::Kind;
  if (options.has("activate") && options.has("unblock"))
    throw Problem("an operation can .activate or .unblock, not both");
  const Kind kind = options.has("activate") ? Kind::activate : options.has("unblock") ? Kind::unblock : Kind::none;
  inputs.push_back(kind == Kind::none
                       ? Operand{}
                       : options.with(kind == Kind::activate ? "activate" : "unblock", [&](const Value& task) {
                           return call.emitter.operand(
                               (kind == Kind::activate ? activatable_id : blockable_id)(call.evaluator, task));
                         }));
  return kind;
}

Value scalar_operand(Emitter& emitter, const Value& value, sim::Element element) {
  Types& types = emitter.types;
  if (element == sim::Element::half || element == sim::Element::single) {
    return coerce(emitter, value, element == sim::Element::half ? types.half : types.f32);
  }
  const unsigned bits = 8 * sim::size_of(element);
  if (value.type->is_scalar() && value.type->width == bits && !value.is(TypeKind::pointer)) return value;
  return coerce(emitter, value, types.integer(value.is_known() ? value.bits < 0 : value.type->is_signed, bits));
}

OperandKind read_operand(const Call& call, const Value& value, sim::Element element, bool is_destination,
                         std::vector<Operand>& inputs) {
  Emitter& emitter = call.emitter;
  if (is_destination && value.is(TypeKind::descriptor) && value.object() != nullptr && value.object()->is_const) {
    call.evaluator.compilation.warn(
        call.node.where, fmt::format("'{}' is a constant, so reading it with a known index will not show this write",
                                     value.object()->name));
  }
  if (is_vector(value)) {
    if (!(is_destination ? can_write : can_read)(call.types, value.type)) {
      throw Problem("a '{}' cannot be {}", *value.type, is_destination ? "the destination" : "a source");
    }
    inputs.push_back(emitter.operand(value.type->is_dsr() ? number_of_dsr(emitter, value) : value));
    return value.type->is_dsr() ? OperandKind::dsr : OperandKind::descriptor;
  }
  if (!is_destination) {
    inputs.push_back(emitter.operand(scalar_operand(emitter, value, element)));
    return OperandKind::scalar;
  }
  if (!value.is(TypeKind::pointer) || value.type->element->size != sim::size_of(element)) {
    throw Problem("the destination is a DSD, a DSR or a pointer to a {}-bit scalar, not '{}'",
                  8 * sim::size_of(element), *value.type);
  }
  inputs.push_back(emitter.operand(value));
  return OperandKind::pointer;
}

// `inputs` has the operands. Only a FIFO can make the result false.
Value emit_operation(const Call& call, sim::VectorCall entry, std::vector<Operand> inputs, const Options& options,
                     bool has_fifo) {
  Emitter& emitter = call.emitter;
  const auto index = [&](const Value& value) {
    return emitter.operand(scalar_operand(emitter, value, sim::Element::int16));
  };
  inputs.resize(entry.operands.size());
  inputs.push_back(options.has("index") ? options.with("index", index) : Operand{});
  entry.options = read_async(call, options, inputs);

  std::vector<sim::VectorCall>& entries = call.tile().unit.vector_calls;
  const auto number = static_cast<std::int64_t>(entries.size());
  entries.push_back(entry);
  if (has_fifo) {
    return Value::in_register(call.types.boolean,
                              emitter.code().compute(Op::vector, sim::Type::u16, std::move(inputs), number));
  }
  emitter.code().perform(Op::vector, sim::Type::u16, std::move(inputs), number);
  return call.truth(true);
}

Value vector_operation(Call& call) {
  const Types& types = call.types;
  sim::VectorCall entry;
  entry.op = static_cast<sim::VectorOp>(call.builtin.variant);
  const sim::VectorOpInfo& info = sim::info(entry.op);
  const std::size_t count = info.source_count() + 1;
  std::array<std::size_t, 4> order{0, 1, 2, 3};
  // @faddhs takes its 16-bit scalar on either side, and the PE wants it second.
  if (entry.op == sim::VectorOp::faddhs && !is_vector(call[1]) && is_vector(call[0])) std::swap(order[1], order[2]);

  std::vector<Operand> inputs;
  int fabric_inputs = 0;
  bool has_fifo = false;
  for (std::size_t i = 0; i < count; ++i) {
    call.with(order[i], [&](const Value& value) {
      if (i == 3 && is_vector(value)) throw Problem("the last operand of {} is a scalar", call.builtin.name);
      entry.operands[i].kind = read_operand(call, value, info.operands[i], i == 0, inputs);
      fabric_inputs += value.type == types.fabin ? 1 : 0;
      const bool is_fifo =
          value.type == types.fifo || value.type == types.dsr_fifo_dest || value.type == types.dsr_fifo_src1;
      if (is_fifo && i == 1 && count > 2) throw Problem("a FIFO cannot be the first of several sources");
      has_fifo = has_fifo || is_fifo;
    });
  }
  if (entry.operands[0].kind == OperandKind::pointer && count == 3 && is_vector(call[1]) && !is_vector(call[2])) {
    call.evaluator.compilation.warn(call.node.where,
                                    "this keeps only the last result; to reduce, put the scalar before the DSD");
  }
  // With a scalar on both sides, as in @fadds(&sum, sum, dsd), the operation reduces into the destination.
  if (entry.operands[0].kind == OperandKind::pointer && entry.operands[1].kind == OperandKind::scalar && count > 2 &&
      is_vector(call[2])) {
    call.emitter.store(Address::of(call[0]), scalar_operand(call.emitter, call[1], info.operands[1]));
    entry.operands[1].kind = OperandKind::pointer;
    inputs[1] = inputs[0];
  }
  if (fabric_inputs > 1 && call.is_wse3()) throw Problem("on a WSE-3, an operation has at most one fabin_dsd");
  const Options options(call.emitter, call.struct_or_empty(count),
                        {"async", "activate", "unblock", "on_control", "priority", "ut_id", "index"});
  return emit_operation(call, entry, std::move(inputs), options, has_fifo);
}

// A move of the control wavelets alone, to a variable that nothing reads.
Value drop_data(Call& call) {
  Emitter& emitter = call.emitter;
  const Types& types = call.types;
  const bool in_dsr = call[0].type == types.dsr_src1;
  const Options options(emitter, call.struct_or_empty(1), {"async", "activate", "unblock", "priority", "ut_id"});
  if (!options.flag("async")) throw Problem("@dfilt needs .async = true");
  const Value source = in_dsr ? read_dsr(emitter, call[0]) : call.as(0, types.fabin);
  const Value dropping =
      apply(emitter, Op::bit_or, source, {source.type, sim::Descriptor{.tag = sim::Descriptor::drops_data}.bits()});
  if (in_dsr) write_dsr(emitter, call[0], dropping);

  Object& sink = call.tile().dropped_wavelet = {"(dropped wavelet)", types.u32, {types.u32}};
  sim::VectorCall entry;
  entry.op = sim::VectorOp::mov32;
  std::vector<Operand> inputs;
  entry.operands[0].kind =
      read_operand(call, {call.types.pointer(types.u32, false), 0, &sink}, sim::Element::int32, true, inputs);
  entry.operands[1].kind = read_operand(call, in_dsr ? call[0] : dropping, sim::Element::int32, false, inputs);
  Value result = emit_operation(call, entry, std::move(inputs), options, false);
  if (in_dsr) write_dsr(emitter, call[0], source);
  return result;
}

}  // namespace

sim::AsyncOptions read_async(const Call& call, const Options& options, std::vector<Operand>& inputs) {
  sim::AsyncOptions async;
  async.async = options.flag("async");
  async.priority = options.priority();
  async.on_done.kind = read_action(call, options, inputs);
  if (options.has("on_control")) {
    options.with("on_control", [&](const Value& value) {
      const Options on_control(call.emitter, value, {"terminate", "activate", "unblock"});
      async.on_control.kind = read_action(call, on_control, inputs);
      async.ends_on_control = on_control.flag("terminate") || async.on_control.kind != sim::TaskAction::Kind::none;
    });
  } else {
    inputs.emplace_back();
  }
  async.names_microthread = options.has("ut_id");
  if (async.names_microthread) call.require_wse3(".ut_id");
  inputs.push_back(async.names_microthread ? call.emitter.operand(options.get("ut_id", call.types.ut_id)) : Operand{});
  return async;
}

std::span<const Builtin> vector_builtins() {
  static const auto names = [] {
    std::array<std::string, sim::vector_ops.size()> spelled;
    std::ranges::transform(sim::vector_ops, spelled.begin(), [](const auto& op) { return "@" + std::string(op.name); });
    return spelled;
  }();
  static const auto table = [] {
    std::vector<Builtin> rows{{"@dfilt", 2, 2, Allowed::at_run_time, drop_data}};
    for (std::size_t op = 0; op < names.size(); ++op) {
      const auto operands = static_cast<int>(sim::vector_ops[op].source_count()) + 1;
      rows.push_back({names[op], operands, operands + 1, Allowed::at_run_time, vector_operation, static_cast<int>(op)});
    }
    return rows;
  }();
  return table;
}

}  // namespace tickmesh::csl
