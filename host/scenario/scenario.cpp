#include "host/scenario/scenario.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "host/scenario/read_workload.h"
#include "host/scenario/scope.h"
#include "host/settings/data_folder.h"

namespace tickmesh::host {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;
constexpr int max_channels = 16;
constexpr std::int64_t max_words = 1 << 24;
constexpr std::int64_t max_iters = 10'000'000;
constexpr std::int64_t max_buffers = 4096;
constexpr std::int64_t max_repetitions = 100'000;
constexpr std::int64_t default_words = 64;
constexpr std::array<std::string_view, 2> half_format_names{"f16", "bf16"};

// Two ways to say how much data there is.
constexpr const char* words_key = "benchmark.words";
constexpr const char* size_key = "benchmark.size";

Extent read_extent(Settings& settings, const sim::Profile& profile) {
  return {static_cast<int>(settings.integer_in("device.width", 1, profile.max_width)),
          static_cast<int>(settings.integer_in("device.height", 1, profile.max_height))};
}

Plan read_plan(Settings& settings) {
  Plan plan;
  plan.cold_iters = settings.integer("benchmark.cold_iters", plan.cold_iters, 0, max_iters);
  plan.iters = settings.integer("benchmark.iters", plan.iters, 1, max_iters);
  plan.buffers = settings.integer("benchmark.buffers", plan.buffers, 1, max_buffers);
  plan.repetitions = settings.integer("benchmark.repetitions", plan.repetitions, 1, max_repetitions);
  return plan;
}

WorkloadDefaults read_defaults(Settings& settings, Extent extent) {
  WorkloadDefaults defaults{extent, settings.integer(words_key, default_words, 1, max_words)};
  if (settings.has(size_key)) {
    if (settings.has(words_key)) settings.refuse(size_key, "give this or benchmark.words, but not both");
    const auto pes = static_cast<std::int64_t>(extent.area());
    defaults.words = (settings.integer_in(size_key, 1, max_words * pes) + pes - 1) / pes;
  }
  defaults.fill = settings.choice("benchmark.fill", fill_mode_names, defaults.fill);
  defaults.seed = settings.integer("benchmark.seed", defaults.seed, 0);
  return defaults;
}

std::map<std::string, std::int64_t> read_counts(Settings& settings, const std::string& table, const Scope& scope) {
  std::map<std::string, std::int64_t> counts;
  for (const std::string& name : settings.keys_under(table)) {
    counts[name] = read_count(settings, fmt::format("{}.{}", table, name), scope);
  }
  return counts;
}

fs::path find_layout_file(Settings& settings) {
  const std::string key = "kernel.layout";
  for (const fs::path& file : {settings.path(key), kernel_folder() / settings.text(key)}) {
    if (fs::is_regular_file(file)) return file;
  }
  settings.refuse(key, fmt::format("there is no file {}", settings.path(key).string()));
}

Kernel read_kernel(Settings& settings, const Scope& scope) {
  Kernel kernel;
  kernel.layout = find_layout_file(settings);
  kernel.params = read_counts(settings, "kernel.params", scope);
  kernel.colors = read_counts(settings, "kernel.colors", scope);
  for (const std::string& folder : settings.list("kernel.import_paths")) {
    kernel.import_paths.push_back(settings.folder_of("kernel.import_paths") / folder);
  }
  kernel.import_paths.push_back(kernel_folder());
  kernel.bf16 = settings.choice("kernel.fp16_format", half_format_names, false);
  kernel.channels = settings.integer("device.channels", 1, 1, max_channels);
  return kernel;
}

// A scenario that names its own stamp symbols also names its own launches.
Timer read_timer(Settings& settings, Layout layout, const Scope& scope) {
  const std::vector<std::string> arrays = settings.keys_under("timing.symbols");
  Timer timer = arrays.empty() ? shipped_timer() : Timer();
  timer.layout = std::move(layout);
  for (const std::string& array : arrays) {
    const std::string key = "timing.symbols." + array;
    const std::string& name = settings.blame(key, [&] { return &timer.layout.array(array); })->name;
    timer.symbols[name] = settings.text(key);
  }
  for (const auto& [key, launches] : {std::pair{"timing.sync", &timer.sync},
                                      {"timing.start", &timer.start},
                                      {"timing.stop", &timer.stop},
                                      {"timing.collect", &timer.collect}}) {
    if (settings.has(key)) *launches = read_launches(settings, key, scope);
  }
  timer.repeats = read_count_or(1, settings, "timing.repeats", scope, 1, INT32_MAX);
  return timer;
}

Layout read_synced_layout(Settings& settings) {
  Layout layout = read_layout(settings, "timing.layout");
  layout.sync.origin = settings.choice("clock.sync", sync_origin_names, layout.sync.origin);
  settings.blame("clock.sync", [&] { layout.validate(); });
  return layout;
}

// The timed steps' copies count only if they lie between the stamps.
std::int64_t bytes_copied(const Workload& workload, const Timer& timer) {
  std::size_t bytes = 0;
  for (const Step& step : workload.timed) {
    if (step.kind == Step::Kind::launch || timer.start.empty()) continue;
    const auto size = [](const Transfer& transfer) { return transfer.copy.words() * traits(transfer.type).bytes; };
    bytes +=
        step.kind == Step::Kind::write ? size(workload.inputs[step.transfer]) : size(workload.outputs[step.transfer]);
  }
  return static_cast<std::int64_t>(bytes) / timer.repeats;
}

// So that `--set` reads it back.
std::string spelt(const Settings::Value& value) {
  return value.is_list ? fmt::format("{}", value.items) : value.items[0];
}

std::map<std::string, std::string> keys_to_record(Settings& settings, const Scenario& scenario,
                                                  const WorkloadDefaults& defaults) {
  std::map<std::string, std::string> keys{
      {"device.channels", std::to_string(scenario.kernel.channels)},
      {"clock.skew", std::string(skew_mode_names.at(static_cast<std::size_t>(scenario.simulator.skew)))},
      {"clock.seed", std::to_string(scenario.simulator.seed)},
      {words_key, std::to_string(defaults.words)},
      {"benchmark.iters", std::to_string(scenario.plan.iters)},
      {"benchmark.cold_iters", std::to_string(scenario.plan.cold_iters)},
      {"benchmark.buffers", std::to_string(scenario.plan.buffers)},
      {"benchmark.fill", std::string(fill_mode_names.at(static_cast<std::size_t>(defaults.fill)))},
      {"benchmark.seed", std::to_string(defaults.seed)}};
  if (const auto jitter = scenario.simulator.jitter) keys["simulator.jitter"] = std::to_string(*jitter);
  for (const auto& [name, value] : scenario.kernel.params) keys["kernel.params." + name] = std::to_string(value);
  if (scenario.kernel.bf16) keys["kernel.fp16_format"] = "bf16";
  for (const char* table : {"inputs", "kernel.colors", "outputs", "profile", "steps", "variables"}) {
    for (const std::string& name : settings.keys_under(table)) {
      const std::string key = fmt::format("{}.{}", table, name);
      const std::string value = spelt(settings.value(key));
      const bool is_incidental = key.ends_with(".file") || key.ends_with(".expect") || key.ends_with(".tolerance");
      if (!is_incidental && (key != "steps.blocking" || value != "false")) keys[key] = value;
    }
  }
  return keys;
}

// Even a run that uses no sweep notices a misspelt key in one.
void refuse_unknown_keys(Settings settings) {
  for (const std::string& key : settings.keys_under("sweep")) settings.set(key, settings.value("sweep." + key));
  settings.allow_table("regress");
  settings.refuse_unknown();
}

// A check that never runs would pass for ever.
void refuse_unread_outputs(const Workload& workload) {
  for (std::size_t i = 0; i < workload.outputs.size(); ++i) {
    const auto reads = [&](const Step& step) { return step.kind == Step::Kind::read && step.transfer == i; };
    if (std::ranges::none_of(workload.before, reads) && std::ranges::none_of(workload.timed, reads) &&
        std::ranges::none_of(workload.after, reads)) {
      throw InputError("{}: no step reads it; add 'read {}' to steps.after", workload.outputs[i].place,
                       workload.outputs[i].name);
    }
  }
}

}  // namespace

Settings open_scenario(std::string_view name, std::span<const std::string> assignments) {
  const fs::path file = find_config(ConfigKind::scenario, name);
  Settings settings = Settings::from_toml(file);
  if (settings.integer<std::int64_t>("format", format_version, 1) > format_version) {
    settings.refuse("format", fmt::format("this tickmesh reads only up to {}; upgrade it", format_version));
  }
  if (!settings.has("name")) settings.set("name", {{file.stem()}, false, file, {}});
  for (const std::string& assignment : assignments) override_setting(settings, assignment);
  return settings;
}

void override_setting(Settings& settings, std::string_view assignment) {
  const std::string key = settings.assign(assignment);
  settings.erase("sweep." + key);
  if (key != words_key && key != size_key) return;
  const std::string other = key == words_key ? size_key : words_key;
  settings.erase(other);
  settings.erase("sweep." + other);
}

Scenario read_scenario(Settings settings) {
  Scenario scenario;
  scenario.name = settings.text("name");
  scenario.description = settings.text("description", "");
  scenario.simulator = read_simulator_settings(settings, "wse2");
  scenario.extent = read_extent(settings, scenario.simulator.profile);
  scenario.plan = read_plan(settings);
  const WorkloadDefaults defaults = read_defaults(settings, scenario.extent);
  Layout layout = read_synced_layout(settings);

  Scope scope{{{"width", scenario.extent.width},
               {"height", scenario.extent.height},
               {"words", defaults.words},
               {"iters", scenario.plan.iters},
               {"cold_iters", scenario.plan.cold_iters},
               {"buffers", scenario.plan.buffers},
               {"sync_corner", layout.sync.origin == SyncOrigin::south_east ? 1 : 0}}};
  for (const auto& [name, value] : read_counts(settings, "variables", scope)) {
    if (!scope.constants.emplace(name, value).second) settings.refuse("variables." + name, "this name is taken");
  }
  scenario.kernel = read_kernel(settings, scope);
  scope.constants.insert(scenario.kernel.params.begin(), scenario.kernel.params.end());
  scope.constants.insert(scenario.kernel.colors.begin(), scenario.kernel.colors.end());

  scenario.timer = read_timer(settings, std::move(layout), scope);
  scenario.stamp_variables = settings.list("timing.variables");
  const std::size_t markers = scenario.timer.layout.markers.size();
  if (!scenario.stamp_variables.empty() && scenario.stamp_variables.size() != markers) {
    settings.refuse("timing.variables", fmt::format("needs a name for each of the layout's {} markers", markers));
  }
  scenario.workload = read_workload(settings, scope, defaults);
  scenario.bytes =
      read_count_or(bytes_copied(scenario.workload, scenario.timer), settings, "benchmark.bytes", scope, 0, INT64_MAX);

  refuse_unknown_keys(settings);
  refuse_unread_outputs(scenario.workload);
  scenario.recorded = keys_to_record(settings, scenario, defaults);
  return scenario;
}

}  // namespace tickmesh::host
