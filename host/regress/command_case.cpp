// A case that runs a user's command, as `tickmesh exec` does, in a copy of its files so that cases cannot meet.
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "common/read_file.h"
#include "common/text.h"
#include "host/process/supervisor.h"
#include "host/process/workers.h"
#include "host/regress/case.h"
#include "host/regress/inputs.h"
#include "host/sdk/session.h"

namespace tickmesh::host::regress {
namespace {

namespace fs = std::filesystem;

struct UserCommand {
  std::vector<std::string> words;
  fs::path folder;
  std::vector<std::string> patterns{"*.csl", "*.py", "*.sh"};
  std::vector<fs::path> files;  // those in the folder that match
  std::vector<std::string> outputs;
  std::map<std::string, std::string> labels;  // by the name of the figure that follows each
  std::map<std::string, std::string> variables;
  std::string python;
  SessionSettings session;
};

SessionSettings read_session(Settings& settings) {
  SessionSettings session;
  session.folder = fs::current_path() / settings.folder_of("device.profile");
  session.keep_counter_reads = true;
  static_cast<void>(read_simulator_settings(settings, "wse2"));
  settings.refuse_unknown();
  for (const char* table : {"clock", "device", "profile", "simulator"}) {
    for (const std::string& name : settings.keys_under(table)) {
      const std::string key = fmt::format("{}.{}", table, name);
      session.assignments.push_back(fmt::format("{}={}", key, settings.text(key)));
    }
  }
  return session;
}

std::map<std::string, std::string> read_texts(Settings& settings, const std::string& table) {
  std::map<std::string, std::string> texts;
  for (const std::string& name : settings.keys_under(table))
    texts[name] = settings.text(fmt::format("{}.{}", table, name));
  return texts;
}

void find_files(Settings& settings, UserCommand& command) {
  command.folder = fs::absolute(settings.has("command.folder") ? settings.path("command.folder")
                                                               : settings.folder_of("command.run") / ".");
  if (!fs::is_directory(command.folder)) settings.refuse("command.folder", "is not a folder");
  if (settings.has("command.files")) command.patterns = settings.list("command.files");
  for (std::string& pattern : command.patterns) pattern = (fs::path(pattern) / "").lexically_normal().parent_path();
  command.files = files_under(command.folder);
  std::erase_if(command.files, [&](const fs::path& file) {
    // An old output must not stand in for one that the command fails to write.
    const auto is_this_file = [&](const fs::path& output) { return output.lexically_normal() == file; };
    return file.string().ends_with(".expected.json") || std::ranges::any_of(command.outputs, is_this_file) ||
           std::ranges::none_of(command.patterns, [&](const std::string& pattern) {
             return fnmatch(pattern.c_str(), file.c_str(), FNM_LEADING_DIR) == 0;
           });
  });
}

UserCommand read_command(Settings settings) {
  UserCommand command;
  const Settings::Value& run = settings.value("command.run");
  if (run.items.empty()) settings.refuse("command.run", "is empty");
  command.words = run.is_list ? run.items : std::vector<std::string>{"sh", "-ec", run.items[0]};
  command.outputs = settings.list("command.outputs");
  find_files(settings, command);
  command.labels = read_texts(settings, "command.figures");
  command.variables = read_texts(settings, "variables");
  command.python = settings.text("command.python", default_python());
  if (command.python.find('/') != std::string::npos) {
    command.python = fs::absolute(settings.folder_of("command.python") / command.python);
  }
  for (const char* key : {"name", "description"}) settings.has(key);
  for (const char* table : {"regress", "sweep"}) settings.allow_table(table);
  command.session = read_session(settings);
  return command;
}

Outline outline_command(Settings settings) {
  const UserCommand command = read_command(settings);
  Outline outline;
  for (const auto& [name, text] : command.variables) {
    if (const auto value = parse_exactly<std::int64_t>(text)) outline.scope.constants[name] = *value;
  }
  for (const fs::path& file : command.files) outline.files.push_back(command.folder / file);
  if (settings.has("device.profile") && fs::is_regular_file(settings.path("device.profile"))) {
    outline.files.push_back(settings.path("device.profile"));
  }
  return outline;
}

void enter_copy(const UserCommand& command) {
  const fs::path copy = fs::temp_directory_path() / "copy";
  fs::create_directory(copy);
  for (const fs::path& file : command.files) {
    fs::create_directories((copy / file).parent_path());
    fs::copy_file(command.folder / file, copy / file);
    fs::permissions(copy / file, fs::perms::owner_write, fs::perm_options::add);
  }
  for (const fs::path output : command.outputs) {
    const fs::path folder = (copy / output).lexically_normal().parent_path();
    if (lies_under(folder, copy) && fs::exists(command.folder / output)) fs::create_directories(folder);
  }
  fs::current_path(copy);
}

// From each PE's first read of its counter to its last.
PeMap stamped_cycles(const RuntimeRecord& record) {
  const Extent extent{record.width, record.height};
  const CounterReads& reads = record.counter_reads;
  std::vector<std::optional<sim::Cycle>> first(extent.area());
  std::vector<std::int64_t> elapsed(extent.area());
  for (std::size_t i = 0; i < reads.cycle.size(); ++i) {
    const std::size_t pe = extent.index({reads.x[i], reads.y[i]});
    if (!first[pe]) first[pe] = reads.cycle[i];
    elapsed[pe] = static_cast<std::int64_t>(reads.cycle[i] - *first[pe]);
  }
  return {{{}, extent}, elapsed};
}

void observe_runtimes(const std::vector<RuntimeRecord>& records, CaseResult& result) {
  Observation& observation = result.observation;
  observation.figures["runtimes"] = static_cast<double>(records.size());
  for (std::size_t i = 0; i < records.size(); ++i) {
    const RuntimeRecord& record = records[i];
    if (!record.failure.empty()) result.faults.push_back(record.failure);
    observation.figures["simulated_cycles"] += static_cast<double>(record.simulated_cycles);
    observation.figures["wavelet_hops"] += static_cast<double>(record.wavelet_hops);
    if (record.counter_reads.cycle.empty()) continue;
    observation.cycles.emplace(i == 0 ? "pe_cycles" : fmt::format("pe_cycles_{}", i + 1), stamped_cycles(record));
  }
}

// As people print them: -1.5e3, .5, or 1,234,567 and 1_234_567.
std::optional<double> first_number(std::string text) {
  constexpr const char* digits = "0123456789";
  std::size_t start = text.find_first_of(digits);
  if (start == std::string::npos) return std::nullopt;
  const auto digits_end = [&](std::size_t from) { return std::min(text.find_first_not_of(digits, from), text.size()); };
  for (std::size_t end = digits_end(start); (text[end] == ',' || text[end] == '_') && digits_end(end + 1) == end + 4;
       end += 3) {
    text.erase(end, 1);
  }
  const auto follows = [&](char letter) { return start > 0 && text[start - 1] == letter; };
  // A point that ends a word or a row of dots is not the number's.
  if (follows('.') && (start == 1 || (text[start - 2] != '.' && std::isalpha(text[start - 2] & 0xff) == 0))) --start;
  if (follows('-')) --start;
  const double number = std::strtod(text.c_str() + start, nullptr);
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

// NumPy 2 prints "np.uint64(1000)".
std::string without_type_names(std::string text) {
  for (const char* name : {"int8(", "int16(", "int32(", "int64(", "float16(", "float32(", "float64("}) {
    for (const char* prefix : {"np.u", "np.", "u", ""}) text = replaced(text, std::string(prefix) + name, "(");
  }
  return text;
}

// With "nan" or "inf".
bool starts_with_no_number(const std::string& text) {
  const auto word = std::ranges::find_if(text, [](unsigned char letter) { return std::isalnum(letter) != 0; });
  char* end = nullptr;
  return !std::isfinite(std::strtod(text.c_str() + (word - text.begin()), &end)) && std::isalpha(*end & 0xff) == 0 &&
         *end != '-' && *end != '_';
}

// The first number after the label, on the last line that has both.
std::optional<double> printed_figure(const std::string& label) {
  std::optional<double> figure;
  std::ifstream printed(worker_output());
  for (std::string line; std::getline(printed, line);) {
    const std::size_t at = line.find(label);
    if (at == std::string::npos) continue;
    const std::string rest = without_type_names(line.substr(at + label.size()));
    if (starts_with_no_number(rest)) {
      figure.reset();
    } else if (const std::optional<double> number = first_number(rest)) {
      figure = number;
    }
  }
  return figure;
}

void observe_products(const UserCommand& command, CaseResult& result) {
  for (const auto& [name, label] : command.labels) {
    if (const std::optional<double> figure = printed_figure(label)) {
      result.observation.figures[name] = *figure;
    } else {
      result.faults.push_back(fmt::format("the command printed no number after '{}'", label));
    }
  }
  for (const std::string& output : command.outputs) {
    if (!fs::is_regular_file(output)) result.faults.push_back(fmt::format("the command wrote no file '{}'", output));
    result.observation.files[output] = file_digest(output);
  }
}

void run_command(Settings settings, const fs::path& /*folder*/, const DeviceChoice& /*device*/, CaseResult& result) {
  const UserCommand command = read_command(std::move(settings));
  const Session session(command.session);
  SupervisedCommand supervised{command.words, session.environment(command.python)};
  for (const auto& [name, value] : command.variables) {
    const auto [ours, is_new] = supervised.environment.emplace(name, value);
    if (!is_new && name.ends_with("PATH")) ours->second += ":" + value;
  }
  supervised.environment.emplace("PYTHONUNBUFFERED", "1");  // or a script that hangs shows nothing
  enter_copy(command);
  const int status = run_supervised(supervised);

  const std::vector<RuntimeRecord> records = session.records();
  for (const RuntimeRecord& record : records) {
    if (record.width > 0) note_profile(result.observation, command.session.simulator(record.arch).profile);
  }
  observe_runtimes(records, result);
  if (status == 0) return observe_products(command, result);
  result.faults.push_back(fmt::format("the command ended with status {}, in a copy of the files that match {}", status,
                                      fmt::join(command.patterns, " ")));
}

}  // namespace

const CaseKind command_case{outline_command, run_command};

}  // namespace tickmesh::host::regress
