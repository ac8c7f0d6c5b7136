// Does the shortcut for plain DSD operations give the memory, cycles and faults that the general path gives?
#include <random>

#include <gtest/gtest.h>

#include "tests/sim/pe/kernel.h"

namespace tickmesh::sim::test::plain_vector_test {

// A few operations of one kind, whose operands overlap, share DSRs, and now and then run out of their variable.
Kernel random_kernel(std::mt19937& random) {
  Kernel k;
  const auto below = [&](unsigned count) { return static_cast<int>(random() % count); };
  const std::uint32_t other = k.variable("other", 4 * Kernel::data_words);
  const auto address = [&] { return (below(3) == 0 ? other : k.data) + 4 * (16 + below(3) * below(8)); };
  const auto line = [&] { return memory(address(), below(20), below(4) != 0 ? 1 : below(7) - 2); };
  constexpr int dsrs = 3;
  for (int dsr = 0; dsr < dsrs; ++dsr) {
    k.image.dsr_loads.push_back({{0, dsr}, line().value, below(2) == 0, {}});
    k.emit(Op::load_dsr, dsr);
  }
  const auto operand = [&](bool may_be_scalar) -> VectorOperand {
    const int kind = below(8);
    if (kind == 0 && may_be_scalar) return scalar(0x3b3b3b3b);
    if (kind == 1) return {VectorOperand::Kind::pointer, {0, address()}};
    return kind < 5 ? line() : VectorOperand{VectorOperand::Kind::dsr, {0, below(dsrs)}};
  };

  k.vector(VectorOp::mov32, {memory(other, Kernel::data_words), memory(k.data, Kernel::data_words)});
  const auto op = static_cast<VectorOp>(below(vector_ops.size()));
  for (int count = 0; count < 3; ++count) {
    std::vector<VectorOperand> operands{operand(false), operand(true)};
    if (info(op).source_count() > 1) operands.push_back(operand(true));
    if (info(op).source_count() > 2) operands.push_back(scalar(0x3a3a3a3a));
    k.vector(op, operands);
    k.emit(Op::timestamp, k.stamp);
  }
  k.emit({.op = Op::move, .a = 1, .imm = line().value.imm});
  k.emit({.op = Op::read_element, .type = below(2) == 0 ? Type::i16 : Type::u32, .a = 2, .b = 1, .imm = below(4)});
  k.emit({.op = Op::store, .type = Type::u32, .a = 2, .imm = k.data});
  k.finish_launch();
  return k;
}

struct Result {
  std::string fault;
  std::vector<CounterRead> stamps;
  std::array<std::vector<std::uint8_t>, 2> memory;

  friend bool operator==(const Result&, const Result&) = default;
};

Result result_of(const Kernel& k, const Words& data, bool shortcuts) {
  Options options;
  options.shortcuts = shortcuts;
  options.warn = [](std::string_view) {};
  Rig rig(k.program(), options);
  rig.write(rig.everywhere(Kernel::data_symbol, data.size()), data);
  const std::string fault = rig.fault_of(Kernel::main_symbol);
  return {fault,
          {rig.counter_reads().begin(), rig.counter_reads().end()},
          {rig.read_variable({}, "data"), rig.read_variable({}, "other")}};
}

TEST(PlainVectors, GiveWhatTheGeneralPathGives) {
  constexpr int kernels = 600;
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the same cases on every run
  int faults = 0;
  for (int trial = 0; trial < kernels; ++trial) {
    const Kernel k = random_kernel(random);
    Words data(Kernel::data_words);
    // Small numbers in every format, since which NaN an operation gives is the processor's choice.
    for (std::uint32_t& word : data) word = random() & 0xb3b3b3b3U;
    const Result fast = result_of(k, data, true);
    ASSERT_TRUE(fast == result_of(k, data, false)) << "trial " << trial;
    faults += fast.fault.empty() ? 0 : 1;
  }
  EXPECT_GT(faults, kernels / 20);
  EXPECT_LT(faults, kernels / 2);
}

}  // namespace tickmesh::sim::test::plain_vector_test
