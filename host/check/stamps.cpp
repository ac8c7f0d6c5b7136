#include "host/check/stamps.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "sim/program/registers.h"

namespace tickmesh::host::check {
namespace {

constexpr std::array<std::string_view, 4> corner_names{"north-west", "south-east", "north-east", "south-west"};
constexpr std::size_t max_stamps_of_a_variable = 8;
constexpr std::size_t max_stamps_for_all_pairs = 8;
constexpr std::int64_t max_root_bias = 64;
constexpr std::uint64_t back_to_back_cycles = 24;

// A kernel that reads the counter's registers itself makes three reads for one stamp.
bool is_upper_register(std::uint32_t address) {
  return address == 2U * (sim::registers::counter_value + 1) || address == 2U * (sim::registers::counter_value + 2);
}

double mean_cycle(const Stamp& stamp) {
  double sum = 0;
  for (const auto& read : stamp.reads) sum += read ? static_cast<double>(read->cycle) : 0;
  return sum / static_cast<double>(stamp.pe_count());
}

std::filesystem::path without_column(const std::string& source) { return source.substr(0, source.rfind(':')); }

// From FILE:LINE:COLUMN to the file's name and the line, with its folder if another file has that name.
std::string short_source(const std::string& source, const std::vector<std::string>& all) {
  const std::filesystem::path file = without_column(without_column(source));
  const bool shared = std::ranges::any_of(all, [&](const std::string& each) {
    const std::filesystem::path other = without_column(without_column(each));
    return other != file && other.filename() == file.filename();
  });
  return (shared ? file.parent_path().filename() : "") / without_column(source).filename();
}

struct WaveFit {
  Wave wave;
  double share = 0;  // of the PEs other than the root, those that stamp exactly as the wave arrives
};

WaveFit fit_wave(const Stamp& stamp, Extent extent, Travel travel) {
  std::map<std::int64_t, std::size_t> departures;
  std::optional<std::int64_t> root;
  std::size_t others = 0;
  for (std::size_t pe = 0; pe < stamp.reads.size(); ++pe) {
    if (!stamp.reads[pe]) continue;
    const std::int64_t departure = static_cast<std::int64_t>(stamp.reads[pe]->cycle) - travel.cycles(extent, pe);
    if (travel.cycles(extent, pe) == 0) {
      root = departure;
    } else {
      ++departures[departure];
      ++others;
    }
  }
  if (others == 0) return {{travel}, 1};
  const auto [usual, count] = *std::ranges::max_element(departures, {}, [](const auto& each) { return each.second; });
  const std::int64_t bias = root.value_or(usual) - usual;
  return {{travel, bias},
          std::abs(bias) > max_root_bias ? 0 : static_cast<double>(count) / static_cast<double>(others)};
}

}  // namespace

std::string_view name_of(Corner corner) { return corner_names.at(static_cast<std::size_t>(corner)); }

Corner opposite(Corner corner) { return static_cast<Corner>(static_cast<unsigned>(corner) ^ 1U); }

std::int64_t Travel::cycles(Extent extent, std::size_t pe) const {
  const Coord at = extent.coord(pe);
  const bool from_east = origin == Corner::south_east || origin == Corner::north_east;
  const bool from_south = origin == Corner::south_east || origin == Corner::south_west;
  return std::int64_t{from_east ? extent.width - 1 - at.x : at.x} * hop_x +
         std::int64_t{from_south ? extent.height - 1 - at.y : at.y} * hop_y;
}

std::string Stamp::name() const { return variable.empty() ? source : fmt::format("{} ({})", source, variable); }

std::size_t Stamp::pe_count() const {
  return std::ranges::count_if(reads, [](const auto& read) { return read.has_value(); });
}

bool Stamp::answers_to(std::string_view text) const {
  return text == source || text == variable || text.ends_with("/" + source) ||
         source.ends_with(fmt::format("/{}", text)) || source.ends_with(fmt::format(":{}", text)) ||
         variable.ends_with(fmt::format(".{}", text));
}

std::vector<std::size_t> StampTable::pes(Pair pair) const {
  std::vector<std::size_t> both;
  for (std::size_t pe = 0; pe < extent.area(); ++pe) {
    if (stamps[pair.from].reads[pe] && stamps[pair.to].reads[pe]) both.push_back(pe);
  }
  return both;
}

std::vector<Pair> StampTable::pairs() const {
  std::vector<Pair> found;
  for (std::size_t gap = 1; gap < stamps.size(); ++gap) {
    if (stamps.size() > max_stamps_for_all_pairs && gap != 1 && gap + 2 < stamps.size()) continue;
    for (std::size_t from = 0; from + gap < stamps.size(); ++from) {
      if (!pes({from, from + gap}).empty()) found.push_back({from, from + gap});
    }
  }
  return found;
}

std::optional<Wave> StampTable::wave(std::size_t stamp) const {
  std::vector<WaveFit> fits;
  for (const Corner corner : all_corners) {
    fits.push_back(fit_wave(stamps[stamp], extent, {corner, context.hop_x, context.hop_y}));
  }
  const WaveFit best = std::ranges::max(
      fits, {}, [](const WaveFit& fit) { return std::pair(fit.share, -std::abs(fit.wave.root_bias)); });
  // A PE that is busy when the wave arrives stamps late. Two of three are too few: any 2x2 mesh has that many.
  return best.share > 0.7 ? std::optional(best.wave) : std::nullopt;
}

bool StampTable::runs_into_next(std::size_t stamp) const {
  if (stamp + 1 >= stamps.size()) return false;
  const std::vector<std::size_t> both = pes({stamp, stamp + 1});
  return !both.empty() && std::ranges::all_of(both, [&](std::size_t pe) {
    return stamps[stamp + 1].reads[pe]->cycle - stamps[stamp].reads[pe]->cycle <= back_to_back_cycles;
  });
}

std::string StampTable::name(Pair pair) const {
  const Stamp& from = stamps[pair.from];
  const Stamp& to = stamps[pair.to];
  if (from.source == to.source) return fmt::format("{} to {}", from.name(), to.name());
  return fmt::format("{} to {}", from.source, to.source);
}

// A stamp is a variable and, counting back from a PE's last, which line wrote it. So PEs that fill one variable from
// different lines share a stamp. Where a kernel reads into a buffer and copies that out, each read is its own stamp.
StampTable tabulate(const RuntimeRecord& record) {
  const CounterReads& reads = record.counter_reads;
  StampTable table{{record.width, record.height}, record.context, {}, {}, {}};
  std::vector<std::string> sources = reads.sources;
  std::ranges::copy(record.context.unreached, std::back_inserter(sources));
  for (const std::string& source : record.context.unreached) table.unreached.push_back(short_source(source, sources));
  table.lowest.assign(table.extent.area(), counter_range);
  const std::vector<std::string>& targets = record.context.targets;
  const bool one_buffer = reads.sources.size() == 1 && std::set(targets.begin(), targets.end()).size() == 1;

  std::map<std::pair<std::string, std::size_t>, Stamp> stamps;
  std::map<std::pair<std::size_t, std::string_view>, std::vector<std::size_t>> writers;
  for (std::size_t i = reads.cycle.size(); i-- > 0;) {
    if (is_upper_register(reads.address[i])) continue;
    const std::size_t pe = table.extent.index({reads.x[i], reads.y[i]});
    table.lowest[pe] = std::min(table.lowest[pe], reads.value[i]);
    const std::string& variable = targets[record.context.target[i]];
    std::vector<std::size_t>& later = writers[{pe, variable}];
    const bool overwritten = !one_buffer && !variable.empty() && std::ranges::count(later, reads.source[i]) != 0;
    if (overwritten || later.size() == max_stamps_of_a_variable) continue;
    Stamp& stamp = stamps[{variable, later.size()}];
    if (stamp.reads.empty()) {
      stamp = {short_source(reads.sources[reads.source[i]], sources), variable, {}};
      stamp.reads.resize(table.extent.area());
    }
    stamp.reads[pe] = {reads.cycle[i], reads.value[i]};
    later.push_back(reads.source[i]);
  }
  for (auto& [key, stamp] : stamps) table.stamps.push_back(std::move(stamp));
  std::ranges::stable_sort(table.stamps, {}, mean_cycle);
  return table;
}

}  // namespace tickmesh::host::check
