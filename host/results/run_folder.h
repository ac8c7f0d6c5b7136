// A run on disk: run.json and plain .npy files. docs/timestamps.md describes them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "host/results/truth.h"
#include "host/timing/decoder.h"

namespace tickmesh::host {

struct RunRecord {
  bool simulated = true;
  std::string scenario;
  std::string profile;
  double clock_hz = 1;
  std::map<std::string, std::string> settings;  // the scenario keys that shaped the result, such as the fill's seed
  Dump dump;
  std::optional<Truth> truth;

  [[nodiscard]] bool had_jitter() const { return settings.contains("simulator.jitter"); }
  [[nodiscard]] std::string_view origin() const;  // "simulated" or "hardware"
};

[[nodiscard]] bool is_run_folder(const std::filesystem::path& folder);

// Throws InputError unless `folder` can be written, and is missing, empty, or an earlier run and nothing more.
void check_run_destination(const std::filesystem::path& folder);

// The folder appears whole or not at all. `decoded` is the record's dump, decoded.
void write_run(const std::filesystem::path& folder, const RunRecord& run, const Decoded& decoded);

// Throws InputError, naming the file, for a damaged run or one of a newer format.
RunRecord read_run(const std::filesystem::path& folder);

}  // namespace tickmesh::host
