// A recursive-descent parser. parser.cpp reads declarations and statements; parse_expression.cpp reads expressions.
#pragma once

#include <array>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "sim/csl/syntax/ast.h"
#include "sim/csl/syntax/lexer.h"

namespace tickmesh::csl {

class Parser {
 public:
  explicit Parser(File& file);
  void parse_file();

 private:
  // Counts one level of nesting, and forgets the locals declared inside it.
  class Scope {
   public:
    explicit Scope(Parser& parser);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Parser& parser_;
    std::size_t locals_;
  };

  // Tokens
  [[nodiscard]] const Token& token() const { return ahead_[0]; }
  [[nodiscard]] bool at(std::string_view text, std::size_t ahead = 0) const { return ahead_[ahead].text == text; }
  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string name();
  std::string field_name();
  [[noreturn]] static void fail(Location where, std::string_view message);
  [[noreturn]] void expected(std::string_view what) const;
  Node& make(NodeKind kind, Location where, std::initializer_list<const Node*> children = {});

  // Calls `item` for each comma-separated item, up to and including `close`.
  template <typename Item>
  void list(std::string_view close, Item item) {
    while (!accept(close)) {
      item();
      if (!at(close) && !accept(",")) expected("',' or '" + std::string(close) + "'");
    }
  }

  // Declarations
  void top_level();
  Declaration& declare(DeclarationKind kind);
  void add_local(Declaration& local, std::size_t first_rival);
  void add_global(Declaration& global);
  Declaration& variable();
  Declaration& function();
  Declaration& parameter();
  void attributes(Declaration& declaration);
  void captures(Node& node);
  void resolve_globals();

  // Statements
  const Node* statement();
  [[nodiscard]] bool at_label() const;
  [[nodiscard]] bool at_control_flow() const;
  const Node* control_flow(bool is_statement);
  const Node* branch(bool is_statement);
  const Node* block(std::string label = {});
  const Node* if_else(bool is_statement);
  const Node* loop(std::string label, bool is_statement);
  const Node* switch_on();
  const Node* jump();
  const Node* assignment();

  // Expressions
  const Node* expression(int precedence = 0);
  const Node* prefixed();
  const Node* type_expression();
  const Node* suffixed();
  const Node* primary();
  const Node* parenthesized();
  const Node* literal();
  const Node* identifier();
  const Node* builtin();
  const Node* initializer(const Node* type, Location where);
  const Node* tensor_access();
  const Node* conditional_type();
  const Node* function_type();
  const Node* struct_type();
  const Node* enum_type();
  void note_address_taken(const Node& operand);
  void note_in_descriptor(const Node& node);
  void add_field(Node& node);
  void expressions(Node& node, std::string_view close);
  Operator compound_assignment();

  File& file_;
  Lexer lexer_;
  std::array<Token, 3> ahead_;
  Location after_previous_;
  std::vector<Declaration*> locals_;
  std::vector<const Node*> targets_;
  std::size_t block_start_ = 0;  // the first of locals_ that the innermost block declared
  int frame_size_ = 0;
  int depth_ = 0;
  bool saw_import_ = false;
  bool saw_local_ = false;
  bool ended_with_block_ = false;
};

}  // namespace tickmesh::csl
