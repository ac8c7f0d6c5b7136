// The goal: 1,000 small cases in under 30 s on two cores. Each is compiled, run, stored and judged.
#include <fstream>

#include <benchmark/benchmark.h>

#include "common/temporary_folder.h"
#include "host/regress/regression.h"
#include "host/settings/data_folder.h"

namespace tickmesh::host::regress {
namespace {

constexpr const char* sweep = R"([sweep]
"benchmark.words" = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32]
"clock.seed" = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
"device.profile" = ["wse2", "wse3"]
"device.width" = [2, 3, 4, 6, 8]
)";

SuiteReport run_suite(const RegressionOptions& options) {
  Regression regression(options);
  regression.run_here();
  return regression.conclude();
}

void thousand_cases(benchmark::State& state) {
  const TemporaryFolder folder;
  std::string shipped;
  std::getline(std::ifstream(find_config(ConfigKind::scenario, "add_u32")), shipped, '\0');
  std::ofstream(folder.path() / "small.toml") << shipped.substr(0, shipped.find("[sweep]")) << sweep;

  RegressionOptions options;
  options.selection.paths = {folder.path()};
  options.out = folder.path() / "results";
  options.jobs = 2;
  options.update = true;
  run_suite(options);
  options.update = false;
  for ([[maybe_unused]] const auto iteration : state) {
    const SuiteReport report = run_suite(options);
    if (report.failures() > 0) state.SkipWithError("a case failed");
    state.counters["cases"] = static_cast<double>(report.cases.size());
  }
}
BENCHMARK(thousand_cases)->Unit(benchmark::kSecond)->UseRealTime()->Iterations(1);

}  // namespace
}  // namespace tickmesh::host::regress
