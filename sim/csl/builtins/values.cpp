// Builtins on types, arrays, structs, ranges and strings.
#include <algorithm>
#include <array>

#include "sim/csl/builtins/builtin.h"
#include "sim/csl/limits.h"
#include "sim/csl/lower/convert.h"
#include "sim/csl/lower/operators.h"

namespace tickmesh::csl {
namespace {

Value type_value(const Call& call, const Type* type) { return {call.types.type, 0, type}; }

const Type* array_type(const Call& call) {
  const Type* type = call.type(0);
  if (!type->is(TypeKind::array)) throw Problem("{} needs an array type, not '{}'", call.builtin.name, *type);
  return type;
}

// @has_field and @__field_count take a struct or its type.
const Type& struct_type(const Call& call) {
  const Type* type = call.evaluator.type_of(call.node[0]);
  if (type == call.types.type) type = call.evaluator.evaluate_type(call.node[0]);
  if (!type->is(TypeKind::structure) && !type->is(TypeKind::packed))
    throw Problem("expected a struct, found '{}'", *type);
  return *type;
}

Value as(Call& call) {
  const Type* type = call.evaluator.evaluate_type(call.node[0]);
  return convert(call.emitter, call.evaluator.evaluate(call.node[1], type), type);
}

Value bitcast(Call& call) {
  const Type* type = call.evaluator.evaluate_type(call.node[0]);
  const Type* hint = type->is(TypeKind::integer) ? type : call.types.u16;
  return reinterpret(call.emitter, call.evaluator.evaluate(call.node[1], hint), type);
}

Value ptrcast(Call& call) {
  const Type* type = call.type(0);
  if (!type->is(TypeKind::pointer) || !call[1].is(TypeKind::pointer)) {
    throw Problem("@ptrcast changes one pointer type to another, not '{}' to '{}'", *call[1].type, *type);
  }
  return reinterpret(call.emitter, call[1], type);
}

Value get_int(Call& call) {
  const Value& value = call[0];
  if (value.type->is_integer()) return value;
  if (value.is(TypeKind::enumeration)) return retyped(value, value.type->element);
  if (!value.is(TypeKind::handle)) throw Problem("a '{}' has no integer in it", *value.type);
  return retyped(value, call.types.u16);
}

Value constants(Call& call) {
  const Type* type = array_type(call);
  return Value::filled(type, call.as(1, type->element));
}

Value dimensions(Call& call) {
  std::vector<Value> lengths;
  for (const std::uint32_t length : array_type(call)->dimensions) lengths.push_back({call.types.u32, length});
  const Type* type = call.types.array(call.types.u32, {static_cast<std::uint32_t>(lengths.size())});
  return Value::of_parts(type, std::move(lengths));
}

Value range(Call& call) {
  Evaluator& evaluator = call.evaluator;
  const Type* type = evaluator.evaluate_type(call.node[0]);
  if (!type->is_integer()) throw Problem("a range is of integers, not '{}'", *type);
  if (call.size() == 3) throw Problem("@range takes a type and a stop, or a type, a start, a stop and a step");
  std::vector<Value> parts{{type, 0}, {}, {type, 1}};
  for (std::size_t i = 1; i < call.size(); ++i)
    parts[call.size() == 2 ? 1 : i - 1] = evaluator.evaluate_as(call.node[i], type);
  if (parts[2].is_known() && parts[2].bits == 0) throw Problem("a range's step cannot be zero");
  return Value::of_parts(call.types.range(type), std::move(parts));
}

Value range_part(Call& call) {
  if (!call[0].is(TypeKind::range)) throw Problem("expected a range, found '{}'", *call[0].type);
  return call.emitter.part(call[0], static_cast<std::size_t>(call.builtin.variant));
}

Value has_field(Call& call) {
  const std::string& name = call.evaluator.evaluate_comptime(call.node[1], call.types.string).as_string();
  return call.truth(!name.empty() && struct_type(call).find_field(name).has_value());
}

Value concat_structs(Call& call) { return concatenate(call.emitter, call.struct_or_empty(0), call.struct_or_empty(1)); }

Value get_array(Call& call) {
  const std::string& text = call.string(0);
  const Type* type = call.types.array(call.types.u8, {static_cast<std::uint32_t>(text.size())});
  std::vector<Value> bytes;
  bytes.reserve(text.size());
  for (const char byte : text) bytes.push_back({call.types.u8, static_cast<unsigned char>(byte)});
  return Value::of_parts(type, std::move(bytes));
}

Value concat_strings(Call& call) {
  std::string text;
  for (std::size_t i = 0; i < call.size(); ++i) text += call.string(i);
  call.evaluator.charge(text.size() / limits::letters_in_a_step);
  return call.evaluator.compilation.text(std::move(text));
}

Value string_from_byte(Call& call) {
  return call.evaluator.compilation.text({static_cast<char>(call.integer(0, 0, UINT8_MAX))});
}

Value square_root(Call& call) {
  const Value x = call[0].is(TypeKind::floating) ? call[0] : call.as(0, call.types.f32);
  return apply(call.emitter, sim::Op::square_root, x, x);
}

Value type_kind(Call& call) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"bool",         "unsigned",       "float",           "pointer", "enum",   "struct",   "handle",
       "dsd",          "array",          "struct",          "range",   "void",   "noreturn", "anyopaque",
       "comptime_int", "comptime_float", "comptime_string", "type",    "module", "struct",   "function"});
  const Type& type = *call.type(0);
  const std::string_view kind = type.is(TypeKind::integer) && type.is_signed ? "signed"
                                : type.is_dsr()                              ? "dsr"
                                                : kinds[static_cast<std::size_t>(type.kind)];
  return call.evaluator.compilation.text(std::string(kind));
}

Value bit_size(Call& call) {
  const Type& type = *call.type(0);
  return {call.types.comptime_int, type.is_scalar() ? type.width : type.size * 8};
}

}  // namespace

std::span<const Builtin> value_builtins() {
  using enum Allowed;
  static constexpr auto table = std::to_array<Builtin>({
      {"@as", 2, 2, anywhere, as, 0, Builtin::lazy},
      {"@bitcast", 2, 2, anywhere, bitcast, 0, Builtin::lazy},
      {"@ptrcast", 2, 2, anywhere, ptrcast},
      {"@get_int", 1, 1, anywhere, get_int},
      {"@type_of", 1, 1, anywhere, [](Call& c) { return type_value(c, c.evaluator.type_of(c.node[0])); }, 0,
       Builtin::lazy},
      {"@is_same_type", 2, 2, anywhere, [](Call& c) { return c.truth(c.type(0) == c.type(1)); }},
      {"@fp16", 0, 0, anywhere, [](Call& c) { return type_value(c, c.types.half); }},
      {"@zeros", 1, 1, anywhere, [](Call& c) { return Value::zero(c.types, array_type(c)); }},
      {"@constants", 2, 2, anywhere, constants},
      {"@dimensions", 1, 1, anywhere, dimensions},
      {"@element_count", 1, 1, anywhere,
       [](Call& c) {
         return Value{c.types.u32, array_type(c)->count};
       }},
      {"@element_type", 1, 1, anywhere, [](Call& c) { return type_value(c, array_type(c)->element); }},
      {"@rank", 1, 1, anywhere,
       [](Call& c) {
         return Value{c.types.u16, array_type(c)->dimensions.size()};
       }},
      {"@range", 2, 4, anywhere, range, 0, Builtin::lazy},
      {"@range_start", 1, 1, anywhere, range_part, 0},
      {"@range_stop", 1, 1, anywhere, range_part, 1},
      {"@range_step", 1, 1, anywhere, range_part, 2},
      {"@field", 2, 2, anywhere, [](Call& c) { return c.evaluator.member(c[0], c.node, c.string(1)); }},
      {"@has_field", 2, 2, anywhere, has_field, 0, Builtin::lazy},
      {"@concat_structs", 2, 2, anywhere, concat_structs},
      {"@get_array", 1, 1, anywhere, get_array},
      {"@strcat", 0, Builtin::many, anywhere, concat_strings},
      {"@strlen", 1, 1, anywhere,
       [](Call& c) {
         return Value{c.types.comptime_int, c.string(0).size()};
       }},
      {"@get_string_from_byte", 1, 1, anywhere, string_from_byte},
      {"@__sqrt", 1, 1, anywhere, square_root},
      {"@__type_kind", 1, 1, anywhere, type_kind},
      {"@__type_name", 1, 1, anywhere, [](Call& c) { return c.evaluator.compilation.text(c.type(0)->name()); }},
      {"@__bit_size", 1, 1, anywhere, bit_size},
      {"@__byte_size", 1, 1, anywhere, [](Call& c) { return Value{c.types.comptime_int, c.type(0)->size}; }},
      {"@__field_count", 1, 1, anywhere, [](Call& c) { return Value{c.types.comptime_int, struct_type(c).count}; }, 0,
       Builtin::lazy},
  });
  return table;
}

}  // namespace tickmesh::csl
