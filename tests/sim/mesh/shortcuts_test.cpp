// Does any shortcut change a result? Lockstep cannot say, since both of its engines share the PE and the host link.
#include <gtest/gtest.h>

#include "sim/trace/recorder.h"
#include "tests/sim/mesh/random_program.h"
#include "tests/support/image_builder.h"
#include "tests/support/rig.h"

namespace tickmesh::sim::test::shortcuts_test {

struct Observed {
  std::vector<CounterRead> stamps;
  std::vector<std::pair<Cycle, Transfer>> transfers;
  std::vector<std::vector<std::uint8_t>> memory;
  Words read_back;
  Words echoed;
  std::vector<Cycle> host_cycles;
  std::uint64_t hops = 0;
  Cycle skipped_repeats = 0;
};

Observed observe(const RandomProgram& random, std::uint64_t seed, Options options, bool listens = true) {
  Observed observed;
  options.on_transfers = [&](Cycle cycle, std::span<const Transfer> transfers) {
    for (const Transfer& transfer : transfers) observed.transfers.emplace_back(cycle, transfer);
  };
  if (!listens) options.on_transfers = nullptr;
  Rig rig(random.program, random.profile, options);
  const auto order = [&](unsigned bit) { return static_cast<CopyOrder>(seed >> bit & 1U); };
  Copy write = rig.everywhere(RandomProgram::buffer_symbol, 1 + seed % random.buffer_words);
  Copy read = write;
  write.order = order(0);
  read.order = order(1);
  write.width = static_cast<CopyWidth>(seed >> 2U & 1U);
  Copy stream_in = rig.everywhere(RandomProgram::in_stream, RandomProgram::stream_words);
  stream_in.streaming = true;
  stream_in.order = order(3);
  Copy stream_out = stream_in;
  stream_out.target = RandomProgram::out_stream;

  Words words = counting(write.words(), 0x01020304);
  Words streamed = counting(stream_in.words(), 7);
  observed.read_back.resize(read.words());
  observed.echoed.resize(stream_out.words());
  // The launch ends while its microthreads run on, so the copies behind it race with them.
  const std::vector<Command> commands{{Command::Kind::write, write, words},
                                      {.kind = Command::Kind::launch, .function = RandomProgram::main_symbol},
                                      {Command::Kind::write, write, words},
                                      {Command::Kind::read, read, observed.read_back},
                                      {Command::Kind::write, stream_in, streamed},
                                      {Command::Kind::read, stream_out, observed.echoed},
                                      {.kind = Command::Kind::stop}};
  for (const Command& command : commands) rig.submit(command);
  for (Simulation::Ticket ticket = 0; ticket < commands.size(); ++ticket) {
    rig.wait(ticket);
    observed.host_cycles.push_back(rig.host_cycle());
  }

  EXPECT_EQ(observed.echoed, streamed);
  observed.hops = rig.wavelet_hops();
  observed.skipped_repeats = rig.skipped_repeats();
  std::ranges::sort(observed.transfers, {}, [](const auto& t) {
    return std::tuple{t.first, t.second.tile, t.second.port};
  });
  observed.stamps.assign(rig.counter_reads().begin(), rig.counter_reads().end());
  for (std::size_t tile = 0; tile < random.program.extent.area(); ++tile) {
    for (const char* name : {"buffer", "a", "b"})
      observed.memory.push_back(rig.read_variable(random.program.extent.coord(tile), name));
  }
  return observed;
}

class Shortcuts : public testing::TestWithParam<std::uint64_t> {};

TEST_P(Shortcuts, TheDefaultEngineEqualsLockstepWithEveryShortcutOff) {
  constexpr std::uint64_t batch = 250;
  for (std::uint64_t seed = GetParam() * batch; seed < (GetParam() + 1) * batch; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const RandomProgram random(seed);
    Options plain;
    plain.engine = Engine::lockstep;
    plain.shortcuts = false;
    Options usual;
    usual.band_rows = static_cast<int>(seed % 3);  // as if the mesh were large
    if (seed % 5 < 2) usual.jitter = plain.jitter = seed;
    const Observed fast = observe(random, seed, usual);
    const Observed slow = observe(random, seed, plain);
    ASSERT_FALSE(slow.transfers.empty());
    ASSERT_TRUE(fast.transfers == slow.transfers);
    ASSERT_TRUE(fast.stamps == slow.stamps);
    ASSERT_EQ(fast.memory, slow.memory);
    ASSERT_EQ(fast.read_back, slow.read_back);
    ASSERT_EQ(fast.host_cycles, slow.host_cycles);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Shortcuts, testing::Range<std::uint64_t>(0, 4));

// With no listener, since one keeps the default engine to one thread and from skipping repeats.
Observed expect_as_without_shortcuts(const RandomProgram& random, std::uint64_t seed, Options options) {
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  Observed fast = observe(random, seed, options, false);
  options.shortcuts = false;
  const Observed slow = observe(random, seed, options, false);
  EXPECT_TRUE(fast.stamps == slow.stamps);
  EXPECT_TRUE(fast.memory == slow.memory);
  EXPECT_EQ(fast.read_back, slow.read_back);
  EXPECT_EQ(fast.host_cycles, slow.host_cycles);
  EXPECT_EQ(fast.hops, slow.hops);
  return fast;
}

TEST(SteadyFlows, SkippingRepeatsChangesNothing) {
  constexpr std::uint64_t programs = 400;
  std::uint64_t skipping = 0;
  for (std::uint64_t seed = 0; seed < programs && !HasFailure(); ++seed) {
    Options options;
    options.band_rows = static_cast<int>(seed % 3);
    const RandomProgram random(seed, RandomProgram::Kind::long_flows);
    skipping += expect_as_without_shortcuts(random, seed, options).skipped_repeats != 0 ? 1 : 0;
  }
  EXPECT_GT(skipping, programs / 4);
}

TEST(Threads, ChangeNothing) {
  for (std::uint64_t seed = 0; seed < 12 && !HasFailure(); ++seed) {
    Options options;
    options.band_rows = 1;
    options.threads = 2 + static_cast<int>(seed % 2);
    expect_as_without_shortcuts(RandomProgram(seed, RandomProgram::Kind::tall), seed, options);
  }
}

TEST(Threads, ReportTheEarliestOfManyFaults) {
  for (int seed = 0; seed < 8; ++seed) {
    Program program = program_of({}, {2, 64}, {function_symbol("main")});
    program.images.clear();
    for (TileIndex tile = 0; tile < program.extent.area(); ++tile) {
      ImageBuilder b;
      b.launch(0);
      b.repeat(1, 1 + static_cast<int>(tile + seed * 17) * 37 % 101, [] {});
      b.emit({Op::divide, Type::i16, 2, 2, 1, 0});
      b.finish_launch();
      program.tile_images[tile] = tile;
      program.images.push_back(b.image);
    }
    Options threaded;
    threaded.band_rows = 1;
    threaded.threads = 2 + seed % 3;
    Options plain;
    plain.shortcuts = false;
    const std::string fault = Rig(program, plain).fault_of(0);
    EXPECT_NE(fault, "");
    EXPECT_EQ(Rig(program, threaded).fault_of(0), fault);
  }
}

TEST(Recording, ChangesNothingAndAccountsForEveryCycleAlikeOnEveryEngine) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const RandomProgram random(seed);
    Options options;
    if (seed % 2 == 0) options.jitter = seed;
    const Observed unrecorded = observe(random, seed, options);
    std::vector<std::string> reports;
    for (const Engine engine : {Engine::native, Engine::rtl}) {
      options.engine = engine;
      options.recorder =
          std::make_shared<Recorder>(std::make_shared<Program>(random.program), TraceOptions{.hotspots = true});
      const Observed recorded = observe(random, seed, options);
      ASSERT_TRUE(recorded.stamps == unrecorded.stamps);
      ASSERT_TRUE(recorded.transfers == unrecorded.transfers);
      options.recorder->finish(recorded.host_cycles.back());
      const HotSpots& hotspots = options.recorder->hotspots().value();
      for (const HotSpots::OfPe& pe : hotspots.pes) ASSERT_EQ(pe.split.total(), recorded.host_cycles.back());
      reports.push_back(hotspots.json());
    }
    ASSERT_EQ(reports[0], reports[1]);
  }
}

}  // namespace tickmesh::sim::test::shortcuts_test
