#include "host/cli/trace_options.h"

#include <unistd.h>

#include <filesystem>
#include <ranges>

#include "common/text.h"

namespace tickmesh::host::cli {
namespace {

namespace fs = std::filesystem;

// Empty unless every field is a number, or is blank.
template <typename Number>
std::vector<std::optional<Number>> fields_of(std::string_view text, char separator) {
  std::vector<std::optional<Number>> fields;
  for (const auto field : std::views::split(text, separator)) {
    fields.push_back(parse_exactly<Number>({field.begin(), field.end()}));
    if (!fields.back() && !field.empty()) return {};
  }
  return fields;
}

Rect read_region(const std::string& text) {
  const auto fields = fields_of<int>(text, ',');
  if (fields.size() != 4 || fields[0] < 0 || fields[1] < 0 || fields[2] < 1 || fields[3] < 1) {
    throw InputError("--region takes X,Y,WIDTH,HEIGHT, such as 0,0,4,2, and not '{}'", text);
  }
  return {{*fields[0], *fields[1]}, {*fields[2], *fields[3]}};
}

std::pair<sim::Cycle, sim::Cycle> read_window(const std::string& text) {
  const auto fields = fields_of<sim::Cycle>(text, ':');
  if (fields.size() != 2 || fields[0].value_or(0) >= fields[1].value_or(sim::never)) {
    throw InputError("--cycles takes FROM:UNTIL in rising order, such as 6000:9000 or 6000:, and not '{}'", text);
  }
  return {fields[0].value_or(0), fields[1].value_or(sim::never)};
}

std::string read_file_name(const Arguments& arguments, std::string_view option) {
  const std::optional<std::string> name = arguments.value(option);
  if (!name) return "";
  std::error_code unknown;
  if (name->empty() || fs::is_directory(*name, unknown)) throw InputError("--{} takes a file, not '{}'", option, *name);
  const fs::path file = fs::absolute(*name);
  if (access((fs::exists(file, unknown) ? file : file.parent_path()).c_str(), W_OK) != 0) {
    throw InputError("--{}: cannot write {}: {}", option, *name, std::generic_category().message(errno));
  }
  return file;
}

}  // namespace

std::vector<Option> with_trace_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"wave", "FILE", "write waveforms for GTKWave: FST if FILE ends in .fst, or else VCD"},
                  {"trace", "FILE", "write a timeline of tasks, microthreads and stalls for Perfetto"},
                  {"hotspots", "", "split the cycles by PE and by source line, and list the busiest links"},
                  {"region", "X,Y,W,H", "limit those three to a rectangle of PEs"},
                  {"cycles", "FROM:UNTIL", "limit them to a window of cycles; either end may be left out"}});
  return options;
}

sim::TraceOptions read_trace_options(const Arguments& arguments) {
  sim::TraceOptions options{read_file_name(arguments, "wave"), read_file_name(arguments, "trace"),
                            arguments.has("hotspots")};
  if (const auto region = arguments.value("region")) options.region = read_region(*region);
  if (const auto window = arguments.value("cycles")) std::tie(options.from, options.until) = read_window(*window);
  if (!options.any() && (arguments.has("region") || arguments.has("cycles"))) {
    throw InputError("--region and --cycles limit --wave, --trace and --hotspots; give one of those too");
  }
  if (options.any() && arguments.value("device").value_or("sim") != "sim") {
    throw InputError("--wave, --trace and --hotspots look inside the simulator, so they need --device sim");
  }
  if (!options.wave.empty() &&
      fs::path(options.wave).lexically_normal() == fs::path(options.timeline).lexically_normal()) {
    throw InputError("--wave and --trace both name {}", options.wave);
  }
  return options;
}

}  // namespace tickmesh::host::cli
