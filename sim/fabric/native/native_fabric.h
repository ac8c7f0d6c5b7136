// The fast engine. It equals the RTL in every cycle, but visits only the buffers that hold a wavelet and may be able
// to move it.
//
// A step has two passes. The first moves each plain wavelet that has one output and that output's turn; all others
// bid for their outputs. The second settles the bids. Neither depends on the order of its visits.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/fabric/native/host_lanes.h"
#include "sim/fabric/native/state.h"
#include "sim/fabric/prefetch.h"

namespace tickmesh::sim {

class NativeFabric final : public Fabric {
 public:
  NativeFabric(Extent extent, const FabricTiming& timing) : NativeFabric(extent, timing, extent.height) {}

  // The mesh in bands of rows, for a caller that steps each at its own pace. After seek(), the Fabric's calls are about
  // that band and cycle, and step() numbers woken tiles from the band's first. A band may run a cycle once its
  // neighbours have finished the one before, and until they start the one after. There are no host lanes.
  // A copy is another cursor on the same mesh, for a thread whose bands lie at least three from any other's.
  NativeFabric(Extent extent, const FabricTiming& timing, int band_rows);
  void seek(std::size_t band, Cycle cycle) {
    band_ = &bands_[band];
    now_ = cycle;
    for (QuickList<WordMove>& moves : word_moves_) moves.clear();  // a fault may have cut the last cycle short
  }
  [[nodiscard]] Cycle due(std::size_t band) const { return bands_[band].due; }
  [[nodiscard]] std::size_t visits_due() const { return band_->agenda[now_].visit_count(); }
  void prefetch_band() const;  // starts fetching what its next steps will touch
  void prefetch_tile(TileIndex tile) const {
    prefetch(&ramps_[tile]);
    prefetch(&tiles_[tile]);
  }
  void apply_writes();  // step() does this; setting up needs it before the first seek()

  // For skipping a band's repeats: native_flows.cpp.
  [[nodiscard]] bool band_routed() const { return band_->routed; }
  [[nodiscard]] Moves band_moves() const { return band_->moves; }
  [[nodiscard]] std::optional<Flow> flow_from(TileIndex tile, QueueId queue, Color color) const;  // within the band
  void describe(const Flow& flow, Fingerprint& state) const;
  void describe_ramps(Fingerprint& state) const;
  [[nodiscard]] bool visits_only(std::span<const Flow> flows) const;
  // A held band is due only for the buffers that its neighbours wake. Resuming takes those out, to be admitted once it
  // has caught up.
  void hold_band();
  [[nodiscard]] std::vector<Buffer*> resume_band(Cycle skipped);
  void admit(std::span<Buffer* const> newcomers);
  void advance(const Flow& flow, Cycle cycles, std::span<const std::uint8_t> sent, std::uint8_t* received);

  void configure(TileIndex tile, const Route& route) override;

  [[nodiscard]] RampStatus status(TileIndex tile) const override { return ramps_[tile].status; }
  [[nodiscard]] std::uint8_t empty_outputs(TileIndex tile) const override;

  [[nodiscard]] Wavelet peek(TileIndex tile, QueueId queue) const override {
    return input(tile, queue)->front().wavelet();
  }

  Wavelet receive(TileIndex tile, QueueId queue) override;
  void send(TileIndex tile, QueueId queue, Color color, Wavelet wavelet) override;

  // Sends and receives each wait for a loop of their own, in which their cache misses overlap.
  [[gnu::always_inline]] bool move_word(TileIndex tile, Port port, std::uint8_t* word) {
    if (ramps_[tile].controls != 0 && !port.sends() && peek(tile, port.queue()).control) return false;
    word_moves_[port.key / queue_count].add({word, tile, port});
    return true;
  }

  std::uint32_t take_teardowns(TileIndex tile) override {
    ramps_[tile].status.teardown = false;
    return std::exchange(ramps_[tile].teardowns, 0);
  }

  void bind_input(TileIndex tile, QueueId queue, Color color) override;
  void write_register(TileIndex tile, std::uint16_t address, std::uint16_t value) override;
  [[nodiscard]] std::uint16_t read_register(TileIndex tile, std::uint16_t address) const override;

  void load_counter(TileIndex tile, std::uint64_t value, bool running) override;
  [[nodiscard]] std::uint64_t read_counter(TileIndex tile) const override;

  void lane_send(LaneWord word) override { lanes_.send(word); }
  [[nodiscard]] std::span<const LaneWord> lane_arrivals() const override { return lanes_.arrivals(); }
  void lane_fill(TileIndex tile, std::uint32_t data) override { lanes_.fill(tile, data); }
  [[nodiscard]] std::span<const LaneWord> lane_exits() const override { return lanes_.exits(); }

  void step(ActiveSet& woken) override;
  [[nodiscard]] bool idle() const override { return band_->agenda.empty() && lanes_.idle() && !has_writes_; }
  void skip(Cycle cycles) override { now_ += cycles; }

  [[nodiscard]] std::uint64_t hops() const override;
  [[nodiscard]] std::vector<Backlog> backlog() const override;
  void watch(std::vector<Transfer>* transfers) override { transfers_ = transfers; }

 private:
  // A neighbouring band may be a cycle behind, and its agenda must still tell every cycle apart.
  static constexpr Cycle longest_wait = wheel_cycles - 2;

  // The band and cycle of a step. They are passed by value, or every store of a byte would have them read again.
  struct Step {
    Band& band;
    Cycle now;
  };

  struct Bid {
    Channel* channel = nullptr;
    Buffer* source = nullptr;
    Directions offers;     // the inputs that had a wavelet; empty for an unfinished one
    Directions wanted;     // the outputs that must take it
    Directions requested;  // those of them that have room
  };

  struct WordMove {
    std::uint8_t* word = nullptr;
    TileIndex tile = 0;
    Port port;
  };

  struct Binding {
    TileIndex tile = 0;
    QueueId queue{};
    Color color{};
  };

  struct RegisterWrite {
    TileIndex tile = 0;
    RegisterName name;
    std::uint16_t value = 0;
  };

  // native_fabric.cpp: configuration.
  [[nodiscard]] Channel* find_channel(TileIndex tile, Color color) const;
  Channel& channel_at(TileIndex tile, Color color);
  Buffer& add_buffer(TileIndex tile, unsigned name, int capacity);
  Buffer& input_buffer(Channel& channel, Direction input);
  void reroute(Channel& channel);
  void apply(const Binding& binding);
  void apply(const RegisterWrite& write);

  // native_ramp.cpp: a compute element's sends and receives.
  void put(Step step, TileIndex tile, QueueId queue, Color color, Wavelet wavelet);
  Wavelet take(Step step, TileIndex tile, QueueId queue);
  void move_words();

  // native_router.cpp: moving wavelets.
  template <Passage passage>
  void visit_all(Step step);
  void visit(Step step, Buffer& buffer, Passage passage);
  void take_shortcut(Step step, Buffer& buffer, Passage passage);
  void settle_bids(Step step);
  [[nodiscard]] Bid next_wavelet(Channel& channel) const;
  void place_bid(Channel* channel);
  bool can_use(Step step, Buffer& source, Direction output, Buffer* target);
  void settle(const Bid& bid);
  void finish(const Bid& bid, const Slot& slot);
  void transmit(Step step, const Buffer& source, Direction output, Color color, Buffer* target, Wavelet wavelet);
  void release(Step step, Buffer& buffer, bool on_ramp, Buffer* needed);
  void land(Step step, Buffer& queue);
  void wake_inputs(const Channel& channel);

  [[nodiscard]] Buffer*& input(TileIndex tile, QueueId queue) const {
    return inputs_[number(queue) * tile_count_ + tile];
  }
  [[nodiscard]] OutputPort& port(TileIndex tile, Direction output) const { return ports_[number(output)][tile]; }

  // For a buffer of the band that is being stepped. A visit that comes too soon arranges another, so one is enough.
  [[gnu::always_inline]] static void revisit(Band& band, Buffer& buffer, Cycle cycle) {
    if (buffer.visit != Buffer::no_visit) return;
    band.agenda.book(cycle).visits[static_cast<unsigned>(buffer.passage)].add(&buffer);
    buffer.visit = cycle % wheel_cycles;
  }

  // For a buffer of any band.
  [[gnu::always_inline]] static void wake(Buffer& buffer, Cycle cycle) {
    Band& band = *buffer.band;
    band.due = std::min(band.due, cycle);
    revisit(band, buffer, cycle);
  }

  Extent extent_;
  FabricTiming timing_;
  std::size_t tile_count_;
  std::size_t band_tiles_;
  std::array<Cycle, direction_count> latencies_{};
  std::array<std::uint8_t, queue_count> output_capacities_{};

  std::shared_ptr<NativeState> state_;
  Ramp* ramps_;  // the state's
  Buffer** inputs_;
  Buffer** outputs_;
  std::array<OutputPort*, direction_count> ports_{};
  Tile* tiles_;
  Band* bands_;
  HostLanes lanes_;

  Band* band_;
  Cycle now_ = 0;
  ActiveSet* woken_ = nullptr;                     // during a step
  std::array<QuickList<WordMove>, 2> word_moves_;  // receives, then sends
  BufferList unrouted_;                            // their first wavelet has no shortcut
  BufferList shortcut_bids_;
  QuickList<Bid> bids_;
  std::vector<Slot*> flow_slots_;

  // These take effect at the end of the cycle.
  bool has_writes_ = false;
  std::vector<Channel*> switched_;
  std::vector<Binding> bindings_;
  std::vector<RegisterWrite> register_writes_;
  std::vector<std::pair<TileIndex, Counter>> counter_loads_;

  std::vector<Transfer>* transfers_ = nullptr;
};

}  // namespace tickmesh::sim
