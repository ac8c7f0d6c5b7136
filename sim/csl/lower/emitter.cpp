#include "sim/csl/lower/emitter.h"

#include <algorithm>

#include "sim/csl/values/problem.h"

namespace tickmesh::csl {
namespace {

using code::Operand;
using sim::Op;

// A known aggregate with more scalars than this is copied from memory.
constexpr std::uint64_t max_separate_stores = 4;

void require_run_time_type(const Type& type) {
  if (!type.comptime_only) return;
  const bool is_number = type.is_integer() || type.is(TypeKind::comptime_float);
  throw Problem("a '{}' exists only at compile time{}", type,
                is_number ? "; give the value a type, as in @as(i16, 1)" : "");
}

}  // namespace

const Value& require_known(const Value& value) {
  if (!value.is_known()) throw Problem("this '{}' must be known at compile time", *value.type);
  return value;
}

const Value& require_value(const Value& value) {
  if (!value.returns()) throw Problem("this expression never gives a value");
  return value;
}

const Type* require_variable_type(const Type* type) {
  if (!type->comptime_only) return type;
  throw Problem("a variable cannot be a '{}', which exists only at compile time; give it a type or make it const",
                *type);
}

code::Builder& Emitter::code() const {
  if (builder == nullptr) throw Problem("this cannot be evaluated at compile time");
  return *builder;
}

Operand Emitter::operand(const Value& scalar) const {
  require_run_time_type(*scalar.type);
  if (!scalar.is_known()) return {scalar.reg};
  return Operand::constant(linker != nullptr ? linker->bits_of(scalar) : static_cast<std::int64_t>(scalar.bits));
}

Value Emitter::compute(const Type* result, Op op, sim::Type machine, std::vector<Operand> inputs) const {
  return Value::in_register(result, code().compute(op, machine, std::move(inputs)));
}

Operand Emitter::base_of(Address address) const {
  const bool is_placed = address.object != nullptr && linker != nullptr;
  return {address.base, address.offset + (is_placed ? linker->address_of(*address.object) : 0)};
}

Operand Emitter::operand(Address address) const {
  const Operand base = base_of(address);
  if (base.reg == 0 || base.imm == 0) return base;
  return {code().compute(Op::add, sim::Type::u16, {{base.reg}, Operand::constant(base.imm)})};
}

Value Emitter::pointer(const Type* pointer_type, const Type* target, Address address) const {
  if (address.is_known()) return {pointer_type, address.offset, address.object};
  Operand sum = operand(address);
  if (address.index != 0) {
    const code::Reg bytes =
        code().compute(Op::multiply, sim::Type::u16, {{address.index}, Operand::constant(target->size)});
    sum = {code().compute(Op::add, sim::Type::u16, {{bytes}, sum})};
  }
  return Value::in_register(pointer_type, sum.reg);
}

Value Emitter::load(const Type* type, Address address) {
  const Object* object = address.object;
  if (object != nullptr && address.is_known() && (object->is_const || (object->is_comptime && builder == nullptr))) {
    effects += object->is_const ? 0 : 1;
    if (const Value* part = find_part(object->value, address.offset, type)) return *part;
  }
  if (builder == nullptr && object != nullptr && !object->is_comptime && !object->is_const) {
    throw Problem("'{}' is a variable, so its value is not known at compile time", object->name);
  }
  require_run_time_type(*type);
  if (type->is_scalar()) return compute(type, Op::load, type->machine, {base_of(address), {address.index}});
  if (type->size == 0) return Value::zero(types, type);
  return Value::in_memory(type, address.base, object, address.offset);
}

void Emitter::store(Address address, const Value& value) {
  const Type& type = *value.type;
  if (builder == nullptr && address.object != nullptr) {
    Object& object = *address.object;
    if (!object.is_comptime) throw Problem("'{}' is a global, so it cannot be changed at compile time", object.name);
    Value* part = find_mutable_part(object.value, address.offset, &type);
    if (part == nullptr) throw Problem("this store is outside '{}'", object.name);
    *part = require_known(value);
    ++effects;
    return;
  }
  require_run_time_type(type);
  if (type.is_scalar())
    return code().perform(Op::store, type.machine, {base_of(address), {address.index}, operand(value)});
  if (type.size == 0) return;
  if (value.form != Form::in_memory && type.is(TypeKind::array) && value.parts->items().size() == 1) {
    return fill(address, value);
  }
  if (value.form == Form::in_memory || (value.is_known() && type.leaves > max_separate_stores)) {
    return copy(address, locate(value), type.size);
  }
  for (std::size_t i = 0; i < type.count; ++i) store(address.plus(type.offset_of(i)), value.part(i));
}

void Emitter::copy(Address to, Address from, std::uint32_t bytes) const {
  code().perform(Op::copy_bytes, sim::Type::u16, {operand(to), operand(from)}, bytes);
}

// Doubles the filled part with each copy, so that a large array of zeros needs no constant as large.
void Emitter::fill(Address address, const Value& array) {
  const Type& type = *array.type;
  const auto stored = static_cast<std::uint32_t>(std::min<std::uint64_t>(type.count, max_separate_stores));
  for (std::size_t i = 0; i < stored; ++i) store(address.plus(type.offset_of(i)), array.part(0));
  for (std::uint32_t done = stored * type.element->size; done < type.size; done *= 2) {
    copy(address.plus(done), address, std::min(done, type.size - done));
  }
}

Value Emitter::part(const Value& aggregate, std::size_t i) {
  if (aggregate.form != Form::in_memory) return aggregate.part(i);
  return load(aggregate.type->part(i), Address::of(aggregate).plus(aggregate.type->offset_of(i)));
}

Address Emitter::allocate(const Type* type, std::uint32_t alignment) const {
  require_run_time_type(*type);
  return {code().allocate(type->size, std::max({alignment, type->alignment, 2U}))};
}

Address Emitter::locate(const Value& value) {
  require_run_time_type(*value.type);
  if (value.form == Form::in_memory) return Address::of(value);
  if (value.is_known() && linker != nullptr) return {.object = &linker->constant(value)};
  const Address address = allocate(value.type);
  if (!value.is_known()) store(address, value);
  return address;
}

Value Emitter::pass(const Value& value) {
  constexpr std::uint32_t largest_copy = 256;
  return value.form == Form::in_memory && value.type->size > largest_copy ? value : snapshot(value);
}

Value Emitter::snapshot(const Value& value) {
  if (value.form == Form::in_parts) {
    std::vector<Value> parts;
    for (const Value& part : value.parts->items()) parts.push_back(snapshot(part));
    return Value::of_parts(value.type, std::move(parts));
  }
  if (value.form != Form::in_memory) return value;
  const Address address = allocate(value.type);
  store(address, value);
  return load(value.type, address);
}

}  // namespace tickmesh::csl
