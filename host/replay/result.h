// What a replay is told, and what it finds.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/tolerance.h"
#include "host/timing/finding.h"

namespace tickmesh::host::replay {

// A target is a symbol's name, or "color:N" for a stream.
struct Rules {
  Tolerance floats;  // with none, floats must have the same bits
  Tolerance cycles;
  std::map<std::string, std::string> types;  // by target: an element type or "cycles", in place of the declared type
  std::set<std::string> ignored;             // targets and intervals
};

// All the reads of one target.
struct DataResult {
  std::string name;
  std::string type;
  std::uint64_t reads = 0;
  std::uint64_t elements = 0;  // apart from stamps
  std::uint64_t stamps = 0;
  std::uint64_t differing = 0;
  double worst_error = 0;                    // among floats, allowed or not
  std::vector<std::size_t> differing_calls;  // counting from 1
  std::string first_difference;
  std::vector<Coord> pes;  // that differ in the first such read
};

// One duration, over every PE and every read that gives it.
struct IntervalResult {
  std::string name;  // "SYMBOL[WORD]-SYMBOL[WORD]" by where its two stamps lie, or the target that holds it
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  double recorded_sum = 0;
  double model_sum = 0;

  struct Sample {
    std::size_t call = 0;  // an index
    Coord pe;
    std::int64_t recorded = 0;
    std::int64_t model = 0;
  };
  Sample worst;  // among those that differ, if any do

  void add(const Sample& sample, const Tolerance& tolerance) {
    const bool differs = !tolerance.allows(static_cast<double>(sample.recorded), static_cast<double>(sample.model));
    const bool is_further = std::abs(sample.model - sample.recorded) > std::abs(worst.model - worst.recorded);
    const bool is_first_to_differ = differs && differing == 0;
    if (compared == 0 || is_first_to_differ || (is_further && (differs || differing == 0))) worst = sample;
    ++compared;
    differing += differs ? 1 : 0;
    recorded_sum += static_cast<double>(sample.recorded);
    model_sum += static_cast<double>(sample.model);
  }
};

struct RuntimeResult {
  Extent extent;
  std::string profile;
  std::size_t calls = 0;  // that the model took
  std::map<std::string, DataResult> data{};
  std::map<std::string, IntervalResult> intervals{};
  std::vector<Finding> findings{};  // about the calls themselves
};

}  // namespace tickmesh::host::replay
