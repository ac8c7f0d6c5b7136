#include "sim/csl/values/value.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "sim/csl/limits.h"
#include "sim/csl/values/problem.h"
#include "sim/program/arithmetic.h"

namespace tickmesh::csl {
namespace {

thread_local std::size_t live_elements = 0;
thread_local std::size_t unpaid_steps = 0;

std::size_t mix(std::size_t seed, std::size_t more) {
  constexpr std::size_t odd = 0x9e3779b97f4a7c15;
  return std::rotl((seed ^ more) * odd, 29);
}

// A cb16 has a sign, 6 bits of exponent and 9 of fraction. The bias is the one that the reference's 6.0 implies.
constexpr int cb16_fraction = 9;
constexpr int cb16_lowest_exponent = 1 - 42;
constexpr unsigned cb16_infinity = 0x7e00;
constexpr unsigned cb16_sign = 0x8000;

unsigned to_cb16(double real) {
  const unsigned sign = std::signbit(real) ? cb16_sign : 0;
  if (!std::isfinite(real)) return sign | cb16_infinity | (std::isnan(real) ? 1 : 0);
  const int exponent = std::max(std::ilogb(real), cb16_lowest_exponent);
  const double steps = std::nearbyint(std::ldexp(std::fabs(real), cb16_fraction - exponent));
  return sign | std::min(cb16_infinity,
                         static_cast<unsigned>(steps + std::ldexp(exponent - cb16_lowest_exponent, cb16_fraction)));
}

double from_cb16(unsigned bits) {
  const unsigned size = bits & ~cb16_sign;
  const int binade = std::max(static_cast<int>(size >> cb16_fraction) - 1, 0);
  const double real = size > cb16_infinity ? NAN
                      : size == cb16_infinity
                          ? INFINITY
                          : std::ldexp(size - (binade << cb16_fraction), binade + cb16_lowest_exponent - cb16_fraction);
  return (bits & cb16_sign) != 0 ? -real : real;
}

// Which part of an aggregate holds the byte at `offset`.
std::optional<std::size_t> part_at(const Type& type, std::int64_t offset) {
  if (!type.is_aggregate() || offset < 0 || offset >= type.size) return std::nullopt;
  if (type.is(TypeKind::array)) return offset / type.element->size;
  return std::ranges::upper_bound(type.offsets, offset) - type.offsets.begin() - 1;
}

}  // namespace

Parts::Parts(std::vector<Value> items) : items_(std::move(items)) {
  if (live_elements + items_.size() > limits::live_elements) {
    throw Problem("compile-time arrays and structs hold more than {} elements in all", limits::live_elements);
  }
  live_elements += items_.size();
  unpaid_steps += items_.size() /
                  (items_.size() > limits::large_array ? limits::large_elements_in_a_step : limits::elements_in_a_step);
}

std::size_t Parts::take_steps() { return std::exchange(unpaid_steps, 0); }

Parts::~Parts() { live_elements -= items_.size(); }

void Parts::destroy(Parts* parts) { delete parts; }

Value Value::of_float(const Type* type, double real) {
  if (type->is(TypeKind::comptime_float)) return {type, std::bit_cast<std::uint64_t>(real)};
  if (type->keyword == "cb16") return {type, to_cb16(real)};
  // On the way to 16 bits, an inexact float is made odd, so that it cannot pass for a tie.
  auto near = static_cast<float>(real);
  if (type->width == 16 && std::isfinite(near) && near != real && std::bit_cast<std::uint32_t>(near) % 2 == 0) {
    near = std::nextafter(near, real > near ? INFINITY : -INFINITY);
  }
  return {type, sim::from_float(type->machine, near)};
}

Value Value::of_parts(const Type* type, std::vector<Value> parts) {
  Value whole(type);
  whole.form = std::ranges::all_of(parts, &Value::is_known) ? Form::known : Form::in_parts;
  whole.parts = new Parts(std::move(parts));
  return whole;
}

Value Value::filled(const Type* array, const Value& element) { return of_parts(array, {element}); }

Value Value::of_bits(const Type* type, Integer bits) {
  const Integer span = Integer{1} << type->width;
  const Integer low = bits & (span - 1);
  return {type, type->is_signed && low > 0 && low >= span / 2 ? low - span : low};
}

Value Value::zero(Types& types, const Type* type) {
  if (type == types.any_struct) return of_parts(types.intern({.kind = TypeKind::structure}), {});
  if (type == types.type) return {type, 0, types.nothing};
  if (type->is(TypeKind::array)) return filled(type, zero(types, type->element));
  if (type->kind >= TypeKind::string || type->is(TypeKind::opaque))
    throw Problem("a '{}' must be given a value", *type);
  if (!type->is_aggregate()) return {type};
  std::vector<Value> fields;
  fields.reserve(type->count);
  for (const Field& field : type->fields) fields.push_back(zero(types, field.type));
  return of_parts(type, std::move(fields));
}

double Value::real() const {
  const auto raw = static_cast<std::uint64_t>(bits);
  if (type->keyword == "cb16") return from_cb16(static_cast<unsigned>(raw));
  return is(TypeKind::comptime_float) ? std::bit_cast<double>(raw) : sim::to_float(type->machine, raw);
}

Value& Value::mutable_part(std::size_t i) {
  if (parts->items_.size() != type->count) {
    parts = new Parts(std::vector<Value>(type->count, part(0)));
  } else if (parts->owners_ > 1) {
    parts = new Parts(parts->items_);
  }
  parts->hash_ = 0;
  return parts->items_[i];
}

std::size_t Value::hash() const {
  if (parts == nullptr) {
    return mix(mix(reinterpret_cast<std::size_t>(type), static_cast<std::size_t>(bits)),
               reinterpret_cast<std::size_t>(referent));
  }
  if (parts->hash_ == 0) parts->hash_ = ValueHash{}(parts->items_) | 1U;
  return mix(reinterpret_cast<std::size_t>(type), parts->hash_);
}

std::size_t ValueHash::operator()(const std::vector<Value>& values) const {
  std::size_t hash = values.size();
  for (const Value& value : values) hash = mix(hash, value.hash());
  return hash;
}

bool operator==(const Value& a, const Value& b) {
  if (a.type != b.type || a.bits != b.bits || a.referent != b.referent || a.form != b.form || a.reg != b.reg) {
    return false;
  }
  return a.parts == b.parts || (a.parts && b.parts && std::ranges::equal(a.parts->items(), b.parts->items()));
}

const Value* find_part(const Value& whole, std::int64_t offset, const Type* type) {
  if (whole.type == type && offset == 0) return &whole;
  const std::optional<std::size_t> i = part_at(*whole.type, offset);
  return i ? find_part(whole.part(*i), offset - whole.type->offset_of(*i), type) : nullptr;
}

Value* find_mutable_part(Value& whole, std::int64_t offset, const Type* type) {
  if (whole.type == type && offset == 0) return &whole;
  const std::optional<std::size_t> i = part_at(*whole.type, offset);
  return i ? find_mutable_part(whole.mutable_part(*i), offset - whole.type->offset_of(*i), type) : nullptr;
}

}  // namespace tickmesh::csl
