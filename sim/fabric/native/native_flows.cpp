// What the native engine does for a caller that skips the repeats of a steady band: see sim/mesh/steady_flows.h.
#include <algorithm>
#include <cstring>

#include "sim/fabric/native/native_fabric.h"

namespace tickmesh::sim {
namespace {

// From the sender's buffer to the input queue.
template <typename Visitor>
void for_each_buffer(const Flow& flow, Visitor&& visit) {
  for (Buffer* buffer = flow.source; buffer != flow.queue; buffer = buffer->target) visit(*buffer);
  visit(*flow.queue);
}

}  // namespace

std::optional<Flow> NativeFabric::flow_from(TileIndex tile, QueueId queue, Color color) const {
  Flow flow{outputs_[number(queue) * tile_count_ + tile]};
  if (flow.source == nullptr || flow.source->name != number(color)) return std::nullopt;
  for (const Buffer* buffer = flow.source; buffer->band == band_ && buffer->passage != Passage::routed; ++flow.hops) {
    if (buffer->shortcut == Direction::ramp) {
      flow.queue = buffer->target;
      return flow;
    }
    buffer = buffer->target;
  }
  return std::nullopt;
}

void NativeFabric::describe(const Flow& flow, Fingerprint& state) const {
  for_each_buffer(flow, [&](Buffer& buffer) {
    const std::uint64_t visit = buffer.visit == Buffer::no_visit ? wheel_cycles : (buffer.visit - now_) % wheel_cycles;
    state.push_back(visit << 24U | buffer.capacity << 16U | buffer.landed << 8U | buffer.count);
    state.push_back(reinterpret_cast<std::uintptr_t>(buffer.waiter));
    for (unsigned place = 0; place < buffer.count; ++place) {
      const Slot& slot = buffer[place];
      state.push_back(slot.with_payload(std::max(slot.arrival, now_) - now_).content);
    }
    if (&buffer == flow.queue) return;
    const bool may_rest = timing_.link_duty != 0 && buffer.shortcut != Direction::ramp;
    state.push_back(port(buffer.tile, buffer.shortcut).describe(now_, may_rest));
  });
}

void NativeFabric::describe_ramps(Fingerprint& state) const {
  for (Cycle cycle = now_; cycle < now_ + wheel_cycles; ++cycle) {
    for (const auto list : {&Agenda::landings, &Agenda::credits}) {
      const auto begin = std::ssize(state);
      for (const Buffer* queue : band_->agenda[cycle].*list) state.push_back(reinterpret_cast<std::uintptr_t>(queue));
      std::sort(state.begin() + begin, state.end());
      state.push_back(0);
    }
  }
}

bool NativeFabric::visits_only(std::span<const Flow> flows) const {
  std::size_t others = 0;
  for (Cycle cycle = 0; cycle < wheel_cycles; ++cycle) others += band_->agenda[cycle].visit_count();
  for (const Flow& flow : flows) {
    for_each_buffer(flow, [&](const Buffer& buffer) { others -= buffer.visit != Buffer::no_visit ? 1 : 0; });
  }
  return others == 0;
}

void NativeFabric::hold_band() {
  for (Cycle cycle = 0; cycle < wheel_cycles; ++cycle) {
    std::ranges::transform(band_->agenda[cycle].visits, band_->held[cycle].begin(), std::ranges::size);
  }
  band_->due = never;
}

std::vector<Buffer*> NativeFabric::resume_band(Cycle skipped) {
  std::vector<Buffer*> newcomers;
  for (Cycle cycle = 0; cycle < wheel_cycles; ++cycle) {
    for (unsigned passage = 0; passage < passage_count; ++passage) {
      BufferList& visits = band_->agenda[cycle].visits[passage];
      newcomers.insert(newcomers.end(), visits.begin() + band_->held[cycle][passage], visits.end());
      visits.cut_to(band_->held[cycle][passage]);
      for (Buffer* buffer : visits) buffer->visit = (cycle + skipped) % wheel_cycles;
    }
  }
  band_->agenda.postpone(skipped);
  return newcomers;
}

void NativeFabric::admit(std::span<Buffer* const> newcomers) {
  for (Buffer* buffer : newcomers) {
    buffer->visit = Buffer::no_visit;
    wake(*buffer, now_);
  }
}

// The receiver gets the words that were on their way and then the sender's, and the last of those take their places.
void NativeFabric::advance(const Flow& flow, Cycle cycles, std::span<const std::uint8_t> sent, std::uint8_t* received) {
  std::vector<Slot*>& slots = flow_slots_;  // the newest first
  slots.clear();
  for_each_buffer(flow, [&](Buffer& buffer) {
    for (unsigned place = buffer.count; place-- != 0;) slots.push_back(&buffer[place]);
    if (&buffer != flow.queue) port(buffer.tile, buffer.shortcut).postpone(now_, cycles);
  });

  const std::size_t words = sent.size() / word_bytes;
  const auto word = [&](std::size_t place) {
    if (place < slots.size()) return slots[slots.size() - 1 - place]->payload();
    std::uint32_t payload = 0;
    std::memcpy(&payload, &sent[(place - slots.size()) * word_bytes], word_bytes);
    return payload;
  };
  const std::size_t early = std::min(words, slots.size());
  for (std::size_t place = 0; place < early; ++place) {
    const std::uint32_t payload = word(place);
    std::memcpy(received + place * word_bytes, &payload, word_bytes);
  }
  std::memcpy(received + early * word_bytes, sent.data(), (words - early) * word_bytes);
  for (std::size_t place = 0; place < slots.size(); ++place) {
    Slot& slot = *slots[slots.size() - 1 - place];
    slot = slot.with_payload(word(words + place));
    slot.arrival += cycles;
  }
  band_->moves.hops += words * flow.hops;
}

}  // namespace tickmesh::sim
