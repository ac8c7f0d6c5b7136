// Variables, fields and elements: reading them, writing them and pointing to them.
#include <algorithm>

#include "sim/csl/eval/evaluator.h"
#include "sim/csl/limits.h"
#include "sim/csl/lower/convert.h"
#include "sim/csl/lower/operators.h"
#include "sim/csl/values/describe.h"

namespace tickmesh::csl {
namespace {

using sim::Op;

std::size_t cached_field(const Type& type, const Node& node, const std::string& name) {
  if (node.seen == &type) return node.found;
  const std::size_t index = field_index(type, name);
  if (node.kind == NodeKind::member) {
    node.seen = &type;
    node.found = index;
  }
  return index;
}

void check_bounds(const Value& index, std::uint32_t length, const Type& type) {
  if (index.bits < 0 || index.bits >= length) throw Problem("index {} is outside '{}'", describe(index), type);
}

Place in_memory(const Type* type, bool is_const, Address address) {
  return {.kind = Place::Kind::in_memory, .type = type, .is_const = is_const, .address = address};
}

Place holding(Place::Kind kind, const Value& value) { return {.kind = kind, .type = value.type, .value = value}; }

Place pointee(const Value& pointer) {
  if (!pointer.is(TypeKind::pointer)) throw Problem("expected a pointer, found '{}'", *pointer.type);
  const Type* target = pointer.type->element;
  if (target->is(TypeKind::function) || target->is(TypeKind::opaque))
    throw Problem("a '{}' cannot be followed", *pointer.type);
  return in_memory(target, pointer.type->is_const, Address::of(pointer));
}

Place part_place(Place whole, std::size_t i) {
  const Type& type = *whole.type;
  whole.type = type.part(i);
  if (type.is(TypeKind::packed)) {
    whole.packed = whole.packed != nullptr ? whole.packed : &type;
    whole.shift += type.offsets[i];
  } else if (whole.kind == Place::Kind::cell) {
    whole.cell = &whole.cell->mutable_part(i);
  } else if (whole.kind == Place::Kind::in_memory) {
    whole.address = whole.address.plus(type.offset_of(i));
  } else if (whole.value.form == Form::in_memory) {
    return in_memory(whole.type, true, Address::of(whole.value).plus(type.offset_of(i)));
  } else {
    return holding(whole.kind, whole.value.part(i));
  }
  return whole;
}

}  // namespace

Value Evaluator::local(const Slot& slot) {
  if (slot.kind == Slot::Kind::in_memory) return emitter.load(slot.type, Address::of(slot.value));
  if (slot.kind != Slot::Kind::in_register) return slot.value;
  return emitter.compute(slot.type, Op::move, slot.type->machine, {{slot.value.reg}});
}

Value Evaluator::member(const Value& object, const Node& node, const std::string& name) {
  switch (object.type->kind) {
    case TypeKind::module: return global_value(object.as_module(), member_index(object.as_module(), node, name));
    case TypeKind::pointer: return member(read(pointee(object)), node, name);
    case TypeKind::structure: return emitter.part(object, cached_field(*object.type, node, name));
    case TypeKind::packed: {
      const std::size_t i = cached_field(*object.type, node, name);
      return extract_bits(emitter, object, object.type->offsets[i], object.type->part(i));
    }
    default:
      if (!object.is(TypeKind::type) || !object.as_type()->is(TypeKind::enumeration)) {
        throw Problem("'{}' has no field '{}'", *object.type, name);
      }
      return {object.as_type(), object.as_type()->fields[cached_field(*object.as_type(), node, name)].value};
  }
}

Place Evaluator::place(const Node& node) {
  const Scoped deeper(depth_, depth_ + 1);
  return at(node.where, [&] {
    check_depth();
    return place_of_node(node);
  });
}

Place Evaluator::place_of_node(const Node& node) {
  switch (node.kind) {
    case NodeKind::local: {
      Slot& slot = frame_->slot(node.index);
      if (slot.kind == Slot::Kind::constant) return holding(Place::Kind::constant, slot.value);
      if (slot.kind == Slot::Kind::in_memory) return in_memory(slot.type, slot.is_const, Address::of(slot.value));
      if (slot.kind == Slot::Kind::in_register) return {Place::Kind::in_register, slot.type, false, slot.value};
      return {.kind = Place::Kind::cell, .type = slot.type, .is_const = false, .cell = &slot.value};
    }
    case NodeKind::global: return global_place(module(), static_cast<std::size_t>(node.index));
    case NodeKind::dereference: {
      const Value pointer = evaluate(node[0]);
      if (pointer.type->is_many) throw Problem("a '{}' is indexed, as in p[0], not dereferenced", *pointer.type);
      return pointee(pointer);
    }
    case NodeKind::member: return field_place(node, node.text);
    case NodeKind::subscript: {
      // The indices come first, because evaluating them could move a compile-time variable's parts.
      const std::vector<Value> where = indices(node);
      return element_place(place(node[0]), where, true);
    }
    default:
      if (node.is_field_builtin()) return field_place(node, evaluate_comptime(node[1], types.string).as_string());
      return holding(Place::Kind::temporary, evaluate(node));
  }
}

Place Evaluator::global_place(Module& module, std::size_t index) {
  Global& found = global(module, index);
  if (found.type->comptime_only) return holding(Place::Kind::constant, found.value);
  return in_memory(found.type, found.is_const, {.object = &found});
}

Place Evaluator::field_place(const Node& node, const std::string& name) {
  Place whole = place(node[0]);
  if (whole.type->is(TypeKind::pointer)) whole = pointee(read(whole));
  if (whole.type->is(TypeKind::any_struct)) whole.type = read(whole).type;
  if (whole.type->is(TypeKind::module)) {
    Module& module = read(whole).as_module();
    return global_place(module, member_index(module, node, name));
  }
  if (!whole.type->is(TypeKind::structure) && !whole.type->is(TypeKind::packed)) {
    return holding(Place::Kind::temporary, member(read(whole), node, name));
  }
  return part_place(whole, cached_field(*whole.type, node, name));
}

std::vector<Value> Evaluator::indices(const Node& node) {
  std::vector<Value> values;
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    values.push_back(evaluate(node[i], types.i16));
    if (!values.back().type->is_integer()) throw Problem("an index must be an integer, not '{}'", *values.back().type);
  }
  return values;
}

Value Evaluator::flatten(const Type& array, std::span<const Value> indices) {
  if (array.is_tuple() && indices.size() == 1) {
    check_bounds(require_known(indices[0]), array.count, array);
    return indices[0];
  }
  if (!array.is(TypeKind::array)) throw Problem("a '{}' cannot be indexed", array);
  if (indices.size() != array.dimensions.size()) {
    throw Problem("'{}' takes {} indices, not {}", array, array.dimensions.size(), indices.size());
  }
  Value flat;
  for (std::size_t d = 0; d < indices.size(); ++d) {
    if (indices[d].is_known()) check_bounds(indices[d], array.dimensions[d], array);
    if (indices.size() == 1) return indices[d];
    // Whatever is in a PE's memory can be counted in 16 bits.
    const Type* type = types.u16->holds(array.count) ? types.u16 : types.u32;
    const Value index = retyped(indices[d], type);
    flat = d == 0 ? index
                  : apply(emitter, Op::add, apply(emitter, Op::multiply, flat, {type, array.dimensions[d]}), index);
  }
  return flat;
}

Place Evaluator::element_place(Place array, std::span<const Value> indices, bool is_accessed) {
  const bool is_many = array.type->is_many;
  if (array.type->is(TypeKind::pointer)) array = pointee(read(array));
  if (array.type->is(TypeKind::any_struct)) array.type = read(array).type;
  if (is_many && indices.size() != 1) throw Problem("a pointer takes one index");
  const Value index = is_many ? indices[0] : flatten(*array.type, indices);
  const Type* element = is_many ? array.type : array.type->element;
  if (index.is_known() && !is_many) {
    if (!is_accessed && array.kind == Place::Kind::constant) array = pointee(address_of(array));
    return part_place(array, static_cast<std::size_t>(index.bits));
  }
  Address address = array.kind == Place::Kind::in_memory ? array.address : emitter.locate(read(array));
  const bool is_const = array.is_const || array.kind != Place::Kind::in_memory;
  if (index.is_known()) {
    address = address.plus(static_cast<std::int64_t>(coerce(emitter, index, types.i32).bits) * element->size);
    const bool is_outside =
        address.object != nullptr && (address.offset < 0 || address.offset >= address.object->type->size);
    if (is_accessed && is_outside) throw Problem("index {} is outside '{}'", describe(index), address.object->name);
    return in_memory(element, is_const, address);
  }
  // The PE keeps an indexed access inside its variable, which for a whole global array is check enough.
  const bool is_whole = address.object != nullptr && address.object->type == array.type && element->is_scalar();
  if (is_accessed && !is_many && !is_whole) {
    emitter.code().perform(Op::check_index, index.type->machine, {{index.reg}}, array.type->count);
  }
  address.index = index.reg;
  if (!element->is_scalar()) address = Address::of(emitter.pointer(types.u16, element, address));
  return in_memory(element, is_const, address);
}

// Reads `p.*` or `a[i]`.
Value Evaluator::access(const Node& node) {
  if (node.kind == NodeKind::dereference) return read(place_of_node(node));
  const std::vector<Value> where = indices(node);
  const bool is_known = std::ranges::all_of(where, &Value::is_known);
  return read(
      element_place(is_known ? holding(Place::Kind::temporary, evaluate(node[0])) : place(node[0]), where, true));
}

Value Evaluator::read(const Place& place) {
  const Type* type = place.packed != nullptr ? place.packed : place.type;
  const Value value = place.kind == Place::Kind::cell          ? *place.cell
                      : place.kind == Place::Kind::in_memory   ? emitter.load(type, place.address)
                      : place.kind == Place::Kind::in_register ? local({place.value, Slot::Kind::in_register, 0, type})
                                                               : place.value;
  return place.packed != nullptr ? extract_bits(emitter, value, place.shift, place.type) : value;
}

void Evaluator::write(const Place& place, const Value& value) {
  if (place.is_const) throw Problem("cannot assign to a constant");
  if (place.packed != nullptr) {
    Place whole = place;
    whole.type = std::exchange(whole.packed, nullptr);
    return write(whole, insert_bits(emitter, read(whole), place.shift, value));
  }
  if (place.kind == Place::Kind::in_memory) return emitter.store(place.address, value);
  if (place.kind == Place::Kind::in_register) return emitter.code().assign(place.value.reg, emitter.operand(value));
  *place.cell = require_known(value);
}

Value Evaluator::pointer_to(const Node& node) {
  if (node.kind != NodeKind::subscript) return address_of(place(node));
  // With a run-time index, a pointer may go past the end of an array, as long as it is not followed.
  const std::vector<Value> where = indices(node);
  return address_of(element_place(place(node[0]), where, false));
}

Value Evaluator::address_of(Place place) {
  if (place.type->is(TypeKind::function)) return retyped(read(place), types.pointer(place.type, true));
  if (place.type->comptime_only) throw Problem("a '{}' exists only at compile time, and has no address", *place.type);
  if (place.packed != nullptr) throw Problem("a pointer to a field of a union or packed struct is not supported");
  if (place.kind == Place::Kind::constant && emitter.builder == nullptr) {
    ++emitter.effects;
    Object& object = module().objects.emplace_back(Object{"(constant)", place.type, require_known(place.value), true});
    place = in_memory(place.type, true, {.object = &object});
  } else if (place.kind == Place::Kind::constant) {
    // The constant may outlive this block, and in a loop the blocks before it run again.
    const bool is_spilled = !place.value.is_known() && place.value.form != Form::in_memory;
    if (is_spilled) emitter.code().skip_used_stack();
    place = in_memory(place.type, true, emitter.locate(place.value));
    if (is_spilled) emitter.code().keep_stack();
  }
  if (place.kind != Place::Kind::in_memory) throw Problem("only a variable or a named constant has an address");
  return emitter.pointer(types.pointer(place.type, place.is_const), place.type, place.address);
}

Value Evaluator::declare(const Declaration& declaration) {
  const Type* type = declaration.type != nullptr ? evaluate_type(*declaration.type) : nullptr;
  const bool is_comptime = declaration.is_comptime || emitter.builder == nullptr;
  Value value;
  if (declaration.value != nullptr) {
    value = declaration.is_comptime ? evaluate_comptime(*declaration.value, type) : evaluate(*declaration.value, type);
    if (!value.returns()) return value;
    if (type != nullptr) value = at(declaration.value->where, [&] { return coerce(emitter, value, type); });
  } else if (is_comptime || type->is_scalar()) {
    value = Value::zero(types, type);
  }
  const bool is_const = declaration.kind == DeclarationKind::constant;
  if (is_const && (value.is_known() || value.type->comptime_only || !declaration.address_taken)) {
    frame_->slot(declaration.slot) = {value.is_known() ? std::move(value) : emitter.snapshot(value)};
  } else {
    frame_->slot(declaration.slot) = variable(declaration, type != nullptr ? type : value.type, value);
    frame_->slot(declaration.slot).is_const = is_const;
  }
  return nothing();
}

Slot Evaluator::variable(const Declaration& declaration, const Type* type, const Value& value) {
  const bool is_addressed =
      declaration.address_taken || (declaration.part_address_taken && !type->is(TypeKind::pointer));
  if (emitter.builder == nullptr && is_addressed && !type->comptime_only) {
    ++emitter.effects;
    Object& object = module().objects.emplace_back(Object{declaration.name, type, require_known(value), false, true});
    return {{type, 0, &object}, Slot::Kind::in_memory, branch_depth_, type};
  }
  if (emitter.builder == nullptr || declaration.is_comptime) {
    return {require_known(value), Slot::Kind::cell, branch_depth_, type};
  }
  if (require_variable_type(type)->is_scalar() && !is_addressed) {
    const Value reg = Value::in_register(type, emitter.code().new_register());
    emitter.code().assign(reg.reg, emitter.operand(value));
    return {reg, Slot::Kind::in_register, branch_depth_, type};
  }
  const Address address = emitter.allocate(type, alignment_of(declaration));
  if (value.type != nullptr) emitter.store(address, value);
  return {Value::in_register(type, address.base), Slot::Kind::in_memory, branch_depth_, type};
}

Value Evaluator::assign(const Node& node) {
  if (node[0].kind == NodeKind::predefined && node[0].text == "_") {
    const Value discarded = evaluate(node[1], types.nothing);
    return discarded.returns() ? nothing() : discarded;
  }
  const Node* root = node[0].root_local();
  const Slot* slot = root != nullptr ? &frame_->slot(root->index) : nullptr;
  const bool is_cell = slot != nullptr && slot->kind == Slot::Kind::cell;
  if (is_cell && slot->branch_depth != branch_depth_) {
    throw Problem("'{}' is a compile-time variable, so it cannot change under a run-time condition", root->text);
  }
  // A compile-time variable's parts could move while the value is evaluated, so that comes first.
  const bool is_whole = root == &node[0] && !is_shift(node.op);
  Value value = is_cell ? evaluate(node[1], is_whole ? slot->type : nullptr) : nothing();
  if (!value.returns()) return value;
  const Place target = place(node[0]);
  if (!is_cell) value = evaluate(node[1], is_shift(node.op) ? types.u16 : target.type);
  if (!value.returns()) return value;
  if (node.op != Operator::none) value = binary(emitter, node.op, read(target), value);
  value = coerce(emitter, value, target.type);
  // A literal's parts may be parts of the target, and are stored one by one.
  write(target, value.form == Form::in_parts ? emitter.snapshot(value) : value);
  return nothing();
}

}  // namespace tickmesh::csl
