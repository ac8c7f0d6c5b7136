#include <algorithm>
#include <optional>

#include "sim/csl/code/optimise.h"
#include "sim/csl/code/postorder.h"

namespace tickmesh::csl::code {
namespace {

constexpr std::size_t max_repeated_test = 6;
constexpr int max_hops = 16;

// The constant that the block's last instruction leaves in `reg`, if it does.
std::optional<std::int64_t> final_constant(const Block& block, Reg reg) {
  if (block.code.empty()) return std::nullopt;
  const Instruction& last = block.code.back();
  if (last.op != sim::Op::move || last.result != reg || !last.inputs[0].is_constant()) return std::nullopt;
  return last.inputs[0].imm;
}

bool shorten_exit(Block& block, const std::vector<Block>& blocks) {
  Exit& exit = block.exit;
  bool changed = false;
  for_each_successor(exit, [&](BlockId& to) {
    for (int hop = 0; hop < max_hops; ++hop) {
      const Block& next = blocks[to];
      if (!next.code.empty() || next.exit.kind != Exit::Kind::jump || next.exit.taken == to) break;
      to = next.exit.taken;
      changed = true;
    }
  });
  if (exit.kind == Exit::Kind::branch && (exit.value.is_constant() || exit.taken == exit.otherwise)) {
    exit = {.kind = Exit::Kind::jump, .taken = exit.value.imm != 0 ? exit.taken : exit.otherwise, .where = exit.where};
    return true;
  }
  if (exit.kind != Exit::Kind::jump || !blocks[exit.taken].code.empty()) return changed;

  // The block jumps to a bare return or branch, as `and` and `or` leave behind.
  const Exit next = blocks[exit.taken].exit;
  if (next.kind != Exit::Kind::ret && next.kind != Exit::Kind::branch) return changed;
  exit = next;
  if (const auto constant = final_constant(block, next.value.reg)) exit.value = Operand::constant(*constant);
  return true;
}

bool join_runs(Function& function) {
  const std::vector<std::uint32_t> predecessors = count_predecessors(function);
  bool changed = false;
  for (Block& block : function.blocks) {
    while (block.exit.kind == Exit::Kind::jump && predecessors[block.exit.taken] == 1) {
      Block& next = function.blocks[block.exit.taken];
      if (&next == &block) break;
      std::ranges::move(next.code, std::back_inserter(block.code));
      block.exit = next.exit;
      next = {};
      changed = true;
    }
  }
  return changed;
}

// Reverse postorder, which puts a branch's taken side first and a loop's exit after its body.
void order_blocks(Function& function) {
  const std::vector<BlockId> order =
      postorder<BlockId>(function.blocks.size(), std::array{BlockId{0}},
                         [&](BlockId id, auto visit) { for_each_successor(function.blocks[id].exit, visit); });
  std::vector<BlockId> place(function.blocks.size());
  std::vector<Block> ordered;
  ordered.reserve(order.size());
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    place[*id] = static_cast<BlockId>(ordered.size());
    ordered.push_back(std::move(function.blocks[*id]));
  }
  for (Block& block : ordered) for_each_successor(block.exit, [&](BlockId& to) { to = place[to]; });
  function.blocks = std::move(ordered);
}

}  // namespace

bool simplify_flow(Function& function) {
  bool changed = false;
  for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
    changed = shorten_exit(*block, function.blocks) || changed;
  }
  order_blocks(function);
  if (!join_runs(function)) return changed;
  order_blocks(function);
  return true;
}

bool rotate_loops(Function& function) {
  bool changed = false;
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    Block& foot = function.blocks[id];
    if (foot.exit.kind != Exit::Kind::jump || foot.exit.taken >= id) continue;
    const Block& head = function.blocks[foot.exit.taken];
    if (head.exit.kind != Exit::Kind::branch || head.code.size() > max_repeated_test) continue;
    std::ranges::copy(head.code, std::back_inserter(foot.code));
    foot.exit = head.exit;
    changed = true;
  }
  return changed;
}

}  // namespace tickmesh::csl::code
