#include "host/replay/replay.h"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "common/error.h"
#include "common/spelling.h"
#include "common/status_line.h"
#include "host/device/wire/frame.h"
#include "host/replay/read_judge.h"

namespace tickmesh::host::replay {
namespace {

using CallKind = wire::Call::Kind;

// Waits where the script waited and nowhere else, so that the model's host is as far ahead as the real one was.
class Player {
 public:
  Player(const RecordedRuntime& runtime, SimulatedDevice& model, ReadJudge& judge)
      : runtime_(runtime), model_(model), judge_(judge), tasks_(runtime.calls.size()) {}

  void make(std::size_t index) {
    const RecordedCall& recorded = runtime_.calls[index];
    const wire::Call& call = recorded.call;
    if (call.kind == CallKind::stop) return stop();
    if (call.kind == CallKind::wait) return wait(call.awaited);
    tasks_[index] = call.is_copy() ? start_copy(index) : model_.start_launch(model_.id(call.name), call.arguments);
    if (recorded.blocking) wait(index);
  }

  void stop() {
    stopped_ = true;
    model_.stop();
    release_up_to(SIZE_MAX);
  }

  [[nodiscard]] bool has_stopped() const { return stopped_; }

 private:
  struct Buffer {
    std::size_t call;
    std::vector<std::uint32_t> words;
  };

  Device::Task start_copy(std::size_t index) {
    const RecordedCall& recorded = runtime_.calls[index];
    const Copy copy = recorded.call.copy_on(model_);
    if (!recorded.words) {
      std::vector<std::uint32_t>& unseen = overwritten_[copy.words()];
      unseen.resize(copy.words());
      return model_.start_read(copy, unseen);
    }
    std::vector<std::uint32_t>& words =
        buffers_.emplace_back(Buffer{index, std::vector<std::uint32_t>(copy.words())}).words;
    if (recorded.call.kind == CallKind::read) return model_.start_read(copy, words);
    wire::copy_words(*recorded.words, words);
    return model_.start_write(copy, words);
  }

  void wait(std::size_t index) {
    if (!tasks_[index]) return;
    model_.wait(*tasks_[index]);
    release_up_to(index);
  }

  void release_up_to(std::size_t index) {
    for (; !buffers_.empty() && buffers_.front().call <= index; buffers_.pop_front()) {
      auto& [call, words] = buffers_.front();
      if (runtime_.calls[call].call.kind == CallKind::read) judge_.add(call, std::move(words));
    }
  }

  const RecordedRuntime& runtime_;
  SimulatedDevice& model_;
  ReadJudge& judge_;
  std::vector<std::optional<Device::Task>> tasks_;
  std::deque<Buffer> buffers_;
  std::map<std::size_t, std::vector<std::uint32_t>> overwritten_;  // by size
  bool stopped_ = false;
};

void play_calls(const RecordedRuntime& runtime, Player& player, RuntimeResult& result) {
  const bool can_draw = can_draw_status();
  for (; result.calls < runtime.calls.size(); ++result.calls) {
    const RecordedCall& recorded = runtime.calls[result.calls];
    const auto which = [&] { return fmt::format("{}, {}", runtime.name_call(result.calls), recorded.call.describe()); };
    if (can_draw) set_stage(fmt::format("call {} of {}", result.calls + 1, runtime.calls.size()));
    try {
      if (!recorded.raised) player.make(result.calls);
    } catch (const Error& error) {
      result.findings.push_back({"model-failed", fmt::format("the model failed in {}: {}", which(), error.what())});
      return;
    }
    if (!recorded.raised) continue;
    result.findings.push_back(
        {"raised", fmt::format("{} is left out, since it raised {}", which(), *recorded.raised), {}, false});
  }
  if (runtime.dropped_calls != 0) {
    const std::string message =
        fmt::format("a read never finished, so the last {} of the calls are left out", runtime.dropped_calls);
    result.findings.push_back({"unfinished", message, {}, false});
  }
  // What kept the real system from going on may show here. But the calls may simply be missing.
  try {
    if (!player.has_stopped()) player.stop();
  } catch (const Failure& failure) {
    result.findings.push_back(
        {"unfinished", fmt::format("after the last call, the model cannot finish: {}", failure.what()), {}, false});
  }
}

}  // namespace

void check_rules(const Rules& rules, const Recording& recording) {
  std::set<std::string> targets;
  for (const RecordedRuntime& runtime : recording.runtimes) {
    for (const RecordedCall& recorded : runtime.calls) {
      if (recorded.call.kind == CallKind::read) targets.insert(recorded.call.target());
    }
  }
  const auto check_target = [&](std::string_view option, const std::string& target) {
    if (targets.contains(target)) return;
    throw InputError("{}: the recording has no read of '{}'{}", option, target,
                     did_you_mean(target, std::vector(targets.begin(), targets.end())));
  };
  for (const std::string& name : rules.ignored) check_target("--ignore", name.substr(0, name.find('[')));
  for (const auto& [target, type] : rules.types) {
    check_target("--type", target);
    if (type == cycles_type || element_type_named(type)) continue;
    throw InputError("--type: '{}' is not one of {}, {}", type, fmt::join(element_type_names, ", "), cycles_type);
  }
}

RuntimeResult play(const RecordedRuntime& runtime, const std::shared_ptr<const sim::Program>& program,
                   const SimulatorSettings& simulator, bool keep_skew, const Rules& rules) {
  sim::Options options = simulator.options(program->extent);
  if (!keep_skew) options.skew = telltale_skew(program->extent);
  SimulatedDevice model(program, simulator.profile, std::move(options), simulator.trace);
  RuntimeResult result{program->extent, simulator.profile.name};
  ReadJudge judge(runtime, model, rules, result);
  Player player(runtime, model, judge);
  play_calls(runtime, player, result);
  judge.conclude();
  return result;
}

std::vector<Finding> findings_of(const DataResult& data, const Rules& rules) {
  if (data.differing == 0) return {};
  const bool could_allow = data.worst_error > 0 && !rules.floats.any();
  return {{"data-differs",
           fmt::format("'{}' differs in {} of {} elements, in {} of {} reads; first {}{}", data.name, data.differing,
                       data.elements, data.differing_calls.size(), data.reads, data.first_difference,
                       could_allow ? "; --rtol and --atol allow for rounding" : ""),
           data.pes}};
}

std::vector<Finding> findings_of(const IntervalResult& interval, const RecordedRuntime& runtime) {
  if (interval.differing == 0) return {};
  const IntervalResult::Sample& worst = interval.worst;
  return {
      {"cycles-differ",
       fmt::format("{} differs in {} of {} durations; most in {} on PE {}, with {} cycles in the recording{} and {} "
                   "in the model",
                   interval.name, interval.differing, interval.compared, runtime.name_call(worst.call), worst.pe,
                   worst.recorded, worst.recorded < 0 ? " (its end lies before its start)" : "", worst.model),
       {worst.pe}}};
}

}  // namespace tickmesh::host::replay
