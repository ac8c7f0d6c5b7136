#include "sim/mesh/steady_flows.h"

#include <algorithm>

namespace tickmesh::sim {
namespace {

constexpr Cycle shortest_watch = 16;
constexpr Cycle longest_watch = 1024;

}  // namespace

// Brent's search for a cycle: hold each state against one earlier state, which moves on at doubling intervals.
void SteadyFlows::look(const View& view, Cycle horizon) {
  if (watched_since_ == never) {
    if (!survey(view)) return give_up(view.now);
    watch_cycles_ = std::max(shortest_watch, period_);
    return begin_watch(view);
  }
  if (!describe(view, before_)) {
    if (view.now - watched_since_ < watch_cycles_) return;
    watch_cycles_ *= 2;
    return watch_cycles_ <= longest_watch ? begin_watch(view) : give_up(view.now);
  }

  if (!explain_period(view) || ends_overlap()) return give_up(view.now);
  period_ = view.now - watched_since_;
  const Cycle periods = periods_left(view, horizon);
  if (periods == 0) return give_up(view.now);
  patience_ = least_patience;
  behind_since_ = view.now;
  view.fabric.hold_band();
  view.pes.hold_band(view.band, view.now + periods * period_);
}

void SteadyFlows::give_up(Cycle now) {
  patience_ = std::min(2 * patience_, most_patience);
  disturb(now);
}

bool SteadyFlows::survey(const View& view) {
  const TileIndex first = view.band * view.pes.band_tiles();
  members_.clear();
  ends_.clear();
  candidates_.drain([&](TileIndex offset) {
    const std::size_t known = ends_.size();
    view.pes[first + offset].for_each_mover([&](Mover& mover) { ends_.push_back({first + offset, &mover}); });
    if (ends_.size() != known) members_.push_back(first + offset);
  });
  for (const TileIndex tile : members_) candidates_.insert(tile - first);

  return std::ranges::all_of(ends_, [&](End& end) {
    if (!view.pes[end.tile].only_moves(view.now)) return false;
    if (!end.mover->port.sends()) return true;
    end.flow = view.fabric.flow_from(end.tile, end.mover->port.queue(), end.mover->port.color).value_or(Flow{});
    return end.flow.source != nullptr;
  });
}

void SteadyFlows::begin_watch(const View& view) {
  describe(view, {});
  before_.swap(state_);
  for (End& end : ends_) end.words = end.mover->words;
  moves_before_ = view.fabric.band_moves();
  watched_since_ = view.now;
}

// Given an expected state, it stops at the first difference, which nearly always comes at once.
bool SteadyFlows::describe(const View& view, std::span<const std::uint64_t> expected) {
  state_.clear();
  std::size_t checked = 0;
  const auto is_as_expected = [&] {
    const auto from = static_cast<std::ptrdiff_t>(std::exchange(checked, state_.size()));
    return expected.empty() ||
           (checked <= expected.size() && std::equal(state_.begin() + from, state_.end(), expected.begin() + from));
  };
  for (const End& end : ends_) {
    state_.push_back(view.pes[end.tile].describe_turns(view.now) << wheel_cycles |
                     view.pes.wakes_of(view.band, end.tile, view.now));
    if (end.mover->port.sends()) view.fabric.describe(end.flow, state_);
    if (!is_as_expected()) return false;
  }
  view.fabric.describe_ramps(state_);
  return is_as_expected() && checked == expected.size();
}

// Whether the flows were all that moved in the period, and are all that is about to.
bool SteadyFlows::explain_period(const View& view) {
  for (End& end : ends_) end.words -= end.mover->words;
  Moves explained = moves_before_;
  std::uint64_t received = 0;
  std::vector<Flow> moving;
  for (End& end : ends_) {
    end.receiver = nullptr;
    if (!end.mover->port.sends()) received += end.words;
    if (!end.mover->port.sends() || end.words == 0) continue;
    for (End& other : std::ranges::equal_range(ends_, end.flow.queue->tile, {}, &End::tile)) {
      if (other.mover->port.key == end.flow.queue->name && other.words == end.words) end.receiver = &other;
    }
    if (end.receiver == nullptr) return false;
    explained.hops += std::uint64_t{end.words} * end.flow.hops;
    explained.descents += end.words;
    moving.push_back(end.flow);
  }
  return received != 0 && received == explained.descents - moves_before_.descents &&
         explained == view.fabric.band_moves() && view.fabric.visits_only(moving) &&
         view.pes.wakes_only(view.band, members_);
}

// Then the order of the words would matter.
bool SteadyFlows::ends_overlap() const {
  for (auto one = ends_.begin(); one != ends_.end(); ++one) {
    for (auto other = one + 1; other != ends_.end() && other->tile == one->tile; ++other) {
      const Mover& a = *one->mover;
      const Mover& b = *other->mover;
      const bool apart = a.address + word_bytes * a.words <= b.address || b.address + word_bytes * b.words <= a.address;
      if (!apart && !(a.port.sends() && b.port.sends())) return true;
    }
  }
  return false;
}

// Every mover keeps a word, since running out changes what its PE does.
Cycle SteadyFlows::periods_left(const View& view, Cycle horizon) const {
  Cycle periods = never;
  for (const End& end : ends_) {
    horizon = std::min(horizon, view.pes[end.tile].next_interruption(view.context));
    if (end.mover->words == 0) return 0;
    if (end.words != 0) periods = std::min<Cycle>(periods, (end.mover->words - 1) / end.words);
  }
  return horizon > view.now ? std::min(periods, (horizon - 1 - view.now) / period_) : 0;
}

void SteadyFlows::skip(const View& view, Cycle cycles) {
  if (cycles == 0) return;
  const Cycle periods = cycles / period_;
  for (const End& end : ends_) {
    if (end.receiver == nullptr) continue;
    const std::size_t words = periods * end.words;
    view.fabric.advance(end.flow, cycles, view.pes[end.tile].take_words(*end.mover, words),
                        view.pes[end.receiver->tile].take_words(*end.receiver->mover, words).data());
  }
  for (const TileIndex tile : members_) view.pes[tile].postpone(cycles);
  view.pes.postpone_band(view.band, cycles);
}

}  // namespace tickmesh::sim
