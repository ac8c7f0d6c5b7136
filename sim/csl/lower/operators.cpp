#include "sim/csl/lower/operators.h"

#include <cmath>

#include "sim/csl/lower/convert.h"
#include "sim/csl/values/problem.h"
#include "sim/program/arithmetic.h"

namespace tickmesh::csl {
namespace {

using sim::Op;

// The binary operators are declared in the bytecode's order.
constexpr Op op_of(Operator op) { return static_cast<Op>(static_cast<int>(op) - static_cast<int>(Operator::add)); }
static_assert(op_of(Operator::add) == Op::add && op_of(Operator::shift_left) == Op::shift_left &&
              op_of(Operator::greater_equal) == Op::greater_equal);

[[noreturn]] void refuse(Operator op, const Type& type) {
  throw Problem("'{}' does not apply to '{}'", spelling(op), type);
}

Integer unbounded(Operator op, Integer x, Integer y) {
  constexpr int bits = 127;
  Integer result = 0;
  bool overflows = false;
  switch (op) {
    case Operator::add: overflows = __builtin_add_overflow(x, y, &result); break;
    case Operator::subtract: overflows = __builtin_sub_overflow(x, y, &result); break;
    case Operator::multiply: overflows = __builtin_mul_overflow(x, y, &result); break;
    case Operator::divide:
    case Operator::remainder:
      if (y == 0) throw Problem("division by zero");
      if (y == -1) return op == Operator::divide ? unbounded(Operator::subtract, 0, x) : 0;
      return op == Operator::divide ? x / y : x % y;
    case Operator::bit_and: return x & y;
    case Operator::bit_or: return x | y;
    case Operator::bit_xor: return x ^ y;
    case Operator::shift_right: return x >> std::min<Integer>(y, bits);
    default: overflows = x != 0 && (y >= bits || __builtin_mul_overflow(x, Integer{1} << y, &result));
  }
  if (overflows) throw Problem("compile-time integers are limited to 128 bits");
  return result;
}

double exact(Operator op, double x, double y) {
  if (op == Operator::divide && y == 0) throw Problem("division by zero");
  const double result = op == Operator::add        ? x + y
                        : op == Operator::subtract ? x - y
                        : op == Operator::multiply ? x * y
                                                   : x / y;
  if (std::isnan(result)) throw Problem("the result is not a number");
  return result;
}

Value shift(Emitter& emitter, Operator op, const Value& left, const Value& right) {
  if (!left.type->is_integer()) refuse(op, *left.type);
  if (!right.type->is_integer() || (right.is_known() ? right.bits < 0 : right.type->is_signed)) {
    throw Problem("the amount of a shift must be an unsigned integer, not a '{}'{}", *right.type,
                  right.bits < 0 ? " below zero" : "");
  }
  if (left.is(TypeKind::integer)) {
    const Value amount = right.is_known() ? Value{emitter.types.u16, std::min<Integer>(right.bits, 64)} : right;
    return apply(emitter, op_of(op), left, amount);
  }
  if (!right.is_known()) return apply(emitter, op_of(op), coerce(emitter, left, right.type), right);
  const Integer result = unbounded(op, left.bits, right.bits);
  return {right.type->holds(result) ? right.type : left.type, result};
}

// Both have one type.
Value same_types(Emitter& emitter, Operator op, const Value& left, const Value& right) {
  const Type& type = *left.type;
  const auto truth = [&](bool holds) { return Value{emitter.types.boolean, holds ? 1 : 0}; };
  if (type.is(TypeKind::integer)) return apply(emitter, op_of(op), left, right);
  if (type.is(TypeKind::comptime_int)) {
    if (is_comparison(op)) return truth(sim::detail::compare<Integer>(op_of(op), left.bits, right.bits));
    return {&type, unbounded(op, left.bits, right.bits)};
  }
  if (type.is_float() && (is_comparison(op) || op <= Operator::divide)) {
    if (!type.comptime_only) return apply(emitter, op_of(op), left, right);
    if (is_comparison(op)) return truth(sim::detail::compare(op_of(op), left.real(), right.real()));
    return Value::of_float(&type, exact(op, left.real(), right.real()));
  }
  const bool has_identity =
      type.is(TypeKind::string) || type.is(TypeKind::type) || (type.is_scalar() && !type.is(TypeKind::descriptor));
  if (!has_identity || (op != Operator::equal && op != Operator::not_equal)) refuse(op, type);
  if (left.is_known() && right.is_known()) return truth((left == right) == (op == Operator::equal));
  return apply(emitter, op_of(op), left, right);
}

}  // namespace

Value apply(Emitter& emitter, Op op, const Value& left, const Value& right) {
  const Type* type = left.type;
  const Type* result = sim::is_comparison(op) ? emitter.types.boolean : type;
  const auto y = static_cast<sim::Bits>(right.bits);
  if (right.is_known() && sim::divides_by_zero(op, type->machine, y)) throw Problem("division by zero");
  if (left.is_known() && right.is_known()) {
    return Value::of_bits(result, sim::evaluate(op, type->machine, static_cast<sim::Bits>(left.bits), y));
  }
  std::vector<code::Operand> inputs{emitter.operand(right)};
  if (code::format_of(op).fields.size() == 2) inputs.insert(inputs.begin(), emitter.operand(left));
  return narrowed(emitter, emitter.compute(result, op, type->machine, std::move(inputs)));
}

Value unary(Emitter& emitter, Operator op, const Value& operand) {
  const Type* type = operand.type;
  if (op == Operator::logical_not && type->is(TypeKind::boolean)) return apply(emitter, Op::equal, operand, {type});
  if (op == Operator::bit_not && type->is(TypeKind::integer)) {
    return apply(emitter, Op::bit_xor, operand, Value::of_bits(type, -1));
  }
  if (op != Operator::negate || (!type->is_integer() && !type->is_float())) refuse(op, *type);
  if (type->is(TypeKind::comptime_int)) return {type, unbounded(Operator::subtract, 0, operand.bits)};
  if (type->comptime_only) return Value::of_float(type, -operand.real());
  return apply(emitter, Op::negate, operand, operand);
}

Value binary(Emitter& emitter, Operator op, const Value& left, const Value& right) {
  if (is_shift(op)) return shift(emitter, op, left, right);
  if (left.type == right.type) return same_types(emitter, op, left, right);
  if (is_comparison(op) && left.is_known() && right.is_known() && left.type->is_integer() && right.type->is_integer()) {
    return same_types(emitter, op, retyped(left, emitter.types.comptime_int), right);
  }
  const Type* type = common_type(emitter.types, left, right);
  if (type == nullptr) {
    throw Problem("'{}' needs operands of one type, but has '{}' and '{}'", spelling(op), *left.type, *right.type);
  }
  // Were one of them not known, the other's type would be the common one, and the result would differ.
  const bool are_known =
      left.is(TypeKind::integer) && right.is(TypeKind::integer) && left.is_known() && right.is_known();
  if (are_known && op <= Operator::multiply && !(type->holds_all_of(*left.type) && type->holds_all_of(*right.type)) &&
      !type->holds(unbounded(op, left.bits, right.bits))) {
    throw Problem("'{}' of a '{}' and a '{}' wraps; convert one with @as", spelling(op), *left.type, *right.type);
  }
  return same_types(emitter, op, coerce(emitter, left, type), coerce(emitter, right, type));
}

}  // namespace tickmesh::csl
