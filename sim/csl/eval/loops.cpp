// Loops: run at compile time, unrolled, or compiled.
#include "sim/csl/eval/evaluator.h"
#include "sim/csl/lower/convert.h"
#include "sim/csl/lower/operators.h"

namespace tickmesh::csl {
namespace {

using sim::Op;

void bind_captures(Frame& frame, const Node& loop, Value element, Value index) {
  frame.slot(loop.declared[0]->slot) = {std::move(element)};
  if (loop.declared.size() > 1) frame.slot(loop.declared[1]->slot) = {std::move(index)};
}

// A type in which one more step cannot wrap past the end of the range.
const Type* counter_type(Types& types, const Value& step) {
  const Type* type = step.type;
  if (step.is_known() && (step.bits == 1 || step.bits == -1)) return type;
  return type->width <= 16 ? types.i32 : type->width <= 32 ? types.i64 : type;
}

Value is_before_end(Emitter& emitter, const Value& counter, const Value& stop, const Value& step) {
  if (step.is_known() || !step.type->is_signed)
    return apply(emitter, step.bits < 0 ? Op::greater : Op::less, counter, stop);
  // With a step of either sign, the end is ahead if it lies the way that the step goes.
  const Value is_falling = apply(emitter, Op::less, step, {step.type});
  const Value is_beyond = apply(emitter, Op::less, stop, counter);
  const Value is_towards = apply(emitter, Op::equal, is_falling, is_beyond);
  return apply(emitter, Op::bit_and, is_towards, apply(emitter, Op::not_equal, counter, stop));
}

}  // namespace

// Says whether the loop can come round again.
bool Evaluator::run_body(const Node& loop, Target& target) {
  step();
  Value end = evaluate(loop[1], types.nothing);
  if (target.continues.empty()) return end.returns();
  add_edge(target.continues, std::move(end));
  join(target.continues, types.nothing);
  target.continues.clear();
  return true;
}

Value Evaluator::while_loop(const Node& node) {
  Target target{&node, nullptr, frame_->targets};
  const Scoped inside(frame_->targets, &target);
  const auto repeat = [&] {
    return run_body(node, target) && (node.children[2] == nullptr || evaluate(node[2], types.nothing).returns());
  };
  if (emitter.builder == nullptr || node.is_inline) {
    bool goes_on = true;
    while (goes_on && evaluate_comptime(node[0], types.boolean).bits != 0) goes_on = repeat();
    if (goes_on) add_edge(target.breaks, nothing());
    return join(target.breaks, types.nothing);
  }
  const Scoped conditional(branch_depth_, branch_depth_ + 1);
  code::Builder& code = emitter.code();
  const code::BlockId head = code.new_block();
  code.jump(head);
  code.resume(head);
  const Value condition = evaluate_as(node[0], types.boolean);
  if (condition.is_known() && condition.bits == 0) {
    add_edge(target.breaks, nothing());
  } else {
    if (!condition.is_known()) target.breaks.push_back({fork(condition).second, nothing()});
    if (repeat()) code.jump(head);
  }
  return join(target.breaks, types.nothing);
}

Value Evaluator::for_loop(const Node& node) {
  const Place sequence = place(node[0]);
  const Type& type = sequence.type->is(TypeKind::any_struct) ? *read(sequence).type : *sequence.type;
  if (!type.is(TypeKind::array) && !type.is(TypeKind::range) && !type.is_tuple()) {
    throw Problem("a for loop needs an array or a range, not '{}'", type);
  }
  Target target{&node, nullptr, frame_->targets};
  const Scoped inside(frame_->targets, &target);
  if (emitter.builder == nullptr || node.is_inline || type.comptime_only || type.is_tuple()) {
    unroll(node, read(sequence), target);
  } else {
    emit_for(node, sequence, target);
  }
  return join(target.breaks, types.nothing);
}

void Evaluator::unroll(const Node& node, const Value& sequence, Target& target) {
  const bool is_range = sequence.is(TypeKind::range);
  Integer counter = is_range ? require_known(sequence).part(0).bits : 0;
  const Integer stop = is_range ? sequence.part(1).bits : sequence.type->count;
  const Integer step = is_range ? sequence.part(2).bits : 1;
  for (std::size_t i = 0; step > 0 ? counter < stop : counter > stop; ++i) {
    bind_captures(*frame_, node,
                  is_range ? Value{sequence.type->element, counter} : emitter.pass(emitter.part(sequence, i)),
                  {i <= UINT16_MAX ? types.u16 : types.u32, i});
    if (!run_body(node, target)) return;
    if (__builtin_add_overflow(counter, step, &counter)) break;
  }
  add_edge(target.breaks, nothing());
}

void Evaluator::emit_for(const Node& node, const Place& sequence, Target& target) {
  const Scoped conditional(branch_depth_, branch_depth_ + 1);
  code::Builder& code = emitter.code();
  const bool is_range = sequence.type->is(TypeKind::range);
  const Value range = is_range ? read(sequence)
                               : Value::of_parts(types.range(types.u16),
                                                 {{types.u16, 0}, {types.u16, sequence.type->count}, {types.u16, 1}});
  Address array = sequence.address;
  if (!is_range && sequence.kind != Place::Kind::in_memory) array = emitter.locate(read(sequence));
  const Value step = emitter.part(range, 2);
  const Type* wide = counter_type(types, step);
  const Value stop = retyped(emitter.part(range, 1), wide);
  const Value counter = Value::in_register(wide, code.new_register());
  const Value index = Value::in_register(types.u16, code.new_register());
  const bool has_index = node.declared.size() > 1;
  code.assign(counter.reg, emitter.operand(emitter.part(range, 0)));
  if (has_index) code.assign(index.reg, {});

  const code::BlockId head = code.new_block();
  code.jump(head);
  code.resume(head);
  target.breaks.push_back({fork(is_before_end(emitter, counter, stop, step)).second, nothing()});
  // The body sees the counters themselves, which change only after it.
  Value element = retyped(counter, step.type);
  if (!is_range) {
    const Type* type = sequence.type->element;
    array.index = counter.reg;
    element = emitter.load(type, type->is_scalar() ? array : Address::of(emitter.pointer(types.u16, type, array)));
  }
  bind_captures(*frame_, node, emitter.pass(element), index);
  if (!run_body(node, target)) return;
  if (has_index) code.assign(index.reg, {apply(emitter, Op::add, index, {types.u16, 1}).reg});
  code.assign(counter.reg, {apply(emitter, Op::add, counter, retyped(step, wide)).reg});
  code.jump(head);
}

}  // namespace tickmesh::csl
