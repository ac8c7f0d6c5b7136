// One command under `tickmesh exec`. Its processes share a scratch folder: they read one settings file from it, and
// leave there a record of each runtime that they start.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/temporary_folder.h"
#include "host/device/simulated/simulator_settings.h"

namespace tickmesh::host {

struct SessionSettings {
  std::vector<std::string> assignments;  // KEY=VALUE, for read_simulator_settings()
  std::string folder;                    // what a path among them is relative to

  // Unless empty, these replace clock.skew. Runtime r gives PE p the offset [r % size][p % size].
  std::vector<std::vector<std::uint64_t>> counter_offsets{};
  bool keep_counter_reads = false;
  sim::TraceOptions trace{};  // runtime 1 writes NAME-1.EXT for NAME.EXT, and so on

  // Unless empty, this file answers in place of the simulator. The rest is as for open_recording and RecordedDevice.
  std::string recording{};
  bool partial = false;
  bool any_data = false;

  // Throws InputError for an unknown key or a bad value.
  [[nodiscard]] SimulatorSettings simulator(sim::Arch arch) const;
};

// The truth about every read of a timestamp counter, in columns, by cycle and then by PE.
struct CounterReads {
  std::vector<int> x;
  std::vector<int> y;
  std::vector<sim::Cycle> cycle;
  std::vector<std::uint64_t> value;
  std::vector<std::uint32_t> address;
  std::vector<std::size_t> source;   // an index into `sources`
  std::vector<std::string> sources;  // FILE:LINE:COLUMN
};

// What else it takes to tell what a script should make of the counter reads.
struct TimingContext {
  int hop_x = 1;
  int hop_y = 1;
  std::vector<std::size_t> target;     // for each read, an index into `targets`
  std::vector<std::string> targets;    // where a stamp was stored: NAME, NAME+BYTES, or empty for no global variable
  std::vector<std::string> unreached;  // calls of get_timestamp that no PE made, as FILE:LINE:COLUMN
  std::set<std::uint32_t> launch_arguments;
};

struct RuntimeRecord {
  int width = 0;
  int height = 0;
  sim::Arch arch = sim::Arch::wse2;
  bool stopped = false;
  std::string failure{};  // the kernel's fault, the hang, or the departure from a recording
  sim::Cycle simulated_cycles = 0;
  std::uint64_t wavelet_hops = 0;
  CounterReads counter_reads{};  // if the settings keep them
  TimingContext context{};       // likewise
  std::string hotspots_text{};   // if the settings ask for them
  std::string hotspots_json{};
};

// $TICKMESH_PYTHON if set, or else the interpreter that the data folder names, which can load our module.
std::string default_python();

// The side that runs the command. The scratch folder lives as long as this does.
class Session {
 public:
  explicit Session(const SessionSettings& settings);

  // What puts our cslc, cs_python and Python modules before any others. cs_python runs the interpreter `python`.
  [[nodiscard]] std::map<std::string, std::string> environment(const std::string& python) const;

  // In the order in which the runtimes started.
  [[nodiscard]] std::vector<RuntimeRecord> records() const;

 private:
  TemporaryFolder folder_;
};

// The side of one runtime. Outside a session it has the default settings, and its record goes nowhere.
class SessionMember {
 public:
  SessionMember();

  [[nodiscard]] const SessionSettings& settings() const { return settings_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  void report(const RuntimeRecord& record) const;

 private:
  SessionSettings settings_;
  std::size_t number_ = 0;
  std::optional<std::filesystem::path> record_file_;
};

// The JSON object that `exec --json` prints.
std::string session_report(int exit_status, const std::vector<RuntimeRecord>& records);

}  // namespace tickmesh::host
