// From the words that a device returned to cycles. The words are all that it sees, and it does not copy them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/timing/finding.h"
#include "host/timing/layout.h"
#include "host/timing/timestamp.h"

namespace tickmesh::host {

// By the layout's names. Each is in the order that its ArrayFormat gives.
using StampArrays = std::map<std::string, std::span<const std::uint32_t>, std::less<>>;

// One stamp of every PE. Throws InputError if its array is missing or has the wrong size.
class StampReader {
 public:
  StampReader(const Layout& layout, const StampField& field, Extent extent, const StampArrays& arrays);

  Timestamp operator()(Coord at) const {
    const std::uint32_t* first = words_ + static_cast<std::size_t>(at.x) * x_step_ + at.y * y_step_;
    const auto word = [&](unsigned i) { return static_cast<std::uint16_t>(first[places_[i]] >> shifts_[i]); };
    return {word(0), word(1), word(2)};
  }

 private:
  const std::uint32_t* words_;
  std::size_t x_step_;
  std::size_t y_step_;
  std::array<std::size_t, Timestamp::words> places_{};
  std::array<unsigned, Timestamp::words> shifts_{};
};

// The time from one marker to the next.
struct Phase {
  std::string name;             // "FROM-TO"
  std::vector<Cycles> elapsed;  // for each PE
  std::optional<double> mean_cycles;
};

// Per-PE vectors are row-major and cover the whole timed region. Figures in double are for one repeat.
struct Decoded {
  Extent extent;
  std::int64_t repeats = 1;

  // A PE whose stamps cannot be a duration has a finding, counts in no figure, and has zero in `elapsed`.
  std::vector<bool> valid;
  std::vector<Cycles> elapsed;
  std::optional<double> mean_cycles;  // unless no PE is valid
  std::vector<Phase> phases;          // when there are more than two markers

  // Only a sync wave gives these.
  std::vector<Cycles> starts;  // on the common clock, from when the wave reached its origin
  std::optional<Cycles> span;  // from the first start to the last end
  std::optional<double> span_cycles;

  bool has_zero_stamp = false;  // it may never have been written, which only host/inspect can tell
  std::vector<Finding> findings;
};

// Throws InputError if the arrays do not fit the layout and the mesh, or `repeats` is not positive.
Decoded decode(const Layout& layout, Extent extent, const StampArrays& arrays, std::int64_t repeats);

// Takes PEs out of every figure.
void exclude(Decoded& decoded, std::span<const Coord> pes);

// The highest end less the lowest start, as code that takes the counters for one clock would have it. Only for showing
// how wrong that is.
Cycles uncorrected_span(const Layout& layout, Extent extent, const StampArrays& arrays);

// The words of one timed region, with all that it takes to decode them.
struct Dump {
  Layout layout;
  Extent extent;
  std::int64_t repeats = 1;
  std::map<std::string, std::vector<std::uint32_t>> arrays;

  [[nodiscard]] StampArrays views() const { return {arrays.begin(), arrays.end()}; }
};

inline Decoded decode(const Dump& dump) { return decode(dump.layout, dump.extent, dump.views(), dump.repeats); }

}  // namespace tickmesh::host
