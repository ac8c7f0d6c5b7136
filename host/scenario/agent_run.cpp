#include "host/scenario/agent_run.h"

#include <set>

#include "common/read_file.h"
#include "common/status_line.h"
#include "host/device/agent/agent_device.h"
#include "host/device/simulated/simulated_device.h"
#include "host/settings/data_folder.h"

namespace tickmesh::host {
namespace {

std::vector<std::string> cslc_flags(const Scenario& scenario) {
  const Kernel& kernel = scenario.kernel;
  std::vector<std::string> flags{scenario.simulator.profile.arch == sim::Arch::wse3 ? "--arch=wse3" : "--arch=wse2",
                                 "--memcpy", fmt::format("--channels={}", kernel.channels)};
  if (kernel.bf16) flags.emplace_back("--fp16-format=bf16");
  for (const auto& [name, value] : kernel.params) flags.push_back(fmt::format("--params={}:{}", name, value));
  for (const auto& [name, value] : kernel.colors) flags.push_back(fmt::format("--colors={}:{}", name, value));
  return flags;
}

// Another compiler may open imports that ours had no need of.
void add_neighbours(std::vector<std::filesystem::path>& files) {
  std::set<std::filesystem::path> folders;
  for (const std::filesystem::path& file : files) folders.insert(std::filesystem::absolute(file).parent_path());
  for (const std::filesystem::path& folder : folders) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      if (entry.path().extension() == ".csl" && entry.is_regular_file(ignored)) files.push_back(entry.path());
    }
  }
}

}  // namespace

Outcome run_through_agent(const Scenario& scenario, const DeviceChoice& choice, const HotHooks& hooks) {
  if (scenario.simulator.jitter) throw InputError("simulator.jitter works only with --device sim");
  const std::filesystem::path library = csl_library_folder();
  std::vector<std::filesystem::path> files;
  Scenario watched = scenario;
  watched.kernel.on_read = [&](const std::filesystem::path& file) {
    if (scenario.kernel.on_read) scenario.kernel.on_read(file);
    if (!lies_within(file, library)) files.push_back(file);
  };
  const std::shared_ptr<const sim::Program> program = compile_kernel(watched);
  add_neighbours(files);
  wire::Sources sources = wire::Sources::gather(files, scenario.kernel.import_paths);
  sources.flags = cslc_flags(scenario);

  set_stage("the agent compiles and loads");
  AgentDevice device(choice, device_info(*program, scenario.simulator.profile), sources);
  return run_on(device, scenario, hooks);
}

}  // namespace tickmesh::host
