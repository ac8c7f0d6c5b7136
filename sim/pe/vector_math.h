// The arithmetic of the DSD operations. Results are the same bits on every processor; only the speed differs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/program/vector_ops.h"

namespace tickmesh::sim {

// Elements in host memory. The step is in bytes, and is zero for a scalar.
template <typename Byte>
struct Strided {
  Byte* first = nullptr;
  std::ptrdiff_t step = 0;
};

struct LoopOperands {
  Strided<std::uint8_t> dest;
  Strided<const std::uint8_t> x;
  Strided<const std::uint8_t> y;
  std::uint32_t z = 0;
  std::uint32_t count = 0;
};

struct VectorKernel {
  // One element. `z` is the scalar of a multiply-add, or the carry of an add with carry, which it updates.
  std::uint32_t (*element)(std::uint32_t x, std::uint32_t y, std::uint32_t& z);
  // Gives what calling element() on each in turn would, also where the operands overlap.
  void (*loop)(const LoopOperands& operands);
  // Likewise for elements side by side, where each source is the destination itself or apart from it.
  void (*dense)(std::uint8_t* dest, const std::uint8_t* x, const std::uint8_t* y, std::uint32_t z, std::uint32_t count);
};

enum class InstructionSet : std::uint8_t { portable, best };

// A kernel for each VectorOp.
std::span<const VectorKernel> kernels_for(Type half_format, InstructionSet instructions = InstructionSet::best);

}  // namespace tickmesh::sim
