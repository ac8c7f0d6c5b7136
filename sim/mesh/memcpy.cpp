#include "sim/mesh/memcpy.h"

#include <algorithm>
#include <cmath>

namespace tickmesh::sim {
namespace {

int band_of(const Program& program, int row) {
  const int rows = program.extent.height;
  return row * std::min(program.channels, rows) / rows;
}

Coord east_of(Coord at, std::size_t tiles) { return {at.x + static_cast<int>(tiles), at.y}; }

}  // namespace

int channels_of(const Program& program, Rect rect) {
  return band_of(program, rect.origin.y + rect.extent.height - 1) - band_of(program, rect.origin.y) + 1;
}

Coord Memcpy::Channel::pe(std::size_t position, CopyOrder order) const {
  const Extent transposed{rect.extent.height, rect.extent.width};
  const Coord at = (order == CopyOrder::row_major ? rect.extent : transposed).coord(position);
  return order == CopyOrder::row_major ? Coord{rect.origin.x + at.x, rect.origin.y + at.y}
                                       : Coord{rect.origin.x + at.y, rect.origin.y + at.x};
}

Memcpy::Memcpy(const Command& command, double word_cycles, Context& context, PeArray& pes, Lanes& lanes)
    : copy_(command.copy),
      reads_(command.kind == Command::Kind::read),
      words_(command.words),
      context_(context),
      pes_(pes),
      lanes_(lanes),
      word_by_word_(copy_.streaming || lanes.stepped()),
      progress_(copy_.rect.extent.area()),
      staged_(!copy_.streaming && word_by_word_ ? copy_.words() : 0),
      unsettled_(copy_.rect.extent.area()),
      last_progress_(context.now) {
  stream_ = context.program.stream_of(static_cast<Color>(copy_.target), reads_).value_or(0);

  const auto [origin, extent] = copy_.rect;
  for (int y = origin.y; y < origin.y + extent.height; ++y) {
    if (y == origin.y || band_of(context.program, y) != band_of(context.program, y - 1))
      channels_.push_back({.rect = {{origin.x, y}, {extent.width, 0}}});
    ++channels_.back().rect.extent.height;
    for (int x = origin.x; x < origin.x + extent.width; ++x) {
      Pe& pe = pes[tile({x, y})];
      pe.offer_copy();
      pes.wake_at(context.now + pe.command_delay(), tile({x, y}));
    }
  }
  // A lane takes at most a word a cycle.
  interval_ = std::llround(fine * std::max(1.0, word_cycles));
}

void Memcpy::hear_from(CopyNews news) {
  const Coord at = context_.program.extent.coord(news.tile);
  if (copy_.rect.contains(east_of(at, tiles_ahead))) prefetch(&progress(east_of(at, tiles_ahead)));
  if (Cycle& ready = progress(at).ready; ready == never) ready = news.cycle + context_.costs.command_start;
  last_progress_ = std::max(last_progress_, news.cycle);
  Channel& channel = channels_[band_of(context_.program, at.y) - band_of(context_.program, copy_.rect.origin.y)];
  copy_.streaming ? pump_stream(channel) : pump_copy(channel);
}

// Only a PE's first word can be held up, so the rest of the schedule follows from the last PE to be ready.
void Memcpy::pump_copy(Channel& channel) {
  const std::size_t pe_count = channel.rect.extent.area();
  const std::uint32_t burst = copy_.order == CopyOrder::row_major ? copy_.elements : 1;
  if (channel.next == pe_count) return;
  for (; channel.next < pe_count; ++channel.next) {
    const Coord at = channel.pe(channel.next, copy_.order);
    if (progress(at).ready == never) return;
    const Fine first = std::max(channel.clock, progress(at).ready * fine);
    send_words(at, burst, first, interval_);
    channel.clock = first + burst * interval_;
  }
  if (burst == copy_.elements) return;
  for (std::size_t position = 0; position < pe_count; ++position) {
    send_words(channel.pe(position, copy_.order), copy_.elements - burst, channel.clock + position * interval_,
               pe_count * interval_);
  }
}

void Memcpy::pump_stream(Channel& channel) {
  const std::size_t pe_count = channel.rect.extent.area();
  for (; channel.next < pe_count * copy_.elements; ++channel.next) {
    const std::size_t position =
        copy_.order == CopyOrder::row_major ? channel.next / copy_.elements : channel.next % pe_count;
    const Coord at = channel.pe(position, copy_.order);
    const Progress& state = progress(at);
    const Pe& pe = pes_[tile(at)];
    const std::size_t credit = reads_ ? pe.stream_words(stream_) : pe.stream_room(context_, stream_);
    if (state.ready == never || state.sent - state.arrived >= credit) return;
    const Fine entry = std::max(channel.clock, std::max(state.ready, context_.now) * fine);
    send_words(at, 1, entry, interval_);
    channel.clock = entry + interval_;
  }
}

// A PE's memory changes all at once with the last word of a write, and is read all at once by the first word of a
// read. So no other word of a copy need travel.
void Memcpy::send_words(Coord at, std::uint32_t count, Fine first, Fine spacing) {
  const std::uint32_t begin = std::exchange(progress(at).sent, progress(at).sent + count);
  if (word_by_word_) {
    for (std::uint32_t k = 0; k < count; ++k) {
      lanes_.carry((first + k * spacing) / fine, {at, reads_ ? 0 : words_[word(at, begin + k)], reads_});
    }
    return;
  }
  const bool ends = begin + count == copy_.elements;
  const Cycle last = (first + (count - 1) * spacing) / fine;
  if (reads_ ? begin == 0 : ends) lanes_.carry(reads_ ? first / fine : last, {at});
  if (reads_ && ends) finish_ = std::max(finish_, lanes_.exit(last));
}

std::uint32_t Memcpy::arrive(LaneWord lane_word) {
  const Coord at = lane_word.at;
  Pe& pe = pes_[tile(at)];
  if (pes_.prefetch_after(tile(at)) && copy_.rect.contains(east_of(at, tiles_ahead))) {
    prefetch(&progress(east_of(at, tiles_ahead)));
    if (copy_.order == CopyOrder::row_major)
      prefetch(&words_[word(east_of(at, tiles_ahead / 2), 0)], std::min(4 * copy_.elements, 256U));
  }
  const std::uint32_t element = progress(at).arrived++;
  const bool is_last = !word_by_word_ || element + 1 == copy_.elements;
  std::uint32_t data = lane_word.data;

  if (copy_.streaming) {
    if (reads_) {
      data = pe.pop_stream(context_, stream_);
    } else {
      pe.push_stream(context_, stream_, data);
    }
    pes_.wake_at(context_.now, tile(at));
    last_progress_ = context_.now;
  } else {
    std::uint32_t* const pe_end = word_by_word_ ? staged_.data() : words_.data();
    if (reads_ && element == 0) pe.read_copy(copy_, pe_end + word(at, 0));
    if (word_by_word_ && reads_) data = staged_[word(at, element)];
    if (word_by_word_ && !reads_) staged_[word(at, element)] = data;
    if (!reads_ && is_last) pe.write_copy(copy_, pe_end + word(at, 0));
  }

  if (is_last) {
    pe.finish_copy();
    if (!lane_word.read) settle(context_.now);
  }
  return data;
}

void Memcpy::leave(LaneWord lane_word) {
  const std::uint32_t element = progress(lane_word.at).left++;
  words_[word(lane_word.at, element)] = lane_word.data;
  if (element + 1 == copy_.elements) settle(context_.now);
}

void Memcpy::settle(Cycle cycle) {
  finish_ = std::max(finish_, cycle);
  last_progress_ = cycle;
  --unsettled_;
}

}  // namespace tickmesh::sim
