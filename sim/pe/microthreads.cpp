// Starting microthreads, choosing among them, and keeping what the main thread must know of them.
#include <algorithm>

#include "sim/pe/pe.h"
#include "sim/pe/trap.h"

namespace tickmesh::sim {
namespace {

std::uint32_t queues_of(const VectorRun& run) {
  std::uint32_t queues = 0;
  for (const Operand& operand : run.operands) {
    if (!operand.carries_wavelets() || operand.queue == Descriptor::unnamed) continue;
    queues |= &operand == run.operands.data() ? need::output(operand.queue) : need::input(operand.queue);
  }
  return queues;
}

}  // namespace

// Hardware would mix up the two operations' wavelets, or lose one of the operations.
void Pe::check_unshared(const Context& context, const VectorRun& run) const {
  if (run.async.enabled && running_ == UINT8_MAX) trap("every microthread is busy");
  for_each_slot([&](unsigned slot) {
    const VectorRun& other = microthreads_[slot];
    const auto place = [&] { return context.program.describe(image().image.locations[other.pc]); };
    if (run.async.enabled && run.microthread < queue_count && run.microthread == other.microthread) {
      trap("microthread {} is still busy with the operation that began at {} in cycle {}", run.microthread, place(),
           other.started);
    }
    // A WSE-3 lets operations that choose their own microthreads share a queue.
    if (run.async.microthread != Async::unnamed || other.async.microthread != Async::unnamed) return;
    if (const std::uint32_t queues = queues_of(run) & queues_of(other); queues != 0) {
      const unsigned first = std::countr_zero(queues);
      trap("{} queue {} is still in use by the operation that began at {} in cycle {}",
           first < queue_count ? "input" : "output", first % queue_count, place(), other.started);
    }
  });
}

void Pe::start_microthread(const VectorRun& run, Mover mover) {
  const unsigned slot = std::countr_one(running_);
  if (slot == microthreads_.size()) microthreads_.emplace_back();
  VectorRun& placed = microthreads_[slot] = run;

  mover.port.key = std::countr_zero(run.needs);
  bool has_own_queue = std::has_single_bit(run.needs) && mover.port.key < first_spare_key;
  for_each_slot([&](unsigned other) { has_own_queue &= movers_[other].port.key != mover.port.key; });
  if (has_own_queue) {
    slot_of_key_ = (slot_of_key_ & ~(std::uint64_t{15} << 4 * mover.port.key)) | std::uint64_t{slot}
                                                                                     << 4 * mover.port.key;
  } else {
    placed.relieve(mover);
    mover.port.key = first_spare_key + slot;
  }
  movers_[slot] = mover;
  running_ |= 1U << slot;
  refresh_summaries();
}

bool Pe::can_step(const VectorRun& run, std::uint32_t ready) const {
  const std::uint32_t unmet = run.needs & ~ready;
  return (unmet == 0 || (unmet == need::fifo && fifos_ready(run))) && !is_blocked(run);
}

std::uint32_t Pe::other_candidates(std::uint32_t ready) const {
  std::uint32_t keys = 0;
  for (unsigned slots = others_; slots != 0; slots &= slots - 1) {
    const unsigned slot = std::countr_zero(slots);
    if (can_step(microthreads_[slot], ready)) keys |= 1U << movers_[slot].port.key;
  }
  return keys;
}

std::uint32_t Pe::most_urgent(std::uint32_t keys) const {
  std::array<std::uint32_t, static_cast<std::size_t>(Priority::high) + 1> by_priority{};
  for_each_slot([&](unsigned slot) {
    by_priority.at(static_cast<std::size_t>(microthreads_[slot].async.priority)) |= keys & 1U << movers_[slot].port.key;
  });
  return *std::find_if(by_priority.rbegin(), by_priority.rend(), [](std::uint32_t level) { return level != 0; });
}

void Pe::step_microthread(Context& context, unsigned slot) {
  context.irregular = true;
  const bool was_moving = movers_[slot].words != 0;
  const Progress progress = step_run(context, microthreads_[slot], movers_[slot]);
  if (progress != Progress::going) {
    finish_run(microthreads_[slot], progress == Progress::ended_by_control);
    running_ &= ~(1U << slot);
    context.last_work = std::max(context.last_work, context.now + 1);
  }
  if (was_moving || progress != Progress::going) refresh_summaries();
}

void Pe::refresh_summaries() {
  shared_writes_ = shared_accesses_ = copy_region_;
  claimed_inputs_ = moving_ = others_ = 0;
  unusual_ = flushing_ != 0;
  for_each_slot([&](unsigned slot) {
    const VectorRun& run = microthreads_[slot];
    shared_writes_ |= run.writes;
    shared_accesses_ |= run.reads | run.writes;
    claimed_inputs_ |= queues_of(run);
    unusual_ |= run.async.priority != Priority::low;
    if (movers_[slot].words != 0) {
      moving_ |= 1U << movers_[slot].port.key;
    } else {
      others_ |= 1U << slot;
    }
  });
  task_inputs_ = queues_.bound_inputs & ~claimed_inputs_;
}

}  // namespace tickmesh::sim
