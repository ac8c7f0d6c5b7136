// @map: a loop that calls a function on each element of its DSDs.
#include <algorithm>
#include <array>

#include "sim/csl/builtins/descriptors.h"
#include "sim/csl/builtins/dsrs.h"
#include "sim/csl/builtins/vectors.h"
#include "sim/csl/lower/convert.h"
#include "sim/csl/lower/operators.h"

namespace tickmesh::csl {
namespace {

using sim::Op;

// The DSD of one of @map's operands.
Value mapped_descriptor(const Call& call, const Value& vector, const Type& element, bool is_output) {
  if (vector.type == call.types.fifo || !(is_output ? can_write : can_read)(call.types, vector.type)) {
    throw Problem("a '{}' cannot be {} of @map", *vector.type, is_output ? "the output" : "an input");
  }
  require_element(element);
  return vector.type->is_dsr() ? read_dsr(call.emitter, vector) : vector;
}

Value length_of(const Call& call, const Value& descriptor) {
  if (descriptor.is_known() && descriptor.type != call.types.mem4d) {
    return {call.types.u16, sim::Descriptor::from_bits(static_cast<std::uint64_t>(descriptor.bits)).extent};
  }
  return call.emitter.compute(call.types.u16, Op::length, sim::Type::u16, {call.emitter.operand(descriptor)});
}

Value map(Call& call) {
  Emitter& emitter = call.emitter;
  code::Builder& code = emitter.code();
  const Type& callback = call[0].type->points_to(TypeKind::function) ? *call[0].type->element : *call[0].type;
  if (!callback.is(TypeKind::function) || callback.element == nullptr)
    throw Problem("@map needs a function that is not generic");
  const bool has_output = callback.element != call.types.nothing;
  const std::size_t count = callback.count + (has_output ? 1 : 0);
  if (call.size() - 1 != count)
    throw Problem("@map needs {} operands for this function, not {}", count, call.size() - 1);
  std::vector<Value> operands;
  std::vector<Value> lengths;
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_output = i == callback.count;
    const Type* element = is_output ? callback.element : callback.fields[i].type;
    operands.push_back(call.with(i + 1, [&](const Value& value) {
      if (is_vector(value)) return mapped_descriptor(call, value, *element, is_output);
      return emitter.pass(coerce(emitter, value, is_output ? call.types.pointer(element, false) : element));
    }));
    if (is_vector(call[i + 1])) lengths.push_back(length_of(call, operands.back()));
  }
  if (lengths.empty()) throw Problem("@map needs a DSD or a DSR");

  const Value index = Value::in_register(call.types.u16, code.new_register());
  const code::BlockId head = code.new_block();
  const code::BlockId after = code.new_block();
  code.assign(index.reg, {});
  code.jump(head);
  code.resume(head);
  lengths.erase(std::unique(lengths.begin(), lengths.end()), lengths.end());
  for (const Value& length : lengths) {
    const code::BlockId next = code.new_block();
    code.branch({apply(emitter, Op::less, index, length).reg}, next, after);
    code.resume(next);
  }
  std::vector<Value> arguments(operands.begin(), operands.begin() + callback.count);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type* type = callback.fields[i].type;
    if (is_vector(call[i + 1]))
      arguments[i] =
          emitter.compute(type, Op::read_element, type->machine, {emitter.operand(operands[i]), {index.reg}});
  }
  const Value result = require_value(call.evaluator.call(call[0], std::move(arguments), call.node));
  if (has_output && is_vector(call[count])) {
    code.perform(Op::write_element, result.type->machine,
                 {emitter.operand(operands.back()), {index.reg}, emitter.operand(result)});
  } else if (has_output) {
    emitter.store(Address::of(operands.back()), result);
  }
  code.assign(index.reg, {apply(emitter, Op::add, index, {call.types.u16, 1}).reg});
  code.jump(head);
  code.resume(after);
  return call.nothing();
}

}  // namespace

std::span<const Builtin> map_builtins() {
  using enum Allowed;
  static constexpr auto table = std::to_array<Builtin>({
      {"@map", 2, Builtin::many, at_run_time, map},
  });
  return table;
}

}  // namespace tickmesh::csl
