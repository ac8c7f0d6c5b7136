// How much may run at once.
#pragma once

#include <sched.h>

#include <algorithm>
#include <cstdlib>

#include "common/text.h"

namespace tickmesh {

// Gives each of several jobs, and whatever it starts, its share.
inline constexpr const char* processors_variable = "TICKMESH_PROCESSORS";

// Those that this process may run on, or its share of them.
inline std::size_t usable_processors() {
  cpu_set_t allowed;
  const std::size_t all = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const char* share = std::getenv(processors_variable);
  return std::clamp<std::size_t>(parse_exactly<std::size_t>(share != nullptr ? share : "").value_or(all), 1, all);
}

}  // namespace tickmesh
