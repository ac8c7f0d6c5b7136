// A scenario: a kernel, a device to run it on, the steps to time and the outputs to expect. See docs/scenarios.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/bench/benchmark.h"
#include "host/bench/workload.h"
#include "host/device/simulated/simulator_settings.h"
#include "host/settings/settings.h"

namespace tickmesh::host {

// What to compile, and how.
struct Kernel {
  std::filesystem::path layout;
  std::map<std::string, std::int64_t> params;
  std::map<std::string, std::int64_t> colors;
  std::vector<std::filesystem::path> import_paths;
  bool bf16 = false;  // otherwise its 16-bit floats are f16
  int channels = 1;
  std::function<void(const std::filesystem::path&)> on_read{};  // no key sets this: see csl::CompileOptions
};

struct Scenario {
  std::string name;
  std::string description;
  Extent extent;
  SimulatorSettings simulator;
  Kernel kernel;
  Plan plan;
  Timer timer;
  Workload workload;
  std::int64_t bytes = 0;  // that one repeat moves, for the bandwidth; 0 for none

  // For each marker, the variable that get_timestamp fills. Without them, the truth is each PE's last counter reads.
  std::vector<std::string> stamp_variables;

  std::map<std::string, std::string> recorded;  // the keys that a result should carry with it
};

// A shipped scenario by its name, or a file, with each "KEY=VALUE" applied.
Settings open_scenario(std::string_view name, std::span<const std::string> assignments = {});

// Applies "KEY=VALUE" in place of whatever else decides the same thing, such as a sweep of that key.
void override_setting(Settings& settings, std::string_view assignment);

// Throws InputError for a bad value or an unknown key. A caller with keys of its own reads them first.
Scenario read_scenario(Settings settings);

}  // namespace tickmesh::host
