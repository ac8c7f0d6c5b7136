// The syntax tree. Names and labels are resolved by the parser, so evaluation never looks up a string.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/csl/syntax/lexer.h"
#include "sim/csl/syntax/source.h"

namespace tickmesh::csl {

// Each comment lists the node's children; those in brackets may be null.
enum class NodeKind : std::uint8_t {
  integer,
  real,
  string,
  local,          // `index` is its slot in the frame
  global,         // `index` is its place in File::globals
  predefined,     // any other name: a primitive type, a direction, or a mistake
  unary,          // operand
  binary,         // left, right
  logical,        // left, right
  address_of,     // operand
  dereference,    // pointer
  member,         // object
  subscript,      // object, indices...
  call,           // callee, arguments...
  builtin,        // arguments...
  initializer,    // [type], values...; `names` is empty for a tuple or an array
  tensor_access,  // subscript, extents...; declares the induction variables
  array_type,     // element, dimensions...
  pointer_type,   // pointee
  function_type,  // result, parameters...
  struct_type,    // field types...
  enum_type,      // base, [values]...
  comptime,       // expression
  block,          // statements...
  declaration,
  assignment,   // target, value
  if_else,      // condition, then, [else]
  while_loop,   // condition, body, [step]
  for_loop,     // sequence, body; declares the element and perhaps its index
  switch_on,    // subject, cases...
  switch_case,  // body, values... (none for `else`)
  break_out,    // [value]
  continue_loop,
  return_from,  // [value]
};

enum class Operator : std::uint8_t {
  none,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  logical_and,
  logical_or,
  negate,
  bit_not,
  logical_not,
};

struct Declaration;

struct Node {
  NodeKind kind{};
  Operator op = Operator::none;
  bool is_const = false;   // pointer types
  bool is_many = false;    // pointer types
  bool is_task = false;    // function types
  bool is_packed = false;  // struct types
  bool is_union = false;   // struct types
  bool is_inline = false;  // loops
  bool is_closed = false;  // made of literals and global names only, so one module always gives it the same value
  int index = 0;           // of a name; for a closed initializer, its place in the module's cache
  std::vector<const Node*> children;

  // What the last evaluation of this node looked up, and for which type or file.
  mutable const void* seen = nullptr;
  mutable std::size_t found = 0;

  Integer integer = 0;
  double real = 0;
  const Node* target = nullptr;  // the loop or block that a break or continue leaves
  std::vector<const Declaration*> declared;
  std::string text;  // a name, a label or a string's bytes
  std::vector<std::string> names;
  Location where;

  [[nodiscard]] const Node& operator[](std::size_t child) const { return *children[child]; }

  [[nodiscard]] bool is_field_builtin() const {
    return kind == NodeKind::builtin && text == "@field" && children.size() == 2;
  }
  // The local that this is, or is a field or an element of; or null.
  [[nodiscard]] const Node* root_local() const {
    const Node* root = this;
    while (root->kind == NodeKind::member || root->kind == NodeKind::subscript || root->is_field_builtin()) {
      root = root->children[0];
    }
    return root->kind == NodeKind::local ? root : nullptr;
  }
};

enum class DeclarationKind : std::uint8_t { constant, variable, param, function, task, comptime_block, layout_block };
enum class Linkage : std::uint8_t { internal, exported, external };

struct Declaration {
  DeclarationKind kind = DeclarationKind::constant;
  Linkage linkage = Linkage::internal;
  bool is_comptime = false;
  bool is_inline = false;
  bool is_noinline = false;
  bool is_generic = false;          // its signature depends on its arguments
  bool imports = false;             // its initializer holds an @import_module
  bool address_taken = false;       // &name
  bool part_address_taken = false;  // &name.field or &name[i]
  bool is_in_descriptor = false;    // a DSD may be made over it
  int slot = 0;                     // of a local
  int frame_size = 0;               // of a global: the slots that its locals need
  std::string name;
  Location where;
  const Node* type = nullptr;   // a function's result; null if inferred or `anytype`
  const Node* value = nullptr;  // the initializer or body
  const Node* alignment = nullptr;
  const Node* link_name = nullptr;
  std::vector<const Declaration*> parameters;

  [[nodiscard]] bool is_callable() const { return kind == DeclarationKind::function || kind == DeclarationKind::task; }
};

struct File {
  Source source;
  std::vector<const Declaration*> globals;
  std::unordered_map<std::string, int> global_index;
  std::vector<const Declaration*> comptime_blocks;
  const Declaration* layout = nullptr;
  int closed_initializers = 0;

  std::deque<Node> nodes;
  std::deque<Declaration> declarations;
};

std::string_view spelling(Operator op);

}  // namespace tickmesh::csl
