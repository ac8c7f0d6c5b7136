// FIFOs: rings in a kernel's own memory.
#include "sim/pe/pe.h"
#include "sim/pe/trap.h"

namespace tickmesh::sim {

Pe::FifoState& Pe::fifo(std::uint32_t index) {
  if (index >= image().image.fifos.size()) trap("a FIFO DSD is damaged");
  return extras().fifos[index];
}

bool Pe::fifo_ready(const Operand& operand, bool is_dest) const {
  if (operand.kind != Operand::Kind::fifo) return true;
  const std::uint32_t filled = extras_->fifos[operand.value].filled;
  return is_dest ? filled + operand.size <= image().image.fifos[operand.value].bytes : filled >= operand.size;
}

bool Pe::fifos_ready(const VectorRun& run) const {
  const auto& [dest, first, second] = run.operands;
  return fifo_ready(dest, true) && fifo_ready(first, false) && fifo_ready(second, false);
}

// The main thread does not wait for a FIFO. The FIFO remembers what is left, and says when it can go on.
void Pe::end_at_fifo(const VectorRun& run) {
  for (const Operand& operand : run.operands) {
    const bool is_dest = &operand == run.operands.data();
    if (fifo_ready(operand, is_dest)) continue;
    FifoState& state = fifo(operand.value);
    (is_dest ? state.awaited_room : state.awaited_data) = operand.size;
    std::uint16_t& length = is_dest ? state.write_length : state.read_length;
    if (length != 0 && length != Descriptor::endless) length -= run.done;
  }
  // A pop that fails leaves its scalar as it was, but a reduction keeps its sum.
  const Operand& dest = run.operands[0];
  if (dest.is_pointer() && !run.operands[1].is_pointer()) memory_.write_element(dest.value, dest.size, run.held);
  // The DSRs were moved on as if it would finish.
  for (std::size_t i = 0; i < run.operands.size(); ++i) {
    const Operand& operand = run.operands[i];
    if (run.saving_dsrs[i] == 0 || operand.kind != Operand::Kind::linear) continue;
    dsrs_[run.saving_dsrs[i] - 1].descriptor.address -= (run.length - run.done) * operand.stride * operand.size;
  }
}

// A byte at a time, since operations of both widths may use one FIFO, and so an element may straddle its end.
void Pe::push_fifo(const Operand& operand, std::uint32_t value) {
  const Fifo& buffer = image().image.fifos[operand.value];
  FifoState& state = fifo(operand.value);
  for (unsigned byte = 0; byte < operand.size; ++byte) {
    memory_.write(buffer.address + (state.head + state.filled++) % buffer.bytes,
                  static_cast<std::uint8_t>(value >> 8 * byte));
  }
  if (state.awaited_data == 0 || state.filled < state.awaited_data) return;
  state.awaited_data = 0;
  if (buffer.activate_push >= 0) apply({TaskAction::Kind::activate, static_cast<std::uint8_t>(buffer.activate_push)});
}

std::uint32_t Pe::pop_fifo(const Operand& operand) {
  const Fifo& buffer = image().image.fifos[operand.value];
  FifoState& state = fifo(operand.value);
  std::uint32_t value = 0;
  for (unsigned byte = 0; byte < operand.size && state.filled != 0; ++byte, --state.filled) {
    value |= std::uint32_t{memory_.read<std::uint8_t>(buffer.address + state.head)} << 8 * byte;
    state.head = (state.head + 1) % buffer.bytes;
  }
  if (state.awaited_room != 0 && buffer.bytes - state.filled >= state.awaited_room) {
    state.awaited_room = 0;
    if (buffer.activate_pop >= 0) apply({TaskAction::Kind::activate, static_cast<std::uint8_t>(buffer.activate_pop)});
  }
  return value;
}

}  // namespace tickmesh::sim
