#include "host/cli/inputs.h"

#include <algorithm>

#include "host/import/limits.h"

namespace tickmesh::host::cli {
namespace {

// What a run folder's run.json settles.
constexpr std::array<Option, 7> file_options{{
    {"as", "CONTENT", "what the files hold: a device's words, whole stamps, or cycles"},
    {"layout", "NAME", "where the stamps lie in the words: a preset or a .toml file"},
    {"width", "N", "the mesh's width, where the files' shape does not tell it"},
    {"height", "N", "and its height"},
    {"dtype", "TYPE", "the type of raw binary: uint16, uint32, float32, uint64, '>u4' ..."},
    {"columns", "NAME,...", "a table's columns to read (by default, those named for cycles)"},
    {"origin", "ORIGIN,...", "simulated or measured, to label a report; one for each side of a comparison"},
}};

// These take the place of what a run folder or a layout says.
constexpr std::array<Option, 4> timing_options{{
    {"sync", "CORNER", "where the sync wave began: north-west, south-east or none"},
    {"hop-x", "CYCLES", "what a hop along a row costs the wave (by default, 1)"},
    {"hop-y", "CYCLES", "and along a column"},
    {"repeats", "N", "how many repeats lie between the stamps (by default, 1)"},
}};

Hints read_hints(const Arguments& arguments, Settings& options) {
  Hints hints{
      .dtype = arguments.value("dtype"), .columns = arguments.items("columns"), .keep_table = arguments.has("key")};
  if (options.has("--as")) hints.content = options.choice("--as", content_names, Content::words);
  if (options.has("--layout")) {
    if (hints.content.value_or(Content::words) != Content::words) options.refuse("--layout", "only words have one");
    hints.layout = read_layout(options, "--layout");
  }
  if (options.has("--width") || options.has("--height")) {
    hints.extent = {static_cast<int>(options.integer_in("--width", 1, max_mesh_side)),
                    static_cast<int>(options.integer_in("--height", 1, max_mesh_side))};
  }
  return hints;
}

void apply_sync(Dump& dump, Settings& options) {
  Sync& sync = dump.layout.sync;
  sync = {options.choice("--sync", sync_origin_names, sync.origin),
          options.integer("--hop-x", sync.hop_x, 0, Sync::max_hop),
          options.integer("--hop-y", sync.hop_y, 0, Sync::max_hop)};
  const std::optional<StampField>& reference = dump.layout.reference;
  if (sync.origin != SyncOrigin::none && reference && !dump.arrays.contains(reference->array)) {
    options.refuse("--sync", fmt::format("a wave also needs the reference stamps, '{}'", reference->array));
  }
}

Origin read_origin(const Arguments& arguments, std::size_t place) {
  const std::vector<std::string> given = arguments.items("origin");
  if (given.empty()) return Origin::unstated;
  const std::string& name = given[std::min(place, given.size() - 1)];
  for (const Origin origin : {Origin::simulated, Origin::measured}) {
    if (name == label_of(origin)) return origin;
  }
  throw InputError("--origin: '{}' is neither simulated nor measured", name);
}

bool are_all_run_folders(const Arguments& arguments) {
  return std::ranges::all_of(arguments.operands, [](const std::string& path) { return is_run_folder(path); });
}

}  // namespace

std::vector<Option> with_input_options(std::vector<Option> own) {
  own.insert(own.end(), file_options.begin(), file_options.end());
  own.insert(own.end(), timing_options.begin(), timing_options.end());
  return own;
}

double read_tolerance(const Arguments& arguments, std::string_view option, bool may_be_percent) {
  const std::string given = arguments.value(option).value_or("0");
  const bool is_percent = may_be_percent && given.ends_with('%');
  const std::optional<double> value = parse_number(given.substr(0, given.size() - (is_percent ? 1 : 0)), ',');
  if (!value || *value < 0) throw InputError("--{}: '{}' is not a number of zero or more", option, given);
  if (may_be_percent && !is_percent && *value >= 1) {
    throw InputError("--{0}: write {1}% for a percentage, or {2}% for that many times the reference", option, given,
                     100 * *value);
  }
  return is_percent ? *value / 100 : *value;
}

void refuse_needless_options(const Arguments& arguments) {
  if (!are_all_run_folders(arguments)) return;
  for (const Option& option : file_options) {
    if (!arguments.has(option.name)) continue;
    throw InputError("--{}: {}/run.json already says this", option.name, arguments.operands[0]);
  }
}

Times read_times(std::span<const std::string> paths, const Arguments& arguments, std::size_t place) {
  Settings options = arguments.as_settings();
  Source source =
      open_source(std::vector<std::filesystem::path>(paths.begin(), paths.end()), read_hints(arguments, options));
  if (source.origin == Origin::unstated) source.origin = read_origin(arguments, place);
  // Beside other files, it is they that the options describe.
  if (is_run_folder(paths[0]) && !are_all_run_folders(arguments)) return inspect(std::move(source));
  if (auto* run = std::get_if<RunRecord>(&source.content)) apply_sync(run->dump, options);
  std::optional<std::int64_t> repeats;
  if (options.has("--repeats")) repeats = options.integer_in("--repeats", 1, INT64_MAX);
  return inspect(std::move(source), repeats);
}

}  // namespace tickmesh::host::cli
