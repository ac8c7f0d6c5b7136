// A DSD operation with its operands worked out, and how far it has got.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "sim/fabric/fabric.h"
#include "sim/pe/vector_math.h"
#include "sim/program/descriptor.h"

namespace tickmesh::sim {

inline constexpr std::uint32_t endless_length = UINT32_MAX - 1;

struct Operand {
  enum class Kind : std::uint8_t {
    scalar,    // `value` itself; as a destination, the operation's result
    linear,    // memory from `value`, `stride` elements apart
    shaped,    // memory from `value`, along the Walk numbered `stride`
    circular,  // memory from `value`, wrapping after `stride` elements and starting at element `phase`
    fabric,    // queue `port`
    stream,    // the host stream numbered `port`
    fifo,      // the FIFO numbered `value`
  };

  Kind kind = Kind::scalar;
  std::uint8_t size = 2;  // of an element, in bytes
  std::uint8_t port = 0;
  Color color{};
  std::uint16_t flags = 0;  // a Descriptor's
  std::int16_t stride = 0;
  std::uint32_t value = 0;  // a wavelet's upper half, for an output with an index
  std::uint16_t phase = 0;
  std::uint8_t queue = Descriptor::unnamed;

  [[nodiscard]] bool in_memory() const { return kind >= Kind::linear && kind <= Kind::circular; }
  [[nodiscard]] bool is_pointer() const { return kind == Kind::linear && flags == 0; }
  [[nodiscard]] bool carries_wavelets() const { return kind == Kind::fabric || kind == Kind::stream; }
  [[nodiscard]] bool has(std::uint16_t flag) const { return (flags & flag) != 0; }
};

// A TaskAction and AsyncOptions with their values known.
struct Action {
  TaskAction::Kind kind = TaskAction::Kind::none;
  std::uint8_t task = 0;
};

struct Async {
  static constexpr std::uint8_t unnamed = 0xff;

  bool enabled = false;
  bool ends_on_control = false;
  Action on_done;
  Action on_control;
  Priority priority = Priority::low;
  std::uint8_t microthread = unnamed;
};

// The things that an operation can wait for, as bits of one word.
namespace need {
constexpr std::uint32_t input(unsigned queue) { return 1U << queue; }
constexpr std::uint32_t output(unsigned queue) { return 1U << (8 + queue); }
constexpr std::uint32_t input_stream(unsigned stream) { return 1U << (16 + stream); }
constexpr std::uint32_t output_stream(unsigned stream) { return 1U << (20 + stream); }
inline constexpr std::uint32_t fifo = 1U << 30U;  // never known to be met without a look at the FIFOs

// For one that carries wavelets.
constexpr std::uint32_t of(const Operand& operand, bool is_dest) {
  if (operand.kind == Operand::Kind::stream) return is_dest ? output_stream(operand.port) : input_stream(operand.port);
  return is_dest ? output(operand.port) : input(operand.port);
}
}  // namespace need

// Most runs move plain words between memory and the fabric. This is all that a cycle of that needs, small enough for
// a PE's microthreads to share its first cache line.
struct Mover {
  std::uint16_t address = 0;
  std::uint16_t words = 0;  // that can still go this way; the rest, and at least the last, take the general path
  // Its key is also its place in the order of turns. Only a run that needs just one queue, and has it to itself, has a
  // real one.
  Port port;
};

struct VectorRun {
  std::uint32_t needs = 0;
  std::uint32_t done = 0;  // elements, counting all the words that its Mover was given
  std::uint32_t length = 0;
  std::uint32_t in_bounds = 0;  // how many elements fit; less than `length` only where that may never be reached
  std::uint8_t per_cycle = 1;   // elements
  std::uint8_t microthread = 0;
  std::array<Operand, 3> operands{};  // the destination and two sources

  std::uint32_t z = 0;
  std::uint32_t held = 0;  // the low half of a packed wavelet that is not yet sent; or what a FIFO's scalar was
  const VectorKernel* kernel = nullptr;
  Async async{};
  std::uint32_t pc = 0;
  std::uint64_t reads = 0;  // Region bits
  std::uint64_t writes = 0;
  Cycle started = 0;
  std::array<std::uint8_t, 3>
      saving_dsrs{};  // for each operand whose DSR saves its address, that DSR's number plus one

  // Takes back what the mover has not moved.
  void relieve(Mover& mover) { done -= per_cycle * std::exchange(mover.words, 0); }
};

}  // namespace tickmesh::sim
