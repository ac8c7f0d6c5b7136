// A scenario's [regress] table: how far its figures may move, how high they may be, and how long it may take.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/tolerance.h"
#include "host/bench/expression.h"
#include "host/device/device.h"
#include "host/regress/result.h"
#include "host/settings/settings.h"

namespace tickmesh::host::regress {

struct Rules {
  Seconds time_limit{600};
  Tolerance tolerance;
  std::map<std::string, Tolerance> tolerances;  // for single figures
  std::map<std::string, double> budgets;

  [[nodiscard]] Tolerance tolerance_of(const std::string& figure) const;

  // A line for each budget that is broken, and for each budget or tolerance that names none of the figures.
  [[nodiscard]] std::vector<std::string> check(const Observation& observation) const;
};

// A budget is an expression over the scope's constants. Throws InputError for a bad value or an unknown key.
Rules read_rules(const Settings& scenario, const Scope& scope);

}  // namespace tickmesh::host::regress
