// Walks the syntax tree once for both compile time and run time: what is known is computed now, and the rest becomes
// code. One Evaluator runs the layout block, and another compiles each image.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/csl/eval/compilation.h"
#include "sim/csl/eval/frame.h"
#include "sim/csl/eval/tile.h"
#include "sim/csl/lower/emitter.h"
#include "sim/csl/values/problem.h"

namespace tickmesh::csl {

enum class Phase : std::uint8_t {
  pure,      // a global's initializer, a type, or a `comptime` expression
  layout,    // the layout block
  setup,     // a top-level comptime block
  run_time,  // a function that is being compiled
};

// What an assignment can change or `&` can point to.
struct Place {
  enum class Kind : std::uint8_t { temporary, constant, cell, in_register, in_memory };

  Kind kind = Kind::temporary;
  const Type* type = nullptr;
  bool is_const = true;
  Value value{};          // a temporary's or a constant's, or the register
  Value* cell = nullptr;  // of a compile-time variable
  Address address{};
  const Type* packed = nullptr;  // for a bit field: the type that is really there, and the field's first bit
  unsigned shift = 0;
};

class Evaluator {
 public:
  // `tile` is null for the layout.
  Evaluator(Compilation& shared, Tile* tile);

  // The entry points, which throw InputError.
  Module& open_root(const File& file, const Value& params, Location imported_at, const Module* importer);
  void run_layout(Module& root);
  // Runs the comptime blocks of the modules imported since the last call, and of those that they import.
  void prepare_modules();
  code::Function compile_function(const Instance& instance);
  void replay(const Tile::StartupCall& call, code::Builder& builder);

  // For builtins. `hint` is the type that the result is about to be coerced to, if any; void discards it.
  Value evaluate(const Node& node, const Type* hint = nullptr);
  Value evaluate_as(const Node& node, const Type* type);
  Value evaluate_comptime(const Node& node, const Type* type = nullptr);
  const Type* evaluate_type(const Node& node);
  const Type* type_of(const Node& node);
  Value member(const Value& object, const Node& node, const std::string& name);
  Place place(const Node& node);
  Value read(const Place& place);
  Value address_of(Place place);
  Value import(const File& file, const Value& params, Location where);
  Value call(const Value& callee, std::vector<Value> arguments, const Node& site);
  Value make_struct(std::vector<Field> fields, std::vector<Value> values);
  // Compile-time loops may go on for as long as they configure PEs.
  void note_progress() { steps_ = 0; }
  void charge(std::uint64_t steps) { steps_ += steps; }

  // Gives a Problem that `action` throws the place `where`.
  template <typename Action>
  auto at(Location where, Action action) {
    try {
      return action();
    } catch (const Problem& problem) {
      fail(where, problem);
    }
  }

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] Module& module() const { return *frame_->module; }
  [[nodiscard]] Tile& tile() const;
  [[nodiscard]] Value nothing() const { return {types.nothing}; }

  Compilation& compilation;
  Types& types;
  Emitter emitter;

 private:
  // Sets the phase for as long as it lives.
  class InPhase {
   public:
    InPhase(Evaluator& evaluator, Phase phase, code::Builder* builder = nullptr)
        : phase_(evaluator.phase_, phase), builder_(evaluator.emitter.builder, builder) {}

   private:
    Scoped<Phase> phase_;
    Scoped<code::Builder*> builder_;
  };

  // evaluator.cpp
  Value evaluate_node(const Node& node, const Type* hint);
  Value dispatch(const Node& node, const Type* hint);
  Value leaf(const Node& node);
  Value binary_operation(const Node& node, const Type* hint);
  Value builtin(const Node& node);
  void step();
  void check_depth() const;
  [[nodiscard]] Phase comptime_phase() const { return phase_ == Phase::run_time ? Phase::pure : phase_; }

  [[noreturn]] void fail(Location where, const Problem& problem) const;

  // modules.cpp
  void open(Module& module, const Value& params);
  void prepare(Module& module);
  void run_block(Module& module, const Declaration& block, Phase phase);
  Global& global(Module& module, std::size_t index);
  Value global_value(Module& module, std::size_t index);
  void define(Module& module, Global& global, const Declaration& declaration);
  Value initial_value(Global& global, const Declaration& declaration, const Type* type);
  Global& definition_of(const std::string& name, const Type* type, bool is_const);
  Global* find_export(Module& module, const std::string& name);
  std::uint32_t alignment_of(const Declaration& declaration);
  static std::size_t member_index(const Module& module, const Node& node, const std::string& name);

  // aggregates.cpp
  Value type_expression(const Node& node);
  const Type* array_type(const Node& node);
  const Type* enum_type(const Node& node);
  Value initializer(const Node& node, const Type* hint);
  Value anonymous_struct(const Node& node, const Type* hint);
  Value tensor_access(const Node& node);
  Integer tensor_index(const Node& node, const Type& pointer, std::span<const Integer> point);

  // places.cpp
  Value local(const Slot& slot);
  Value pointer_to(const Node& node);
  Place place_of_node(const Node& node);
  Place global_place(Module& module, std::size_t index);
  Place field_place(const Node& node, const std::string& name);
  Place element_place(Place array, std::span<const Value> indices, bool is_accessed);
  std::vector<Value> indices(const Node& node);
  Value flatten(const Type& array, std::span<const Value> indices);
  Value access(const Node& node);
  void write(const Place& place, const Value& value);
  Value declare(const Declaration& declaration);
  Slot variable(const Declaration& declaration, const Type* type, const Value& value);
  Value assign(const Node& node);

  // control_flow.cpp
  void add_edge(std::vector<Edge>& edges, Value value);
  Value join(std::vector<Edge>& edges, const Type* hint);
  std::pair<code::BlockId, code::BlockId> fork(const Value& condition);
  Value block(const Node& node, const Type* hint);
  Value if_else(const Node& node, const Type* hint);
  Value logical(const Node& node);
  Value switch_on(const Node& node, const Type* hint);
  std::vector<std::vector<Value>> case_values(const Node& node, const Type* type);
  Value jump(const Node& node);

  // loops.cpp
  bool run_body(const Node& loop, Target& target);
  Value while_loop(const Node& node);
  Value for_loop(const Node& node);
  void unroll(const Node& node, const Value& sequence, Target& target);
  void emit_for(const Node& node, const Place& sequence, Target& target);

  // calls.cpp
  Value call(const Node& node);
  const Type* signature(const Declaration& function);
  const Type* bind_generic(Callable& callable, const Node& site, std::vector<Value>& arguments);
  Value invoke(Callable& callable, std::vector<Value> arguments, const Type* result, const Node& site);
  Value interpret(Callable& callable, std::vector<Value> arguments, const Type* result, const Node& site);
  Value expand(Callable& callable, std::span<const Value> arguments, const Type* result, Location site);
  Value emit_call(code::Operand function, std::span<const Value> arguments, const Type* result);
  std::vector<Value> receive_arguments(const Instance& instance, code::Reg first);
  [[nodiscard]] std::vector<Location> callers() const;

  Tile* tile_;
  Module root_;
  std::size_t module_count_ = 0;
  bool has_new_modules_ = false;
  Frame* frame_ = nullptr;
  const Instance* instance_ = nullptr;  // the function being compiled
  Phase phase_ = Phase::pure;
  int depth_ = 0;
  int branch_depth_ = 0;  // how many run-time conditions the code here depends on
  std::uint64_t steps_ = 0;
  std::uint64_t step_limit_;
};

}  // namespace tickmesh::csl
