// Scenarios, the cold and hot benchmark around a Python callable, and the random fill.
#include "host/bench/benchmark.h"
#include "host/bench/fill.h"
#include "host/python/native/bindings.h"
#include "host/python/native/python_device.h"
#include "host/scenario/run.h"

namespace tickmesh::host::python {
namespace {

using namespace nb::literals;

Outcome run_in_turn(Scenario scenario) {
  scenario.simulator.poll = check_signals;
  const SimulatorTurn turn;
  return run_scenario(scenario);
}

nb::dict run_named_scenario(const std::string& name, const std::vector<std::string>& assignments,
                            const std::optional<std::filesystem::path>& out) {
  if (out) check_run_destination(*out);
  Outcome outcome = run_in_turn(read_scenario(open_scenario(name, assignments)));
  if (out) write_run(*out, outcome.record, outcome.decoded());
  return run_fields(std::move(outcome.record), outcome.decoded(), outcome.findings);
}

// From a tickmesh.Timer.
Timer timer_from(nb::handle given) {
  const auto launches = [&](const char* field) {
    std::vector<Launch> all;
    for (const std::string& function : nb::cast<std::vector<std::string>>(given.attr(field))) all.push_back({function});
    return all;
  };
  return {.layout = layout_from(nb::cast<std::vector<std::string>>(given.attr("_layout_assignments")())),
          .symbols = nb::cast<std::map<std::string, std::string>>(given.attr("symbols")),
          .sync = launches("sync"),
          .start = launches("start"),
          .stop = launches("stop"),
          .collect = launches("collect"),
          .repeats = nb::cast<std::int64_t>(given.attr("repeats"))};
}

nb::object summary_fields(const std::optional<Summary>& summary) {
  if (!summary) return nb::none();
  return nb::make_tuple(summary->min, summary->median, summary->mean, summary->max, summary->stddev);
}

nb::object measurement_fields(const std::optional<Measurement>& measurement) {
  if (!measurement) return nb::none();
  return nb::make_tuple(measurement->calls, measurement->host.count(), timing_fields(measurement->decoded));
}

nb::dict benchmark(PythonDevice& device, const nb::callable& body, nb::handle timer, std::int64_t cold_iters,
                   std::int64_t iters, std::int64_t buffers, std::int64_t repetitions) {
  BenchmarkResult result = run_benchmark(
      device, {cold_iters, iters, buffers, repetitions}, [&](std::size_t buffer) { body(buffer); },
      timer.is_none() ? shipped_timer() : timer_from(timer));
  nb::dict fields;
  fields["cold"] = measurement_fields(result.cold);
  fields["hot"] = measurement_fields(std::move(result.hot));
  fields["mean_cycles"] = summary_fields(result.mean_cycles);
  fields["span_cycles"] = summary_fields(result.span_cycles);
  fields["host_seconds"] = summary_fields(result.host_seconds);
  fields["findings"] = finding_fields(result.findings);
  return fields;
}

void fill(const Words<std::uint32_t>& words, std::string_view type, std::uint64_t seed, std::uint64_t stream,
          std::optional<std::tuple<double, double>> bounds) {
  const std::optional<ElementType> element = element_type_named(type);
  if (!element) throw InputError("a copy cannot carry elements of type {}", type);
  Fill recipe{*element, seed, stream};
  if (bounds) check_range(recipe.type, recipe.range.emplace(std::make_from_tuple<Range>(*bounds)));
  fill_random({words.data(), words.size()}, recipe);
}

}  // namespace

void bind_benchmarks(nb::module_& module) {
  module.def("run_scenario", run_named_scenario, "name"_a, "assignments"_a, "out"_a.none());
  module.def("benchmark", benchmark, "device"_a, "body"_a, "timer"_a.none(), "cold_iters"_a, "iters"_a, "buffers"_a,
             "repetitions"_a);
  module.def("fill", fill, "words"_a.noconvert(), "type"_a, "seed"_a, "stream"_a, "bounds"_a.none());
}

}  // namespace tickmesh::host::python
