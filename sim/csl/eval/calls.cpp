// Calls: interpreted at compile time, expanded in place, or compiled.
//
// A compiled function takes each run-time argument in a register, an array or struct as its address. To return one of
// those, it takes the address of the result before them.
#include <algorithm>

#include "sim/csl/builtins/builtin.h"
#include "sim/csl/eval/evaluator.h"
#include "sim/csl/lower/convert.h"

namespace tickmesh::csl {
namespace {

using code::Operand;

constexpr std::size_t max_remembered_calls = 4096;
constexpr std::size_t max_misses = 2 * max_remembered_calls;
constexpr std::uint64_t max_remembered_leaves = 256;
constexpr std::size_t max_listed_callers = 8;
constexpr unsigned wavelet_bits = 32;

[[noreturn]] void refuse_count(const std::string& name, std::size_t wanted, const Node& call) {
  throw Problem("'{}' takes {} argument{}, not {}", name, wanted, wanted == 1 ? "" : "s", call.children.size() - 1);
}

bool is_small(const Value& value) { return value.type->leaves <= max_remembered_leaves; }

bool is_passed(const Value& argument) { return !argument.is_known(); }

// A DSD over an array parameter means the caller's array, and may outlive the call. `parameter` may be unknown.
Value as_argument(Emitter& emitter, const Value& value, const Declaration* parameter) {
  const bool is_base = parameter != nullptr && parameter->is_in_descriptor && value.is(TypeKind::array);
  return is_base ? value : emitter.pass(value);
}

const Type& function_type(const Value& callee) {
  const Type& type = callee.type->points_to(TypeKind::function) ? *callee.type->element : *callee.type;
  if (!type.is(TypeKind::function)) throw Problem("a '{}' cannot be called", type);
  if (type.is_task) throw Problem("a task cannot be called; bind it to an id and @activate that");
  return type;
}

}  // namespace

std::vector<Location> Evaluator::callers() const {
  std::vector<Location> sites;
  for (const Frame* frame = frame_; frame != nullptr && sites.size() < max_listed_callers; frame = frame->caller) {
    if (frame->site.source != nullptr) sites.push_back(frame->site);
  }
  if (instance_ != nullptr) sites.insert(sites.end(), instance_->callers.begin(), instance_->callers.end());
  sites.resize(std::min(sites.size(), max_listed_callers));
  return sites;
}

const Type* Evaluator::signature(const Declaration& function) {
  if (function.is_generic) return types.generic_function;
  std::vector<Field> parameters;
  parameters.reserve(function.parameters.size());
  for (const Declaration* parameter : function.parameters) parameters.push_back({"", evaluate_type(*parameter->type)});
  return types.intern({.kind = TypeKind::function,
                       .element = evaluate_type(*function.type),
                       .is_task = function.kind == DeclarationKind::task,
                       .fields = std::move(parameters)});
}

Value Evaluator::call(const Node& node) {
  const Value callee = evaluate(node[0]);
  const Type& type = function_type(callee);
  std::vector<Value> arguments;
  arguments.reserve(node.children.size() - 1);
  if (&type == types.generic_function) {
    if (callee.referent == nullptr) throw Problem("a generic function can only be called by name");
    const Type* result = bind_generic(callee.as_callable(), node, arguments);
    return invoke(callee.as_callable(), std::move(arguments), result, node);
  }
  if (type.count != node.children.size() - 1) {
    refuse_count(callee.referent != nullptr ? callee.as_callable().name() : type.name(), type.count, node);
  }
  for (std::size_t i = 0; i < type.count; ++i) {
    const Declaration* parameter =
        callee.referent != nullptr ? callee.as_callable().declaration->parameters[i] : nullptr;
    arguments.push_back(as_argument(emitter, evaluate_as(node[i + 1], type.fields[i].type), parameter));
  }
  return call(callee, std::move(arguments), node);
}

Value Evaluator::call(const Value& callee, std::vector<Value> arguments, const Node& site) {
  const Type* result = function_type(callee).element;
  if (callee.referent != nullptr) return invoke(callee.as_callable(), std::move(arguments), result, site);
  if (result->comptime_only) throw Problem("a function that gives a '{}' can only be called by name", *result);
  return emit_call(emitter.operand(callee), arguments, result);
}

// Evaluates the arguments in turn, since each may decide the types after it, and gives the type of the result.
const Type* Evaluator::bind_generic(Callable& callable, const Node& site, std::vector<Value>& arguments) {
  const Declaration& function = *callable.declaration;
  if (function.parameters.size() != site.children.size() - 1)
    refuse_count(callable.name(), function.parameters.size(), site);
  Frame frame(*callable.module, function, frame_, site.where);
  const auto type_in_callee = [&](const Node& expression) {
    const Scoped in_frame(frame_, &frame);
    return evaluate_type(expression);
  };
  for (const Declaration* parameter : function.parameters) {
    const Node& argument = site[arguments.size() + 1];
    const Type* type = parameter->type != nullptr ? type_in_callee(*parameter->type) : nullptr;
    arguments.push_back(parameter->is_comptime ? evaluate_comptime(argument, type)
                        : type != nullptr      ? evaluate_as(argument, type)
                                               : require_value(evaluate(argument)));
    arguments.back() = as_argument(emitter, arguments.back(), parameter);
    frame.slot(parameter->slot) = {arguments.back()};
  }
  return type_in_callee(*function.type);
}

Value Evaluator::invoke(Callable& callable, std::vector<Value> arguments, const Type* result, const Node& site) {
  const Declaration& function = *callable.declaration;
  if (emitter.builder == nullptr) return interpret(callable, std::move(arguments), result, site);
  const bool is_mixed =
      std::ranges::any_of(arguments, [](const Value& a) { return a.type->comptime_only && !a.is_known(); });
  const bool is_known = std::ranges::all_of(arguments, &Value::is_known);
  if (function.is_inline || is_mixed || (result->comptime_only && !is_known))
    return emitter.pass(expand(callable, arguments, result, site.where));
  if (result->comptime_only) {
    const InPhase pure(*this, Phase::pure);
    return interpret(callable, std::move(arguments), result, site);
  }
  Instance instance{&callable, arguments, result, Instance::Entry::call, callers()};
  instance.callers.insert(instance.callers.begin(), site.where);
  std::vector<Value> passed;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (function.parameters[i]->is_comptime || arguments[i].type->comptime_only) continue;
    passed.push_back(arguments[i]);
    instance.arguments[i] = Value::in_register(arguments[i].type, 0);
  }
  return emit_call(Operand::constant(emitter.linker != nullptr ? emitter.linker->number_of(std::move(instance)) : 0),
                   passed, result);
}

// A wafer's layout calls the same few functions with the same few arguments, so it remembers what they gave.
Value Evaluator::interpret(Callable& callable, std::vector<Value> arguments, const Type* result, const Node& site) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].is_known()) continue;
    throw Problem("'{}' runs at compile time here, so its argument {} must be known then", callable.name(), i + 1);
  }
  const bool can_remember =
      phase_ == Phase::layout && callable.misses < max_misses && std::ranges::all_of(arguments, is_small);
  if (can_remember) {
    if (const auto known = callable.results.find(arguments); known != callable.results.end()) {
      callable.misses = 0;
      return known->second;
    }
    ++callable.misses;
  }
  const std::uint64_t effects = emitter.effects;
  Value value = expand(callable, arguments, result, site.where);
  if (can_remember && effects == emitter.effects && callable.results.size() < max_remembered_calls && is_small(value)) {
    callable.results.emplace(std::move(arguments), value);
  }
  return value;
}

Value Evaluator::expand(Callable& callable, std::span<const Value> arguments, const Type* result, Location site) {
  step();
  const Declaration& function = *callable.declaration;
  Frame frame(*callable.module, function, frame_, site);
  frame.builder = emitter.builder;
  frame.result = result;
  for (std::size_t i = 0; i < arguments.size(); ++i) frame.slots[i].value = arguments[i];
  const Scoped in_frame(frame_, &frame);
  Value end = evaluate(*function.value, types.nothing);
  if (end.returns() && result != types.nothing) {
    fail(function.where, Problem("'{}' can reach its end without returning a '{}'", function.name, *result));
  }
  add_edge(frame.returns, std::move(end));
  return join(frame.returns, result);
}

Value Evaluator::emit_call(Operand function, std::span<const Value> arguments, const Type* result) {
  code::Builder& code = emitter.code();
  const Address storage = result->is_aggregate() ? emitter.allocate(result) : Address{};
  std::vector<Operand> inputs{function};
  if (result->is_aggregate()) inputs.push_back({storage.base});
  for (const Value& argument : arguments) {
    const Type* type = argument.type;
    inputs.push_back(emitter.operand(
        type->is_aggregate() ? emitter.pointer(types.pointer(type, true), type, emitter.locate(argument)) : argument));
  }
  if (result->is_scalar()) return emitter.compute(result, sim::Op::call, result->machine, std::move(inputs));
  code.perform(sim::Op::call, sim::Type::u16, std::move(inputs));
  return result->is_aggregate() ? emitter.load(result, storage) : nothing();
}

std::vector<Value> Evaluator::receive_arguments(const Instance& instance, code::Reg first) {
  std::vector<Value> arguments = instance.arguments;
  code::Reg next = first;
  // A wavelet's payload is split evenly, the first argument taking the low bits.
  const bool is_wavelet = instance.entry == Instance::Entry::wavelet;
  const unsigned share = is_wavelet ? wavelet_bits / static_cast<unsigned>(arguments.size()) : wavelet_bits;
  for (unsigned i = 0; i < arguments.size(); ++i) {
    const Type* type = arguments[i].type;
    if (!is_passed(arguments[i])) continue;
    if (instance.entry == Instance::Entry::call) {
      arguments[i] = type->is_aggregate() ? emitter.load(type, {next++}) : Value::in_register(type, next++);
      continue;
    }
    if (!type->is_scalar() || type->width > share) {
      throw Problem("a '{}' does not fit in the {} bits that each argument gets", *type, share);
    }
    arguments[i] = extract_bits(emitter, Value::in_register(types.u32, is_wavelet ? first : next++),
                                is_wavelet ? i * share : 0, type);
  }
  return arguments;
}

code::Function Evaluator::compile_function(const Instance& instance) {
  Callable& callable = *instance.callable;
  const Declaration& function = *callable.declaration;
  const code::Reg first = instance.result->is_aggregate() ? 2 : 1;
  const auto passed = static_cast<code::Reg>(std::ranges::count_if(instance.arguments, is_passed));
  code::Builder builder(callable.name(), instance.entry == Instance::Entry::wavelet ? 1 : first - 1 + passed);
  builder.where = function.where;
  Frame outermost(*callable.module, function, nullptr);
  const Scoped in_frame(frame_, &outermost);
  const Scoped compiling(instance_, &instance);
  const InPhase run_time(*this, Phase::run_time, &builder);
  at(function.where, [&] {
    const Value result = expand(callable, receive_arguments(instance, first), instance.result, {});
    if (result.type->is_aggregate()) emitter.store({1}, result);
    if (result.returns()) builder.ret(result.type->is_scalar() ? emitter.operand(result) : Operand{});
  });
  code::Function compiled = builder.finish();
  compiled.never_inline = function.is_noinline;
  return compiled;
}

void Evaluator::replay(const Tile::StartupCall& call, code::Builder& builder) {
  const Declaration none;
  Frame frame(*call.module, none, nullptr);
  const Scoped in_frame(frame_, &frame);
  const InPhase run_time(*this, Phase::run_time, &builder);
  builder.where = call.node->where;
  at(call.node->where, [&] { replay_builtin(*this, *call.node, call.arguments); });
}

}  // namespace tickmesh::csl
