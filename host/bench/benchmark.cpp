#include "host/bench/benchmark.h"

#include <utility>

#include "common/error.h"
#include "common/status_line.h"

namespace tickmesh::host {
namespace {

void validate(const Plan& plan) {
  if (plan.iters < 1) throw InputError("a benchmark needs at least one iteration, not {}", plan.iters);
  if (plan.buffers < 1) throw InputError("a benchmark needs at least one buffer, not {}", plan.buffers);
  if (plan.repetitions < 1) throw InputError("a benchmark needs at least one repetition, not {}", plan.repetitions);
  if (plan.cold_iters < 0) throw InputError("a benchmark cannot have {} cold iterations", plan.cold_iters);
}

class Stopwatch {
 public:
  Stopwatch(Device& device, const Timer& timer, const Body& body, std::int64_t buffers)
      : device_(device), timer_(timer), body_(body), buffers_(buffers), layout_(timer.layout) {
    layout_.sync.hop_x = device.info().hop_x;
    layout_.sync.hop_y = device.info().hop_y;
    layout_.validate();
    for (const ArrayFormat& array : layout_.arrays) {
      const auto renamed = timer.symbols.find(array.name);
      const std::string& symbol = renamed == timer.symbols.end() ? array.name : renamed->second;
      if (renamed == timer.symbols.end() && !layout_.needs(array.name) && !device.find(symbol)) continue;
      copies_[array.name] = array.shaped(device.whole_mesh(symbol, array.elements));
    }
  }

  Measurement measure(std::int64_t calls, const HotHooks& hooks) {
    launch(timer_.sync);
    const Seconds begin = synchronise();
    hooks.begin();
    launch(timer_.start);
    for (std::int64_t i = 0; i < calls; ++i) body_(next_call_++ % buffers_);
    launch(timer_.stop);
    const Seconds end = synchronise();
    hooks.end();

    launch(timer_.collect);
    Dump dump{layout_, device_.info().extent, (timer_.start.empty() ? 1 : calls) * timer_.repeats, {}};
    for (const auto& [name, copy] : copies_) dump.arrays[name] = read(copy);
    Decoded decoded = decode(dump);
    return {calls, end - begin, std::move(dump), std::move(decoded)};
  }

 private:
  void launch(const std::vector<Launch>& launches) {
    for (const Launch& each : launches) start(device_, each);
  }

  std::vector<std::uint32_t> read(const Copy& copy) {
    std::vector<std::uint32_t> words(copy.words());
    device_.read(copy, words);
    return words;
  }

  // A launch returns before the device is done, and PEs do not wait for each other. A word from each shows that all
  // are.
  Seconds synchronise() {
    Copy one_word = copies_.at(layout_.markers.front().array);
    one_word.elements = 1;
    read(one_word);
    return device_.now();
  }

  Device& device_;
  const Timer& timer_;
  const Body& body_;
  std::int64_t buffers_;
  std::int64_t next_call_ = 0;
  Layout layout_;
  std::map<std::string, Copy> copies_;
};

std::optional<Summary> summarize_any(std::vector<double> values) {
  return values.empty() ? std::nullopt : std::optional(summarize(std::move(values)));
}

}  // namespace

Timer shipped_timer(SyncOrigin origin) {
  Timer timer{layout_preset("packed"), {}, {{"f_sync"}}, {{"f_tic"}}, {{"f_toc"}}, {}};
  timer.layout.sync.origin = origin;
  return timer;
}

BenchmarkResult run_benchmark(Device& device, const Plan& plan, const Body& body, const Timer& timer,
                              const HotHooks& hooks) {
  validate(plan);
  Stopwatch stopwatch(device, timer, body, plan.buffers);
  BenchmarkResult result;
  if (plan.cold_iters > 0) {
    set_stage(fmt::format("{} cold calls", plan.cold_iters));
    result.cold = stopwatch.measure(plan.cold_iters, {});
    result.findings = result.cold->decoded.findings;
  }
  std::vector<double> means;
  std::vector<double> spans;
  std::vector<double> seconds;
  for (std::int64_t i = 0; i < plan.repetitions; ++i) {
    set_stage(fmt::format("{} hot calls, round {} of {}", plan.iters, i + 1, plan.repetitions));
    HotHooks edges;
    if (i == 0) edges.begin = hooks.begin;
    if (i + 1 == plan.repetitions) edges.end = hooks.end;
    result.hot = stopwatch.measure(plan.iters, edges);
    const Decoded& decoded = result.hot.decoded;
    if (decoded.mean_cycles) means.push_back(*decoded.mean_cycles);
    if (decoded.span_cycles) spans.push_back(*decoded.span_cycles);
    seconds.push_back(result.hot.host_seconds_each() / static_cast<double>(timer.repeats));
    if (result.findings.empty()) result.findings = decoded.findings;
  }
  result.mean_cycles = summarize_any(std::move(means));
  result.span_cycles = summarize_any(std::move(spans));
  result.host_seconds = summarize(std::move(seconds));
  return result;
}

}  // namespace tickmesh::host
