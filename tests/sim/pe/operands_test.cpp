// Does the vector engine take every mix of memory, fabric, FIFO and scalar operands?
#include <gmock/gmock.h>

#include "sim/pe/loaded_image.h"
#include "tests/sim/pe/kernel.h"

namespace tickmesh::sim::test::operands_test {

using testing::ElementsAre;

TEST(Operands, PackedWaveletsCarryTwoElementsAndAnOddOneAlone) {
  Kernel k;
  k.vector(VectorOp::mov16, {fabout(3, Kernel::loop, 5, Descriptor::packed), memory(k.data, 5)});
  k.vector(VectorOp::mov32, {memory(k.data, 3), fabin(Kernel::loop, 3)});
  k.finish_launch();
  EXPECT_THAT(k.run({0x20001, 0x40003, 0x60005}, 3), ElementsAre(0x20001, 0x40003, 0x5));
}

TEST(Operands, AnIndexFillsAWaveletsUpperHalfAndOffsetsMemory) {
  Kernel k;
  k.vector(VectorOp::mov16,
           {fabout(3, Kernel::loop, 1, Descriptor::indexed), memory(k.data, 1, 1, Descriptor::indexed)});
  k.image.vector_calls.back().index.imm = 3;
  k.vector(VectorOp::mov32, {memory(k.data, 1), fabin(Kernel::loop, 1)});
  k.finish_launch();
  EXPECT_THAT(k.run({0, 0x00770000}, 1), ElementsAre(0x00030077));
}

TEST(Operands, AFabricOutputSendsAllOfItsSourceWhateverItsOwnExtent) {
  Kernel k;
  k.vector(VectorOp::mov32, {fabout(3, Kernel::loop, 1), memory(k.data, 2)});
  k.vector(VectorOp::mov32, {memory(k.data + 8, 2), fabin(Kernel::loop, 2)});
  k.finish_launch();
  EXPECT_THAT(k.run({5, 6}, 4), ElementsAre(5, 6, 5, 6));
}

TEST(Operands, AFabricOutputCanZeroItsSource) {
  Kernel k;
  k.vector(VectorOp::mov32, {fabout(3, Kernel::loop, 2, Descriptor::zero_second_source), memory(k.data, 2)});
  k.vector(VectorOp::mov32, {memory(k.data + 8, 2), fabin(Kernel::loop, 2)});
  k.finish_launch();
  EXPECT_THAT(k.run({5, 6}, 4), ElementsAre(0, 0, 5, 6));
}

TEST(Operands, AControlWaveletEndsAnOperationThatAsksForThat) {
  Kernel k;
  AsyncOptions options = then_activate(8);
  options.ends_on_control = true;
  options.on_control = {TaskAction::Kind::activate, {0, 9}};
  k.vector(VectorOp::mov32, {memory(k.data + 4, 10), fabin(Kernel::loop, 10)}, options);
  k.vector(VectorOp::mov32, {fabout(3, Kernel::loop, 2), scalar(1)});
  k.vector(VectorOp::mov32, {fabout(3, Kernel::loop, 1, Descriptor::control), scalar(2)});
  k.finish_launch();
  for (const unsigned id : {8, 9}) {
    k.task(Task::Kind::local, id);
    k.vector(VectorOp::mov32, {memory(k.data, 1), scalar(id)});
    k.emit(Op::ret);
  }
  EXPECT_THAT(k.run({}, 4), ElementsAre(9, 1, 1, 0));
}

TEST(Operands, AFifoBuffersBetweenTwoMicrothreads) {
  Kernel k;
  k.image.fifos.push_back({k.variable("ring", 12), 12});
  k.vector(VectorOp::mov32, {fifo(0), fabin(Kernel::loop, 20)}, in_background());
  k.vector(VectorOp::mov32, {memory(k.data + 80, 20), fifo(0)}, in_background());
  k.vector(VectorOp::mov32, {fabout(3, Kernel::loop, 20), memory(k.data, 20)});
  k.finish_launch();
  const Words words = k.run(counting(20, 100), 40);
  EXPECT_EQ(Words(words.begin() + 20, words.end()), counting(20, 100));
}

TEST(Operands, AnEmptyFifoEndsASynchronousReadAndItsNextPushActivatesATask) {
  Kernel k;
  k.image.fifos.push_back({k.variable("ring", 12), 12, 8});
  k.vector(VectorOp::mov32, {memory(k.data + 4, 1), fifo(0)}, {}, 1);
  k.emit({.op = Op::store, .type = Type::u32, .a = 1, .imm = k.data});
  k.vector(VectorOp::mov32, {fifo(0), scalar(42)});
  k.finish_launch();
  k.task(Task::Kind::local, 8);
  k.vector(VectorOp::mov32, {memory(k.data + 4, 1), fifo(0)});
  k.emit(Op::ret);
  EXPECT_THAT(k.run({7, 7}, 2), ElementsAre(0, 42));
}

TEST(Operands, ADsrThatSavesItsAddressGoesOnWhereItStopped) {
  Kernel k;
  k.image.dsr_loads.push_back({{0, 3}, memory(k.data, 2).value, true, {}});
  k.emit(Op::load_dsr, 0);
  for (const int value : {1, 2}) k.vector(VectorOp::mov32, {{VectorOperand::Kind::dsr, {0, 3}}, scalar(value)});
  k.finish_launch();
  EXPECT_THAT(k.run({}, 5), ElementsAre(1, 1, 2, 2, 0));
}

TEST(Operands, AnOperationThatAFifoEndsKeepsItsPlaceAndSparesItsScalar) {
  Kernel k;
  k.image.fifos.push_back({k.variable("ring", 12), 12});
  k.image.dsr_loads.push_back({{0, 3}, memory(k.data, 4).value, true, {}});
  k.emit(Op::load_dsr, 0);
  for (const int value : {1, 2}) {
    k.vector(VectorOp::mov32, {fifo(0), scalar(value)});
    k.vector(VectorOp::mov32, {{VectorOperand::Kind::dsr, {0, 3}}, fifo(0)});
  }
  k.vector(VectorOp::mov32, {fifo(0), scalar(3)});
  k.emit({.op = Op::move, .a = 1, .imm = fifo(0).value.imm});
  k.emit({.op = Op::set_fifo_read_length, .b = 1, .imm = 2});
  k.vector(VectorOp::mov32, {{VectorOperand::Kind::pointer, {0, k.data + 8}}, fifo(0)});
  k.finish_launch();
  EXPECT_THAT(k.run({9, 9, 9}, 3), ElementsAre(1, 2, 9));
}

// The reference's example: |i,j|{5,5} -> A[2*i + j] has strides {1, -2}.
TEST(Operands, AFourDimensionalStrideIsTheJumpFromTheLastElement) {
  const Walk walk({{5, 5, 1, 1}, {1, -2, 0, 0}});
  for (std::uint32_t element = 0; element < walk.count; ++element)
    EXPECT_EQ(walk.offset(element), 2 * (element / 5) + element % 5);
  EXPECT_EQ(walk.highest, 12);
}

}  // namespace tickmesh::sim::test::operands_test
