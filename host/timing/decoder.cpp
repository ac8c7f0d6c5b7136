#include "host/timing/decoder.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <memory>

#include "common/error.h"

namespace tickmesh::host {
namespace {

constexpr Cycles longest{std::numeric_limits<std::int64_t>::max()};
constexpr Cycles shortest{std::numeric_limits<std::int64_t>::min()};

template <typename Visit>
void for_each_pe(Extent extent, Visit visit) {
  std::size_t pe = 0;
  for (int y = 0; y < extent.height; ++y) {
    for (int x = 0; x < extent.width; ++x) visit(Coord{x, y}, pe++);
  }
}

void report(Decoded& decoded, std::string kind, std::string_view what, std::vector<Coord> pes) {
  if (pes.empty()) return;
  std::string message =
      fmt::format("{} on {} of {} PEs, first on PE {}", what, pes.size(), decoded.extent.area(), pes[0]);
  decoded.findings.push_back({std::move(kind), std::move(message), std::move(pes)});
}

// Over the valid PEs.
struct Totals {
  __int128 sum = 0;  // a wafer of 47-bit durations overflows 64 bits
  std::size_t count = 0;
  Cycles first = longest;
  Cycles last = shortest;

  void add(Cycles elapsed, Cycles start = {}) {
    sum += elapsed.count();
    ++count;
    first = std::min(first, start);
    last = std::max(last, start + elapsed);
  }

  [[nodiscard]] std::optional<double> mean(std::int64_t repeats) const {
    if (count == 0) return std::nullopt;
    return static_cast<double>(sum) / static_cast<double>(count) / static_cast<double>(repeats);
  }
};

Totals totals_of(const Decoded& decoded, const std::vector<Cycles>& elapsed) {
  Totals totals;
  for (std::size_t pe = 0; pe < elapsed.size(); ++pe) {
    if (decoded.valid[pe]) totals.add(elapsed[pe], decoded.starts.empty() ? Cycles() : decoded.starts[pe]);
  }
  return totals;
}

void set_figures(Decoded& decoded, const Totals& totals) {
  decoded.mean_cycles = totals.mean(decoded.repeats);
  for (Phase& phase : decoded.phases) phase.mean_cycles = totals_of(decoded, phase.elapsed).mean(decoded.repeats);
  decoded.span.reset();
  decoded.span_cycles.reset();
  if (decoded.starts.empty() || totals.count == 0) return;
  decoded.span = totals.last - totals.first;
  decoded.span_cycles = static_cast<double>(decoded.span->count()) / static_cast<double>(decoded.repeats);
}

void invalidate(Decoded& decoded, std::size_t pe) {
  decoded.valid[pe] = false;
  decoded.elapsed[pe] = Cycles(0);
  for (Phase& phase : decoded.phases) phase.elapsed[pe] = Cycles(0);
}

std::span<const std::uint32_t> checked_words(const Layout& layout, const StampField& field, Extent extent,
                                             const StampArrays& arrays) {
  const std::uint32_t elements = layout.array(field.array).elements;
  const auto found = arrays.find(field.array);
  if (found == arrays.end()) throw InputError("the layout '{}' needs the array '{}'", layout.name, field.array);
  if (found->second.size() != extent.area() * elements) {
    throw InputError("'{}' has {} words, but {} PEs with {} each make {}", field.array, found->second.size(), extent,
                     elements, extent.area() * elements);
  }
  return found->second;
}

// As StampReader, where a stamp is six bytes in a row, as it is in most layouts.
class PackedReader {
 public:
  static bool can_read(const Layout& layout) {
    return std::endian::native == std::endian::little && std::ranges::all_of(layout.arrays, [](const auto& array) {
             return array.words_per_element == 2 && array.order == CopyOrder::row_major;
           });
  }

  PackedReader(const Layout& layout, const StampField& field, Extent extent, const StampArrays& arrays)
      : bytes_(std::as_bytes(checked_words(layout, field, extent, arrays)).data() + 2 * std::size_t{field.offset}),
        x_step_(4 * std::size_t{layout.array(field.array).elements}),
        y_step_(x_step_ * extent.width) {}

  Timestamp operator()(Coord at) const {
    const std::byte* stamp = bytes_ + at.x * x_step_ + at.y * y_step_;
    std::uint32_t low = 0;
    std::uint16_t high = 0;
    std::memcpy(&low, stamp, sizeof low);
    std::memcpy(&high, stamp + sizeof low, sizeof high);
    return {static_cast<std::uint16_t>(low), static_cast<std::uint16_t>(low >> 16U), high};
  }

 private:
  const std::byte* bytes_;
  std::size_t x_step_;
  std::size_t y_step_;
};

// Gives the PEs whose markers are out of order.
template <typename Reader>
std::vector<bool> decode_phases(Decoded& decoded, const Layout& layout, const std::vector<Reader>& markers) {
  std::vector<bool> disordered(decoded.extent.area());
  for (std::size_t i = 1; markers.size() > 2 && i < markers.size(); ++i) {
    std::vector<Cycles> elapsed(decoded.extent.area());
    for_each_pe(decoded.extent, [&](Coord at, std::size_t pe) {
      elapsed[pe] = markers[i](at) - markers[i - 1](at);
      if (elapsed[pe] < Cycles(0)) disordered[pe] = true;
    });
    decoded.phases.push_back({layout.markers[i - 1].name + "-" + layout.markers[i].name, std::move(elapsed), {}});
  }
  return disordered;
}

// Zero on every PE means that the sync never ran. Aligned counters can read zero at the wave's origin.
template <typename Reader>
bool was_taken(const Reader& reference, Extent extent) {
  for (std::size_t pe = 0; pe < extent.area(); ++pe) {
    if (reference(extent.coord(pe)) != Timestamp()) return true;
  }
  return extent.area() == 1;
}

// Taking a wafer's pages one fault at a time would cost twice what decoding does.
void reserve_at_once(std::vector<Cycles>& cycles, std::size_t count) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t bytes = count * sizeof(Cycles);
  if (bytes < huge_page) return cycles.reserve(count);
  cycles.reserve(count + huge_page / sizeof(Cycles));
  void* first = cycles.data();
  std::size_t room = bytes + huge_page;
  std::align(page, bytes, first, room);
  madvise(first, room / page * page, MADV_HUGEPAGE);
  madvise(first, bytes / page * page, MADV_POPULATE_WRITE);
}

// Memory is what a wafer's stamps cost, so each word is read once and each result is written once. This loop is the
// whole of that, and takes every PE for valid. It tells whether one may not be.
template <bool Aligns, typename Reader>
bool decode_rows(Decoded& decoded, Totals& totals, const std::array<Reader, 3> readers, const Sync sync) {
  const auto& [start_of, end_of, reference_of] = readers;
  const Extent extent = decoded.extent;
  const Cycles hop = sync.delay(extent, {1, 0}) - sync.delay(extent, {0, 0});
  const auto add_row = [&](std::vector<Cycles>& all) {
    if (all.empty()) reserve_at_once(all, extent.area());
    all.resize(all.size() + extent.width);
    return &*(all.end() - extent.width);
  };
  Totals sums;
  Cycles least = longest;
  for (int y = 0; y < extent.height; ++y) {
    Cycles* elapsed = add_row(decoded.elapsed);
    Cycles* starts = Aligns ? add_row(decoded.starts) : nullptr;
    Cycles delay = sync.delay(extent, {0, y});
    for (int x = 0; x < extent.width; ++x, delay = delay + hop) {
      const Timestamp start = start_of({x, y});
      const Timestamp end = end_of({x, y});
      const Timestamp reference = Aligns ? reference_of({x, y}) : start;
      const Cycles took = end - start;
      const Cycles aligned = Aligns ? (start - reference) + delay : Cycles();
      if (start == Timestamp() || end == Timestamp() || reference == Timestamp()) decoded.has_zero_stamp = true;
      elapsed[x] = took;
      if constexpr (Aligns) starts[x] = aligned;
      least = std::min(least, took);
      sums.add(took, aligned);
    }
  }
  totals = sums;
  return least <= Cycles(0);
}

template <typename Reader>
void find_invalid(Decoded& decoded, const Reader& start, const std::vector<bool>& disordered) {
  std::vector<Coord> unwritten;
  std::vector<Coord> reversed;
  for_each_pe(decoded.extent, [&](Coord at, std::size_t pe) {
    const bool is_unwritten = decoded.elapsed[pe] == Cycles(0) && start(at) == Timestamp();
    if (!is_unwritten && decoded.elapsed[pe] >= Cycles(0) && !disordered[pe]) return;
    (is_unwritten ? unwritten : reversed).push_back(at);
    invalidate(decoded, pe);
  });
  report(decoded, "unwritten", "the start and the end were never written", std::move(unwritten));
  report(decoded, "end-before-start", "an end lies before its start", std::move(reversed));
}

template <typename Reader>
Decoded decode_with(const Layout& layout, Extent extent, const StampArrays& arrays, std::int64_t repeats) {
  std::vector<Reader> markers;
  for (const StampField& field : layout.markers) markers.emplace_back(layout, field, extent, arrays);
  const bool has_wave = layout.reference && layout.sync.origin != SyncOrigin::none;
  const Reader reference = has_wave ? Reader(layout, *layout.reference, extent, arrays) : markers.front();
  const bool aligns = has_wave && was_taken(reference, extent);

  Decoded decoded;
  decoded.extent = extent;
  decoded.repeats = repeats;
  decoded.valid.assign(extent.area(), true);
  const std::vector<bool> disordered = decode_phases(decoded, layout, markers);
  Totals totals;
  const auto decode_all = aligns ? decode_rows<true, Reader> : decode_rows<false, Reader>;
  if (decode_all(decoded, totals, {markers.front(), markers.back(), reference}, layout.sync) || markers.size() > 2) {
    find_invalid(decoded, markers.front(), disordered);
    totals = totals_of(decoded, decoded.elapsed);
  }
  if (has_wave && !aligns) {
    decoded.findings.push_back({"no-reference", "the reference is zero on every PE: the sync never ran"});
  }
  set_figures(decoded, totals);
  return decoded;
}

}  // namespace

StampReader::StampReader(const Layout& layout, const StampField& field, Extent extent, const StampArrays& arrays) {
  const ArrayFormat& format = layout.array(field.array);
  const Copy copy{.rect = {{}, extent}, .elements = format.elements, .order = format.order};
  words_ = checked_words(layout, field, extent, arrays).data();
  x_step_ = copy.first_word({1, 0});
  y_step_ = copy.first_word({0, 1});
  for (unsigned i = 0; i < Timestamp::words; ++i) {
    places_[i] = (field.offset + i) / format.words_per_element * copy.word_stride();
    shifts_[i] = (field.offset + i) % format.words_per_element * 16;
  }
}

Decoded decode(const Layout& layout, Extent extent, const StampArrays& arrays, std::int64_t repeats) {
  layout.validate();
  if (extent.width < 1 || extent.height < 1) throw InputError("a mesh of {} has no PEs", extent);
  if (repeats < 1) throw InputError("the number of repeats must be at least 1, not {}", repeats);
  return PackedReader::can_read(layout) ? decode_with<PackedReader>(layout, extent, arrays, repeats)
                                        : decode_with<StampReader>(layout, extent, arrays, repeats);
}

void exclude(Decoded& decoded, std::span<const Coord> pes) {
  for (const Coord at : pes) invalidate(decoded, decoded.extent.index(at));
  set_figures(decoded, totals_of(decoded, decoded.elapsed));
}

Cycles uncorrected_span(const Layout& layout, Extent extent, const StampArrays& arrays) {
  const StampReader start(layout, layout.markers.front(), extent, arrays);
  const StampReader end(layout, layout.markers.back(), extent, arrays);
  const auto face_value = [](Timestamp stamp) {
    return Cycles((stamp - Timestamp()).count() & ((std::int64_t{1} << Timestamp::bits) - 1));
  };
  Cycles first = longest;
  Cycles last = shortest;
  for_each_pe(extent, [&](Coord at, std::size_t /*pe*/) {
    first = std::min(first, face_value(start(at)));
    last = std::max(last, face_value(end(at)));
  });
  return last - first;
}

}  // namespace tickmesh::host
