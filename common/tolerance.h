// How far a value may lie from its reference.
#pragma once

#include <cmath>

namespace tickmesh {

struct Tolerance {
  double absolute = 0;
  double relative = 0;  // a fraction of the reference

  [[nodiscard]] bool any() const { return absolute > 0 || relative > 0; }
  [[nodiscard]] double around(double reference) const { return absolute + relative * std::abs(reference); }
  [[nodiscard]] bool allows(double reference, double value) const {
    return std::abs(value - reference) <= around(reference);
  }
};

}  // namespace tickmesh
