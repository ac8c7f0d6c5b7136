// What a subcommand declares, and what it is given. Each lives in a file of its own, and has a row in main.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/device/choice.h"
#include "host/settings/settings.h"

namespace tickmesh::host::cli {

// A Failure that escapes a subcommand gives `failed`, and an InputError `bad_input`. Any other status can be cast.
enum class Exit : std::uint8_t { passed = 0, failed = 1, bad_input = 2 };

struct Arguments {
  std::vector<std::string> operands;
  std::vector<std::string> command;                                      // what follows "--"
  std::map<std::string, std::vector<std::string>, std::less<>> options;  // by long name; a flag has no values

  [[nodiscard]] bool has(std::string_view option) const { return options.contains(option); }
  [[nodiscard]] std::vector<std::string> values(std::string_view option) const;
  [[nodiscard]] std::optional<std::string> value(std::string_view option) const;  // the last one given
  [[nodiscard]] std::vector<std::string> items(std::string_view option) const;    // of every value, between commas

  [[nodiscard]] bool json() const { return has("json"); }

  // Each --set, then --engine, --threads and --jitter as the keys that they stand for; all ready for
  // Settings::assign().
  [[nodiscard]] std::vector<std::string> assignments() const;

  // From --device and --device-timeout. Throws InputError if another option works only on the simulator.
  [[nodiscard]] DeviceChoice device() const;

  // Each option's last value under the key "--NAME", for reading it as a number or a choice.
  [[nodiscard]] Settings as_settings() const;
};

struct Option {
  std::string_view name;   // "out", or "out,o" to have a short form too
  std::string_view value;  // what help calls the value: empty for a flag, or "[BOOL]" or "[FILE]" if it is optional
  std::string_view help;
};

inline constexpr Option set_option{"set", "KEY=VALUE", "set any scenario key; may be repeated"};
inline constexpr Option engine_option{"engine", "NAME", "native (the default), rtl or lockstep"};
inline constexpr Option simulator_set_option{"set", "KEY=VALUE", "set a key of the simulator; may be repeated"};
inline constexpr Option threads_option{"threads", "N", "the simulator's threads"};
inline constexpr Option jitter_option{"jitter", "SEED", "add seeded stalls and launch delays, to shake out races"};
inline constexpr Option device_option{"device", "DEVICE", "sim (the default), or 'agent:COMMAND' for a real system"};
inline constexpr Option device_timeout_option{"device-timeout", "SECONDS", "how long an agent may be silent (600)"};
inline constexpr Option json_option{"json", "", "print one JSON object and nothing else"};

struct Subcommand {
  std::string_view name;
  std::string_view usage;  // what follows the name
  std::string_view summary;
  std::vector<Option> options;
  std::size_t min_operands = 0;
  std::size_t max_operands = 0;
  bool takes_command = false;  // otherwise, what follows "--" is more operands
  Exit (*run)(const Arguments&) = nullptr;
};

// Throws InputError for an unknown option or a wrong number of operands, unless --help is among the words.
Arguments parse_arguments(const Subcommand& subcommand, std::span<const std::string> words);

std::string help_text(const Subcommand& subcommand);

}  // namespace tickmesh::host::cli
