// Moves values between compile time, registers and memory, emitting code where that takes any.
#pragma once

#include <vector>

#include "sim/csl/code/builder.h"
#include "sim/csl/lower/linker.h"
#include "sim/csl/values/value.h"

namespace tickmesh::csl {

// base + object + offset + index * (the size of the scalar that is there)
struct Address {
  code::Reg base = 0;
  Object* object = nullptr;
  std::int64_t offset = 0;
  code::Reg index = 0;

  // Where a pointer points, or where a value of Form::in_memory is.
  static Address of(const Value& value) { return {value.reg, value.object(), static_cast<std::int64_t>(value.bits)}; }

  [[nodiscard]] bool is_known() const { return base == 0 && index == 0; }
  [[nodiscard]] Address plus(std::int64_t bytes) const { return {base, object, offset + bytes, index}; }
};

struct Emitter {
  Types& types;
  code::Builder* builder = nullptr;  // null at compile time
  Linker* linker = nullptr;          // null in the layout block, and for code that will be thrown away
  std::uint64_t effects = 0;         // counts what makes a compile-time call more than a function of its arguments

  // Throws Problem at compile time.
  [[nodiscard]] code::Builder& code() const;

  [[nodiscard]] code::Operand operand(const Value& scalar) const;
  // `machine` is the type that the operation works in.
  [[nodiscard]] Value compute(const Type* result, sim::Op op, sim::Type machine,
                              std::vector<code::Operand> inputs) const;

  Value load(const Type* type, Address address);
  void store(Address address, const Value& value);
  Value part(const Value& aggregate, std::size_t i);

  [[nodiscard]] Address allocate(const Type* type, std::uint32_t alignment = 1) const;
  // Puts the value in memory, if it is not there.
  Address locate(const Value& value);
  // The same value, safe from later stores to the variable that it was read from.
  Value snapshot(const Value& value);
  // Likewise for an argument, a result or a capture, unless it is too large to spend a PE's stack on.
  Value pass(const Value& value);
  // `target` is the type that the address's index counts in.
  [[nodiscard]] Value pointer(const Type* pointer_type, const Type* target, Address address) const;

 private:
  [[nodiscard]] code::Operand base_of(Address address) const;
  [[nodiscard]] code::Operand operand(Address address) const;
  void copy(Address to, Address from, std::uint32_t bytes) const;
  void fill(Address address, const Value& array);
};

// Each gives back its argument, or throws Problem.
const Value& require_known(const Value& value);
const Value& require_value(const Value& value);  // not the noreturn of a jump
const Type* require_variable_type(const Type* type);

}  // namespace tickmesh::csl
