#include "host/device/simulated/simulator_settings.h"

#include <algorithm>

#include "common/error.h"
#include "common/processors.h"
#include "host/settings/data_folder.h"

namespace tickmesh::host {
namespace {

constexpr int max_threads = 256;

// Past this many, the host link's share of the work leaves little to gain.
int usual_threads() { return static_cast<int>(std::min<std::size_t>(usable_processors(), 8)); }

sim::Profile read_profile(Settings& settings, std::string_view default_profile) {
  const std::string key = "device.profile";
  const std::string name = settings.text(key, default_profile);
  sim::Profile profile = sim::load_profile(
      settings.blame(key, [&] { return find_config(ConfigKind::profile, name, settings.folder_of(key)); }));
  for (const std::string& figure : sim::Profile::keys()) {
    const std::string figure_key = "profile." + figure;
    if (!settings.has(figure_key)) continue;
    const double value = settings.real(figure_key);
    settings.blame(figure_key, [&] { profile.set(figure, value); });
  }
  return profile;
}

}  // namespace

sim::Options SimulatorSettings::options(Extent extent, std::span<const PilotStamps> pilot) const {
  sim::Options options;
  options.engine = engine;
  options.threads = threads;
  options.skew = make_skew(skew, seed, extent, pilot);
  options.jitter = jitter;
  options.cycle_limit = cycle_limit;
  options.poll = poll;
  return options;
}

SimulatorSettings read_simulator_settings(Settings& settings, std::string_view default_profile) {
  SimulatorSettings read;
  read.profile = read_profile(settings, default_profile);
  read.engine = settings.choice("simulator.engine", engine_names, read.engine);
  read.threads = settings.integer("simulator.threads", usual_threads(), 1, max_threads);
  read.cycle_limit = settings.integer<sim::Cycle>("simulator.cycle_limit", read.cycle_limit, 1);
  if (const std::string key = "simulator.jitter"; settings.has(key))
    read.jitter = settings.integer_in(key, 0, INT64_MAX);
  read.skew = settings.choice("clock.skew", skew_mode_names, read.skew);
  read.seed = settings.integer<std::uint64_t>("clock.seed", read.seed, 0);
  return read;
}

}  // namespace tickmesh::host
