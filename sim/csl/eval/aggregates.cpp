// Type expressions, and the literals that make arrays, structs and tensor accesses.
#include <algorithm>
#include <set>

#include "sim/csl/eval/evaluator.h"
#include "sim/csl/lower/convert.h"
#include "sim/csl/values/describe.h"

namespace tickmesh::csl {

Value Evaluator::type_expression(const Node& node) {
  const auto fields_from = [&](std::size_t first) {
    std::vector<Field> fields;
    for (std::size_t i = first; i < node.children.size(); ++i) {
      fields.push_back({node.names.empty() ? "" : node.names[i], evaluate_type(node[i])});
    }
    return fields;
  };
  const Type* type = nullptr;
  switch (node.kind) {
    case NodeKind::array_type: type = array_type(node); break;
    case NodeKind::enum_type: type = enum_type(node); break;
    case NodeKind::pointer_type: type = types.pointer(evaluate_type(node[0]), node.is_const, node.is_many); break;
    case NodeKind::function_type:
      type = types.intern({.kind = TypeKind::function,
                           .element = evaluate_type(node[0]),
                           .is_task = node.is_task,
                           .fields = fields_from(1)});
      break;
    default:
      type = types.intern({.kind = node.is_packed || node.is_union ? TypeKind::packed : TypeKind::structure,
                           .origin = &node,
                           .is_union = node.is_union,
                           .fields = fields_from(0)});
  }
  return {types.type, 0, type};
}

const Type* Evaluator::array_type(const Node& node) {
  std::vector<std::uint32_t> dimensions;
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    const Value length = evaluate_comptime(node[i], types.comptime_int);
    if (!types.u32->holds(length.bits)) throw Problem("an array cannot have {} elements", describe(length));
    dimensions.push_back(static_cast<std::uint32_t>(length.bits));
  }
  const Type* element = evaluate_type(node[0]);
  if (element->is(TypeKind::array)) throw Problem("an array cannot hold arrays; write [M, N]T");
  return types.array(element, std::move(dimensions));
}

const Type* Evaluator::enum_type(const Node& node) {
  const Type* base = node.children[0] != nullptr ? evaluate_type(node[0]) : types.u16;
  if (!base->is(TypeKind::integer)) throw Problem("an enum is based on a fixed-width integer, not '{}'", *base);
  std::vector<Field> members(node.names.size());
  std::set<Integer> used;
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i].name = node.names[i];
    if (node.children[i + 1] == nullptr) continue;
    members[i].value = evaluate_comptime(node[i + 1], base).bits;
    if (!used.insert(members[i].value).second) throw Problem("'{}' has the value of another member", node.names[i]);
  }
  Integer next = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (node.children[i + 1] != nullptr) continue;
    while (used.contains(next)) ++next;
    if (!base->holds(next)) throw Problem("'{}' has no value left for '{}'", *base, node.names[i]);
    members[i].value = next++;
  }
  return types.intern({.kind = TypeKind::enumeration,
                       .element = base,
                       .origin = &node,
                       .is_signed = base->is_signed,
                       .fields = std::move(members)});
}

Value Evaluator::initializer(const Node& node, const Type* hint) {
  if (node.is_closed) {
    Value& cached = module().closed_initializers[static_cast<std::size_t>(node.index)];
    if (cached.type != nullptr) return cached;
    Value value = anonymous_struct(node, hint);
    if (value.is_known()) cached = value;
    return value;
  }
  if (node.children[0] == nullptr) return anonymous_struct(node, hint);
  const Type* type = evaluate_type(node[0]);
  if (type->is(TypeKind::structure) || type->is(TypeKind::packed)) {
    return assemble_fields(emitter, anonymous_struct(node, type), type);
  }
  if (!type->is(TypeKind::array) || !node.names.empty()) throw Problem("a '{}' cannot be written this way", *type);
  const std::size_t count = node.children.size() - 1;
  if (count != type->count) throw Problem("'{}' needs {} elements, not {}", *type, type->count, count);
  std::vector<Value> elements;
  elements.reserve(count);
  for (std::size_t i = 1; i <= count; ++i) elements.push_back(evaluate_as(node[i], type->element));
  return Value::of_parts(type, std::move(elements));
}

Value Evaluator::anonymous_struct(const Node& node, const Type* hint) {
  const std::size_t count = node.children.size() - 1;
  const auto* type = static_cast<const Type*>(node.seen);
  const bool has_hints = emitter.builder != nullptr && hint != nullptr && !node.names.empty();
  std::vector<Value> values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::optional<std::size_t> hinted = has_hints ? hint->find_field(node.names[i]) : std::nullopt;
    values.push_back(evaluate(node[i + 1], hinted ? hint->fields[*hinted].type : nullptr));
    // An array as a DSD's base means the array itself, and must not be copied with its struct.
    Value& field = values.back();
    if (!hinted && field.is(TypeKind::array) && field.form == Form::in_memory && !node.names.empty() &&
        node.names[i] == "base_address") {
      field = emitter.pointer(types.pointer(field.type, false), field.type, Address::of(field));
    }
    if (type != nullptr && type->fields[i].type != values.back().type) type = nullptr;
  }
  if (type != nullptr) return Value::of_parts(type, std::move(values));
  std::vector<Field> fields(count);
  for (std::size_t i = 0; i < node.names.size(); ++i) fields[i].name = node.names[i];
  Value value = make_struct(std::move(fields), std::move(values));
  node.seen = value.type;
  return value;
}

Value Evaluator::make_struct(std::vector<Field> fields, std::vector<Value> values) {
  fields.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) fields[i].type = require_value(values[i]).type;
  return Value::of_parts(types.intern({.kind = TypeKind::structure, .fields = std::move(fields)}), std::move(values));
}

// The flat index of a tensor access where its induction variables have these values.
Integer Evaluator::tensor_index(const Node& node, const Type& pointer, std::span<const Integer> point) {
  const Node& element = node[0];
  const std::vector<std::uint32_t> dimensions = pointer.is_many ? std::vector{1U} : pointer.element->dimensions;
  if (dimensions.empty()) throw Problem("a tensor access needs an array, not '{}'", *pointer.element);
  if (element.children.size() - 1 != dimensions.size())
    throw Problem("'{}' takes {} indices", pointer, dimensions.size());
  for (std::size_t axis = 0; axis < point.size(); ++axis)
    frame_->slot(node.declared[axis]->slot) = {{types.comptime_int, point[axis]}};
  Integer index = 0;
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    index = index * dimensions[d] + evaluate_comptime(element[d + 1], types.i32).bits;
    if (!types.i32->holds(index)) throw Problem("this tensor access reaches far outside its array");
  }
  return index;
}

// The index is affine, so evaluating it at the origin and one step along each axis gives the offset and the strides.
Value Evaluator::tensor_access(const Node& node) {
  const std::size_t rank = node.declared.size();
  std::vector<Value> extents;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const Value extent = evaluate(node[axis + 1], types.u16);
    extents.push_back(extent.is_known() || rank > 1 ? coerce(emitter, require_known(extent), types.u16) : extent);
    frame_->slot(node.declared[axis]->slot) = {nothing()};
  }
  const Place tensor = place(node[0][0]);
  const Value base = tensor.type->is(TypeKind::pointer) ? read(tensor) : address_of(tensor);

  constexpr Integer some_index = 127;   // to try an axis whose extent is not known yet
  constexpr Integer first_indices = 8;  // that are tried on each axis, besides the last
  const auto expect = [&](const std::vector<Integer>& at, Integer index) {
    if (tensor_index(node, *base.type, at) != index)
      throw Problem("the indices of a tensor access must be affine, like 2 * i + 1");
  };
  std::vector<Integer> point(rank);
  std::vector<Integer> corner(rank);
  const Integer offset = tensor_index(node, *base.type, point);
  std::vector<Value> strides;  // innermost first, each from the last element of the axes inside it
  Integer reach = 0;
  for (std::size_t axis = rank; axis-- > 0;) {
    point[axis] = 1;
    const Integer pitch = tensor_index(node, *base.type, point) - offset;
    strides.push_back({types.comptime_int, pitch - reach});
    // Further on, an index of 16 bits would wrap.
    const Integer room = pitch < 0 ? offset / -pitch : (INT16_MAX - offset) / std::max<Integer>(pitch, 1);
    corner[axis] = extents[axis].is_known() ? std::max<Integer>(extents[axis].bits - 1, 0)
                                            : std::clamp<Integer>(room, 1, some_index);
    reach += pitch * corner[axis];
    for (point[axis] = 2; point[axis] < std::min(corner[axis], first_indices); ++point[axis])
      expect(point, offset + pitch * point[axis]);
    point[axis] = 0;
  }
  expect(corner, offset + reach);
  return make_struct(
      {{"base_address"}, {"offset"}, {"stride"}, {"extent"}},
      {base, {types.comptime_int, offset}, make_struct({}, std::move(strides)), make_struct({}, std::move(extents))});
}

}  // namespace tickmesh::csl
