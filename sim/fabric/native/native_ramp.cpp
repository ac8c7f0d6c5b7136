// A compute element's end of the ramp in the native engine. The twin of rtl_models/input_queues.sv and
// output_queues.sv.
#include "sim/fabric/native/native_fabric.h"

namespace tickmesh::sim {

[[gnu::always_inline]] inline void NativeFabric::put(Step step, TileIndex tile, QueueId queue, Color color,
                                                     Wavelet wavelet) {
  const unsigned q = number(queue);
  Buffer*& buffer = outputs_[q * tile_count_ + tile];
  if (buffer == nullptr || buffer->name != number(color)) [[unlikely]] {
    buffer = &input_buffer(channel_at(tile, color), Direction::ramp);
  }
  Buffer& entry = *buffer;
  Ramp& ramp = ramps_[tile];
  ramp.status.open_outputs &= ~(static_cast<unsigned>(++ramp.unsent[q] == output_capacities_[q]) << q);
  if (entry.push(Slot::of(wavelet, step.now + timing_.ramp_up, queue)) == 1) {
    revisit(step.band, entry, step.now + std::min<Cycle>(timing_.ramp_up, longest_wait));
  }
}

[[gnu::always_inline]] inline Wavelet NativeFabric::take(Step step, TileIndex tile, QueueId queue) {
  Buffer& buffer = *input(tile, queue);
  const Wavelet wavelet = buffer.front().wavelet();
  if (timing_.credit_delay == 0) {
    buffer.pop(step.now);
    if (buffer.waiter != nullptr) revisit(step.band, *std::exchange(buffer.waiter, nullptr), step.now + 1);
  } else {
    // The slot is out of use until its credit comes back.
    step.band.agenda.book(step.now + timing_.credit_delay).credits.add(&buffer);
    buffer.pop(never);
    --buffer.capacity;
  }
  ramps_[tile].status.filled_inputs &= ~(static_cast<unsigned>(--buffer.landed == 0) << number(queue));
  return wavelet;
}

Wavelet NativeFabric::receive(TileIndex tile, QueueId queue) {
  const Wavelet wavelet = take({*band_, now_}, tile, queue);
  if (wavelet.control) --ramps_[tile].controls;
  return wavelet;
}

void NativeFabric::send(TileIndex tile, QueueId queue, Color color, Wavelet wavelet) {
  put({*band_, now_}, tile, queue, color, wavelet);
}

[[gnu::noinline]] void NativeFabric::move_words() {
  const Step step{*band_, now_};
  auto& [receives, sends] = word_moves_;
  for (const WordMove& move : sends) {
    prefetch(outputs_[number(move.port.queue()) * tile_count_ + move.tile]);
    prefetch(move.word);
  }
  for (const WordMove move : receives) store_payload(take(step, move.tile, move.port.queue()), move.word);
  for (const WordMove move : sends) put(step, move.tile, move.port.queue(), move.port.color, wavelet_at(move.word));
  receives.clear();
  sends.clear();
}

std::uint8_t NativeFabric::empty_outputs(TileIndex tile) const {
  unsigned empty = 0;
  for (unsigned queue = 0; queue < queue_count; ++queue) empty |= (ramps_[tile].unsent[queue] == 0 ? 1U : 0U) << queue;
  return empty;
}

}  // namespace tickmesh::sim
