// A compute element: one pipeline that a main thread and up to eight microthreads share, a cycle at a time.
//
// The main thread runs ahead of the mesh through work that nothing else can observe, and then owes those cycles.
// Microthreads that take the pipeline meanwhile postpone it, so the result is that of stepping every cycle.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/pe/context.h"
#include "sim/pe/host_stream.h"
#include "sim/pe/memory.h"
#include "sim/pe/queues.h"
#include "sim/pe/snapshot.h"

namespace tickmesh::sim {

// Every method that runs a kernel throws Failure for its faults, naming the source line, the PE and the cycle.
class alignas(64) Pe {
 public:
  // The first bytes of a Pe, which are all that most steps touch.
  static constexpr std::size_t busiest_bytes = 128;

  // `memory` has room for the image's usual bytes. Commands take `command_delay` cycles from the north-west corner to
  // here.
  Pe(const LoadedImage& image, std::uint8_t* memory, TileIndex tile, std::uint32_t command_delay);

  // Runs the image's start-up function. Returns whether that left any work.
  bool start(Context& context);

  // Runs cycle context.now, and returns the next cycle that it needs unless something wakes it sooner. Extra steps do
  // no harm. `fabric` is context.fabric; its own type lets the compiler inline the ramp. Defined in step.h.
  template <typename Engine>
  Cycle step(Context& context, Engine& fabric);

  // Likewise, but slower, and with the setup's jitter if it has any. Defined in jitter.cpp.
  Cycle step_with_jitter(Context& context);

  // Starts fetching what a step of the main thread is likely to touch.
  void prefetch_task() const;
  // For a step in this cycle: the Activation, and once that has come, its registers.
  void prefetch_activation(Cycle now, bool registers) const;

  // For skipping cycles in which it only moves words: see sim/mesh/steady_flows.h. Defined in step.h.
  template <typename Visitor>
  void for_each_mover(Visitor&& visit);
  [[nodiscard]] bool only_moves(Cycle now) const;
  [[nodiscard]] Cycle next_interruption(const Context& context) const;
  [[nodiscard]] std::uint64_t describe_turns(Cycle now) const;
  std::span<std::uint8_t> take_words(Mover& mover, std::size_t words);
  void postpone(Cycle cycles);

  // The host link's side: host_port.cpp.
  [[nodiscard]] std::uint32_t command_delay() const { return command_delay_; }
  [[nodiscard]] std::size_t launches_taken() const { return launches_taken_; }
  [[nodiscard]] bool holds_commands() const { return holds_commands_; }
  void offer_launch() { may_have_work_ = true; }
  void offer_copy() {
    copy_ = CopyState::offered;
    may_have_work_ = true;
  }
  [[nodiscard]] bool took_copy() const { return copy_ == CopyState::taken; }
  void finish_copy();
  void write_copy(const Copy& copy, const std::uint32_t* first_word);
  void read_copy(const Copy& copy, std::uint32_t* first_word) const;
  [[nodiscard]] std::size_t stream_room(const Context& context, unsigned stream) const;
  [[nodiscard]] std::size_t stream_words(unsigned stream) const;
  void push_stream(const Context& context, unsigned stream, std::uint32_t word);
  std::uint32_t pop_stream(const Context& context, unsigned stream);

  // For reports: inspect.cpp.
  [[nodiscard]] std::vector<Wait> waits(const Context& context) const;
  [[nodiscard]] Snapshot snapshot(const Context& context) const;
  [[nodiscard]] const Memory& memory() const { return memory_; }

 private:
  static constexpr std::uint32_t nowhere = UINT32_MAX;  // the pc of a fault that no instruction caused

  static constexpr unsigned most_microthreads = 8;
  static constexpr unsigned first_spare_key = 2 * queue_count;

  enum class CopyState : std::uint8_t { none, offered, taken };

  // An instruction that others can observe must wait until the main thread is no longer ahead.
  enum class Outcome : std::uint8_t { done, catch_up };

  struct Dsr {
    Descriptor descriptor;
    Async async;
    bool save_address = false;
    std::uint16_t phase = 0;
  };

  struct FifoState {
    std::uint32_t head = 0;  // in bytes, like `filled`
    std::uint32_t filled = 0;
    std::uint16_t read_length = 0;
    std::uint16_t write_length = 0;
    std::uint8_t awaited_data = 0;  // the bytes that the operation which found it empty, or full, wanted
    std::uint8_t awaited_room = 0;
  };

  // What few kernels use.
  struct Extras {
    static constexpr std::uint32_t default_seed = 0xdeadbeef;

    std::array<HostStream, max_streams> input_streams;
    std::array<HostStream, max_streams> output_streams;
    std::vector<FifoState> fifos;
    std::array<std::uint32_t, 4> generators{default_seed, default_seed, default_seed, default_seed};
    std::uint32_t unhandled_teardowns = 0;
    std::string log_line;
  };

  // Choosing what runs: scheduler.cpp.
  void notice_events(Context& context, bool teardown);
  [[nodiscard]] std::uint64_t runnable_tasks(const Context& context, std::uint32_t ready) const;
  [[nodiscard]] Cycle next_command(const Context& context) const;
  [[nodiscard]] bool has_nothing_waiting(const Context& context, RampStatus status) const;
  bool has_work(Context& context, std::uint32_t ready);
  void run_main(Context& context, std::uint32_t ready);
  int start_task(Context& context, std::uint32_t ready);
  void start_launch(Context& context);
  void start_wavelet_task(Context& context, unsigned id);
  void apply(Action action);
  void set_blocked(unsigned id, bool blocked);

  // The main thread: interpreter.cpp and system.cpp.
  Cycle execute(Context& context, Cycle owed);
  void enter(Context& context, FunctionId function, std::span<const std::uint32_t> arguments);
  Bits* push_call(const Function& callee, std::uint32_t return_pc);
  Outcome load(Context& context, const Instruction& instruction, Bits* r, bool ahead);
  Outcome store(Context& context, const Instruction& instruction, const Bits* r, bool ahead);
  Outcome execute_system(Context& context, const Instruction& instruction, Bits* r, bool ahead);
  Outcome copy_bytes(Bits to, Bits from, Bits size, bool ahead);
  void print(Context& context, std::string_view text);
  [[nodiscard]] bool shared(std::uint64_t reads, std::uint64_t writes) const {
    return ((reads & shared_writes_) | (writes & shared_accesses_)) != 0;
  }

  // Configuration registers, the counter and queue bindings: configuration.cpp.
  std::uint16_t read_register(Context& context, Bits address);
  void write_register(Context& context, Bits address, std::uint16_t value);
  std::uint64_t read_counter(Context& context, std::uint32_t address);
  void bind_input(Context& context, Bits queue, Bits color);
  void bind_output(Bits queue, Bits color);
  unsigned borrow_input(Context& context, Color color);

  // The shortcut for plain DSD operations: plain_vector.cpp. Each returns the cycles of the elements, or not_plain if
  // it has done nothing.
  static constexpr Cycle not_plain = 0;
  Cycle try_plain(const Context& context, const PlainCall& call, const Bits* r, bool ahead);
  template <unsigned operand_count, bool dense>
  Cycle run_plain(const Context& context, const PlainCall& call, const Bits* r, bool ahead);
  bool try_plain_read(const Instruction& instruction, Bits* r, bool ahead) const;

  // Starting DSD operations: vector_start.cpp.
  Outcome execute_vector(Context& context, const Instruction& instruction, Bits* r, bool ahead, Cycle& owed);
  Outcome execute_element(Context& context, const Instruction& instruction, Bits* r, bool ahead);
  void load_dsr(const DsrLoad& load, const Bits* r);
  Dsr& dsr(Bits number);
  std::uint32_t length_of(Descriptor descriptor, bool is_dest);
  std::uint32_t resolve(Descriptor descriptor, Operand& operand, bool is_dest, std::uint32_t index);
  void save_address(Dsr& source, const Operand& operand, std::uint32_t length);
  [[nodiscard]] std::uint64_t check_bounds(const Operand& operand, std::uint32_t length) const;
  [[nodiscard]] std::uint32_t elements_in_bounds(const Operand& operand) const;
  [[nodiscard]] bool overruns_in_place(const Operand& dest, const Operand& source, std::uint32_t length) const;
  std::uint32_t cut_short(Context& context, Operand dest) const;
  void run_in_memory(const VectorKernel& kernel, const std::array<Operand, 3>& operands, std::uint32_t z,
                     std::uint32_t length);

  // Operations that take many cycles: runs.cpp, microthreads.cpp and step.h.
  void begin_run(Context& context, VectorRun& run, bool copies);
  void connect(Context& context, VectorRun& run, Operand& operand, bool is_dest);
  void check_unshared(const Context& context, const VectorRun& run) const;
  void finish_run(VectorRun& run, bool by_control);
  void step_microthread(Context& context, unsigned slot);
  void step_waiting_main(Context& context);
  void refresh_summaries();
  [[nodiscard]] std::uint32_t met_needs(RampStatus status) const {
    return status.filled_inputs | status.open_outputs << 8U | stream_status_ << 16U;
  }
  [[nodiscard]] bool is_blocked(const VectorRun& run) const {
    return (blocked_microthreads_ >> run.microthread & 1U) != 0;
  }
  [[nodiscard]] bool can_step(const VectorRun& run, std::uint32_t ready) const;
  [[nodiscard]] std::uint32_t other_candidates(std::uint32_t ready) const;
  [[nodiscard]] std::uint32_t most_urgent(std::uint32_t keys) const;
  [[nodiscard]] unsigned slot_of(unsigned key) const {
    return key < first_spare_key ? slot_of_key_ >> 4 * key & 15U : key - first_spare_key;
  }
  void start_microthread(const VectorRun& run, Mover mover);
  template <typename Visitor>
  void for_each_slot(Visitor&& visit) const {
    for (unsigned slots = running_; slots != 0; slots &= slots - 1)
      visit(static_cast<unsigned>(std::countr_zero(slots)));
  }
  enum class Progress : std::uint8_t { going, finished, ended_by_control };
  template <typename Engine>
  bool move_word(Engine& fabric, Mover& mover);
  Progress step_run(Context& context, VectorRun& run, Mover& mover);
  void run_elements(Context& context, VectorRun& run, std::uint32_t end);
  std::uint32_t fetch(Context& context, const VectorRun& run, const Operand& operand);
  void deliver(Context& context, VectorRun& run, std::uint32_t value);
  [[nodiscard]] std::size_t address_of(const Operand& operand, std::uint32_t element) const;

  // FIFOs: fifos.cpp.
  FifoState& fifo(std::uint32_t index);
  [[nodiscard]] bool fifo_ready(const Operand& operand, bool is_dest) const;
  [[nodiscard]] bool fifos_ready(const VectorRun& run) const;
  void end_at_fifo(const VectorRun& run);
  void push_fifo(const Operand& operand, std::uint32_t value);
  std::uint32_t pop_fifo(const Operand& operand);

  // Copies and streams: host_port.cpp.
  void take_copy(Context& context);
  std::uint32_t receive_from_host(Context& context, unsigned stream);
  void send_to_host(Context& context, unsigned stream, std::uint32_t word);
  void update_stream_status(const Context& context);

  // For reports: inspect.cpp.
  [[nodiscard]] Snapshot::Run inspect(const VectorRun& run, Mover mover, std::uint32_t ready) const;
  [[nodiscard]] std::optional<Wait> unfinished_launch(const Context& context) const;
  [[nodiscard]] std::optional<Wait> unfinished_stream(const Context& context) const;

  Extras& extras();
  [[nodiscard]] const LoadedImage& image() const { return memory_.image(); }
  [[nodiscard]] Coord coord(const Context& context) const { return context.program.extent.coord(tile_); }
  [[nodiscard]] std::string placed(const Context& context, std::uint32_t pc, std::string_view what) const;
  void warn(Context& context, std::uint32_t pc, std::string_view what) const;
  [[noreturn]] void fail(const Context& context, std::uint32_t pc, std::string_view what) const;

  // A step that only moves a microthread on touches nothing but these.
  std::unique_ptr<Activation> task_;
  Cycle busy_until_ = 0;
  Cycle switch_from_ = 0;          // until then, the last microthread to have had a cycle keeps the others out
  Cycle background_slot_ = 0;      // when a microthread of low priority may next interrupt the main thread
  std::uint8_t* bytes_ = nullptr;  // memory_'s, for Movers; only a call that grows the stack moves them
  TileIndex tile_;
  std::uint16_t moving_ = 0;                     // the keys of microthreads whose Mover has words
  std::uint8_t others_ = 0;                      // the slots of all other microthreads
  std::uint8_t running_ = 0;                     // slots
  std::uint8_t turn_ = 0;                        // the key that has it
  std::uint8_t task_inputs_ = 0;                 // input queues whose wavelets may start a task
  std::uint8_t stream_status_ = 0;               // the needs that host streams meet
  bool unusual_ = false;                         // a flush is under way, or a microthread has a priority
  bool may_have_work_ = true;                    // false once it is known that only a wavelet can start anything
  std::uint64_t slot_of_key_ = 0;                // four bits for each key that is a need
  std::array<Mover, most_microthreads> movers_;  // by slot

  std::vector<VectorRun> microthreads_;  // by slot
  std::uint16_t flushing_ = 0;           // flushable queues
  bool holds_commands_ = false;
  CopyState copy_ = CopyState::none;
  std::uint32_t launches_taken_ = 0;
  Memory memory_;
  std::uint32_t command_delay_;
  std::uint8_t claimed_inputs_ = 0;  // by microthreads
  MainPriority priority_ = MainPriority::medium_low;
  std::uint64_t shared_writes_ = 0;  // Region bits that microthreads or the host may write, and read or write
  std::uint64_t shared_accesses_ = 0;
  std::uint64_t activated_ = 0;
  std::uint64_t blocked_;
  std::uint32_t high_priority_ = 0;
  std::uint64_t due_handlers_ = 0;
  std::uint8_t blocked_microthreads_ = 0;
  std::uint8_t last_task_ = task_id_count - 1;
  std::uint8_t command_patience_ = 0;  // tasks that have gone ahead of the waiting command
  bool counting_ = false;
  bool commanded_ = false;
  Queues queues_;
  std::uint32_t copy_address_ = 0;
  std::uint32_t copy_end_ = 0;  // of the variable
  std::uint64_t copy_region_ = 0;
  std::vector<Dsr> dsrs_;
  std::unique_ptr<Extras> extras_;
};

}  // namespace tickmesh::sim
