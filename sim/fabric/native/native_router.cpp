// How the native engine moves wavelets. The twin of rtl_models/router.sv and color_router.sv.
//
// A buffer that holds a wavelet is always due for a visit, or is the waiter of a full buffer, or waits for its color
// to finish another wavelet or be rerouted.
#include <bit>

#include "sim/fabric/links.h"
#include "sim/fabric/native/native_fabric.h"

namespace tickmesh::sim {
namespace {

template <typename Visitor>
void for_each(Directions directions, Visitor&& visit) {
  for (unsigned bits = directions.bits; bits != 0; bits &= bits - 1) {
    visit(static_cast<Direction>(std::countr_zero(bits)));
  }
}

void remove(Directions& directions, Direction direction) { directions.bits &= ~(1U << number(direction)); }

// std::has_single_bit is a library call on processors that may lack popcnt.
bool is_single(Directions directions) { return !directions.empty() && (directions.bits & (directions.bits - 1U)) == 0; }

Directions inputs_of(Routing routing) {
  return {static_cast<std::uint8_t>(routing.direct.bits | routing.swapped.bits)};
}

// Where both colors of a swapping pair take a buffer's wavelets, its own color routes each one first.
Channel* reader_of(const Buffer& buffer) {
  Channel& own = *buffer.channel;
  if (own.unfinished == &buffer) return &own;
  if (own.partner != nullptr && own.partner->unfinished == &buffer) return own.partner;
  if (own.routing.direct.has(buffer.input) && !own.handed.has(buffer.input)) return &own;
  return own.partner_takes().has(buffer.input) ? own.partner : nullptr;
}

Buffer* source_of(const Channel& channel, Direction input) {
  const Channel* owner = channel.routing.swapped.has(input) ? channel.partner : &channel;
  return owner != nullptr ? owner->inputs[number(input)] : nullptr;
}

// A buffer's shortcut, told so that a constant passage settles whether it is the ramp.
[[gnu::always_inline]] inline Direction output_of(const Buffer& buffer, Passage passage) {
  return enters_ramp(passage) ? Direction::ramp : static_cast<Direction>(number(buffer.shortcut) % link_count);
}

}  // namespace

[[gnu::always_inline]] inline void NativeFabric::land(Step step, Buffer& queue) {
  if (queue.landed++ != 0) return;
  const TileIndex tile = queue.tile;
  ramps_[tile].status.filled_inputs |= 1U << queue.name;
  woken_->insert(tile - step.band.first_tile);
}

[[gnu::always_inline]] inline void NativeFabric::transmit(Step step, const Buffer& source, Direction output,
                                                          Color color, Buffer* target, Wavelet wavelet) {
  if (transfers_ != nullptr) [[unlikely]] {
    transfers_->push_back({source.tile, output, color, wavelet});
  }
  if (target == nullptr) [[unlikely]] {
    step.band.lost.add(source.tile, color, output);
    return;
  }
  const Cycle latency = latencies_[number(output)];
  const bool was_empty = target->push(Slot::of(wavelet, step.now + latency)) == 1;
  if (output != Direction::ramp) {
    ++step.band.moves.hops;
    if (was_empty) wake(*target, step.now + std::min(latency, longest_wait));
    return;
  }
  ++step.band.moves.descents;
  if (wavelet.control) ++ramps_[source.tile].controls;
  latency == 1 ? land(step, *target) : step.band.agenda.book(step.now + latency - 1).landings.add(target);
}

// `needed` is a buffer without whose room the next wavelet cannot go, if one is known.
[[gnu::always_inline]] inline void NativeFabric::release(Step step, Buffer& buffer, bool on_ramp, Buffer* needed) {
  const unsigned queue = buffer.front().queue();
  if (buffer.pop(step.now) != 0) {
    if (needed != nullptr && needed->count >= needed->capacity && buffer.front().is_plain()) {
      needed->waiter = &buffer;
    } else {
      revisit(step.band, buffer, std::clamp(buffer.front().arrival, step.now + 1, step.now + longest_wait));
    }
  }
  if (!on_ramp) {
    if (buffer.waiter != nullptr) wake(*std::exchange(buffer.waiter, nullptr), step.now + 1);
    return;
  }
  const TileIndex tile = buffer.tile;
  Ramp& ramp = ramps_[tile];
  const unsigned unsent = ramp.unsent[queue]--;
  if (unsent != 1 && unsent != output_capacities_[queue]) return;
  ramp.status.open_outputs |= 1U << queue;
  woken_->insert(tile - step.band.first_tile);
}

// If not, sees to it that the source is visited when that may have changed. The mesh's edge, a null target, never
// fills.
[[gnu::always_inline]] inline bool NativeFabric::can_use(Step step, Buffer& source, Direction output, Buffer* target) {
  if (target != nullptr && !target->has_room(step.now)) {
    if (target->popped_at == step.now) {
      revisit(step.band, source, step.now + 1);
    } else {
      target->waiter = &source;
    }
    return false;
  }
  const bool may_rest = timing_.link_duty != 0 && output != Direction::ramp;
  if (!may_rest || !port(source.tile, output).rests(step.now, timing_.link_duty)) return true;
  revisit(step.band, source, step.now + 1);
  return false;
}

[[gnu::always_inline]] inline void NativeFabric::take_shortcut(Step step, Buffer& buffer, Passage passage) {
  Buffer& target = *buffer.target;
  transmit(step, buffer, output_of(buffer, passage), static_cast<Color>(buffer.name), &target,
           {buffer.front().payload()});
  release(step, buffer, leaves_ramp(passage), &target);
}

[[gnu::always_inline]] inline void NativeFabric::visit(Step step, Buffer& buffer, Passage passage) {
  buffer.visit = Buffer::no_visit;
  if (buffer.count == 0) return;
  const Slot& slot = buffer.front();
  if (slot.arrival > step.now) [[unlikely]] {
    return revisit(step.band, buffer, std::min(slot.arrival, step.now + longest_wait));
  }
  if (passage == Passage::routed || buffer.passage != passage || !slot.is_plain()) return unrouted_.add(&buffer);
  const Direction output = output_of(buffer, passage);
  if (!can_use(step, buffer, output, buffer.target)) return;
  OutputPort& out = port(buffer.tile, output);
  if (out.has_turn(buffer.name)) [[likely]] {
    out.use(step.now);
    take_shortcut(step, buffer, passage);
  } else {
    out.bid(buffer.name);
    shortcut_bids_.add(&buffer);
  }
}

template <Passage passage>
[[gnu::always_inline]] inline void NativeFabric::visit_all(Step step) {
  BufferList& buffers = step.band.agenda[step.now].visits[static_cast<unsigned>(passage)];
  for (Buffer* buffer : buffers) visit(step, *buffer, passage);
  buffers.clear();
}

[[gnu::always_inline]] inline NativeFabric::Bid NativeFabric::next_wavelet(Channel& channel) const {
  if (channel.unfinished != nullptr) return {&channel, channel.unfinished, {}, channel.owed, {}};
  if (channel.routing.tx.empty() || channel.registers.has(fields::teardown)) return {};

  Directions offers;
  for_each(inputs_of(channel.routing), [&](Direction input) {
    const Buffer* source = source_of(channel, input);
    if (source == nullptr || source->count == 0) return;
    if (source->front().arrival <= now_ && reader_of(*source) == &channel) offers.add(input);
  });
  if (offers.empty()) return {};

  Buffer* source = source_of(channel, static_cast<Direction>(first_from(offers.bits, channel.turn)));
  const Wavelet wavelet = source->front().wavelet();
  Directions wanted = channel.routing.tx;
  if (!is_visible(wavelet) || !filter_passes(channel.registers, wavelet)) remove(wanted, Direction::ramp);
  return {&channel, source, offers, wanted, {}};
}

void NativeFabric::place_bid(Channel* channel) {
  if (channel == nullptr || std::exchange(channel->bid_at, now_) == now_) return;
  Bid bid = next_wavelet(*channel);
  if (bid.source == nullptr) return;
  for_each(bid.wanted, [&](Direction output) {
    Buffer* target = channel->targets[number(output)];
    // Binding a queue to the color will wake it.
    const bool unbound = target == nullptr && !channel->edges.has(output);
    if (unbound || !can_use({*band_, now_}, *bid.source, output, target)) return;
    port(channel->tile, output).bid(number(channel->color));
    bid.requested.add(output);
  });
  if (bid.wanted.empty() || !bid.requested.empty()) bids_.add(bid);
}

void NativeFabric::settle(const Bid& bid) {
  Channel& channel = *bid.channel;
  const Slot slot = bid.source->front();
  const Wavelet wavelet = slot.wavelet();
  Directions owed = bid.wanted;
  for_each(bid.requested, [&](Direction output) {
    if (!port(channel.tile, output).wins(number(channel.color), now_)) return wake(*bid.source, now_ + 1);
    const bool as_it_is = output == Direction::ramp || !wavelet.control;
    transmit({*band_, now_}, *bid.source, output, channel.color, channel.targets[number(output)],
             as_it_is ? Wavelet{wavelet.payload, wavelet.control} : forwarded(channel.registers, wavelet));
    remove(owed, output);
  });
  if (!owed.empty() && owed == bid.wanted) return;

  if (!bid.offers.empty()) {
    channel.turn = first_from(bid.offers.bits, number(bid.source->input) + 1);
    if (channel.routing.tx.has(Direction::ramp) && is_visible(wavelet)) count_in_filter(channel.registers, wavelet);
  }
  channel.owed = owed;
  channel.unfinished = owed.empty() ? nullptr : bid.source;
  if (owed.empty()) finish(bid, slot);
}

void NativeFabric::finish(const Bid& bid, const Slot& slot) {
  Channel& channel = *bid.channel;
  Buffer& buffer = *bid.source;
  if (buffer.channel == &channel && channel.partner_takes().has(buffer.input)) {
    channel.handed.add(buffer.input);
  } else {
    remove(buffer.channel->handed, buffer.input);
    release({*band_, now_}, buffer, buffer.input == Direction::ramp, nullptr);
  }

  if (!slot.is_plain()) {
    const bool in_teardown = channel.registers.has(fields::teardown);
    obey(channel.registers, slot.wavelet());
    switched_.push_back(&channel);
    has_writes_ = true;
    if (!in_teardown && channel.registers.has(fields::teardown)) {
      ramps_[channel.tile].status.teardown = true;
      ramps_[channel.tile].teardowns |= 1U << number(channel.color);
      woken_->insert(channel.tile - band_->first_tile);
    }
    return;
  }

  // A wavelet that took several cycles may have outlived its route.
  const Routing routing = channel.routing;
  const bool one_input = !bid.offers.empty() && is_single(routing.direct) && routing.swapped.empty();
  if (!one_input || !channel.partner_takes().empty()) {
    wake_inputs(channel);
  } else if (is_single(routing.tx) && !channel.registers.has(fields::filter_kind)) {
    const unsigned output = std::countr_zero(routing.tx.bits);
    buffer.target = channel.targets[output];
    buffer.shortcut = static_cast<Direction>(output);
    if (buffer.target != nullptr) buffer.passage = passage_between(buffer.input, buffer.shortcut);
  }
}

void NativeFabric::wake_inputs(const Channel& channel) {
  for (const Channel* owner : {&channel, static_cast<const Channel*>(channel.partner)}) {
    if (owner == nullptr) continue;
    for (Buffer* input : owner->inputs) {
      if (input != nullptr && input->count != 0) wake(*input, now_ + 1);
    }
  }
}

[[gnu::noinline]] void NativeFabric::settle_bids(Step step) {
  // Only now, since a color may ask for another visit to an input whose own had yet to come.
  for (Buffer* buffer : unrouted_) place_bid(reader_of(*buffer));
  unrouted_.clear();

  for (Buffer* buffer : shortcut_bids_) {
    if (port(buffer->tile, buffer->shortcut).wins(buffer->name, step.now)) {
      take_shortcut(step, *buffer, buffer->passage);
    } else {
      revisit(step.band, *buffer, step.now + 1);
    }
  }
  shortcut_bids_.clear();
  step.band.routed = !bids_.empty();
  for (const Bid& bid : bids_) settle(bid);
  bids_.clear();
}

void NativeFabric::step(ActiveSet& woken) {
  woken_ = &woken;
  const Step step{*band_, now_};
  Agenda& agenda = step.band.agenda[step.now];
  step.band.routed = false;
  if (!word_moves_[0].empty() || !word_moves_[1].empty()) move_words();
  if (step.band.agenda.is_booked(step.now)) {
    visit_all<Passage::routed>(step);
    visit_all<Passage::up>(step);
    visit_all<Passage::along>(step);
    visit_all<Passage::down>(step);
    visit_all<Passage::back>(step);
    if (!unrouted_.empty() || !shortcut_bids_.empty()) settle_bids(step);

    for (Buffer* queue : agenda.landings) land(step, *queue);
    agenda.landings.clear();
    for (Buffer* queue : agenda.credits) {
      ++queue->capacity;
      if (queue->waiter != nullptr) revisit(step.band, *std::exchange(queue->waiter, nullptr), step.now + 1);
    }
    agenda.credits.clear();
  }

  if (has_writes_) apply_writes();
  if (!lanes_.idle()) lanes_.step();
  step.band.due = step.band.agenda.pass(step.now);
  ++now_;
}

}  // namespace tickmesh::sim
