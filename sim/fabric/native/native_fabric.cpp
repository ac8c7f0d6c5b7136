// The native engine's configuration and counters. native_router.cpp moves the wavelets.
#include "sim/fabric/native/native_fabric.h"

#include "sim/fabric/backlog.h"
#include "sim/fabric/links.h"

namespace tickmesh::sim {
namespace {

std::shared_ptr<NativeState> make_state(Extent extent, std::size_t band_tiles) {
  const std::size_t tiles = extent.area();
  auto state = std::make_shared<NativeState>();
  state->ramps.resize(tiles);
  state->inputs.resize(tiles * queue_count);
  state->outputs.resize(tiles * queue_count);
  state->ports.resize(tiles * direction_count);
  state->tiles.resize(tiles);
  state->bands = std::vector<Band>((tiles + band_tiles - 1) / band_tiles);
  return state;
}

}  // namespace

void Buffer::grow() {
  const unsigned size = 2 * (ring_mask + 1U);
  Slot* const larger = band->ring_arena.make<Slot>(*band->pool, size);
  for (unsigned i = 0; i < count; ++i) larger[i] = (*this)[i];
  ring = larger;
  ring_mask = size - 1;
  head = 0;
}

NativeFabric::NativeFabric(Extent extent, const FabricTiming& timing, int band_rows)
    : extent_(extent),
      timing_(timing),
      tile_count_(extent.area()),
      band_tiles_(Extent{extent.width, band_rows}.area()),
      state_(make_state(extent, band_tiles_)),
      ramps_(state_->ramps.data()),
      inputs_(state_->inputs.data()),
      outputs_(state_->outputs.data()),
      tiles_(state_->tiles.data()),
      bands_(state_->bands.data()),
      lanes_(extent),
      band_(bands_) {
  check_timing(timing);
  for (unsigned output = 0; output < direction_count; ++output) {
    latencies_[output] = latency(timing, static_cast<Direction>(output));
    ports_[output] = &state_->ports[output * tile_count_];
  }
  unsigned outputs = 0;
  for (unsigned queue = 0; queue < queue_count; ++queue) {
    output_capacities_[queue] = output_capacity(timing, static_cast<QueueId>(queue));
    if (output_capacities_[queue] != 0) outputs |= 1U << queue;
  }
  for (Ramp& ramp : state_->ramps) ramp.status.open_outputs = outputs;
  for (std::size_t band = 0; band < state_->bands.size(); ++band) {
    bands_[band].first_tile = band * band_tiles_;
    bands_[band].pool = &state_->pool;
  }
}

void NativeFabric::configure(TileIndex tile, const Route& route) {
  Channel& channel = channel_at(tile, route.color);
  channel.registers = ColorRegisters(route);
  reroute(channel);
}

Channel* NativeFabric::find_channel(TileIndex tile, Color color) const {
  Channel* channel = tiles_[tile].channels;
  while (channel != nullptr && channel->color != color) channel = channel->next;
  return channel;
}

Channel& NativeFabric::channel_at(TileIndex tile, Color color) {
  if (Channel* found = find_channel(tile, color)) return *found;
  Channel& channel = *bands_[tile / band_tiles_].channel_arena.make<Channel>(state_->pool);
  channel.tile = tile;
  channel.color = color;
  channel.partner = find_channel(tile, swap_partner(color));
  channel.next = std::exchange(tiles_[tile].channels, &channel);
  if (channel.partner != nullptr) channel.partner->partner = &channel;
  return channel;
}

Buffer& NativeFabric::add_buffer(TileIndex tile, unsigned name, int capacity) {
  Band& band = bands_[tile / band_tiles_];
  Buffer& buffer = *band.buffer_arena.make<Buffer>(state_->pool);
  buffer.tile = tile;
  buffer.band = &band;
  buffer.grow();
  buffer.name = name;
  buffer.capacity = capacity;
  return buffer;
}

Buffer& NativeFabric::input_buffer(Channel& channel, Direction input) {
  Buffer*& buffer = channel.inputs[number(input)];
  if (buffer != nullptr) return *buffer;
  // The output queues limit what a ramp buffer holds.
  buffer = &add_buffer(channel.tile, number(channel.color),
                       input == Direction::ramp ? UINT8_MAX : link_capacity(timing_, input));
  buffer->channel = &channel;
  buffer->input = input;
  return *buffer;
}

// Buffers are made here, not when a wavelet first comes, so that they lie in the order of their tiles.
void NativeFabric::reroute(Channel& channel) {
  channel.routing = routing_of(channel.registers);
  if (channel.routing.direct.has(Direction::ramp)) input_buffer(channel, Direction::ramp);
  for (unsigned link = 0; link < link_count; ++link) {
    const auto side = static_cast<Direction>(link);
    if (!channel.routing.tx.has(side) || channel.targets[link] != nullptr) continue;
    if (const auto beyond = neighbour(extent_, channel.tile, side)) {
      channel.targets[link] = &input_buffer(channel_at(*beyond, channel.color), opposite(side));
    } else {
      channel.edges.add(side);
    }
  }
  for (const Channel* affected : {&channel, channel.partner}) {
    for (unsigned side = 0; affected != nullptr && side < direction_count; ++side) {
      if (Buffer* input = affected->inputs[side]) input->passage = Passage::routed;
    }
  }
  wake_inputs(channel);
}

void NativeFabric::bind_input(TileIndex tile, QueueId queue, Color color) {
  if (now_ == 0) return apply(Binding{tile, queue, color});
  bindings_.push_back({tile, queue, color});
  has_writes_ = true;
}

void NativeFabric::apply(const Binding& binding) {
  constexpr unsigned down = number(Direction::ramp);
  Buffer*& queue = input(binding.tile, binding.queue);
  for (Channel* channel = tiles_[binding.tile].channels; channel != nullptr; channel = channel->next) {
    if (queue == nullptr || channel->targets[down] != queue) continue;
    channel->targets[down] = nullptr;
    reroute(*channel);
  }
  if (number(binding.color) >= color_count) return;
  if (queue == nullptr)
    queue = &add_buffer(binding.tile, number(binding.queue), input_capacity(timing_, binding.queue));
  Channel& channel = channel_at(binding.tile, binding.color);
  channel.targets[down] = queue;
  reroute(channel);
}

void NativeFabric::write_register(TileIndex tile, std::uint16_t address, std::uint16_t value) {
  const auto name = register_at(address);
  if (!name) return;
  if (now_ == 0) return apply(RegisterWrite{tile, *name, value});
  register_writes_.push_back({tile, *name, value});
  has_writes_ = true;
}

void NativeFabric::apply(const RegisterWrite& write) {
  Channel& channel = channel_at(write.tile, write.name.color);
  channel.registers[write.name.bank] = write.value;
  reroute(channel);
}

std::uint16_t NativeFabric::read_register(TileIndex tile, std::uint16_t address) const {
  const auto name = register_at(address);
  if (!name) return 0;
  const Channel* channel = find_channel(tile, name->color);
  return (channel != nullptr ? channel->registers : ColorRegisters{})[name->bank];
}

void NativeFabric::load_counter(TileIndex tile, std::uint64_t value, bool running) {
  counter_loads_.emplace_back(tile, Counter{running ? value - (now_ + 1) : value, running});
  has_writes_ = true;
}

std::uint64_t NativeFabric::read_counter(TileIndex tile) const {
  const Counter& counter = tiles_[tile].counter;
  return (counter.origin + (counter.running ? now_ : 0)) & counter_mask;
}

void NativeFabric::apply_writes() {
  for (Channel* channel : switched_) reroute(*channel);
  for (const Binding& binding : bindings_) apply(binding);
  for (const RegisterWrite& write : register_writes_) apply(write);
  for (const auto& [tile, counter] : counter_loads_) tiles_[tile].counter = counter;
  switched_.clear();
  bindings_.clear();
  register_writes_.clear();
  counter_loads_.clear();
  has_writes_ = false;
}

// Each pass asks for what the one before it has found the addresses of.
void NativeFabric::prefetch_band() const {
  const auto for_each_visit = [this](auto&& ask) {
    for (const BufferList& visits : band_->agenda[now_].visits) std::ranges::for_each(visits, ask);
  };
  for_each_visit([](const Buffer* buffer) { prefetch(buffer); });
  for_each_visit([](const Buffer* buffer) {
    prefetch(&buffer->front());
    prefetch(buffer->passage != Passage::routed ? static_cast<const void*>(buffer->target) : buffer->channel);
  });
  for_each_visit([this](const Buffer* buffer) {
    if (buffer->passage == Passage::routed) return;
    prefetch(&(*buffer->target)[buffer->target->count]);
    prefetch(&port(buffer->tile, buffer->shortcut));
  });
}

std::uint64_t NativeFabric::hops() const {
  std::uint64_t hops = 0;
  for (const Band& band : state_->bands) hops += band.moves.hops;
  return hops;
}

std::vector<Backlog> NativeFabric::backlog() const {
  std::vector<Backlog> backlogs;
  for (const Tile& tile : state_->tiles) {
    for (const Channel* channel = tile.channels; channel != nullptr; channel = channel->next) {
      for (const Buffer* buffer : channel->inputs) {
        if (buffer == nullptr || buffer->count == 0) continue;
        const Backlog waiting{extent_.coord(buffer->tile), channel->color, buffer->input, {}, {}, buffer->count};
        const bool bound = channel->targets[number(Direction::ramp)] != nullptr;
        backlogs.push_back(explain(waiting, *this, buffer->tile, channel->owed, bound));
      }
    }
  }
  for (const Band& band : state_->bands) band.lost.report(extent_, backlogs);
  return sorted(std::move(backlogs));
}

}  // namespace tickmesh::sim
