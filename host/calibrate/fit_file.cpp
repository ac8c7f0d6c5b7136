#include "host/calibrate/fit_file.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "host/calibrate/quantity.h"
#include "host/import/table.h"
#include "host/inspect/stamps.h"
#include "host/regress/case.h"
#include "host/settings/data_folder.h"
#include "sim/fabric/timing.h"

namespace tickmesh::host::calibrate {
namespace {

namespace fs = std::filesystem;

constexpr int fit_format = 1;
constexpr std::size_t most_runs = 10'000;

Settings::Value given_at(std::string place, std::string text) {
  return {{std::move(text)}, false, std::move(place), {}};
}

// As --set does it, but keeping the value's place and folder.
void replace_setting(Settings& settings, const std::string& key, Settings::Value value) {
  override_setting(settings, key + "=0");
  settings.set(key, std::move(value));
}

class FitReader {
 public:
  FitReader(const fs::path& file, const std::optional<std::string>& profile) : file_(Settings::from_toml(file)) {
    if (file_.integer<std::int64_t>("format", fit_format, 1) > fit_format) {
      file_.refuse("format", fmt::format("this tickmesh reads only up to {}; upgrade it", fit_format));
    }
    const std::string own = file_.text("profile");
    profile_file_ = fs::absolute(profile ? find_config(ConfigKind::profile, *profile) : file_.blame("profile", [&] {
      return find_config(ConfigKind::profile, own, file_.folder_of("profile"));
    }));
    fit_.base = sim::load_profile(profile_file_);
    fit_.source = file_.text("source", "the runs in " + file.filename().string());
  }

  FitFile read() && {
    for (const std::string& key : file_.keys_under("figures")) fit_.unknowns.push_back(unknown(key));
    for (std::size_t i = 0; !file_.keys_under(fmt::format("runs.{}", i)).empty(); ++i) entry(fmt::format("runs.{}", i));
    file_.refuse_unknown();
    if (fit_.runs.empty()) file_.refuse("runs", "there are none; give each as a [[runs]] table");
    return std::move(fit_);
  }

 private:
  std::vector<double> numbers(const std::string& key) {
    std::vector<double> found;
    for (const std::string& item : file_.list(key)) {
      const std::optional<double> number = parse_number(item, ',');
      if (!number) file_.refuse(key, fmt::format("'{}' is not a number", item));
      found.push_back(*number);
    }
    return found;
  }

  Unknown unknown(const std::string& figure) {
    const std::string key = "figures." + figure;
    const std::vector<double> bounds = numbers(key);
    if (bounds.size() != 2 || bounds[0] >= bounds[1]) file_.refuse(key, "must be [LEAST, MOST], with LEAST the lower");
    return file_.blame(key, [&] {
      for (const double bound : bounds) {
        sim::Profile extreme = fit_.base;
        extreme.set(figure, bound);
        sim::check_timing(extreme.fabric);
      }
      return Unknown{figure, bounds[0], bounds[1], sim::Profile::is_whole(figure)};
    });
  }

  void entry(const std::string& key) {
    const bool from_table = file_.has(key + ".table");
    const bool from_folder = file_.has(key + ".folder");
    if (from_table && from_folder) file_.refuse(key + ".table", "give a table or a folder, but not both");
    if (from_table) return add_table(key);
    if (from_folder) return add_folder(key);

    MeasuredRun run = open(key, file_.text(key + ".scenario"));
    prepare(key, run);
    for (const std::string& quantity : quantities(key)) {
      const std::string value_key = fmt::format("{}.measured.{}", key, quantity);
      add_value(run, quantity, file_.real(value_key), file_.describe(value_key));
    }
    run.left_out = file_.flag(key + ".leave_out", false);
    fit_.runs.push_back(std::move(run));
  }

  void add_folder(const std::string& key) {
    const std::string folder_key = key + ".folder";
    const fs::path folder = file_.path(folder_key);
    const RunRecord record = file_.blame(folder_key, [&] { return read_run(folder); });
    const Decoded decoded = decode_run(record);
    for (const Finding& finding : decoded.findings) {
      if (finding.fails) file_.refuse(folder_key, fmt::format("its stamps are not fit to use: {}", finding.message));
    }
    const std::vector<std::string> shipped = shipped_names(ConfigKind::profile);
    if (std::ranges::count(shipped, record.profile) != 0 &&
        sim::load_profile(find_config(ConfigKind::profile, record.profile)).arch != fit_.base.arch) {
      file_.refuse(folder_key, fmt::format("it ran on a {}, and the profile is for another chip", record.profile));
    }

    MeasuredRun run = open(key, file_.text(key + ".scenario", record.scenario));
    run.name = file_.text(key + ".name", file_.text(folder_key));
    std::map<std::string, std::string> recorded = record.settings;
    recorded["device.width"] = std::to_string(decoded.extent.width);
    recorded["device.height"] = std::to_string(decoded.extent.height);
    for (const auto& [name, text] : recorded) {
      // These made the measurement what it is, and are for the fit to find.
      if (name.starts_with("profile.") || name.starts_with("simulator.")) continue;
      if (text.starts_with('[')) {
        override_setting(run.settings, fmt::format("{}={}", name, text));
      } else {
        replace_setting(run.settings, name, given_at((folder / "run.json").string(), text));
      }
    }
    prepare(key, run);
    if (!run.scenario) file_.refuse(folder_key, "a command leaves no run folder; give its figures in 'measured'");

    std::vector<std::string> wanted = file_.list(key + ".measured");
    if (wanted.empty()) wanted = {"mean_cycles"};
    if (!file_.has(key + ".measured") && decoded.span_cycles) wanted.emplace_back("span_cycles");
    for (const std::string& quantity : wanted) {
      const double value =
          file_.blame(key + ".measured", [&] { return Quantity(quantity, decoded.extent).of(decoded); });
      add_value(run, quantity, value, file_.describe(folder_key));
    }
    run.left_out = file_.flag(key + ".leave_out", false);
    fit_.runs.push_back(std::move(run));
  }

  void add_table(const std::string& key) {
    const CsvTable table = file_.blame(key + ".table", [&] { return read_table(file_.path(key + ".table")); });
    if (fit_.runs.size() + table.rows.size() > most_runs) {
      file_.refuse(key + ".table", fmt::format("a fit may have at most {} runs", most_runs));
    }
    const auto column = [&](std::string_view part, const std::string& name) {
      const std::string column_key = fmt::format("{}.{}.{}", key, part, name);
      const std::string column_name = file_.text(column_key);
      return file_.blame(column_key, [&] { return table.column(column_name); });
    };
    const MeasuredRun common = open(key, file_.text(key + ".scenario"));
    const std::vector<bool> left_out = rows_left_out(key + ".leave_out", table);
    const std::set<std::size_t> skipped = lines_skipped(key + ".skip_lines", table);

    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      if (skipped.contains(table.rows[row].line)) continue;
      MeasuredRun run = common;
      run.place = fmt::format("{}:{}", table.name, table.rows[row].line);
      run.left_out = left_out[row];
      for (const std::string& setting : file_.keys_under(key + ".columns")) {
        const std::size_t from = column("columns", setting);
        const double number = table.number(row, from);
        const std::string text = std::isnan(number) ? table.cell(row, from) : fmt::format("{}", number);
        replace_setting(run.settings, setting, given_at(run.place, text));
        run.name += fmt::format(" {}={}", table.columns[from], text);
      }
      prepare(key, run);
      for (const std::string& quantity : quantities(key)) {
        const std::size_t from = column("measured", quantity);
        add_value(run, quantity, table.number(row, from), table.describe(row, from));
      }
      fit_.runs.push_back(std::move(run));
    }
  }

  // A value that matches no row is refused, since the rows that it meant would be fitted unnoticed.
  std::vector<bool> rows_left_out(const std::string& key, const CsvTable& table) {
    std::vector<bool> left_out(table.rows.size(), file_.flag(key, false));
    for (const std::string& name : file_.keys_under(key)) {
      const std::string column_key = fmt::format("{}.{}", key, name);
      const std::size_t column = file_.blame(column_key, [&] { return table.column(name); });
      for (const std::string& item : file_.list(column_key)) {
        bool matched = false;
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
          if (table.cell(row, column) != item && parse_number(item, ',') != table.number(row, column)) continue;
          left_out[row] = matched = true;
        }
        if (!matched) file_.refuse(column_key, fmt::format("no row of {} has '{}'", table.name, item));
      }
    }
    return left_out;
  }

  std::set<std::size_t> lines_skipped(const std::string& key, const CsvTable& table) {
    std::set<std::size_t> lines;
    for (const double line : numbers(key)) {
      const auto row =
          std::ranges::find(table.rows, line, [](const CsvRecord& r) { return static_cast<double>(r.line); });
      if (row == table.rows.end()) file_.refuse(key, fmt::format("line {} of {} is not a row", line, table.name));
      lines.insert(row->line);
    }
    return lines;
  }

  std::vector<std::string> quantities(const std::string& key) {
    std::vector<std::string> names = file_.keys_under(key + ".measured");
    if (names.empty()) file_.refuse(key, "needs a table 'measured', such as measured = { span_cycles = 448 }");
    return names;
  }

  MeasuredRun open(const std::string& key, const std::string& scenario) {
    const fs::path folder = file_.folder_of(key + "." + file_.keys_under(key).front());
    const fs::path file = file_.blame(key, [&] { return find_config(ConfigKind::scenario, scenario, folder); });
    return {file_.text(key + ".name", file.stem().string()), file_.describe(key), open_scenario(file.string())};
  }

  // Applies the entry's own settings and the base profile, and checks the scenario.
  void prepare(const std::string& key, MeasuredRun& run) {
    for (const std::string& setting : file_.keys_under(key + ".set")) {
      const std::string own_key = fmt::format("{}.set.{}", key, setting);
      if (setting == "device.profile") file_.refuse(own_key, "every run uses the fit's own profile");
      replace_setting(run.settings, setting, file_.value(own_key));
    }
    for (const Unknown& unknown : fit_.unknowns) {
      const std::string figure_key = "profile." + unknown.key;
      if (run.settings.has(figure_key))
        run.settings.refuse(figure_key, "a run cannot set a figure that is being fitted");
    }
    replace_setting(run.settings, "device.profile", given_at(file_.describe("profile"), profile_file_));
    if (run.settings.keys_under("command").empty()) {
      run.scenario = read_scenario(run.settings);
    } else {
      regress::command_case.outline(run.settings);
    }
  }

  static void add_value(MeasuredRun& run, const std::string& quantity, double measured, const std::string& place) {
    try {
      if (!(measured > 0)) throw InputError("a measured value must be a number above zero");
      if (run.scenario) {
        static_cast<void>(Quantity(quantity, run.scenario->extent));
      } else if (!run.settings.has("command.figures." + quantity)) {
        throw InputError("the scenario has no command.figures.{}", quantity);
      }
    } catch (const InputError& error) {
      throw InputError("{}: {}", place, error.what());
    }
    run.values.push_back({quantity, measured});
  }

  Settings file_;
  fs::path profile_file_;
  FitFile fit_;
};

}  // namespace

FitFile read_fit_file(const fs::path& file, const std::optional<std::string>& profile) {
  return FitReader(file, profile).read();
}

}  // namespace tickmesh::host::calibrate
