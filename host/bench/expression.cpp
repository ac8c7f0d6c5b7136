#include "host/bench/expression.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>
#include <utility>

#include "common/error.h"
#include "common/spelling.h"

namespace tickmesh::host {
namespace {

using Whole = std::int64_t;
using Bits = std::uint64_t;

constexpr std::size_t max_length = 2000;  // which also bounds the depth of recursion
constexpr Whole max_terms = Whole{1} << 26;

Whole whole(Number number) {
  if (const Whole* value = std::get_if<Whole>(&number)) return *value;
  throw InputError("{} is used where an integer is needed", std::get<double>(number));
}

Whole divisor(Whole dividend, Whole value) {
  if (value == 0 || (value == -1 && dividend == INT64_MIN)) throw InputError("cannot divide {} by {}", dividend, value);
  return value;
}

Whole shift(Number count) {
  if (whole(count) < 0 || whole(count) > 63) throw InputError("cannot shift by {}", whole(count));
  return whole(count);
}

bool both_whole(Number a, Number b) { return std::holds_alternative<Whole>(a) && std::holds_alternative<Whole>(b); }

template <typename Apply>
Number wrapping(Number a, Number b) {
  if (!both_whole(a, b)) return Apply()(to_double(a), to_double(b));
  return static_cast<Whole>(Apply()(static_cast<Bits>(whole(a)), static_cast<Bits>(whole(b))));
}

template <typename Apply>
Number bitwise(Number a, Number b) {
  return Apply()(whole(a), whole(b));
}

template <typename Test>
Number compare(Number a, Number b) {
  return Whole{both_whole(a, b) ? Test()(whole(a), whole(b)) : Test()(to_double(a), to_double(b))};
}

template <typename Test>
Number pick(Number a, Number b) {
  return whole(compare<Test>(a, b)) != 0 ? a : b;
}

Number divide(Number a, Number b) {
  if (both_whole(a, b)) return whole(a) / divisor(whole(a), whole(b));
  return to_double(a) / to_double(b);
}

struct Operator {
  std::string_view name;
  int precedence;  // 0 for a function
  Number (*apply)(Number, Number);
};

// A name comes before any shorter one that it starts with.
constexpr auto operators = std::to_array<Operator>({
    {"<<", 6, [](Number a, Number b) { return Number(whole(a) << shift(b)); }},
    {">>", 6, [](Number a, Number b) { return Number(whole(a) >> shift(b)); }},
    {"<=", 5, compare<std::less_equal<>>},
    {">=", 5, compare<std::greater_equal<>>},
    {"==", 4, compare<std::equal_to<>>},
    {"!=", 4, compare<std::not_equal_to<>>},
    {"<", 5, compare<std::less<>>},
    {">", 5, compare<std::greater<>>},
    {"|", 1, bitwise<std::bit_or<>>},
    {"^", 2, bitwise<std::bit_xor<>>},
    {"&", 3, bitwise<std::bit_and<>>},
    {"+", 7, wrapping<std::plus<>>},
    {"-", 7, wrapping<std::minus<>>},
    {"*", 8, wrapping<std::multiplies<>>},
    {"/", 8, divide},
    {"%", 8, [](Number a, Number b) { return Number(whole(a) % divisor(whole(a), whole(b))); }},
    {"min", 0, pick<std::less<>>},
    {"max", 0, pick<std::greater<>>},
});

std::size_t operator_named(std::string_view name) {
  return std::ranges::find(operators, name, &Operator::name) - operators.begin();
}

bool is_name_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

}  // namespace

class Expression::Parser {
 public:
  Parser(std::string_view text, const Scope& scope)
      : text_(text), rest_(text), scope_(scope), variables_(scope.variables) {
    if (text.size() > max_length) throw InputError("an expression may have at most {} characters", max_length);
  }

  std::vector<Node> expression() {
    binary(1);
    return std::exchange(nodes_, {});
  }

  std::string_view name() {
    skip_spaces();
    const std::string_view found(rest_.begin(), std::ranges::find_if_not(rest_, is_name_letter));
    if (found.empty()) fail("a name or a number");
    rest_.remove_prefix(found.size());
    return found;
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("'{}'", token));
  }

  void expect_end() {
    skip_spaces();
    if (!rest_.empty()) fail("nothing more");
  }

 private:
  using Kind = Node::Kind;

  [[noreturn]] void fail(std::string_view expected) const {
    throw InputError("expected {} at character {} of '{}'", expected, text_.size() - rest_.size() + 1, text_);
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  std::size_t add(Node node) {
    if (node.kind == Kind::variable) node.uses.set(node.which);
    const std::size_t count = node.kind <= Kind::variable                           ? 0
                              : node.kind == Kind::binary || node.kind == Kind::sum ? 2
                                                                                    : 3;
    for (std::size_t i = 0; i < count; ++i) node.uses |= nodes_[node.operands.at(i)].uses;
    nodes_.push_back(node);
    return nodes_.size() - 1;
  }

  std::size_t binary(int min_precedence) {
    std::size_t left = primary();
    while (true) {
      skip_spaces();
      const auto* next =
          std::ranges::find_if(operators, [&](const Operator& op) { return rest_.starts_with(op.name); });
      if (next == operators.end() || next->precedence < min_precedence) return left;
      expect(next->name);
      left = add({Kind::binary, operator_named(next->name), {left, binary(next->precedence + 1)}});
    }
  }

  std::array<std::size_t, 3> operands(std::size_t count, std::string_view closing) {
    std::array<std::size_t, 3> found{};
    for (std::size_t i = 0; i < count; ++i) {
      found.at(i) = binary(1);
      expect(i + 1 < count ? "," : closing);
    }
    return found;
  }

  std::size_t primary() {
    if (accept("(")) return operands(1, ")")[0];
    if (accept("-")) return add({Kind::binary, operator_named("*"), {add({.constant = Whole{-1}}), primary()}});
    if (!rest_.empty() && std::isdigit(static_cast<unsigned char>(rest_.front())) != 0) return number();
    const std::string_view word = name();
    if (accept("(")) return function(word);
    if (accept("[")) return add({Kind::element, position(word, scope_.arrays, "input"), operands(3, "]")});
    const auto constant = scope_.constants.find(word);
    if (constant != scope_.constants.end() && std::ranges::count(variables_, word) == 0) {
      return add({.constant = constant->second});
    }
    std::vector<std::string> known = variables_;
    for (const auto& entry : scope_.constants) known.push_back(entry.first);
    return add({Kind::variable, position(word, known, "name")});
  }

  std::size_t number() {
    const char* end = rest_.data() + rest_.size();
    Whole integer = 0;
    double real = 0;
    const bool is_hex = accept("0x");
    const auto as_integer = std::from_chars(rest_.data(), end, integer, is_hex ? 16 : 10);
    const auto as_real = std::from_chars(rest_.data(), end, real);
    const bool is_real = !is_hex && as_real.ptr > as_integer.ptr;
    const auto parsed = is_real ? as_real : as_integer;
    if (parsed.ec != std::errc()) fail("a number below 2^63");
    rest_ = {parsed.ptr, end};
    return add({.constant = is_real ? Number(real) : Number(integer)});
  }

  std::size_t function(std::string_view word) {
    position(word, {"if", "max", "min", "sum"}, "function");
    if (word == "if") return add({Kind::choice, 0, operands(3, ")")});
    if (word != "sum") return add({Kind::binary, operator_named(word), operands(2, ")")});
    const std::string_view index = name();
    expect(",");
    const std::size_t count = operands(1, ",")[0];
    if (std::ranges::count(variables_, index) != 0) throw InputError("'{}' is already in use in '{}'", index, text_);
    if (variables_.size() == Bindings::max_variables) throw InputError("sums nest too deeply in '{}'", text_);
    variables_.emplace_back(index);
    const std::size_t term = operands(1, ")")[0];
    variables_.pop_back();
    return add({Kind::sum, variables_.size(), {count, term}});
  }

  std::size_t position(std::string_view word, const std::vector<std::string>& known, std::string_view what) {
    const auto found = std::ranges::find(known, word);
    if (found == known.end())
      throw InputError("unknown {} '{}' in '{}'{}", what, word, text_, did_you_mean(word, known));
    return found - known.begin();
  }

  std::string_view text_;
  std::string_view rest_;
  const Scope& scope_;
  std::vector<std::string> variables_;
  std::vector<Node> nodes_;
};

Expression::Expression(std::string_view text, const Scope& scope) {
  Parser parser(text, scope);
  nodes_ = parser.expression();
  parser.expect_end();
}

std::string Expression::parse_call(std::string_view text, const Scope& scope, std::vector<Expression>& arguments) {
  Parser parser(text, scope);
  std::string name(parser.name());
  if (parser.accept("(") && !parser.accept(")")) {
    do {
      arguments.push_back(Expression(parser.expression()));
    } while (parser.accept(","));
    parser.expect(")");
  }
  parser.expect_end();
  return name;
}

Number Expression::evaluate(const Node& node, Bindings& bindings) const {
  const auto operand = [&](std::size_t i) { return evaluate(nodes_[node.operands[i]], bindings); };
  switch (node.kind) {
    case Node::Kind::constant: return node.constant;
    case Node::Kind::variable: return bindings.variables[node.which];
    case Node::Kind::element: {
      Number item = whole(operand(2));
      bindings.look_up(node.which, whole(operand(0)), whole(operand(1)), {&item, 1});
      return item;
    }
    case Node::Kind::binary: return operators[node.which].apply(operand(0), operand(1));
    case Node::Kind::choice: return operand(to_double(operand(0)) != 0 ? 1 : 2);
    case Node::Kind::sum: break;
  }
  Number total = Whole{0};
  for (Whole k = 0, terms = terms_of(node, bindings); k < terms; ++k) {
    bindings.variables[node.which] = k;
    total = wrapping<std::plus<>>(total, operand(1));
  }
  return total;
}

Whole Expression::terms_of(const Node& sum, Bindings& bindings) const {
  const Whole count = whole(evaluate(nodes_[sum.operands[0]], bindings));
  const double terms = static_cast<double>(count) * std::max(1.0, sum.which == 0 ? 1 : bindings.terms[sum.which - 1]);
  if (terms > max_terms) {
    throw InputError("a sum may have at most {} terms, with those of the sums in it, not {:.0f}", max_terms, terms);
  }
  bindings.terms[sum.which] = terms;
  return count;
}

void Expression::evaluate_row(const Node& node, Bindings& bindings, std::size_t variable, std::span<Number> row) const {
  const auto operand = [&](std::size_t i) -> const Node& { return nodes_[node.operands[i]]; };
  const auto varies = [&](std::size_t i) { return operand(i).uses[variable]; };
  const auto fold_in = [&](const Node& right, Number (*apply)(Number, Number)) {
    std::vector<Number> values(row.size());
    evaluate_row(right, bindings, variable, values);
    std::ranges::transform(row, values, row.begin(), apply);
  };
  const Whole first = bindings.variables[variable];
  if (!node.uses[variable]) {
    std::ranges::fill(row, evaluate(node, bindings));
  } else if (node.kind == Node::Kind::variable) {
    std::iota(row.begin(), row.end(), first);
  } else if (node.kind == Node::Kind::binary) {
    evaluate_row(operand(0), bindings, variable, row);
    fold_in(operand(1), operators[node.which].apply);
  } else if (node.kind == Node::Kind::element && !varies(0) && !varies(1)) {
    evaluate_row(operand(2), bindings, variable, row);
    for (const Number& index : row) whole(index);
    bindings.look_up(node.which, whole(evaluate(operand(0), bindings)), whole(evaluate(operand(1), bindings)), row);
  } else if (node.kind == Node::Kind::sum && !varies(0)) {
    std::ranges::fill(row, Whole{0});
    for (Whole k = 0, terms = terms_of(node, bindings); k < terms; ++k) {
      bindings.variables[node.which] = k;
      fold_in(operand(1), wrapping<std::plus<>>);
    }
  } else {
    for (Number& value : row) {
      value = evaluate(node, bindings);
      ++bindings.variables[variable];
    }
    bindings.variables[variable] = first;
  }
}

}  // namespace tickmesh::host
