// The simulator's speed goals. docs/speed.md has the figures.
#include <sys/resource.h>

#include <chrono>
#include <cstring>

#include <benchmark/benchmark.h>

#include "host/scenario/run.h"
#include "host/settings/data_folder.h"
#include "sim/csl/compile.h"
#include "tests/support/rig.h"

namespace tickmesh {
namespace {

using benchmark::Counter;
using sim::test::Rig;

constexpr Extent wafer{750, 994};

template <typename Work>
double seconds_of(Work&& work) {
  const auto begin = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
}

host::Scenario scenario(std::string_view name, Extent mesh, std::int64_t words, std::vector<std::string> keys = {}) {
  keys.insert(keys.begin(), {fmt::format("device.width={}", mesh.width), fmt::format("device.height={}", mesh.height),
                             fmt::format("benchmark.words={}", words), "device.channels=16"});
  return host::read_scenario(host::open_scenario(name, keys));
}

Extent square(std::int64_t side) { return {static_cast<int>(side), static_cast<int>(side)}; }

sim::Program kernel(const char* layout, std::map<std::string, std::int64_t> params) {
  return csl::compile({.layout = std::filesystem::path(TICKMESH_SOURCE_DIR) / "tests/speed/kernels" / layout,
                       .params = std::move(params),
                       .library = host::csl_library_folder()});
}

void launch_and_wait(Rig& rig, std::string_view function, sim::test::Words arguments = {}) {
  rig.launch(rig.program().find_symbol(function).value(), std::move(arguments));
  rig.stop();
}

// As `tickmesh run` reports it: all hops over the simulator's whole time, copies and launches included.
void hops(benchmark::State& state, std::string_view name) {
  const host::Scenario run = scenario(name, square(state.range(0)), state.range(1),
                                      {fmt::format("simulator.threads={}", state.range(2)), "benchmark.buffers=1"});
  double total = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const host::Outcome outcome = host::run_scenario(run);
    if (!outcome.findings.empty()) state.SkipWithError("the run failed");
    state.SetIterationTime(outcome.wall.count());
    total += static_cast<double>(outcome.simulation->wavelet_hops);
  }
  state.counters["hops"] = {total, Counter::kIsRate};
}

void sparse_multiply(benchmark::State& state) {
  constexpr std::int64_t nonzeros = 4000;
  constexpr std::uint32_t passes = 250;
  Rig rig(kernel("sparse_multiply.csl", {{"nonzeros", nonzeros}}));
  launch_and_wait(rig, "scatter");
  for ([[maybe_unused]] auto iteration : state) launch_and_wait(rig, "work", {passes});
  state.counters["nonzeros"] = {static_cast<double>(nonzeros * passes), Counter::kIsIterationInvariantRate};
}

void bulk_copy(benchmark::State& state, sim::Command::Kind kind) {
  Rig rig(*host::compile_kernel(scenario("memcpy_h2d", square(state.range(0)), state.range(1))));
  const Copy copy = rig.everywhere(rig.program().find_symbol("data").value(), state.range(1));
  sim::test::Words words = sim::test::counting(copy.words());
  sim::test::Words spare = words;
  rig.write(copy, words);
  double ours = 0;
  double plain = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const double seconds = seconds_of([&] { rig.wait(rig.submit({kind, copy, words})); });
    state.SetIterationTime(seconds);
    ours += seconds;
    plain += seconds_of([&] { benchmark::DoNotOptimize(std::memcpy(spare.data(), words.data(), 4 * words.size())); });
  }
  state.counters["times_memcpy"] = ours / plain;
}

// A launch runs on every PE, so its own cost is given apart from that of the ten PEs' work.
void ten_active_pes(benchmark::State& state, sim::Engine engine, Extent large, std::uint32_t passes) {
  sim::Options options;
  options.engine = engine;
  Rig small_mesh(kernel("few_active.csl", {{"width", 2}, {"height", 5}}), options);
  Rig large_mesh(kernel("few_active.csl", {{"width", large.width}, {"height", large.height}}), options);
  launch_and_wait(large_mesh, "work", {0});
  for ([[maybe_unused]] auto iteration : state) {
    const double small = seconds_of([&] { launch_and_wait(small_mesh, "work", {passes}); });
    const double launch = seconds_of([&] { launch_and_wait(large_mesh, "work", {0}); });
    const double whole = seconds_of([&] { launch_and_wait(large_mesh, "work", {passes}); });
    state.SetIterationTime(whole);
    state.counters["launch_seconds"] = launch;
    state.counters["times_small"] = (whole - launch) / small;
  }
}

void compile_wafer(benchmark::State& state) {
  const host::Scenario run = scenario("memcpy_h2d", wafer, 64);
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(host::compile_kernel(run));
}

// The peak is the process's, so run this one alone to read it.
void memcpy_wafer(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    if (!host::run_scenario(scenario("memcpy_h2d", wafer, 64)).findings.empty()) state.SkipWithError("the run failed");
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_GiB"] = static_cast<double>(usage.ru_maxrss) / (1U << 20U);
}

void decode_wafer(benchmark::State& state) {
  host::Dump dump = host::run_scenario(scenario("empty_launch", {1, 1}, 1)).benchmark.hot.dump;
  dump.extent = wafer;
  for (auto& [name, words] : dump.arrays) {
    const std::size_t each = words.size();
    words.resize(each * wafer.area());
    for (std::size_t i = each; i < words.size(); ++i) words[i] = words[i - each];
  }
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(host::decode(dump));
}

void by_hand(benchmark::internal::Benchmark* row) { row->UseManualTime()->Unit(benchmark::kMillisecond); }
void once(benchmark::internal::Benchmark* row) { row->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond); }

BENCHMARK_CAPTURE(hops, pair_exchange, "pair_exchange")
    ->ArgNames({"side", "words", "threads"})
    ->ArgsProduct({{32, 128}, {256, 1024}, {1}})
    ->Args({32, 256, 2})
    ->ArgsProduct({{256}, {1024}, {1, 2}})
    ->Apply(by_hand);
BENCHMARK_CAPTURE(hops, row_stream, "row_stream")
    ->ArgNames({"side", "words", "threads"})
    ->ArgsProduct({{128}, {256, 1024}, {1}})
    ->ArgsProduct({{256}, {1024}, {1, 2}})
    ->Apply(by_hand);
BENCHMARK(sparse_multiply)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(bulk_copy, write, sim::Command::Kind::write)->ArgsProduct({{64, 512}, {256}})->Apply(by_hand);
BENCHMARK_CAPTURE(bulk_copy, read, sim::Command::Kind::read)->ArgsProduct({{64, 512}, {256}})->Apply(by_hand);
BENCHMARK_CAPTURE(ten_active_pes, native, sim::Engine::native, wafer, 30000)->Iterations(1)->Apply(by_hand);
BENCHMARK_CAPTURE(ten_active_pes, rtl, sim::Engine::rtl, Extent{100, 100}, 20)->Iterations(1)->Apply(by_hand);
BENCHMARK(compile_wafer)->Apply(once);
BENCHMARK(memcpy_wafer)->Apply(once);
BENCHMARK(decode_wafer)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tickmesh
