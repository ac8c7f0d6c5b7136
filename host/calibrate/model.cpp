#include "host/calibrate/model.h"

#include <csignal>
#include <sstream>

#include <fmt/format.h>

#include "host/calibrate/quantity.h"
#include "host/device/simulated/simulated_device.h"
#include "host/process/workers.h"
#include "host/regress/case.h"

namespace tickmesh::host::calibrate {
namespace {

// A worker's answer is one of these, and then its numbers or its message.
constexpr char gave_values = 'v';
constexpr char bad_input = 'i';
constexpr char failed = 'f';

// Throws what the worker caught.
void take_answer(const MeasuredRun& run, const JobEnd& end, std::vector<double>& values) {
  const std::string answer = end.answer.value_or(failed + end.why_none);
  if (answer.front() == gave_values) {
    std::istringstream numbers(answer.substr(1));
    for (double number = 0; numbers >> number;) values.push_back(number);
    return;
  }
  const std::string message =
      fmt::format("{}: {}{}{}", run.place, answer.substr(1), end.output.empty() ? "" : "\n", end.output);
  if (answer.front() == bad_input) throw InputError("{}", message);
  throw Failure("{}", message);
}

}  // namespace

Model::Model(const FitFile& fit, std::size_t jobs, Seconds time_limit)
    : fit_(fit), jobs_(jobs), time_limit_(time_limit) {
  for (const MeasuredRun& run : fit.runs) programs_.push_back(run.scenario ? compile_kernel(*run.scenario) : nullptr);
}

std::vector<double> Model::run_kernel(std::size_t run, const Values& values) const {
  const Scenario& scenario = *fit_.runs[run].scenario;
  sim::Profile profile = scenario.simulator.profile;
  for (std::size_t i = 0; i < values.size(); ++i) profile.set(fit_.unknowns[i].key, values[i]);
  SimulatedDevice device(programs_[run], profile, scenario.simulator.options(scenario.extent));
  const Outcome outcome = run_on(device, scenario);
  for (const Finding& finding : outcome.findings) {
    if (finding.fails) throw Failure("{}", finding.message);
  }
  std::vector<double> modelled;
  for (const auto& value : fit_.runs[run].values)
    modelled.push_back(Quantity(value.quantity, scenario.extent).of(outcome));
  return modelled;
}

std::vector<double> Model::run_command(std::size_t run, const Values& values) const {
  Settings settings = fit_.runs[run].settings;
  for (std::size_t i = 0; i < values.size(); ++i) {
    settings.assign(fmt::format("profile.{}={}", fit_.unknowns[i].key, values[i]));
  }
  regress::CaseResult result;
  regress::command_case.run(settings, settings.folder_of("command.run"), {}, result);
  if (!result.faults.empty()) throw Failure("{}", result.faults.front());
  std::vector<double> modelled;
  for (const auto& value : fit_.runs[run].values) modelled.push_back(result.observation.figures.at(value.quantity));
  return modelled;
}

std::string Model::answer(std::size_t run, const Values& values) const {
  try {
    const std::vector<double> modelled = programs_[run] ? run_kernel(run, values) : run_command(run, values);
    for (std::size_t i = 0; i < modelled.size(); ++i) {
      if (modelled[i] > 0) continue;
      throw Failure("the model gives {} for {}", modelled[i], fit_.runs[run].values[i].quantity);
    }
    return fmt::format("{}{}", gave_values, fmt::join(modelled, " "));
  } catch (const Failure& failure) {
    return failed + std::string(failure.what());
  } catch (const std::exception& error) {
    return bad_input + std::string(error.what());
  }
}

std::vector<Prediction> Model::predict(std::span<const Values> candidates, bool left_out) const {
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < fit_.runs.size(); ++run) {
    if (fit_.runs[run].left_out == left_out) runs.push_back(run);
  }
  std::vector<JobEnd> ends(candidates.size() * runs.size());
  std::vector<Job> jobs;
  for (std::size_t job = 0; job < ends.size(); ++job) {
    jobs.push_back({[&, job] { return answer(runs[job % runs.size()], candidates[job / runs.size()]); }, time_limit_,
                    [&, job](const JobEnd& end) { ends[job] = end; }});
  }
  if (const int signal = run_jobs(jobs, jobs_, [] {})) {
    // Ending on the signal tells a calling shell to stop too.
    std::raise(signal);
    throw Failure("the fit was interrupted");
  }

  std::vector<Prediction> predictions(candidates.size());
  for (std::size_t job = 0; job < ends.size(); ++job) {
    Prediction& prediction = predictions[job / runs.size()];
    try {
      take_answer(fit_.runs[runs[job % runs.size()]], ends[job], prediction.values);
    } catch (const Error&) {
      if (!prediction.error) prediction.error = std::current_exception();
    }
  }
  return predictions;
}

}  // namespace tickmesh::host::calibrate
