// Steps the native engine in windows of cycles.
//
// Threads run a relay: each takes the next window, and sweeps down the mesh a little behind the one before. So each has
// as much work as the others, wherever on the mesh it lies.
#include <algorithm>
#include <deque>
#include <numeric>
#include <optional>

#include "sim/mesh/crew.h"
#include "sim/mesh/stepper.h"
#include "sim/mesh/sweeper.h"

namespace tickmesh::sim {
namespace {

// A window's work that is worth keeping in the cache, and a relay's that is worth waking threads for.
constexpr std::uint64_t much_work = 8192;
// A relay's work, past which it should end and let the caller look in.
constexpr std::uint64_t longest_relay = 1U << 24U;
constexpr Cycle shortest_window = 4;
constexpr std::size_t least_bands_a_thread = 16;

class WavefrontStepper final : public Stepper {
 public:
  WavefrontStepper(Context& context, PeArray& pes, const Options& options)
      : context_(context),
        pes_(pes),
        bands_(pes),
        live_(pes.band_count()),
        work_for_threads_(options.band_rows > 0 ? 0 : much_work),
        dense_window_(std::clamp<Cycle>(tiles_in_cache / pes.band_tiles(), shortest_window, longest_window)) {
    dynamic_cast<NativeFabric&>(context.fabric).apply_writes();
    // A listener hears from one thread.
    const std::size_t most_threads = options.on_transfers ? 1 : pes.band_count() / least_bands_a_thread;
    const auto threads = std::max<std::size_t>(1, std::min<std::size_t>(options.threads, most_threads));
    for (std::size_t thread = 0; thread < threads; ++thread) sweepers_.emplace_back(context, pes, bands_, options);

    // A thread trails its leader by a window's cycles and some bands more. All that should take half of the mesh.
    const std::size_t trail = pes.band_count() / (2 * threads);
    const std::size_t gap = diagonals_together(pes) + 2;
    relay_window_ = std::clamp<Cycle>(std::max(trail, gap) - gap, shortest_window, dense_window_);
  }

  Cycle next_event() override {
    pes_.woken_bands().drain([this](std::uint32_t band) {
      live_.insert(band);
      next_event_ = std::min(next_event_, pes_.due(band));
    });
    return next_event_;
  }

  void skip_to(Cycle cycle) override { context_.now = std::max(context_.now, cycle); }

  std::uint64_t run(Cycle end, Cycle horizon) override {
    const Cycle begin = context_.now;
    const Cycle relay_cycles = sweepers_.size() > 1 ? std::min(end - begin, longest_relay_cycles()) : 0;
    const bool is_relay = relay_cycles > 1 && work_a_cycle_ * relay_cycles >= work_for_threads_;
    // Little work fits the cache whatever the window.
    const Cycle window = work_a_cycle_ * dense_window_ >= work_for_threads_ ? dense_window_ : longest_window;
    const Cycle cycles = is_relay ? relay_cycles : std::min(end - begin, window);
    stretch_ = {begin, begin + cycles, horizon};
    context_.now = stretch_.end;
    if (next_event() >= stretch_.end) return 1;

    if (crew_) share_activations();
    is_relay ? run_relay() : sweepers_.front().sweep(stretch_, live_);
    gather();

    find_live_bands();
    std::uint64_t work = 0;
    for (Sweeper& sweeper : sweepers_) work += sweeper.take_work();
    work_a_cycle_ = work / cycles;
    return work;
  }

  [[nodiscard]] Cycle skipped_repeats() const override {
    return std::accumulate(sweepers_.begin(), sweepers_.end(), Cycle{0},
                           [](Cycle sum, const Sweeper& sweeper) { return sum + sweeper.skipped_repeats; });
  }

 private:
  void find_live_bands() {
    ActiveSet& candidates = sweepers_.front().reached;
    const auto consider = [&](std::uint32_t band) { candidates.insert(band); };
    live_.drain(consider);
    for (std::size_t other = 1; other < sweepers_.size(); ++other) sweepers_[other].reached.drain(consider);
    next_event_ = never;
    candidates.drain_into(live_, [this](std::uint32_t band) {
      const Cycle due = sweepers_.front().due(band);
      next_event_ = std::min(next_event_, due);
      return due != never;
    });
  }

  [[nodiscard]] Cycle longest_relay_cycles() const {
    const Cycle round = relay_window_ * sweepers_.size();
    return round * (1 + longest_relay / (1 + work_a_cycle_ * round));
  }

  void run_relay() {
    if (!crew_) crew_.emplace(sweepers_.size(), [this](std::size_t thread) { run_legs(thread); });
    for (Sweeper& sweeper : sweepers_) sweeper.baton.reset();
    crew_->work();
    sweepers_.front().fault = std::ranges::min_element(sweepers_, std::less{}, &Sweeper::fault)->fault;
  }

  // Every thread gets as many windows, if there are cycles enough.
  void run_legs(std::size_t thread) {
    const std::size_t threads = sweepers_.size();
    const Cycle cycles = stretch_.end - stretch_.begin;
    const Cycle round = relay_window_ * threads;
    const Cycle windows = std::min(cycles, (cycles + round - 1) / round * threads);
    const auto start_of = [&](Cycle window) { return stretch_.begin + cycles * window / windows; };
    const Baton& leader = sweepers_[(thread + threads - 1) % threads].baton;
    for (std::uint32_t window = thread; window < windows; window += threads) {
      sweepers_[thread].follow({start_of(window), start_of(window + 1), stretch_.horizon}, window, leader);
    }
  }

  // Or one thread would make new ones while another holds those that it no longer needs.
  void share_activations() {
    constexpr std::size_t enough = 16384;
    const auto spares = [](Sweeper& sweeper) { return sweeper.context().spare_activations.size(); };
    auto& plenty = std::ranges::max_element(sweepers_, {}, spares)->context().spare_activations;
    for (Sweeper& sweeper : sweepers_) {
      for (; spares(sweeper) < enough && plenty.size() > enough; plenty.pop_back()) {
        sweeper.context().spare_activations.push_back(std::move(plenty.back()));
      }
    }
  }

  // Returns the records that are new.
  template <typename Record>
  std::span<Record> collect(std::vector<Record> Context::*list) {
    std::vector<Record>& all = context_.*list;
    const std::size_t known = all.size();
    for (Sweeper& sweeper : sweepers_) {
      std::ranges::move(sweeper.context().*list, std::back_inserter(all));
      (sweeper.context().*list).clear();
    }
    return std::span(all).subspan(known);
  }

  // Some bands have run on past a fault, but what they did then never happened.
  template <typename Record>
  void collect_in_order(std::vector<Record> Context::*list) {
    std::ranges::stable_sort(collect(list), {}, [](const Record& record) {
      return std::pair{record.cycle, record.tile};
    });
    std::vector<Record>& all = context_.*list;
    while (!all.empty() && all.back().cycle > sweepers_.front().fault.cycle) all.pop_back();
  }

  void gather() {
    collect_in_order(&Context::counter_reads);
    collect_in_order(&Context::log);
    collect(&Context::copy_news);
    if (const Fault& fault = sweepers_.front().fault; fault.error) std::rethrow_exception(fault.error);
    for (Sweeper& sweeper : sweepers_) context_.last_work = std::max(context_.last_work, sweeper.context().last_work);
  }

  Context& context_;
  PeArray& pes_;
  Bands bands_;
  ActiveSet live_;  // the bands that are due at some time
  std::deque<Sweeper> sweepers_;
  std::uint64_t work_for_threads_;
  Cycle dense_window_;
  Cycle relay_window_ = shortest_window;
  Window stretch_;  // of this run
  Cycle next_event_ = never;
  std::uint64_t work_a_cycle_ = 0;
  std::optional<Crew> crew_;
};

}  // namespace

std::unique_ptr<Stepper> make_wavefront_stepper(Context& context, PeArray& pes, const Options& options) {
  return std::make_unique<WavefrontStepper>(context, pes, options);
}

}  // namespace tickmesh::sim
