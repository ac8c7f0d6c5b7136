#include "sim/csl/code/optimise.h"

#include <algorithm>
#include <optional>

#include "sim/csl/code/postorder.h"
#include "sim/csl/limits.h"

namespace tickmesh::csl::code {
namespace {

// A larger frame stays out of its callers, which may be recursive.
constexpr std::uint32_t max_inlined_frame = 64;
constexpr int max_rounds = 12;

void clean(Function& function) {
  simplify_flow(function);
  for (int round = 0; round < max_rounds; ++round) {
    bool changed = propagate(function);
    changed = remove_dead_code(function) || changed;
    if (!simplify_flow(function) && !changed) break;
  }
}

std::optional<std::size_t> direct_callee(const Instruction& instruction, std::size_t function_count) {
  if (instruction.op != sim::Op::call || !instruction.inputs[0].is_constant()) return std::nullopt;
  const auto callee = static_cast<std::size_t>(instruction.inputs[0].imm);
  return callee < function_count ? std::optional(callee) : std::nullopt;
}

// The functions that can run. Callees come before their callers, except in a cycle.
std::vector<std::size_t> callees_first(std::span<const Function> functions) {
  std::vector<std::size_t> entries;
  for (std::size_t id = 0; id < functions.size(); ++id) {
    if (functions[id].is_entry) entries.push_back(id);
  }
  return postorder<std::size_t>(functions.size(), entries, [&](std::size_t id, auto visit) {
    for (const Block& block : functions[id].blocks) {
      for (const Instruction& instruction : block.code) {
        if (const auto callee = direct_callee(instruction, functions.size())) visit(*callee);
      }
    }
  });
}

// Replaces the call at this place with a copy of `callee`, whose stack memory goes `frame_offset` into the caller's.
void expand_call(Function& caller, BlockId block, std::size_t position, const Function& callee,
                 std::uint32_t frame_offset) {
  const Reg first_register = caller.register_count;
  const auto renumber = [&](Reg& reg) { reg += reg != 0 ? first_register : 0; };
  const auto after = static_cast<BlockId>(caller.blocks.size());
  const BlockId entry = after + 1;
  caller.register_count += callee.register_count;
  caller.frame_bytes = std::max(caller.frame_bytes, frame_offset + callee.frame_bytes);

  Block& before = caller.blocks[block];
  const Instruction call = before.code[position];
  const auto rest = before.code.begin() + static_cast<std::ptrdiff_t>(position) + 1;
  Block remainder{{std::make_move_iterator(rest), std::make_move_iterator(before.code.end())}, before.exit};
  before.code.resize(position);
  for (Reg argument = 1; argument <= callee.argument_count; ++argument) {
    before.code.push_back(
        {.result = first_register + argument, .inputs = {call.inputs[argument]}, .where = call.where});
  }
  before.exit = {.kind = Exit::Kind::jump, .taken = entry, .where = call.where};
  caller.blocks.push_back(std::move(remainder));

  // Time spent in our libraries is shown at the user's call.
  const auto relocate = [&](Location& where) {
    if (where.source == nullptr || where.source->is_library) where = call.where;
  };
  for (Block copy : callee.blocks) {
    for_each_input(copy, [&](Operand& input) { renumber(input.reg); });
    for_each_successor(copy.exit, [&](BlockId& to) { to += entry; });
    for (Instruction& instruction : copy.code) {
      renumber(instruction.result);
      relocate(instruction.where);
      if (instruction.op == sim::Op::frame_address) instruction.detail += frame_offset;
    }
    relocate(copy.exit.where);
    if (copy.exit.kind == Exit::Kind::ret) {
      if (call.result != 0)
        copy.code.push_back({.result = call.result, .inputs = {copy.exit.value}, .where = call.where});
      copy.exit = {.kind = Exit::Kind::jump, .taken = after, .where = copy.exit.where};
    }
    caller.blocks.push_back(std::move(copy));
  }
}

bool expand_small_calls(Function& caller, std::span<const Function> functions, const std::vector<bool>& is_small) {
  const std::uint32_t own_frame = caller.frame_bytes;
  const auto own_blocks = static_cast<BlockId>(caller.blocks.size());
  for (BlockId block = 0; block < own_blocks; ++block) {
    // Backwards, because expanding a call moves what follows it to another block.
    for (std::size_t position = caller.blocks[block].code.size(); position-- > 0;) {
      const Instruction& call = caller.blocks[block].code[position];
      const auto callee = direct_callee(call, functions.size());
      if (!callee || !is_small[*callee] || functions[*callee].argument_count + 1 != call.inputs.size()) continue;
      if (caller.register_count < limits::instructions)
        expand_call(caller, block, position, functions[*callee], own_frame);
    }
  }
  return caller.blocks.size() != own_blocks;
}

}  // namespace

void optimise(std::span<Function> functions, std::size_t max_inlined_instructions) {
  std::vector<bool> is_small(functions.size());
  for (const std::size_t id : callees_first(functions)) {
    Function& function = functions[id];
    clean(function);
    if (expand_small_calls(function, functions, is_small)) clean(function);
    is_small[id] = !function.never_inline && function.frame_bytes <= max_inlined_frame &&
                   function.instruction_count() <= max_inlined_instructions;
  }
  std::vector<bool> is_used(functions.size());
  for (const std::size_t id : callees_first(functions)) is_used[id] = true;
  for (std::size_t id = 0; id < functions.size(); ++id) {
    // Pointers hold functions' numbers, so an unused one keeps its place.
    if (!is_used[id]) functions[id].blocks.assign(1, {});
    if (rotate_loops(functions[id])) clean(functions[id]);
  }
}

}  // namespace tickmesh::csl::code
