#include "host/cli/subcommand.h"

#include <algorithm>
#include <array>
#include <sstream>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "common/error.h"
#include "common/spelling.h"
#include "common/text.h"

namespace tickmesh::host::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 110;

po::options_description describe_options(const Subcommand& subcommand) {
  po::options_description description("Options", help_width);
  for (const Option& option : subcommand.options) {
    const std::string name(option.name);
    const std::string help(option.help);
    if (option.value.empty()) {
      description.add_options()(name.c_str(), help.c_str());
    } else {
      auto* value = po::value<std::string>()->value_name(std::string(option.value));
      if (option.value == "[BOOL]") value->implicit_value("true")->value_name("BOOL");
      if (option.value == "[FILE]") value->implicit_value("")->value_name("FILE");
      description.add_options()(name.c_str(), value, help.c_str());
    }
  }
  description.add_options()("help,h", "show this");
  return description;
}

std::vector<po::option> parse_options(const Subcommand& subcommand, std::vector<std::string> words) {
  // Or one of these would take the next word for its value.
  for (const Option& option : subcommand.options) {
    const std::string flag = fmt::format("--{}", option.name);
    if (option.value == "[BOOL]") std::ranges::replace(words, flag, flag + "=true");
  }
  const po::options_description description = describe_options(subcommand);
  // An abbreviation that works today would break when a later option shares its prefix.
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known;
    for (const auto& option : description.options()) known.push_back("--" + option->long_name());
    const std::string typed = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw InputError("{} has no option '{}'{}", subcommand.name, typed, did_you_mean(typed, known));
  } catch (const po::error& error) {
    throw InputError("{}", error.what());
  }
}

// An option whose value was forgotten takes the next word, which may be another option, or a scenario to overwrite.
void check_value(const po::option& option) {
  constexpr std::array outputs{"benchmark_out", "junit", "markdown", "trace", "wave"};
  if (option.original_tokens.size() != 2) return;
  const std::string& word = option.original_tokens[1];
  if (word.starts_with("--") && option.string_key != "sbatch")
    throw InputError("--{} needs a value", option.string_key);
  if (word.ends_with(".toml") && std::ranges::count(outputs, option.string_key) != 0) {
    throw InputError("--{} needs a file to write, and {} is an input", option.string_key, word);
  }
}

}  // namespace

std::vector<std::string> Arguments::values(std::string_view option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::value(std::string_view option) const {
  const std::vector<std::string> given = values(option);
  if (given.empty()) return std::nullopt;
  return given.back();
}

std::vector<std::string> Arguments::items(std::string_view option) const {
  std::vector<std::string> all;
  for (const std::string& list : values(option)) std::ranges::move(split_items(list), std::back_inserter(all));
  return all;
}

std::vector<std::string> Arguments::assignments() const {
  std::vector<std::string> assignments = values("set");
  for (const std::string_view option : {"engine", "threads", "jitter"}) {
    if (const auto given = value(option)) assignments.push_back(fmt::format("simulator.{}={}", option, *given));
  }
  return assignments;
}

DeviceChoice Arguments::device() const {
  constexpr double longest_timeout = 1e6;
  DeviceChoice device = DeviceChoice::parse(value("device").value_or("sim"));
  Settings given = as_settings();
  device.timeout = Seconds(given.real("--device-timeout", device.timeout.count()));
  if (device.timeout.count() <= 0 || device.timeout.count() > longest_timeout) {
    given.refuse("--device-timeout", fmt::format("must be above 0 and at most {} seconds", longest_timeout));
  }
  for (const char* option : {"engine", "threads", "jitter", "truth", "slurm"}) {
    if (has(option) && !device.is_simulator()) throw InputError("--{} works only with --device sim", option);
  }
  return device;
}

Settings Arguments::as_settings() const {
  Settings settings("");
  for (const auto& [name, given] : options) {
    settings.set("--" + name, {{given.empty() ? "true" : given.back()}, false, "", {}});
  }
  return settings;
}

Arguments parse_arguments(const Subcommand& subcommand, std::span<const std::string> words) {
  Arguments arguments;
  const auto dashes = subcommand.takes_command ? std::ranges::find(words, "--") : words.end();
  if (dashes != words.end()) arguments.command.assign(dashes + 1, words.end());
  for (const po::option& option : parse_options(subcommand, {words.begin(), dashes})) {
    check_value(option);
    auto& values = option.position_key >= 0 ? arguments.operands : arguments.options[option.string_key];
    values.insert(values.end(), option.value.begin(), option.value.end());
  }
  const std::size_t count = arguments.operands.size();
  if (arguments.has("help") || (count >= subcommand.min_operands && count <= subcommand.max_operands)) return arguments;
  const std::string fault = count < subcommand.min_operands
                                ? "too few arguments"
                                : fmt::format("unexpected '{}'", arguments.operands[subcommand.max_operands]);
  throw InputError("{}; usage: tickmesh {} {}", fault, subcommand.name, subcommand.usage);
}

std::string help_text(const Subcommand& subcommand) {
  std::ostringstream options;
  options << describe_options(subcommand);
  return fmt::format("Usage: tickmesh {} {}\n\n{}\n\n{}", subcommand.name, subcommand.usage, subcommand.summary,
                     options.str());
}

}  // namespace tickmesh::host::cli
