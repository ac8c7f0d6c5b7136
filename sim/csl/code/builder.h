// Appends instructions to a function. A block may be left open and resumed later.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/csl/code/ir.h"

namespace tickmesh::csl::code {

class Builder {
 public:
  Builder(std::string name, Reg argument_count);

  Reg new_register() { return function_.register_count++; }
  BlockId new_block();
  [[nodiscard]] BlockId block() const { return current_; }
  void resume(BlockId block) { current_ = block; }

  // The first gives the result a new register.
  Reg compute(sim::Op op, sim::Type type, std::vector<Operand> inputs, std::int64_t detail = 0);
  void perform(sim::Op op, sim::Type type, std::vector<Operand> inputs, std::int64_t detail = 0);
  void assign(Reg target, Operand value);

  void jump(BlockId to);
  void branch(Operand condition, BlockId taken, BlockId otherwise);
  void ret(Operand value);

  // Stack memory: a register with its address. Releasing gives back all that was taken since a mark, unless kept.
  Reg allocate(std::uint32_t bytes, std::uint32_t alignment);
  [[nodiscard]] std::uint32_t stack_mark() const { return stack_top_; }
  void release_stack(std::uint32_t mark);
  void skip_used_stack() { stack_top_ = std::max(stack_top_, function_.frame_bytes); }
  void keep_stack() { stack_kept_ = stack_top_; }

  Function finish() { return std::move(function_); }

  Location where;  // of what is appended next

 private:
  static constexpr std::uint32_t frame_alignment = 4;

  void grow();
  void append(Instruction instruction);

  Function function_;
  BlockId current_ = 0;
  std::size_t size_ = 0;
  std::uint32_t stack_top_ = 0;
  std::uint32_t stack_kept_ = 0;
};

}  // namespace tickmesh::csl::code
