// A depth-first walk with a stack of its own, since a user's program sets the depth.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace tickmesh::csl::code {

// Of `count` nodes, those that the roots reach, each after those that it leads to. `for_each_next(node, visit)` names
// them.
template <typename Id, typename ForEachNext>
std::vector<Id> postorder(std::size_t count, std::span<const Id> roots, ForEachNext for_each_next) {
  std::vector<Id> order;
  std::vector<bool> seen(count);
  std::vector<std::pair<Id, bool>> stack;  // a node, and whether those that it leads to are done
  for (auto root = roots.rbegin(); root != roots.rend(); ++root) stack.emplace_back(*root, false);
  while (!stack.empty()) {
    const auto [id, is_ready] = stack.back();
    stack.pop_back();
    if (is_ready) order.push_back(id);
    if (seen[id]) continue;
    seen[id] = true;
    stack.emplace_back(id, true);
    for_each_next(id, [&](Id next) { stack.emplace_back(next, false); });
  }
  return order;
}

}  // namespace tickmesh::csl::code
