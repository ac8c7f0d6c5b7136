// The evaluator's record of one call, block or initializer in progress.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/csl/code/builder.h"
#include "sim/csl/values/module.h"

namespace tickmesh::csl {

// Gives a variable a value until the end of the scope.
template <typename T>
class Scoped {
 public:
  Scoped(T& variable, std::type_identity_t<T> value) : variable_(variable), before_(std::exchange(variable, value)) {}
  ~Scoped() { variable_ = before_; }
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;

 private:
  T& variable_;
  T before_;
};

// A local.
struct Slot {
  enum class Kind : std::uint8_t {
    constant,
    cell,         // a compile-time variable
    in_register,  // a variable; `value` names the register
    in_memory,    // a variable; `value` holds its Address
  };

  Value value{};
  Kind kind = Kind::constant;
  int branch_depth = 0;
  const Type* type = nullptr;  // of a variable, as declared
  bool is_const = false;       // it is in memory only so that it has an address
};

// One way of reaching the end of an expression. Its block stays open until every way is known, and so their type.
struct Edge {
  code::BlockId block = 0;
  Value value;
};

// A loop or labelled block that is being evaluated.
struct Target {
  const Node* node = nullptr;
  const Type* hint = nullptr;
  Target* outer = nullptr;
  std::vector<Edge> breaks{};
  std::vector<Edge> continues{};
};

struct Frame {
  Frame(Module& owner, const Declaration& code, Frame* from, Location called_at = {})
      : module(&owner),
        declaration(&code),
        caller(from),
        site(called_at),
        slots(static_cast<std::size_t>(code.frame_size)) {}

  Slot& slot(int index) { return slots[static_cast<std::size_t>(index)]; }

  Module* module;
  const Declaration* declaration;
  Frame* caller;
  Location site;  // of the call, if it is one
  std::vector<Slot> slots;
  code::Builder* builder = nullptr;  // null unless the function's body becomes code
  const Type* result = nullptr;      // null outside a function
  std::vector<Edge> returns;
  Target* targets = nullptr;
};

}  // namespace tickmesh::csl
