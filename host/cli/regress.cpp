// tickmesh regress: every scenario under some paths, against its expected results.
#include <csignal>

#include "host/cli/report.h"
#include "host/cli/subcommands.h"
#include "host/regress/regression.h"
#include "host/results/files.h"

namespace tickmesh::host::cli {
namespace {

using regress::SuiteReport;

constexpr std::size_t default_shards = 16;
constexpr std::int64_t max_processes = 100'000;

void refuse_clashes(const Arguments& arguments) {
  for (const auto& [a, b] :
       {std::pair{"slurm", "shard"}, {"slurm", "merge"}, {"merge", "shard"}, {"merge", "resume"}}) {
    if (arguments.has(a) && arguments.has(b)) throw InputError("give --{} or --{}, but not both", a, b);
  }
  for (const char* option : {"shards", "sbatch"}) {
    if (arguments.has(option) && !arguments.has("slurm")) throw InputError("--{} goes with --slurm", option);
  }
  const DeviceChoice device = arguments.device();
  if (device.kind == DeviceChoice::Kind::recording) throw InputError("--device: a recording goes with exec");
  if (!device.is_simulator() && arguments.has("jobs")) {
    throw InputError("--jobs works only with --device sim, since a system takes one program at a time");
  }
  if (!device.is_simulator() && arguments.has("update")) {
    throw InputError("--update works only with --device sim, since the expected results are the model's");
  }
}

regress::RegressionOptions read_options(const Arguments& arguments) {
  regress::RegressionOptions options;
  options.selection = {arguments.operands, arguments.assignments(), arguments.value("filter"), arguments.values("case"),
                       arguments.device()};
  for (const char* key : {"timeout", "tolerance"}) {
    if (const auto given = arguments.value(key)) {
      options.selection.assignments.push_back(fmt::format("regress.{}={}", key, *given));
    }
  }
  if (const auto shard = arguments.value("shard")) options.shard = regress::Shard::parse(*shard);
  if (const auto out = arguments.value("out")) options.out = *out;
  if (arguments.has("jobs")) options.jobs = arguments.as_settings().integer_in("--jobs", 1, max_processes);
  if (!options.selection.device.is_simulator()) {
    // A system takes one program at a time, and a later run on the model must not replace its results.
    options.jobs = 1;
    options.out /= "hardware";
  }
  options.resume = arguments.has("resume");
  options.update = arguments.has("update");
  return options;
}

Exit list_cases(const regress::Regression& regression, bool as_json) {
  Json names = Json::array();
  for (const regress::RegressionCase& test : regression.cases()) {
    names.push_back(test.name);
    if (!as_json) fmt::print("{}\n", test.name);
  }
  if (as_json) fmt::print("{}", json_text({{"cases", names}}));
  return Exit::passed;
}

void get_results(regress::Regression& regression, const Arguments& arguments) {
  try {
    if (arguments.has("merge")) return regression.merge(arguments.values("merge"));
    if (!arguments.has("slurm")) return regression.run_here();
    regression.run_on_slurm(arguments.as_settings().integer("--shards", default_shards, 1, max_processes),
                            arguments.values("sbatch"));
  } catch (const regress::Interrupted& interrupted) {
    // Ending on the signal tells a calling shell to stop too.
    fmt::print(stderr, "tickmesh: {}\n", interrupted.what());
    std::raise(interrupted.signal);
    throw;
  }
}

Exit run_suite(const Arguments& arguments) {
  refuse_clashes(arguments);
  regress::Regression regression(read_options(arguments));
  if (arguments.has("list")) return list_cases(regression, arguments.json());

  std::vector<std::pair<StagedFile, std::string (SuiteReport::*)() const>> files;
  if (const auto file = arguments.value("junit")) files.emplace_back(StagedFile(*file), &SuiteReport::junit);
  if (const auto file = arguments.value("markdown")) files.emplace_back(StagedFile(*file), &SuiteReport::markdown);

  get_results(regression, arguments);
  const SuiteReport report = regression.conclude();
  fmt::print("{}", arguments.json() ? report.json() : report.text());
  for (auto& [file, form] : files) file.commit((report.*form)());
  return report.failures() == 0 ? Exit::passed : Exit::failed;
}

}  // namespace

Subcommand regress_subcommand() {
  return {.name = "regress",
          .usage = "PATH... [OPTION]...",
          .summary = "Run every scenario under the paths against its expected results",
          .options = {{"update", "", "rewrite the expected results, and say what changed"},
                      {"filter", "REGEX", "only the cases whose names hold a match"},
                      {"case", "NAME", "only this case; may be repeated"},
                      {"list", "", "name the cases, and run nothing"},
                      {"jobs,j", "N", "how many cases run at once; by default one for each processor"},
                      {"timeout", "SECONDS", "each case's time limit; by default its scenario's, or 600"},
                      {"tolerance", "AMOUNT", "how far a figure may move, as 5 or 2%; by default its scenario's, or 0"},
                      {"junit", "FILE", "write JUnit XML"},
                      {"markdown", "FILE", "write a Markdown summary"},
                      {"out", "DIR", "where finished results are kept; by default .tickmesh"},
                      {"resume", "", "keep the finished results whose inputs have not changed"},
                      {"shard", "I/N", "only the Ith of N even parts, counting from 1"},
                      {"merge", "DIR", "run nothing, and judge the results that shards left here; may be repeated"},
                      {"slurm", "", "run the shards as a Slurm job array, wait, and merge them"},
                      {"shards", "N", "with --slurm, the array's size; by default 16"},
                      {"sbatch", "OPTION", "with --slurm, one more option for sbatch, as --sbatch=--mem=8G"},
                      set_option,
                      engine_option,
                      threads_option,
                      jitter_option,
                      device_option,
                      device_timeout_option,
                      json_option},
          .min_operands = 1,
          .max_operands = SIZE_MAX,
          .run = run_suite};
}

}  // namespace tickmesh::host::cli
