// The PE's cycle, inline, because a simulation spends most of its time here.
#pragma once

#include <algorithm>

#include "sim/fabric/prefetch.h"
#include "sim/pe/pe.h"

namespace tickmesh::sim {

inline void Pe::prefetch_task() const {
  constexpr std::size_t first_variables = 384;
  prefetch(memory_.bytes(), std::min<std::size_t>(first_variables, image().usual_bytes));
  if (task_ != nullptr) prefetch(task_.get(), sizeof(Activation));
}

inline void Pe::prefetch_activation(Cycle now, bool registers) const {
  constexpr std::size_t first_bytes = 128;
  if (task_ == nullptr || busy_until_ > now) return;
  prefetch(registers ? static_cast<const void*>(task_->current_registers) : task_.get(), first_bytes);
}

template <typename Visitor>
void Pe::for_each_mover(Visitor&& visit) {
  for (unsigned keys = moving_; keys != 0; keys &= keys - 1) visit(movers_[slot_of(std::countr_zero(keys))]);
  if (task_ != nullptr && task_->waiting && task_->mover.words != 0) visit(task_->mover);
}

// The host can reach the memory and the streams of a PE that has taken up a copy.
inline bool Pe::only_moves(Cycle now) const { return busy_until_ <= now && flushing_ == 0 && !took_copy(); }

inline Cycle Pe::next_interruption(const Context& context) const {
  return task_ == nullptr ? next_command(context) : never;
}

inline bool Pe::has_nothing_waiting(const Context& context, RampStatus status) const {
  return (activated_ & ~blocked_) == 0 && due_handlers_ == 0 && status.filled_inputs == 0 && stream_status_ == 0 &&
         next_command(context) == never;
}

inline std::uint64_t Pe::describe_turns(Cycle now) const {
  return (std::max(switch_from_, now) - now) << 32U | (std::max(background_slot_, now) - now) << 8U | turn_;
}

inline std::span<std::uint8_t> Pe::take_words(Mover& mover, std::size_t words) {
  const std::span<std::uint8_t> taken(bytes_ + mover.address, words * word_bytes);
  mover.address += taken.size();
  mover.words -= words;
  return taken;
}

inline void Pe::postpone(Cycle cycles) {
  switch_from_ += cycles;
  background_slot_ += cycles;
}

template <typename Engine>
[[gnu::always_inline]] inline bool Pe::move_word(Engine& fabric, Mover& mover) {
  if (!fabric.move_word(tile_, mover.port, bytes_ + mover.address)) return false;
  take_words(mover, 1);
  return true;
}

template <typename Engine>
[[gnu::always_inline]] inline Cycle Pe::step(Context& context, Engine& fabric) {
  const Cycle now = context.now;
  const RampStatus status = fabric.status(tile_);
  if (status.teardown || unusual_) [[unlikely]] {
    notice_events(context, status.teardown);
  }
  const std::uint32_t ready = met_needs(status);

  const bool main_busy = busy_until_ > now;
  bool main_wants = main_busy;
  if (!main_busy && task_ != nullptr) {
    // A FIFO never makes the main thread wait: it ends the operation instead.
    main_wants = !task_->waiting || (task_->run.needs & ~(ready | need::fifo)) == 0;
  } else if (!main_busy && (may_have_work_ || (status.filled_inputs & task_inputs_) != 0)) {
    main_wants = has_work(context, ready);
  }

  // The highest priority goes first, and equals take turns.
  std::uint32_t keys = ready & moving_;
  if (others_ != 0) keys |= other_candidates(ready);
  Cycle next_turn = never;  // of a microthread that is ready, but must wait
  if (keys != 0) {
    if (unusual_) [[unlikely]] {
      keys = most_urgent(keys);
    }
    if (now < switch_from_) {
      keys &= 1U << turn_ >> 1U;
      next_turn = switch_from_;
    }
  }
  if (keys != 0) {
    const std::uint32_t later = keys >> turn_ << turn_;
    const unsigned key = std::countr_zero(later != 0 ? later : keys);
    const unsigned slot = slot_of(key);
    if (main_wants) {
      const Priority priority = unusual_ ? microthreads_[slot].async.priority : Priority::low;
      if (now >= background_slot_ || static_cast<int>(priority) > static_cast<int>(priority_)) {
        busy_until_ = std::max(busy_until_, now) + 1;
        background_slot_ = now + context.costs.background_period;
        main_wants = false;
      }
      next_turn = unusual_ ? now + 1 : background_slot_;
    }
    if (!main_wants) {
      turn_ = key + 1;
      switch_from_ = now + 1 + context.costs.microthread_switch;
      Mover& mover = movers_[slot];
      if (mover.words == 0 || !move_word(fabric, mover)) [[unlikely]] {
        step_microthread(context, slot);
      } else if (mover.words == 0) [[unlikely]] {
        refresh_summaries();
      }
      if (!main_busy) return now + 1;
    }
  }

  if (main_busy || !main_wants) {
    const Cycle main_turn = main_busy ? busy_until_ : (may_have_work_ ? next_interruption(context) : never);
    // Sleeping until a turn is a shortcut like running ahead.
    return next_turn == never ? main_turn : std::min({main_turn, next_turn, now + context.setup.run_ahead});
  }
  if (task_ != nullptr && task_->waiting && task_->mover.words != 0 && move_word(fabric, task_->mover)) return now + 1;
  run_main(context, ready);
  if (running_ != 0 || flushing_ != 0) return now + 1;
  // Whatever gives an idle PE work also wakes it, so it need not wake just to find that it has none.
  const bool idle_after = task_ == nullptr && context.setup.run_ahead != 1 && has_nothing_waiting(context, status);
  return idle_after ? never : busy_until_;
}

}  // namespace tickmesh::sim
