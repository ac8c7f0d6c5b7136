// A compiled kernel: what each PE runs and how each router is set. All that the compiler and the PE share.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/geometry.h"
#include "sim/program/bytecode.h"
#include "sim/program/descriptor.h"
#include "sim/program/route.h"
#include "sim/program/vector_ops.h"

namespace tickmesh::sim {

enum class Arch : std::uint8_t { wse2, wse3 };

struct SourceLocation {
  std::uint32_t file = 0;  // an index into Program::files
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

// An index into Image::functions.
using FunctionId = std::int32_t;
inline constexpr FunctionId no_function = -1;

struct Function {
  std::string name;
  std::uint32_t entry = 0;  // an index into Image::code; the function runs up to the next one's entry
  std::uint16_t argument_count = 0;
  std::uint16_t register_count = 1;  // register 0 and the arguments included
  std::uint32_t frame_bytes = 0;     // stack memory, for arrays, structs and locals whose address is taken
};

// A global. One declared in the PE's own file has its bare name; a module's is "module.name".
struct Variable {
  std::string name;
  std::uint32_t address = 0;
  std::uint32_t bytes = 0;
};

// A data or control task gets the wavelet's whole payload as its one argument.
struct Task {
  enum class Kind : std::uint8_t { local, data, control };

  Kind kind = Kind::local;
  std::uint8_t id = 0;  // of a data task: its color on a WSE-2, its input queue on a WSE-3
  FunctionId function = no_function;
};

// Task 29 runs these: one for a color that enters teardown, or for a flushable queue that a flush has emptied.
struct Handler {
  enum class Kind : std::uint8_t { teardown, empty_queue };

  Kind kind = Kind::teardown;
  std::uint8_t id = 0;
  FunctionId function = no_function;
};

struct Fifo {
  std::uint32_t address = 0;
  std::uint32_t bytes = 0;
  std::int16_t activate_push = -1;  // task ids, or -1
  std::int16_t activate_pop = -1;
};

// What one image puts behind one of the program's exported names.
struct Binding {
  enum class Kind : std::uint8_t {
    function,  // `target` is a FunctionId; each argument arrives as the host's raw 32-bit word
    pointer,   // `target` is the address of a pointer, which a copy follows when it starts
    data,      // `target` is the address of the data itself
  };

  std::uint32_t symbol = 0;  // an index into Program::symbols
  Kind kind = Kind::data;
  std::uint32_t target = 0;
};

// The code and initial memory that PEs with equal parameters share.
struct Image {
  std::vector<Instruction> code;
  std::vector<SourceLocation> locations;  // one for each instruction
  std::vector<Function> functions;        // in order of entry
  std::vector<VectorCall> vector_calls;
  std::vector<DsrLoad> dsr_loads;
  std::vector<Shape> shapes;
  std::vector<std::string> texts;

  std::vector<std::uint8_t> data;   // memory from address 0; the stack gets what is left of the 48 KB
  std::vector<Variable> variables;  // in order of address; an access that lands in none of them is a fault

  // Runs before cycle 0 and takes no time: the comptime blocks' activations, bindings, DSR loads and register writes.
  // Before it, ids with a local or data task are unblocked and all others blocked.
  FunctionId startup = no_function;
  std::vector<Task> tasks;
  std::vector<Handler> handlers;
  std::vector<Fifo> fifos;
  std::vector<Binding> bindings;
};

// A name that the host can use.
struct Symbol {
  struct Parameter {
    std::string name;
    Type type = Type::u32;
  };

  std::string name;
  std::string type;  // as CSL spells it; a function's result type
  bool is_function = false;
  bool immutable = false;
  std::vector<Parameter> parameters;
};

inline constexpr std::uint32_t no_image = UINT32_MAX;

struct Program {
  Arch arch = Arch::wse2;
  Type half_format = Type::f16;
  Extent extent;
  Coord fabric_offset;  // where the rectangle lies on the fabric

  std::vector<std::string> files;
  std::vector<Symbol> symbols;  // a symbol's id is its index
  std::vector<Image> images;
  std::vector<std::vector<Route>> route_sets;
  std::vector<std::uint32_t> tile_images;  // for each PE: an index into images, or no_image
  std::vector<std::uint32_t> tile_routes;  // for each PE: an index into route_sets

  int channels = 1;
  int west_buffer_columns = 0;
  int east_buffer_columns = 0;
  std::vector<Color> input_streams;  // colors that carry memcpy streams, and that no router sees
  std::vector<Color> output_streams;

  [[nodiscard]] std::optional<int> find_symbol(std::string_view name) const;

  // The color's place among the input streams, or the output ones.
  [[nodiscard]] std::optional<unsigned> stream_of(Color color, bool is_output) const;

  // "FILE:LINE:COLUMN"
  [[nodiscard]] std::string describe(SourceLocation location) const;
};

}  // namespace tickmesh::sim
