#include "sim/csl/eval/evaluator.h"

#include <algorithm>

#include "common/spelling.h"
#include "sim/csl/builtins/builtin.h"
#include "sim/csl/limits.h"
#include "sim/csl/lower/convert.h"
#include "sim/csl/lower/operators.h"

namespace tickmesh::csl {
namespace {

[[noreturn]] void refuse_name(const Node& node, const File& file, const Types& types) {
  std::vector<std::string> known = types.names();
  for (const Declaration& declaration : file.declarations) known.push_back(declaration.name);
  known.insert(known.end(), sim::direction_names.begin(), sim::direction_names.end());
  std::erase(known, node.text);
  throw Problem("'{}' is not declared{}", node.text, did_you_mean(node.text, known));
}

}  // namespace

Evaluator::Evaluator(Compilation& shared, Tile* tile)
    : compilation(shared),
      types(shared.types),
      emitter{.types = shared.types, .linker = tile != nullptr ? &tile->linker : nullptr},
      tile_(tile),
      step_limit_(std::max(limits::evaluation_steps, shared.options.max_inlined_iterations)) {}

Tile& Evaluator::tile() const {
  if (tile_ == nullptr) throw Problem("this belongs in a PE's program, not in the layout");
  return *tile_;
}

void Evaluator::fail(Location where, const Problem& problem) const {
  const bool has_place = dynamic_cast<const ImportFailure*>(&problem) != nullptr;
  std::string message =
      has_place ? fmt::format("{}\n  imported from {}", problem.what(), where.position()) : where.error(problem.what());
  for (const Location& caller : callers()) message += fmt::format("\n  called from {}", caller.position());
  const Module* module = frame_ != nullptr ? frame_->module : &root_;
  for (; module->importer != nullptr; module = module->importer) {
    const std::string how = module == &root_
                                ? fmt::format("given to PE {} at", compilation.layout.codes[tile_->code_number].first)
                                : "imported from";
    message += fmt::format("\n  {} {}", how, module->imported_at.position());
  }
  throw InputError("{}", message);
}

void Evaluator::step() {
  steps_ += 1 + Parts::take_steps();
  if (steps_ <= step_limit_) return;
  throw Problem(
      "compile-time evaluation took more than {} loop iterations and calls; if it does end, raise the limit "
      "with --max-inlined-iterations",
      step_limit_);
}

Value Evaluator::evaluate(const Node& node, const Type* hint) {
  // Most of what a layout evaluates is one of these, and they cannot fail.
  if (node.kind == NodeKind::integer) return {types.comptime_int, node.integer};
  if (node.kind == NodeKind::local) {
    if (const Slot& slot = frame_->slot(node.index); slot.kind <= Slot::Kind::cell) return slot.value;
  } else if (node.kind == NodeKind::global) {
    const Global& known = frame_->module->globals[static_cast<std::size_t>(node.index)];
    if (known.is_const && known.state == Global::State::ready) return known.value;
  }
  return evaluate_node(node, hint);
}

void Evaluator::check_depth() const {
  if (depth_ > limits::evaluation_depth) {
    throw Problem("expressions and compile-time calls are nested more than {} deep", limits::evaluation_depth);
  }
}

Value Evaluator::evaluate_node(const Node& node, const Type* hint) {
  const Scoped deeper(depth_, depth_ + 1);
  return at(node.where, [&] {
    check_depth();
    code::Builder* builder = emitter.builder;
    if (builder == nullptr) return dispatch(node, hint);
    // Code from our libraries is shown at the user's call.
    const bool is_hidden = node.where.source->is_library && !builder->where.source->is_library;
    const Scoped here(builder->where, is_hidden ? builder->where : node.where);
    return dispatch(node, hint);
  });
}

Value Evaluator::dispatch(const Node& node, const Type* hint) {
  switch (node.kind) {
    case NodeKind::real: return Value::of_float(types.comptime_float, node.real);
    case NodeKind::string:
    case NodeKind::predefined: return leaf(node);
    case NodeKind::local: return local(frame_->slot(node.index));
    case NodeKind::global: return global_value(module(), static_cast<std::size_t>(node.index));
    case NodeKind::unary: return unary(emitter, node.op, evaluate(node[0], hint == types.nothing ? nullptr : hint));
    case NodeKind::binary: return binary_operation(node, hint);
    case NodeKind::logical: return logical(node);
    case NodeKind::address_of: return pointer_to(node[0]);
    case NodeKind::member: return member(evaluate(node[0]), node, node.text);
    case NodeKind::dereference:
    case NodeKind::subscript: return access(node);
    case NodeKind::call: return call(node);
    case NodeKind::builtin: return builtin(node);
    case NodeKind::initializer: return initializer(node, hint);
    case NodeKind::tensor_access: return tensor_access(node);
    case NodeKind::comptime: {
      const InPhase comptime(*this, comptime_phase());
      return require_known(evaluate(node[0], hint));
    }
    case NodeKind::block: return block(node, hint);
    case NodeKind::declaration: return declare(*node.declared[0]);
    case NodeKind::assignment: return assign(node);
    case NodeKind::if_else: return if_else(node, hint);
    case NodeKind::while_loop: return while_loop(node);
    case NodeKind::for_loop: return for_loop(node);
    case NodeKind::switch_on: return switch_on(node, hint);
    case NodeKind::break_out:
    case NodeKind::continue_loop:
    case NodeKind::return_from: return jump(node);
    default: return type_expression(node);
  }
}

Value Evaluator::evaluate_as(const Node& node, const Type* type) {
  Value value = evaluate(node, type);
  if (value.type == type) return value;
  return at(node.where, [&] { return coerce(emitter, value, type); });
}

Value Evaluator::evaluate_comptime(const Node& node, const Type* type) {
  const InPhase comptime(*this, comptime_phase());
  Value value = evaluate(node, type);
  at(node.where, [&] {
    require_known(require_value(value));
    if (type != nullptr && value.type != type) value = coerce(emitter, value, type);
  });
  return value;
}

const Type* Evaluator::evaluate_type(const Node& node) { return evaluate_comptime(node, types.type).as_type(); }

// Compiles the expression into a function that is thrown away.
const Type* Evaluator::type_of(const Node& node) {
  if (node.kind == NodeKind::local) {
    const Slot& slot = frame_->slot(node.index);
    return slot.kind == Slot::Kind::in_memory ? slot.type : slot.value.type;
  }
  code::Builder scratch("@type_of", 0);
  scratch.where = node.where;
  const InPhase dry(*this, Phase::run_time, &scratch);
  const Scoped unlinked(emitter.linker, nullptr);
  const Scoped diverted(frame_->builder, &scratch);
  const Scoped no_function(frame_->result, nullptr);
  const Scoped no_targets(frame_->targets, nullptr);
  return require_value(evaluate(node)).type;
}

Value Evaluator::leaf(const Node& node) {
  if (node.seen != nullptr) return compilation.leaves[node.found];
  Value value;
  const auto* direction = std::ranges::find(sim::direction_names, node.text);
  if (node.kind == NodeKind::string) {
    value = compilation.text(node.text);
  } else if (node.text == "true" || node.text == "false") {
    value = {types.boolean, node.text == "true" ? 1 : 0};
  } else if (direction != sim::direction_names.end()) {
    value = {types.direction, direction - sim::direction_names.begin()};
  } else if (const Type* type = types.find(node.text)) {
    value = {types.type, 0, type};
  } else {
    refuse_name(node, *module().file, types);
  }
  node.seen = &compilation;
  node.found = compilation.leaves.size();
  compilation.leaves.push_back(value);
  return value;
}

Value Evaluator::binary_operation(const Node& node, const Type* hint) {
  const Type* wanted = is_comparison(node.op) || hint == types.nothing ? nullptr : hint;
  // A quotient may fit a narrow type that its operands do not.
  const bool divides =
      node.op == Operator::divide || node.op == Operator::remainder || node.op == Operator::shift_right;
  if (divides && wanted != nullptr && wanted->is(TypeKind::integer) && wanted->width < 16) wanted = nullptr;
  Value left = evaluate(node[0], wanted);
  const Value right = evaluate(node[1], is_shift(node.op) ? types.u16 : left.type->comptime_only ? wanted : left.type);
  // In `1 << n`, the literal takes the type that the result needs.
  if (is_shift(node.op) && left.is(TypeKind::comptime_int) && wanted != nullptr && wanted->is(TypeKind::integer)) {
    const auto loses_nothing = [&] {
      return right.is(TypeKind::integer) && wanted->holds_all_of(*right.type) && wanted->holds(left.bits) &&
             wanted->holds(binary(emitter, node.op, left, right).bits);
    };
    if (!right.is_known() || loses_nothing()) left = coerce(emitter, left, wanted);
  }
  return binary(emitter, node.op, left, right);
}

Value Evaluator::builtin(const Node& node) {
  if (node.seen == nullptr) node.seen = &find_builtin(node);
  return run_builtin(*static_cast<const Builtin*>(node.seen), *this, node);
}

}  // namespace tickmesh::csl
