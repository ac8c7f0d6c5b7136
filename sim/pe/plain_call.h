// What the shortcut for plain DSD operations needs of a VectorCall, worked out once.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>

#include "sim/pe/costs.h"
#include "sim/program/arithmetic.h"

namespace tickmesh::sim {

struct PlainCall {
  // A dense one has no operand that is a scalar or a pointer.
  enum class Form : std::uint8_t { not_plain, unary, binary, dense_unary, dense_binary };

  PlainCall(const VectorCall& call, const Costs& costs);

  std::array<Bits, 4> constants{};
  std::array<Register, 4> registers{};
  std::array<VectorOperand::Kind, 3> kinds{};
  std::array<std::uint8_t, 3> sizes{};
  VectorOp op;
  Form form = Form::not_plain;
  unsigned simd_width;
};

// The most elements a cycle that a mem1d operand allows. Strides that meet in the memory banks cost width, and each
// element of a reduction needs the one before it.
inline unsigned widest_for(int stride, bool is_dest) {
  constexpr std::array<unsigned, 8> by_stride{1, 2, 8, 8, 2, 8, 8, 2};
  if (stride == 0 && is_dest) return 1;
  return std::abs(stride) > 1 ? by_stride[std::abs(stride) % 8] : UINT32_MAX;
}

}  // namespace tickmesh::sim
