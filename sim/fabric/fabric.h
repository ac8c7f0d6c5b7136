// Everything on a tile but the compute element: routers, ramp queues, timestamp counters and host lanes.
//
// In each cycle the compute elements look and act, and then step() ends the cycle. What a compute element sees was
// registered at the start of the cycle, but for its own receives and sends, so the order of tiles never matters.
// The RTL defines the timing, and every engine equals it in every cycle.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "common/geometry.h"
#include "sim/fabric/active_set.h"
#include "sim/program/route.h"
#include "sim/program/wavelet.h"

namespace tickmesh::sim {

enum class Engine : std::uint8_t { native, rtl, lockstep };

inline constexpr std::uint64_t counter_mask = (std::uint64_t{1} << 48U) - 1;

// In cycles and wavelets. On an idle mesh, a wavelet sent in cycle t can be received h hops away in cycle
// t + ramp_up + h * hop + ramp_down, and the next one a cycle later.
struct FabricTiming {
  int hop_x = 1;
  int hop_y = 1;
  int ramp_up = 2;       // from the compute element to the router
  int ramp_down = 2;     // and back
  int router_depth = 2;  // for each color and input
  int link_duty = 0;     // a link rests for a cycle after this many wavelets in a row; 0 for never
  int credit_delay = 0;  // before the router hears of a slot that a receive has freed in an input queue
  std::array<int, queue_count> input_depths{};
  std::array<int, queue_count> output_depths{};  // 0 where the chip has no such queue
};

// A bit for each queue.
struct RampStatus {
  std::uint8_t filled_inputs = 0;  // receive() is allowed
  std::uint8_t open_outputs = 0;   // send() is allowed
  bool teardown = false;           // take_teardowns() has something

  friend bool operator==(RampStatus, RampStatus) = default;
};

// A queue as its compute element uses it.
struct Port {
  std::uint8_t key = 0;  // the inputs, and then the outputs
  Color color{};         // an output's

  [[nodiscard]] bool sends() const { return key >= queue_count; }
  [[nodiscard]] QueueId queue() const { return static_cast<QueueId>(key % queue_count); }
};

// A word on a row's host lane, which runs from west to east at one hop a cycle and never stalls. A word that enters in
// cycle t is at column x in cycle t + x + 1, and a read leaves the east edge in cycle t + width + 1.
struct LaneWord {
  Coord at;  // the PE that it is for
  std::uint32_t data = 0;
  bool read = false;  // the PE fills in the data as the word passes; a write goes no further than its PE

  friend bool operator==(const LaneWord&, const LaneWord&) = default;
};

// Wavelets that are waiting in a router or an output queue, for reports of hangs and lost wavelets.
struct Backlog {
  enum class Cause : std::uint8_t {
    no_route,   // the router does not take this color from that side, or sends it nowhere
    no_queue,   // it is routed to the ramp, but no input queue is bound to it
    teardown,   // the color is in teardown
    blocked,    // the next buffer is full
    left_mesh,  // it was routed off the edge of the mesh, and is lost
  };

  Coord at;
  Color color{};
  Direction from = Direction::ramp;
  Directions waits_for;  // the outputs that have not taken it
  Cause cause = Cause::blocked;
  std::uint64_t wavelets = 0;

  friend bool operator==(const Backlog&, const Backlog&) = default;
};

// A wavelet that a router passes to a neighbour or down its ramp.
struct Transfer {
  TileIndex tile = 0;
  Direction port = Direction::ramp;
  Color color{};
  Wavelet wavelet;

  friend bool operator==(const Transfer&, const Transfer&) = default;
};

class Fabric {
 public:
  virtual ~Fabric() = default;

  // Before the first cycle.
  virtual void configure(TileIndex tile, const Route& route) = 0;

  // The ramp. A compute element sends at most one wavelet a cycle, and receives at most one from each queue.
  [[nodiscard]] virtual RampStatus status(TileIndex tile) const = 0;
  [[nodiscard]] virtual Wavelet peek(TileIndex tile, QueueId queue) const = 0;
  virtual Wavelet receive(TileIndex tile, QueueId queue) = 0;
  virtual void send(TileIndex tile, QueueId queue, Color color, Wavelet wavelet) = 0;
  [[nodiscard]] virtual std::uint8_t empty_outputs(TileIndex tile) const = 0;

  // Sends or receives a word in memory, unless a control wavelet is next. That may happen at the end of the cycle, so
  // nothing may touch the word or the ramp before then.
  bool move_word(TileIndex tile, Port port, std::uint8_t* word);

  // The colors that have entered teardown since the last call.
  virtual std::uint32_t take_teardowns(TileIndex tile) = 0;

  // At most one write of any of these kinds for a tile in a cycle, but any number before the first. Each shows from
  // the next cycle. Binding registers::unbound frees a queue. A color is bound to at most one queue: the last.
  // Writes that come before the first step() or skip() show at once. sim/fabric/router_registers.h has the map.
  virtual void bind_input(TileIndex tile, QueueId queue, Color color) = 0;
  virtual void write_register(TileIndex tile, std::uint16_t address, std::uint16_t value) = 0;
  [[nodiscard]] virtual std::uint16_t read_register(TileIndex tile, std::uint16_t address) const = 0;

  // The 48-bit counter starts at zero, stopped. After a load in cycle t it reads `value` in cycle t + 1.
  virtual void load_counter(TileIndex tile, std::uint64_t value, bool running) = 0;
  [[nodiscard]] virtual std::uint64_t read_counter(TileIndex tile) const = 0;

  // The host lanes: at most one word enters a row in a cycle. Both lists are for this cycle, in row-major order.
  virtual void lane_send(LaneWord word) = 0;
  [[nodiscard]] virtual std::span<const LaneWord> lane_arrivals() const = 0;
  virtual void lane_fill(TileIndex tile, std::uint32_t data) = 0;  // answers a read among the arrivals
  [[nodiscard]] virtual std::span<const LaneWord> lane_exits() const = 0;

  // Ends the cycle. Adds to `woken` at least each tile whose status() or empty_outputs() gained something.
  virtual void step(ActiveSet& woken) = 0;

  // Whether steps would change nothing but counters until a compute element or the host acts. Blocked wavelets may
  // remain. Engines may take a few cycles more or less to notice, so no result may depend on when they do.
  [[nodiscard]] virtual bool idle() const = 0;
  virtual void skip(Cycle cycles) = 0;  // only while idle

  [[nodiscard]] virtual std::uint64_t hops() const = 0;  // router-to-router moves so far
  [[nodiscard]] virtual std::vector<Backlog> backlog() const = 0;

  // From now on, each step adds its transfers to the list, in no particular order. Null stops that.
  virtual void watch(std::vector<Transfer>* transfers) = 0;
};

// Throws InputError for figures past what the RTL is compiled for. Lockstep's step() throws Failure on a difference.
std::unique_ptr<Fabric> make_fabric(Engine engine, Extent extent, const FabricTiming& timing);

}  // namespace tickmesh::sim
