#include "host/regress/suite.h"

#include <regex.h>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "common/read_file.h"
#include "host/regress/expected.h"
#include "host/regress/inputs.h"
#include "host/scenario/scenario.h"
#include "host/scenario/sweep.h"
#include "host/settings/data_folder.h"
#include "host/settings/toml_outline.h"

namespace tickmesh::host::regress {
namespace {

namespace fs = std::filesystem;

class NameFilter {
 public:
  explicit NameFilter(const std::string& pattern) {
    if (const int error = regcomp(&regex_, pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
      std::array<char, 128> why{};
      regerror(error, &regex_, why.data(), why.size());
      throw InputError("--filter: '{}' is not a regular expression: {}", pattern, why.data());
    }
  }
  NameFilter(const NameFilter&) = delete;
  NameFilter& operator=(const NameFilter&) = delete;
  ~NameFilter() { regfree(&regex_); }

  [[nodiscard]] bool matches(const std::string& name) const {
    return regexec(&regex_, name.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t regex_{};
};

// Profiles, layouts and other tools' settings are TOML too. One misspelt table must not hide a scenario.
bool is_scenario(const fs::path& file) {
  if (file.extension() != ".toml") return false;
  const std::set<std::string> tables = toml_tables(file);
  const auto has_table = [&](const char* table) { return tables.contains(table); };
  return fs::exists(expected_file(file)) ||
         std::ranges::any_of(std::array{"kernel", "command", "steps", "sweep", "regress"}, has_table);
}

// By their canonical paths, which sets their order and drops repeats.
std::map<fs::path, fs::path> find_scenarios(std::span<const std::string> paths) {
  std::map<fs::path, fs::path> scenarios;
  const auto add = [&](const fs::path& file) { scenarios.emplace(fs::canonical(file), file); };
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      add(find_config(ConfigKind::scenario, path));
      continue;
    }
    for (const fs::path& file : files_under(path)) {
      if (is_scenario(path / file)) add(path / file);
      const fs::path scenario = path / file.parent_path() / file.stem().replace_extension(".toml");
      if (expected_file(scenario) == path / file && !fs::exists(scenario)) {
        fmt::print(stderr, "tickmesh: {} has no scenario, so nothing checks it\n", (path / file).string());
      }
    }
  }
  return scenarios;
}

fs::path common_folder(const fs::path& first, const fs::path& last) {
  fs::path folder = first.parent_path();
  while (!lies_under(last, folder)) folder = folder.parent_path();
  return folder;
}

// These change how a case is run or judged, and never what it gives.
bool leaves_results_alone(std::string_view assignment) {
  return std::ranges::any_of(
      std::array{"simulator.engine", "simulator.threads", "regress.timeout", "regress.tolerance"},
      [&](const char* key) { return assignment.starts_with(key); });
}

std::vector<std::string> take_jitter_seeds(Settings& settings) {
  std::vector<std::string> seeds;
  for (const std::string& key : {std::string(jitter_key), fmt::format("sweep.{}", jitter_key)}) {
    if (settings.has(key)) seeds = settings.list(key);
    settings.erase(key);
  }
  return seeds;
}

// Each point of the sweep runs without jitter, and then once for each seed.
std::vector<RegressionCase> expand_scenario(const fs::path& file, const fs::path& group, const Selection& selection) {
  Settings settings = open_scenario(file.string(), selection.assignments);
  settings.set("name", {{file.stem()}, false, file, {}});
  const CaseKind* kind = settings.keys_under("command").empty() ? &kernel_case : &command_case;
  std::vector<std::string> seeds = take_jitter_seeds(settings);
  if (!selection.device.is_simulator()) {
    seeds.clear();
    if (kind == &command_case) {
      fmt::print(stderr, "tickmesh: {} is left out, since a command runs only on the simulator\n", file.string());
      return {};
    }
  }
  std::vector<RegressionCase> cases;
  for (Case& point : expand_sweep(settings)) {
    const std::string name = (group / point.name).string().substr(group == "." ? 2 : 0);
    const RegressionCase plain{name, point.name, name, file, kind, std::move(point.settings), {}, selection.device};
    cases.push_back(plain);
    for (const std::string& seed : seeds) {
      RegressionCase& jittered = cases.emplace_back(plain);
      jittered.name += "/jitter:" + seed;
      jittered.jitter = seed;
      jittered.settings.set(jitter_key, {{seed}, false, file, {}});
    }
  }
  return cases;
}

// Reads a case's scenario, and sums up what goes into it. Many cases share their files, so each is read once.
class Surveyor {
 public:
  explicit Surveyor(const Selection& selection) : installation_(installation_digest()) {
    std::vector<std::string> assignments = selection.assignments;
    std::erase_if(assignments, leaves_results_alone);
    std::erase_if(assignments, [](const std::string& assignment) { return assignment.starts_with(jitter_key); });
    assignments_ = fmt::to_string(fmt::join(assignments, " "));
  }

  void survey(RegressionCase& test) {
    Outline outline = test.kind->outline(test.settings);
    test.rules = read_rules(test.settings, outline.scope);
    test.inputs["--set"] = assignments_;
    std::string all =
        fmt::format("{} {} {} {}", installation_, test.name, assignments_, test.settings.text("simulator.engine", ""));
    if (!test.device.is_simulator()) {
      all += test.device.argument;
      for (const char* figure : model_only_figures) {
        test.rules.budgets.erase(figure);
        test.rules.tolerances.erase(figure);
      }
    }
    outline.files.push_back(test.file);
    const fs::path folder = test.folder();
    for (const fs::path& file : outline.files) {
      const auto [digests, is_new] = digests_.try_emplace(file);
      if (is_new) digests->second = {file_digest(file), source_digest(file)};
      const std::string name = fs::relative(file, folder);
      test.inputs[std::string(file_input) + name] = digests->second.as_source;
      all += name + digests->second.exact;
    }
    test.fingerprint = digest(all);
  }

 private:
  struct Digests {
    std::string exact;
    std::string as_source;
  };

  std::string installation_;
  std::string assignments_;
  std::map<fs::path, Digests> digests_;
};

}  // namespace

Shard Shard::parse(std::string_view text) {
  std::istringstream in{std::string(text)};
  int number = 0;
  int count = 0;
  char slash = 0;
  if (!(in >> number >> slash >> count) || !in.eof() || slash != '/' || number < 1 || number > count) {
    throw InputError("--shard takes I/N, with I from 1 to N, not '{}'", text);
  }
  return {static_cast<std::size_t>(number), static_cast<std::size_t>(count)};
}

bool Selection::is_whole() const {
  return !filter && names.empty() && std::ranges::all_of(assignments, leaves_results_alone);
}

std::vector<RegressionCase> load_suite(const Selection& selection) {
  const NameFilter filter(selection.filter.value_or(""));
  const std::map<fs::path, fs::path> scenarios = find_scenarios(selection.paths);
  if (scenarios.empty()) return {};
  const fs::path root = common_folder(scenarios.begin()->first, scenarios.rbegin()->first);
  Surveyor surveyor(selection);
  std::vector<RegressionCase> suite;
  std::set<std::string> names;
  for (const auto& [place, file] : scenarios) {
    for (RegressionCase& test : expand_scenario(file, place.parent_path().lexically_relative(root), selection)) {
      if (!names.insert(test.name).second) throw InputError("{}: two cases are named '{}'", file.string(), test.name);
      if (!filter.matches(test.name)) continue;
      if (!selection.names.empty() && std::ranges::count(selection.names, test.name) == 0) continue;
      surveyor.survey(suite.emplace_back(std::move(test)));
    }
  }
  for (const std::string& name : selection.names) {
    if (!names.contains(name)) throw InputError("--case: there is no case '{}'; --list shows them", name);
  }
  return suite;
}

// Neighbours in a sweep cost much the same, so they are shuffled by their names' hashes before they are dealt out.
std::vector<std::size_t> assign_shards(std::span<const RegressionCase> cases, std::size_t count) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  for (const RegressionCase& test : cases) order.emplace_back(hash(test.name), order.size());
  std::ranges::sort(order);
  std::vector<std::size_t> shards(cases.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank) shards[order[rank].second] = rank * count / order.size() + 1;
  return shards;
}

}  // namespace tickmesh::host::regress
