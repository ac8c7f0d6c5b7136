// The DSD operations: one row for each, and the record of one use of it in a kernel.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/program/bytecode.h"
#include "sim/program/registers.h"

namespace tickmesh::sim {

// `half` is the program's 16-bit float format.
enum class Element : std::uint8_t { none, int16, int32, half, single };

constexpr unsigned size_of(Element element) { return element == Element::int32 || element == Element::single ? 4 : 2; }

// Operations of one class have one peak rate, which the device profile gives.
enum class SimdClass : std::uint8_t { half, single, compare_half, convert, serial };

inline constexpr unsigned simd_class_count = 5;

// clang-format off
enum class VectorOp : std::uint8_t {
  mov16, mov32, fmovh, fmovs, add16, addc16, sub16, and16, or16, xor16, sar16, sll16, slr16, clz, ctz, popcnt,
  faddh, fsubh, fmulh, fmach, fmaxh, fnegh, fabsh, fnormh, fscaleh,
  fadds, fsubs, fmuls, fmacs, fmaxs, fnegs, fabss, fnorms, fscales,
  faddhs, fmachs, fh2s, fs2h, fh2xp16, fs2xp16, xp162fh, xp162fs,
};

// What an operation computes from its sources x, y and z.
enum class Formula : std::uint8_t {
  copy, change_type, add, add_with_carry, subtract, multiply, multiply_add /* x + y * z */, maximum, negate, absolute,
  normalize /* to [1, 2) */, scale /* x * 2^y */, bit_and, bit_or, bit_xor, shift_left, shift_right, shift_signed,
  leading_zeros, trailing_zeros, count_ones,
};
// clang-format on

struct VectorOpInfo {
  std::string_view name;
  Formula formula;
  SimdClass simd;
  std::array<Element, 4> operands;  // the destination, then the sources in CSL's order; a third source is a scalar

  [[nodiscard]] constexpr unsigned source_count() const {
    return operands[3] != Element::none ? 3 : (operands[2] != Element::none ? 2 : 1);
  }
};

// In the order of VectorOp.
inline constexpr auto vector_ops = [] {
  using enum Formula;
  using enum SimdClass;
  constexpr Element i = Element::int16;
  constexpr Element w = Element::int32;
  constexpr Element h = Element::half;
  constexpr Element s = Element::single;
  return std::to_array<VectorOpInfo>({
      {"mov16", copy, half, {i, i}},
      {"mov32", copy, single, {w, w}},
      {"fmovh", copy, half, {h, h}},
      {"fmovs", copy, single, {s, s}},
      {"add16", add, half, {i, i, i}},
      {"addc16", add_with_carry, compare_half, {i, i, i}},
      {"sub16", subtract, half, {i, i, i}},
      {"and16", bit_and, half, {i, i, i}},
      {"or16", bit_or, half, {i, i, i}},
      {"xor16", bit_xor, half, {i, i, i}},
      {"sar16", shift_signed, convert, {i, i, i}},
      {"sll16", shift_left, convert, {i, i, i}},
      {"slr16", shift_right, convert, {i, i, i}},
      {"clz", leading_zeros, serial, {i, i}},
      {"ctz", trailing_zeros, serial, {i, i}},
      {"popcnt", count_ones, serial, {i, i}},
      {"faddh", add, half, {h, h, h}},
      {"fsubh", subtract, half, {h, h, h}},
      {"fmulh", multiply, half, {h, h, h}},
      {"fmach", multiply_add, half, {h, h, h, h}},
      {"fmaxh", maximum, compare_half, {h, h, h}},
      {"fnegh", negate, half, {h, h}},
      {"fabsh", absolute, half, {h, h}},
      {"fnormh", normalize, half, {h, h}},
      {"fscaleh", scale, half, {h, h, i}},
      {"fadds", add, single, {s, s, s}},
      {"fsubs", subtract, single, {s, s, s}},
      {"fmuls", multiply, serial, {s, s, s}},
      {"fmacs", multiply_add, serial, {s, s, s, s}},
      {"fmaxs", maximum, convert, {s, s, s}},
      {"fnegs", negate, single, {s, s}},
      {"fabss", absolute, single, {s, s}},
      {"fnorms", normalize, single, {s, s}},
      {"fscales", scale, single, {s, s, i}},
      {"faddhs", add, single, {s, s, h}},
      {"fmachs", multiply_add, single, {s, s, h, h}},
      {"fh2s", change_type, convert, {s, h}},
      {"fs2h", change_type, convert, {h, s}},
      {"fh2xp16", change_type, compare_half, {i, h}},
      {"fs2xp16", change_type, convert, {i, s}},
      {"xp162fh", change_type, compare_half, {h, i}},
      {"xp162fs", change_type, convert, {s, i}},
  });
}();

constexpr const VectorOpInfo& info(VectorOp op) { return vector_ops[static_cast<unsigned>(op)]; }

struct VectorOperand {
  enum class Kind : std::uint8_t {
    none,
    descriptor,  // the value is a Descriptor's bits
    dsr,         // the value is a dsr_number
    scalar,      // the value is the element itself, repeated
    pointer,     // the value is the address of one scalar in memory, read or written again for every element
  };

  Kind kind = Kind::none;
  Value value;
};

struct TaskAction {
  enum class Kind : std::uint8_t { none, activate, unblock };

  Kind kind = Kind::none;
  Value task;
};

struct AsyncOptions {
  bool async = false;
  TaskAction on_done;
  bool ends_on_control = false;
  TaskAction on_control;
  Priority priority = Priority::low;
  bool names_microthread = false;  // ut_id; otherwise the microthread has the number of the operation's queue
  Value microthread;

  [[nodiscard]] bool empty() const { return !async && !ends_on_control && on_done.kind == TaskAction::Kind::none; }
};

// An operation runs for as many elements as its shortest vector operand has. A fabric output's extent counts only
// when no source has an end.
struct VectorCall {
  VectorOp op = VectorOp::mov16;
  std::array<VectorOperand, 4> operands;  // as in VectorOpInfo
  Value index;                            // .index, for operands with Descriptor::indexed
  AsyncOptions options;
};

struct DsrLoad {
  Value dsr;
  Value descriptor;
  bool save_address = false;
  AsyncOptions options;
};

}  // namespace tickmesh::sim
