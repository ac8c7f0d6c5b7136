#include "host/check/decoder/probe.h"

#include <algorithm>

#include "common/error.h"
#include "host/device/simulated/simulated_device.h"
#include "host/sdk/counter_reads.h"
#include "host/settings/data_folder.h"
#include "sim/csl/compile.h"

namespace tickmesh::host::check {
namespace {

constexpr std::size_t max_markers = 64;
constexpr std::size_t max_described_pes = 4;
constexpr int reads_in_a_pause = 4;

// In turns of the kernel's loop. The first PE to start, the last to end and the slowest are three different ones. None
// is in a corner or in the first row, and the first two are further apart in x than in y. So every wrong statistic,
// hop correction and row length gives its own answer.
std::vector<std::uint32_t> waits_for(const Trial& trial, std::size_t markers) {
  const std::size_t area = trial.extent().area();
  const std::size_t first = area > 4 ? trial.width : 0;
  const std::size_t slowest = area > 4 ? first + 1 : 0;
  const std::size_t straggler = area - 1 - first;
  std::vector<std::uint32_t> waits;
  for (std::size_t pe = 0; pe < area; ++pe) {
    waits.push_back(pe == first ? 1 : 12 + pe * 37 % 11 + (pe == straggler ? 120 : 0));
    for (std::size_t marker = 1; marker < markers; ++marker) {
      waits.push_back(20 + 3 * marker + (pe * 53 + marker * 17) % 29 + (pe == slowest && marker == 1 ? 60 : 0));
    }
  }
  if (trial.loses_end) waits.back() = 0;
  return waits;
}

// For each 16-bit word of the array, its index in the kernel's `stamps`.
std::vector<std::uint32_t> picks_for(const Layout& layout, const ArrayFormat& array) {
  std::vector<StampField> fields = layout.markers;
  fields.push_back(layout.reference.value_or(StampField()));
  const auto zero = static_cast<std::uint32_t>(Timestamp::words * fields.size());
  const std::uint32_t other_data = zero + 1;
  std::vector<std::uint32_t> picks(std::size_t{array.elements} * array.words_per_element, other_data);
  for (std::uint32_t field = 0; field < fields.size(); ++field) {
    for (std::uint32_t word = 0; word < Timestamp::words && fields[field].array == array.name; ++word) {
      const std::uint32_t at = fields[field].offset + word;
      picks[at] = Timestamp::words * field + word;
      if (array.words_per_element == 2 && picks[at ^ 1U] == other_data) picks[at ^ 1U] = zero;
    }
  }
  return picks;
}

void write_halves(Device& device, std::string_view symbol, const std::vector<std::uint32_t>& values) {
  Copy copy = device.whole_mesh(symbol, values.size() / device.info().extent.area());
  copy.width = CopyWidth::bits16;
  device.write(copy, values);
}

std::vector<std::uint32_t> read_array(Device& device, const Layout& layout, const ArrayFormat& array) {
  const std::vector<std::uint32_t> picks = picks_for(layout, array);
  std::vector<std::uint32_t> words;
  for (std::size_t pe = 0; pe < device.info().extent.area(); ++pe)
    words.insert(words.end(), picks.begin(), picks.end());
  write_halves(device, "packed", words);
  device.launch("f_pack", std::array{static_cast<std::uint32_t>(picks.size())});

  const Copy copy = array.shaped(device.whole_mesh("packed", array.elements));
  words.resize(copy.words());
  device.read(copy, words);
  return words;
}

// The mesh idles while the host waits for a read, which costs nothing to simulate.
void take_stamps(Device& device, const Layout& layout, const Trial& trial) {
  const auto markers = static_cast<std::uint32_t>(layout.markers.size());
  const bool has_wave = layout.sync.origin != SyncOrigin::none;
  const std::uint32_t own_reference = layout.reference && !has_wave ? 1 : 0;
  write_halves(device, "waits", waits_for(trial, markers));
  if (has_wave) device.start_launch(device.id("f_sync"), {});
  device.launch("f_mark", std::array{0U, trial.pause == 0 ? markers : markers - 1, own_reference});
  if (trial.pause == 0) return;
  std::vector<std::uint32_t> words(trial.extent().area());
  for (int i = 0; i < reads_in_a_pause; ++i) device.read(device.whole_mesh("packed", 1), words);
  device.launch("f_mark", std::array{markers - 1, markers, 0U});
}

// In the order of the layout, and under its names.
StampTable table_of(const SimulatedDevice& device, const Layout& layout) {
  const Extent extent = device.info().extent;
  StampTable table = tabulate({.width = extent.width,
                               .height = extent.height,
                               .counter_reads = counter_read_columns(device.truth()),
                               .context = timing_context(device)});
  const std::size_t first = layout.reference ? 1 : 0;
  for (std::size_t i = 0; i < table.stamps.size(); ++i) {
    table.stamps[i].source = i < first ? "reference" : layout.markers.at(i - first).name;
    table.stamps[i].variable.clear();
  }
  return table;
}

}  // namespace

std::string Probe::describe() const {
  std::string text = fmt::format("{} PEs, {} repeats", table.extent, run.dump.repeats);
  for (std::size_t pe = 0; pe < table.extent.area() && table.extent.area() <= max_described_pes; ++pe) {
    text += fmt::format("\nPE {}:", table.extent.coord(pe));
    for (const Stamp& stamp : table.stamps) {
      text += fmt::format(" {} {:#x}", stamp.source, stamp.reads[pe].value_or(Stamp::Read()).value);
    }
  }
  return text;
}

ProbeMaker::ProbeMaker() : profile_(sim::load_profile(find_config(ConfigKind::profile, "wse2"))) {}

std::shared_ptr<const sim::Program> ProbeMaker::kernel_for(const Layout& layout, Extent extent) {
  if (layout.markers.size() > max_markers) {
    throw InputError("the check takes layouts of up to {} markers, not {}", max_markers, layout.markers.size());
  }
  const ArrayFormat& largest = *std::ranges::max_element(layout.arrays, {}, &ArrayFormat::elements);
  const std::map<std::string, std::int64_t> params{{"width", extent.width},
                                                   {"height", extent.height},
                                                   {"sync_corner", layout.sync.origin == SyncOrigin::south_east},
                                                   {"markers", layout.markers.size()},
                                                   {"words", std::max(2 * largest.elements, 16U)}};
  auto& kernel = kernels_[params];
  if (!kernel) {
    kernel = std::make_shared<const sim::Program>(csl::compile({.layout = kernel_folder() / "probe/layout.csl",
                                                                .arch = profile_.arch,
                                                                .params = params,
                                                                .library = csl_library_folder()}));
  }
  return kernel;
}

Probe ProbeMaker::simulate(const Layout& layout, const Trial& trial, std::vector<std::uint64_t> offsets) {
  sim::Profile profile = profile_;
  profile.set("fabric.hop_x", layout.sync.hop_x);
  profile.set("fabric.hop_y", layout.sync.hop_y);
  profile.host.read_reply = static_cast<int>(trial.pause / reads_in_a_pause + 1);
  sim::Options options;
  options.skew.offsets = std::move(offsets);
  SimulatedDevice device(kernel_for(layout, trial.extent()), profile, std::move(options));

  take_stamps(device, layout, trial);
  Probe probe{{true, "probe", profile.name, profile.clock_hz, {}, {layout, trial.extent(), trial.repeats, {}}, {}}, {}};
  for (const ArrayFormat& array : layout.arrays) probe.run.dump.arrays[array.name] = read_array(device, layout, array);
  device.stop();

  probe.table = table_of(device, layout);
  Truth& truth = probe.run.truth.emplace();
  for (const std::size_t pe : probe.table.pes(probe.timed())) {
    truth.start.push_back(probe.table.stamps[probe.timed().from].reads[pe]->cycle);
    truth.end.push_back(probe.table.stamps[probe.timed().to].reads[pe]->cycle);
  }
  return probe;
}

Probe ProbeMaker::make(const Layout& layout, const Trial& trial) {
  const Probe pilot = simulate(layout, trial, {});
  return simulate(layout, trial, offsets_for(trial.set, pilot.table, pilot.timed()));
}

}  // namespace tickmesh::host::check
