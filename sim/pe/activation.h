// The main thread's state while a task runs: its calls, their registers, and the operation that it waits in.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/pe/vector_run.h"
#include "sim/program/arithmetic.h"

namespace tickmesh::sim {

struct Activation {
  struct Frame {
    std::uint32_t return_pc = 0;
    std::uint32_t first_register = 0;
    std::uint32_t end_register = 0;
    std::uint32_t address = 0;  // of its stack memory
  };

  bool waiting = false;  // in `run`, which the instruction before `pc` started
  std::uint32_t pc = 0;
  Bits* current_registers = nullptr;  // the innermost call's
  Mover mover;
  VectorRun run;
  std::vector<Frame> frames;
  std::vector<Bits> registers;
};

}  // namespace tickmesh::sim
