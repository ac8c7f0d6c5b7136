// The arithmetic in which a scenario states its sizes, its launch arguments and what its outputs should be.
//
// It has C's binary operators on 64-bit integers (which wrap) and doubles, min(a, b), max(a, b), if(test, a, b),
// sum(k, count, term), and array elements as name[y, x, i].
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/bench/element.h"

namespace tickmesh::host {

// The names that an expression may use.
struct Scope {
  std::map<std::string, std::int64_t, std::less<>> constants;
  std::vector<std::string> variables{};
  std::vector<std::string> arrays{};
};

// What a scope's variables and arrays stand for, by their positions in it.
struct Bindings {
  static constexpr std::size_t max_variables = 12;  // those of sums included

  std::array<std::int64_t, max_variables> variables{};

  // Replaces each integer i of the row with array[y, x, i].
  std::function<void(std::size_t array, std::int64_t y, std::int64_t x, std::span<Number> row)> look_up{};

  std::array<double, max_variables> terms{};  // scratch: those of a variable's sum, times those of the sums around it
};

class Expression {
 public:
  // Throws InputError for bad syntax or an unknown name.
  Expression(std::string_view text, const Scope& scope);

  // "NAME(A, B)" or "NAME": returns the name, and adds the arguments.
  static std::string parse_call(std::string_view text, const Scope& scope, std::vector<Expression>& arguments);

  // Throws InputError for a division by zero and the like. Sums use the variables past the scope's as scratch.
  Number evaluate(Bindings& bindings) const { return evaluate(nodes_.back(), bindings); }

  // Likewise, as `variable` counts up from its binding. What does not depend on it is worked out only once.
  void evaluate_row(Bindings& bindings, std::size_t variable, std::span<Number> row) const {
    evaluate_row(nodes_.back(), bindings, variable, row);
  }

 private:
  class Parser;

  struct Node {
    enum class Kind : std::uint8_t { constant, variable, element, binary, choice, sum };

    Kind kind = Kind::constant;
    std::size_t which = 0;  // variable, array or operator
    std::array<std::size_t, 3> operands{};
    Number constant{};
    std::bitset<Bindings::max_variables> uses{};
  };

  explicit Expression(std::vector<Node> nodes) : nodes_(std::move(nodes)) {}
  Number evaluate(const Node& node, Bindings& bindings) const;
  void evaluate_row(const Node& node, Bindings& bindings, std::size_t variable, std::span<Number> row) const;
  std::int64_t terms_of(const Node& sum, Bindings& bindings) const;

  std::vector<Node> nodes_;  // operands first, so the last is the root
};

}  // namespace tickmesh::host
