#include "host/regress/regression.h"

#include <algorithm>
#include <new>
#include <set>

#include "common/processors.h"
#include "host/process/shell.h"
#include "host/process/workers.h"
#include "host/regress/progress.h"
#include "host/regress/slurm.h"
#include "host/regress/stored.h"

namespace tickmesh::host::regress {
namespace {

namespace fs = std::filesystem;

// Longer than an agent's link waits for it, and then for its processes.
constexpr Seconds time_to_stop_a_system{65};

CaseResult no_result(std::string why) {
  CaseResult result;
  result.faults.push_back(std::move(why));
  result.cut_short = true;
  return result;
}

CaseResult run_case(const RegressionCase& test) {
  CaseResult result;
  result.observation.inputs = test.inputs;
  try {
    test.kind->run(test.settings, test.folder(), test.device, result);
    if (result.faults.empty() && !test.jitter) result.over_budget = test.rules.check(result.observation);
  } catch (const Failure& failure) {
    result.faults.emplace_back(failure.what());
    result.cut_short = !test.device.is_simulator();  // the link may be to blame
  } catch (const std::bad_alloc&) {
    return no_result("it ran out of memory; try fewer --jobs");
  } catch (const std::exception& error) {
    // The cause may lie outside the files that it got as far as reading, so resuming must try it again.
    result.faults.emplace_back(error.what());
    result.cut_short = true;
  }
  return result;
}

void add_options(std::vector<std::string>& words, std::string_view option, std::span<const std::string> values) {
  for (const std::string& value : values) words.push_back(fmt::format("{}={}", option, value));
}

// So that a name with a leading dash is not taken for an option.
std::string operand(const std::string& path) { return path.starts_with('-') ? "./" + path : path; }

}  // namespace

Regression::Regression(RegressionOptions options) : options_(std::move(options)), store_(options_.out) {
  std::vector<RegressionCase> suite = load_suite(options_.selection);
  if (suite.empty()) {
    throw Failure("there are no cases: {}",
                  options_.selection.filter ? "no name matches --filter" : "the paths hold no scenario");
  }
  const std::vector<std::size_t> shards = assign_shards(suite, options_.shard.count);
  for (std::size_t i = 0; i < suite.size(); ++i) {
    if (shards[i] != options_.shard.number) continue;
    if (!expected_.contains(suite[i].file)) expected_[suite[i].file] = read_expected(suite[i].file);
    cases_.push_back(std::move(suite[i]));
  }
  results_.assign(cases_.size(), no_result("it was not run"));
}

const Observation* Regression::expected_of(const RegressionCase& test) const {
  const Expected& expected = expected_.at(test.file);
  const auto found = expected.find(test.entry);
  return found == expected.end() ? nullptr : &found->second;
}

// Gives the cases that are still to run. Their old results go, so that none can stand in for a run that never ends.
std::vector<std::size_t> Regression::take_stock() {
  store_.create();
  std::vector<std::size_t> waiting;
  for (std::size_t i = 0; i < cases_.size(); ++i) {
    std::optional<CaseResult> kept = options_.resume ? store_.load(cases_[i]) : std::nullopt;
    if (kept && !kept->cut_short) {
      results_[i] = std::move(*kept);
    } else {
      store_.forget(cases_[i]);
      waiting.push_back(i);
    }
  }
  if (options_.resume) {
    fmt::print(stderr, "resuming: {} of {} cases are finished\n", cases_.size() - waiting.size(), cases_.size());
  }
  return waiting;
}

void Regression::run_here() {
  const std::vector<std::size_t> waiting = take_stock();
  Progress progress(waiting.size());
  std::vector<Job> jobs;
  for (const std::size_t i : waiting) {
    const RegressionCase& test = cases_[i];
    const auto done = [&, i](const JobEnd& end) {
      CaseResult& result = results_[i];
      result = end.answer ? result_from(Json::parse(*end.answer)) : no_result(end.why_none);
      result.output = Json::parse(json_text(Json(end.output)));  // as a stored result would give it back
      // The agent's notices, such as that it has no system and so simulates.
      if (!test.device.is_simulator()) fmt::print(stderr, "{}", end.output);
      store_.save(test, result);
      const bool passed = options_.update ? result.fit_to_keep() : judge(test, result, expected_of(test)).passed();
      progress.finished(test.name, passed, end.wall);
    };
    jobs.push_back({[&] { return json_text(to_json(run_case(test))); }, test.rules.time_limit, done});
    if (!test.device.is_simulator()) jobs.back().grace = time_to_stop_a_system;
  }
  if (const int signal = run_jobs(jobs, options_.jobs.value_or(usable_processors()), [&] { progress.draw(); })) {
    throw Interrupted(signal);
  }
}

void Regression::run_on_slurm(std::size_t shards, const std::vector<std::string>& sbatch_options) {
  const std::vector<std::size_t> waiting = take_stock();
  if (waiting.empty()) return;
  const Selection& selection = options_.selection;
  JobArray array{{fs::read_symlink("/proc/self/exe"), "regress", "--resume", "--out=" + options_.out.string()},
                 std::min(shards, cases_.size()),
                 options_.jobs,
                 sbatch_options,
                 options_.out / "slurm"};
  for (const std::string& path : selection.paths) array.command.push_back(operand(path));
  add_options(array.command, "--set", selection.assignments);
  add_options(array.command, "--case", selection.names);
  if (selection.filter) add_options(array.command, "--filter", {&*selection.filter, 1});
  if (const int signal = array.run()) throw Interrupted(signal);

  const std::vector<std::size_t> shard_of = assign_shards(cases_, array.shards);
  for (const std::size_t i : waiting) {
    results_[i] = store_.load(cases_[i]).value_or(no_result(fmt::format(
        "shard {}/{} gave no result for it; see {}", shard_of[i], array.shards, array.log_of(shard_of[i]).string())));
  }
}

void Regression::merge(const std::vector<std::string>& folders) {
  for (std::size_t i = 0; i < cases_.size(); ++i) {
    results_[i] = no_result("no shard gave a result for it");
    for (const std::string& folder : folders) {
      const ResultStore store(folder);
      if (std::optional<CaseResult> result = store.load(cases_[i])) {
        results_[i] = std::move(*result);
        break;
      }
      if (!store.has(cases_[i])) continue;
      results_[i] = no_result(fmt::format(
          "its result in {} is damaged, or from other files, other options or another build of tickmesh", folder));
    }
  }
}

void Regression::update(const fs::path& scenario, std::vector<Change>& changes) {
  const bool rewritten = edit_expected(scenario, [&](Expected& expected) {
    std::set<std::string> entries;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      const RegressionCase& test = cases_[i];
      if (test.file != scenario) continue;
      entries.insert(test.entry);
      if (test.jitter || !results_[i].fit_to_keep()) continue;
      const Observation& now = results_[i].observation;
      if (!expected.contains(test.entry)) {
        changes.push_back({test.name, "added"});
      } else if (auto lines = differences(expected[test.entry], now); !lines.empty()) {
        changes.push_back({test.name, "changed", std::move(lines)});
      }
      expected[test.entry] = now;
    }
    std::erase_if(expected, [&](const auto& entry) {
      if (entries.contains(entry.first) || !options_.selection.is_whole() || options_.shard.count > 1) return false;
      changes.push_back({entry.first, "removed"});
      return true;
    });
    expected_[scenario] = expected;
  });
  if (rewritten) changes.push_back({expected_file(scenario), "wrote"});
}

std::string Regression::repeat_command(const RegressionCase& test) const {
  // Alone, its scenario's cases have no folder in their names.
  const std::string name = test.name.substr(test.twin.size() - test.entry.size());
  std::vector<std::string> words{"tickmesh", "regress", operand(test.file), "--case=" + name};
  add_options(words, "--set", options_.selection.assignments);
  if (!test.device.is_simulator()) words.push_back("--device=agent:" + test.device.argument);
  return shell_command(words);
}

SuiteReport Regression::conclude() {
  SuiteReport report;
  report.updating = options_.update;
  if (options_.update) {
    for (const auto& scenario : expected_) update(scenario.first, report.changes);
  }
  std::set<std::string> well_behaved;
  for (std::size_t i = 0; i < cases_.size(); ++i) {
    const RegressionCase& test = cases_[i];
    const CaseResult& result = results_[i];
    Verdict verdict = judge(test, result, expected_of(test));
    if (!verdict.misbehaved) well_behaved.insert(test.name);
    if (verdict.misbehaved && !result.cut_short && well_behaved.contains(test.twin)) {
      verdict.problems.insert(verdict.problems.begin(),
                              fmt::format("race: it is sound without jitter, but not with seed {}", *test.jitter));
    }
    report.cases.push_back({test.name, test.file, std::move(verdict), result.cut_short, result.observation.figures,
                            result.output, repeat_command(test)});
  }
  return report;
}

}  // namespace tickmesh::host::regress
