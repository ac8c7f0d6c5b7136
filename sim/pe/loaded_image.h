// An image with the tables that running it needs, worked out once for all the PEs that share it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/pe/plain_call.h"
#include "sim/program/program.h"

namespace tickmesh::sim {

inline constexpr unsigned task_id_count = 64;
inline constexpr unsigned handler_task = 29;

// What a call takes from the stack: its frame and a return address.
constexpr std::uint64_t stack_bytes(const Function& function) {
  return (std::uint64_t{function.frame_bytes} + 3) / 4 * 4 + 4;
}

// One variable's bytes, or the stack's. No access may reach from one region into another.
struct Region {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint64_t bit = 0;  // stands for the region in sets of them; two regions may share one

  [[nodiscard]] bool holds(std::int64_t first, std::int64_t past_last) const {
    return first >= begin && past_last <= end;
  }
};

// A mem4d DSD's loops as plain pitches, in elements.
struct Walk {
  std::array<std::uint32_t, 4> extents{};
  std::array<std::int64_t, 4> pitches{};
  std::uint32_t count = 0;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  std::int64_t onward = 0;  // where the outermost loop would go next

  explicit Walk(const Shape& shape);
  [[nodiscard]] std::int64_t offset(std::uint32_t element) const;
};

struct LoadedImage {
  LoadedImage(const Image& source, const Costs& table);

  const Image& image;
  std::vector<std::uint16_t> costs;  // for each instruction
  std::vector<Walk> walks;
  std::vector<PlainCall> plain_calls;  // for each VectorCall

  std::uint32_t stack_base = 0;
  std::uint32_t usual_bytes = 0;         // its data, and all the stack that it can use without recursion
  std::vector<Region> regions;           // for each variable, and last an empty one
  std::vector<std::uint16_t> region_of;  // for each byte below the stack

  std::array<FunctionId, task_id_count> local_tasks{};
  std::array<FunctionId, task_id_count> data_tasks{};
  std::array<FunctionId, task_id_count> control_tasks{};
  std::array<FunctionId, color_count + flushable_queues> handlers{};  // for teardown by color, then by queue
  std::uint64_t local_ids = 0;
  std::uint64_t data_ids = 0;

  [[nodiscard]] const Binding* binding(int symbol) const;
};

}  // namespace tickmesh::sim
