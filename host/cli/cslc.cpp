// tickmesh cslc: compiles CSL, with the flags of the vendor's compiler. Under exec, `cslc` is this.
#include "host/cli/cslc.h"

#include <cstdlib>
#include <limits>

#include <fmt/format.h>

#include "common/error.h"
#include "common/text.h"
#include "host/cli/subcommands.h"
#include "host/sdk/compile_folder.h"
#include "host/settings/data_folder.h"

namespace tickmesh::host::cli {
namespace {

std::int64_t parse_integer(std::string_view option, std::string_view text) {
  const auto value =
      text.starts_with("0x") ? parse_exactly<std::int64_t>(text.substr(2), 16) : parse_exactly<std::int64_t>(text);
  if (!value) throw InputError("--{}: '{}' is not a 64-bit integer", option, text);
  return *value;
}

int parse_count(std::string_view option, std::string_view text) {
  const std::int64_t value = parse_integer(option, text);
  if (value < 0 || value > std::numeric_limits<int>::max()) throw InputError("--{}: {} is out of range", option, value);
  return static_cast<int>(value);
}

int count_option(const Arguments& arguments, std::string_view option, int fallback) {
  const std::optional<std::string> text = arguments.value(option);
  return text ? parse_count(option, *text) : fallback;
}

template <typename Pair>
std::optional<Pair> pair_option(const Arguments& arguments, std::string_view option) {
  const std::optional<std::string> text = arguments.value(option);
  if (!text) return std::nullopt;
  const std::vector<std::string> parts = split_items(*text);
  if (parts.size() != 2) throw InputError("--{} takes two numbers, as in 4,1, not '{}'", option, *text);
  return Pair{parse_count(option, parts[0]), parse_count(option, parts[1])};
}

// The lists of a repeated option merge.
NamedIntegers named_integers(const Arguments& arguments, std::string_view option) {
  NamedIntegers values;
  for (const std::string& item : arguments.items(option)) {
    const std::vector<std::string> parts = split_items(item, ':');
    if (parts.size() != 2) throw InputError("--{} takes NAME:VALUE pairs, not '{}'", option, item);
    const std::int64_t value = parse_integer(option, parts[1]);
    if (values.try_emplace(parts[0], value).first->second != value) {
      throw InputError("--{} gives {} two values, {} and {}", option, parts[0], values[parts[0]], value);
    }
  }
  return values;
}

// Whether an option with two values has the second. The first is its default.
bool chooses_second(const Arguments& arguments, std::string_view option, const char* first, const char* second) {
  const std::string value = arguments.value(option).value_or(first);
  if (value != first && value != second) {
    throw InputError("--{}={} is not supported; use {} or {}", option, value, first, second);
  }
  return value == second;
}

std::vector<std::filesystem::path> import_paths(const Arguments& arguments) {
  std::vector<std::string> folders = arguments.values("import-path");
  if (const char* inherited = std::getenv("CSL_IMPORT_PATH")) {
    for (const std::string& folder : split_items(inherited, ':')) folders.push_back(folder);
  }
  return {folders.begin(), folders.end()};
}

// Scripts write "-o=DIR" too, which the parser takes for a value that starts with '='.
std::filesystem::path output_folder(const Arguments& arguments) {
  const std::string folder = arguments.value("output").value_or("out");
  return folder.starts_with('=') ? folder.substr(1) : folder;
}

std::string sides_text(sim::Directions sides) {
  std::vector<std::string_view> names;
  for (unsigned side = 0; side < sim::direction_count; ++side) {
    if (sides.has(static_cast<sim::Direction>(side))) names.push_back(sim::direction_names[side]);
  }
  return names.empty() ? "-" : fmt::format("{}", fmt::join(names, ","));
}

void print_routes(const sim::Program& program) {
  constexpr std::string_view row = "{:<12} {:>5}  {:<10} {}\n";
  fmt::print(row, "PE", "color", "rx", "tx");
  for (std::size_t tile = 0; tile < program.tile_routes.size(); ++tile) {
    for (const sim::Route& route : program.route_sets[program.tile_routes[tile]]) {
      fmt::print(row, fmt::format("{}", program.extent.coord(tile)), sim::number(route.color), sides_text(route.rx),
                 sides_text(route.tx));
    }
  }
}

Exit compile(const Arguments& arguments) {
  const csl::CompileOptions options = read_compile_options(arguments);
  const sim::Program program = csl::compile(options);
  const std::filesystem::path folder = output_folder(arguments);
  write_compile_folder(folder, program, options.params, options.colors);
  if (const std::string file = arguments.value("output-json").value_or(""); !file.empty()) {
    write_params(file, options.params, options.colors);
  }
  if (arguments.has("out-routes")) print_routes(program);
  if (arguments.has("link-section-start-address-bytes")) {
    options.report("warning: sections are not placed, so their variables are not at the addresses given");
  }
  if (arguments.has("verbose")) {
    fmt::print("{}: {} PEs, {} distinct images\n", folder.string(), program.extent, program.images.size());
  }
  return Exit::passed;
}

}  // namespace

csl::CompileOptions read_compile_options(const Arguments& arguments) {
  return {.layout = arguments.operands[0],
          .arch = chooses_second(arguments, "arch", "wse2", "wse3") ? sim::Arch::wse3 : sim::Arch::wse2,
          .half_format = chooses_second(arguments, "fp16-format", "f16", "bf16") ? sim::Type::bf16 : sim::Type::f16,
          .params = named_integers(arguments, "params"),
          .colors = named_integers(arguments, "colors"),
          .import_paths = import_paths(arguments),
          .library = csl_library_folder(),
          .fabric = pair_option<Extent>(arguments, "fabric-dims"),
          .fabric_offset = pair_option<Coord>(arguments, "fabric-offsets"),
          .memcpy = arguments.has("memcpy"),
          .channels = count_option(arguments, "channels", 1),
          .west_buffer_columns = count_option(arguments, "width-west-buf", 0),
          .east_buffer_columns = count_option(arguments, "width-east-buf", 0),
          .max_inlined_iterations = static_cast<std::uint64_t>(count_option(arguments, "max-inlined-iterations", 0)),
          .report = [](std::string_view line) { fmt::print(stderr, "{}\n", line); }};
}

Subcommand cslc_subcommand() {
  return {.name = "cslc",
          .usage = "LAYOUT.csl [OPTION]...",
          .summary = "Compile a CSL program for the simulator",
          .options = {{"output,o", "DIR", "the folder to write (out)"},
                      {"arch", "CHIP", "wse2 (the default) or wse3"},
                      {"fabric-dims", "W,H", "the size of the fabric"},
                      {"fabric-offsets", "X,Y", "where the program's rectangle lies on it"},
                      {"params", "NAME:VALUE,...", "the layout file's params; may be repeated"},
                      {"colors", "NAME:ID,...", "the layout file's colors; may be repeated"},
                      {"memcpy", "", "let the host copy data and launch functions"},
                      {"channels", "N", "the host link's channels (1)"},
                      {"width-west-buf", "N", "columns that buffer input (0)"},
                      {"width-east-buf", "N", "columns that buffer output (0)"},
                      {"import-path", "DIR", "a folder to search for <modules>; may be repeated"},
                      {"fp16-format", "TYPE", "f16 (the default) or bf16"},
                      {"max-inlined-iterations", "N", "raise the limit on compile-time loops"},
                      {"max-parallelism", "N", "accepted; the compiler uses one thread"},
                      {"link-section-start-address-bytes", "NAME:ADDRESS,...", "accepted; sections are not placed"},
                      {"output-json", "[FILE]", "write a copy of out.json"},
                      {"out-routes", "", "list each PE's routes"},
                      {"verbose", "", "say what was compiled"}},
          .min_operands = 1,
          .max_operands = 1,
          .run = compile};
}

}  // namespace tickmesh::host::cli
