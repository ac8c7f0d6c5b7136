// Two runs PE by PE, or two tables row by row. A is the reference: differences are B - A, and relative to A.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "common/tolerance.h"
#include "host/compare/pattern.h"
#include "host/inspect/times.h"

namespace tickmesh::host {

struct CompareOptions {
  Tolerance tolerance{};
  std::vector<std::string> keys{};     // the columns that match the rows of tables
  std::vector<std::string> ignored{};  // the settings in which two runs may differ
};

// Of the sizes of some differences.
struct Errors {
  double median = 0;
  double p90 = 0;
  double max = 0;
};

struct Agreement {
  std::size_t compared = 0;
  std::size_t differing = 0;  // by more than the tolerance
  Errors absolute;
  Errors relative;
  Errors relative_to_b;
};

// A mesh's durations, or one column of a table.
struct ComparedSeries {
  std::string name;
  std::vector<Pair> pairs;  // those in which both sides have a duration
  Agreement agreement;
  Pattern pattern;
  std::vector<Finding> findings;
};

struct Comparison {
  struct Side {
    std::string name;
    Origin origin = Origin::unstated;
    std::optional<double> span_cycles{};
  };

  Side a;
  Side b;
  Tolerance tolerance;
  std::optional<Extent> extent;   // of meshes
  std::vector<std::string> keys;  // of tables
  std::vector<ComparedSeries> series;
  Agreement overall;
  std::vector<Finding> other_findings;  // of the inputs, the spans and unmatched rows

  [[nodiscard]] std::vector<Finding> findings() const;
};

// Each throws InputError if the two cannot be compared: a mesh and a table, or different shapes or configurations.
Comparison compare(const MeshTimes& a, const MeshTimes& b, const CompareOptions& options = {});
Comparison compare(const TableTimes& a, const TableTimes& b, const CompareOptions& options = {});
Comparison compare(const Times& a, const Times& b, const CompareOptions& options = {});

}  // namespace tickmesh::host
