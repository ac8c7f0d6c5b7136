#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "sim/csl/syntax/parser.h"

namespace tickmesh::csl {
namespace {

struct OperatorSyntax {
  std::string_view text;
  Operator op;
  int precedence;
};

constexpr int comparison = 3;
constexpr int prefix = 8;

constexpr auto operators = std::to_array<OperatorSyntax>({
    {"or", Operator::logical_or, 1},      {"and", Operator::logical_and, 2},
    {"==", Operator::equal, comparison},  {"!=", Operator::not_equal, comparison},
    {"<", Operator::less, comparison},    {"<=", Operator::less_equal, comparison},
    {">", Operator::greater, comparison}, {">=", Operator::greater_equal, comparison},
    {"&", Operator::bit_and, 4},          {"|", Operator::bit_or, 4},
    {"^", Operator::bit_xor, 4},          {"<<", Operator::shift_left, 5},
    {">>", Operator::shift_right, 5},     {"+", Operator::add, 6},
    {"-", Operator::subtract, 6},         {"*", Operator::multiply, 7},
    {"/", Operator::divide, 7},           {"%", Operator::remainder, 7},
    {"-", Operator::negate, prefix},      {"~", Operator::bit_not, prefix},
    {"!", Operator::logical_not, prefix},
});

const OperatorSyntax* find_operator(std::string_view text, int lowest, int highest) {
  const auto* found = std::ranges::find_if(operators, [&](const OperatorSyntax& entry) {
    return entry.text == text && entry.precedence >= lowest && entry.precedence <= highest;
  });
  return found == operators.end() ? nullptr : found;
}

}  // namespace

std::string_view spelling(Operator op) { return std::ranges::find(operators, op, &OperatorSyntax::op)->text; }

Operator Parser::compound_assignment() {
  const std::string_view text = token().text;
  if (!text.ends_with('=')) return Operator::none;
  const OperatorSyntax* entry = find_operator(text.substr(0, text.size() - 1), comparison + 1, prefix - 1);
  if (entry == nullptr) return Operator::none;
  take();
  return entry->op;
}

const Node* Parser::expression(int precedence) {
  const Node* left = prefixed();
  while (const OperatorSyntax* entry = find_operator(token().text, precedence + 1, prefix - 1)) {
    const Location where = take().where;
    const NodeKind kind = entry->precedence < comparison ? NodeKind::logical : NodeKind::binary;
    Node& node = make(kind, where, {left, expression(entry->precedence)});
    node.op = entry->op;
    node.is_closed = node[0].is_closed && node[1].is_closed;
    left = &node;
  }
  return left;
}

void Parser::expressions(Node& node, std::string_view close) {
  list(close, [&] { node.children.push_back(expression()); });
}

const Node* Parser::prefixed() {
  const Location where = token().where;
  if (at_control_flow()) return control_flow(false);
  const Scope scope(*this);
  if (const OperatorSyntax* entry = find_operator(token().text, prefix, prefix)) {
    take();
    Node& node = make(NodeKind::unary, where, {prefixed()});
    node.op = entry->op;
    node.is_closed = node[0].is_closed;
    return &node;
  }
  if (accept("&")) {
    const Node& node = make(NodeKind::address_of, where, {prefixed()});
    note_address_taken(node[0]);
    return &node;
  }
  if (at("return") || at("break") || at("continue")) return jump();
  if (at("|")) return tensor_access();
  const Node* type = type_expression();
  return at("{") ? initializer(type, where) : type;
}

void Parser::note_address_taken(const Node& operand) {
  const Node* root = operand.root_local();
  if (root == nullptr) return;
  Declaration& local = *locals_[static_cast<std::size_t>(root->index)];
  (root == &operand ? local.address_taken : local.part_address_taken) = true;
}

void Parser::note_in_descriptor(const Node& node) {
  const auto slot = static_cast<std::size_t>(node.index);
  if (node.kind == NodeKind::local && slot < locals_.size()) locals_[slot]->is_in_descriptor = true;
  for (const Node* child : node.children) {
    if (child != nullptr) note_in_descriptor(*child);
  }
}

const Node* Parser::type_expression() {
  if (!at("*") && !at("[")) return suffixed();
  const Scope scope(*this);
  const bool is_many = at("[") && at("*", 1);
  const bool is_pointer = at("*") || is_many;
  Node& node = make(is_pointer ? NodeKind::pointer_type : NodeKind::array_type, take().where, {nullptr});
  if (is_many) {
    take();
    expect("]");
  } else if (!is_pointer) {
    if (at("]")) fail(node.where, "slices are not supported; write [N]T or [*]T");
    expressions(node, "]");
  }
  node.is_many = is_many;
  node.is_const = is_pointer && accept("const");
  node.children[0] = type_expression();
  return &node;
}

const Node* Parser::suffixed() {
  const Node* object = primary();
  for (;;) {
    const Location where = token().where;
    if (accept(".*")) {
      object = &make(NodeKind::dereference, where, {object});
    } else if (accept(".")) {
      Node& node = make(NodeKind::member, token().where, {object});
      node.text = field_name();
      node.is_closed = object->is_closed;
      object = &node;
    } else if (at("(") || at("[")) {
      const bool is_call = take().text == "(";
      Node& node = make(is_call ? NodeKind::call : NodeKind::subscript, is_call ? object->where : where, {object});
      if (!is_call && at("]")) expected("an index");
      expressions(node, is_call ? ")" : "]");
      object = &node;
    } else {
      return object;
    }
  }
}

const Node* Parser::primary() {
  if (at("struct") || (at("union") && at("{", 1)) || (at("packed") && (at("struct", 1) || at("union", 1)))) {
    return struct_type();
  }
  if (at("asm") && (at("(", 1) || at("volatile", 1))) fail(token().where, "inline assembly is not supported");
  if (token().kind == TokenKind::name) return identifier();
  if (token().kind == TokenKind::builtin) return builtin();
  if (at("fn") || at("task")) return function_type();
  if (at("enum")) return enum_type();
  if (at(".") && at("{", 1)) return initializer(nullptr, take().where);
  if (at("if")) return conditional_type();
  return at("(") ? parenthesized() : literal();
}

const Node* Parser::parenthesized() {
  expect("(");
  const Node* inner = expression();
  expect(")");
  return inner;
}

const Node* Parser::literal() {
  const TokenKind kind = token().kind;
  if (kind != TokenKind::integer && kind != TokenKind::real && kind != TokenKind::string) expected("an expression");
  Token literal = take();
  Node& node = make(kind == TokenKind::integer ? NodeKind::integer
                    : kind == TokenKind::real  ? NodeKind::real
                                               : NodeKind::string,
                    literal.where);
  node.integer = literal.integer;
  node.real = literal.real;
  node.text = std::move(literal.string);
  node.is_closed = true;
  return &node;
}

const Node* Parser::identifier() {
  Node& node = make(NodeKind::predefined, token().where);
  node.text = name();
  const auto local = std::find_if(locals_.rbegin(), locals_.rend(),
                                  [&](const Declaration* known) { return known->name == node.text; });
  node.is_closed = local == locals_.rend();
  if (!node.is_closed) {
    saw_local_ = true;
    node.kind = NodeKind::local;
    node.index = (*local)->slot;
  }
  return &node;
}

const Node* Parser::builtin() {
  Node& node = make(NodeKind::builtin, token().where);
  node.text = take().text;
  saw_import_ = saw_import_ || node.text == "@import_module";
  expect("(");
  expressions(node, ")");
  if (node.text == "@get_dsd" || node.text == "@set_dsd_base_addr") note_in_descriptor(node);
  return &node;
}

void Parser::add_field(Node& node) {
  const Location where = token().where;
  std::string field = field_name();
  if (std::ranges::find(node.names, field) != node.names.end()) fail(where, fmt::format("'{}' appears twice", field));
  node.names.push_back(std::move(field));
}

const Node* Parser::initializer(const Node* type, Location where) {
  Node& node = make(NodeKind::initializer, where, {type});
  expect("{");
  const bool has_names = at(".") && !at("{", 1);
  node.is_closed = type == nullptr;
  list("}", [&] {
    if (has_names) {
      expect(".");
      add_field(node);
      expect("=");
    }
    node.children.push_back(expression());
    node.is_closed = node.is_closed && node.children.back()->is_closed;
  });
  if (node.is_closed) node.index = file_.closed_initializers++;
  return &node;
}

const Node* Parser::tensor_access() {
  Node& node = make(NodeKind::tensor_access, token().where, {nullptr});
  captures(node);
  // The extents cannot see the induction variables, but must keep clear of their slots.
  Declaration hidden;
  const std::size_t first = locals_.size() - node.declared.size();
  const std::vector<Declaration*> variables(locals_.begin() + static_cast<std::ptrdiff_t>(first), locals_.end());
  std::fill(locals_.begin() + static_cast<std::ptrdiff_t>(first), locals_.end(), &hidden);
  expect("{");
  expressions(node, "}");
  std::ranges::copy(variables, locals_.begin() + static_cast<std::ptrdiff_t>(first));
  expect("->");
  node.children[0] = suffixed();
  if (node[0].kind != NodeKind::subscript) fail(node[0].where, "a tensor access ends in ARRAY[INDEX, ...]");
  if (variables.empty() || variables.size() != node.children.size() - 1) {
    fail(node.where, "a tensor access needs one extent for each induction variable");
  }
  return &node;
}

// Its branches stop short of the value or the body that follows a type.
const Node* Parser::conditional_type() {
  const Scope scope(*this);
  Node& node = make(NodeKind::if_else, take().where);
  node.children.push_back(parenthesized());
  node.children.push_back(type_expression());
  expect("else");
  node.children.push_back(type_expression());
  return &node;
}

const Node* Parser::function_type() {
  const Scope scope(*this);
  Node& node = make(NodeKind::function_type, token().where, {nullptr});
  node.is_task = take().text == "task";
  expect("(");
  list(")", [&] {
    if (at(":", 1)) {
      name();
      take();
    }
    node.children.push_back(type_expression());
  });
  node.children[0] = type_expression();
  return &node;
}

const Node* Parser::struct_type() {
  const Scope scope(*this);
  Node& node = make(NodeKind::struct_type, token().where);
  node.is_packed = accept("packed");
  node.is_union = take().text == "union";
  expect("{");
  list("}", [&] {
    add_field(node);
    expect(":");
    node.children.push_back(type_expression());
  });
  return &node;
}

const Node* Parser::enum_type() {
  Node& node = make(NodeKind::enum_type, take().where, {nullptr});
  if (at("(")) node.children[0] = parenthesized();
  expect("{");
  list("}", [&] {
    add_field(node);
    node.children.push_back(accept("=") ? expression() : nullptr);
  });
  return &node;
}

}  // namespace tickmesh::csl
