#include "sim/pe/loaded_image.h"

#include <algorithm>

namespace tickmesh::sim {
namespace {

int arithmetic_cost(const Instruction& instruction, const Costs& table) {
  const bool divides = instruction.op == Op::divide || instruction.op == Op::remainder;
  if (is_float(instruction.type))
    return divides || instruction.op == Op::square_root ? table.float_divide : table.floating;
  // The integer unit is 16 bits wide.
  const int words = static_cast<int>(size_of(instruction.type) + 1) / 2;
  if (divides) return table.divide * words;
  return instruction.op == Op::multiply ? table.multiply * words * words : table.integer * words;
}

int cost_of(const Instruction& instruction, const Costs& table) {
  switch (instruction.op) {
    case Op::check_index:
    case Op::bitcast: return 0;
    case Op::move:
    case Op::frame_address:
    case Op::length:
    case Op::coordinate: return table.move;
    case Op::convert:
      return is_float(instruction.type) || is_float(static_cast<Type>(instruction.b)) ? table.floating : table.move;
    case Op::load:
    case Op::read_element: return table.load;
    case Op::store:
    case Op::write_element: return table.store;
    case Op::timestamp: return table.timestamp;
    case Op::copy_bytes:
      return table.vector_start + static_cast<int>(std::clamp<std::int64_t>(instruction.imm, 0, memory_bytes) / 8);
    case Op::jump:
    case Op::jump_if:
    case Op::jump_unless:
    case Op::assert_that: return table.branch;
    case Op::call:
    case Op::ret: return table.call;
    case Op::vector: return table.vector_start;
    case Op::set_address:
    case Op::add_address:
    case Op::set_extent:
    case Op::set_stride:
    case Op::load_dsr:
    case Op::read_dsr:
    case Op::write_dsr: return table.descriptor;
    default: return instruction.op <= Op::square_root ? arithmetic_cost(instruction, table) : table.control;
  }
}

}  // namespace

Walk::Walk(const Shape& shape) {
  std::uint64_t elements = 1;
  std::int64_t last = 0;
  for (std::size_t loop = 0; loop < extents.size(); ++loop) {
    extents[loop] = shape.extents[loop];
    pitches[loop] = last + shape.strides[loop];
    elements *= extents[loop];
    const std::int64_t reach = pitches[loop] * (std::max<std::int64_t>(extents[loop], 1) - 1);
    // Anything this far out is a fault already, and must not overflow.
    last = std::clamp<std::int64_t>(last + reach, INT32_MIN, INT32_MAX);
    (reach < 0 ? lowest : highest) += reach;
    if (extents[loop] > 1 || shape.strides[loop] != 0) onward = pitches[loop] * extents[loop];
  }
  count = static_cast<std::uint32_t>(std::min<std::uint64_t>(elements, INT32_MAX));
}

std::int64_t Walk::offset(std::uint32_t element) const {
  std::int64_t sum = 0;
  for (std::size_t loop = 0; element != 0; ++loop) {
    sum += pitches[loop] * (element % extents[loop]);
    element /= extents[loop];
  }
  return sum;
}

LoadedImage::LoadedImage(const Image& source, const Costs& table)
    : image(source),
      walks(source.shapes.begin(), source.shapes.end()),
      stack_base((static_cast<std::uint32_t>(source.data.size()) + 3U) & ~3U),
      region_of(stack_base, static_cast<std::uint16_t>(source.variables.size())) {
  costs.reserve(image.code.size());
  for (const Instruction& instruction : image.code) costs.push_back(std::min(cost_of(instruction, table), UINT16_MAX));
  for (const VectorCall& call : image.vector_calls) plain_calls.emplace_back(call, table);

  std::uint64_t bytes = stack_base;
  for (const Function& function : image.functions) bytes += stack_bytes(function);
  // An odd number of cache lines, so that the same variable of neighbouring PEs does not compete for one cache set.
  usual_bytes = (std::min<std::uint64_t>(bytes, memory_bytes) + 63) / 64 * 64 | 64U;

  for (const Variable& variable : image.variables) {
    std::fill_n(region_of.begin() + variable.address, variable.bytes, regions.size());
    // The top bit is the stack's.
    regions.push_back({variable.address, variable.address + variable.bytes, std::uint64_t{1} << regions.size() % 63});
  }
  regions.emplace_back();

  for (auto* tasks : {&local_tasks, &data_tasks, &control_tasks}) tasks->fill(no_function);
  for (const Task& task : image.tasks) {
    const std::array tables{&local_tasks, &data_tasks, &control_tasks};
    tables.at(static_cast<std::size_t>(task.kind))->at(task.id) = task.function;
    if (task.kind == Task::Kind::local) local_ids |= std::uint64_t{1} << task.id;
    if (task.kind == Task::Kind::data) data_ids |= std::uint64_t{1} << task.id;
  }
  handlers.fill(no_function);
  for (const Handler& handler : image.handlers) {
    handlers.at(handler.id + (handler.kind == Handler::Kind::teardown ? 0 : color_count)) = handler.function;
  }
}

const Binding* LoadedImage::binding(int symbol) const {
  const auto found = std::ranges::find(image.bindings, static_cast<std::uint32_t>(symbol), &Binding::symbol);
  return found == image.bindings.end() ? nullptr : &*found;
}

}  // namespace tickmesh::sim
