// The front end's stated limits. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tickmesh::csl::limits {

// A fuzzer would spend its time on the way to the limits that take seconds to reach.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr bool fuzzing = true;
#else
inline constexpr bool fuzzing = false;
#endif

inline constexpr std::size_t source_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t pes = fuzzing ? 64 : std::size_t{1} << 22U;
inline constexpr std::size_t image_bytes = std::size_t{8} << 30U;  // of all the distinct PE programs
inline constexpr int syntax_depth = 600;
inline constexpr int evaluation_depth = 3000;  // expressions, compile-time calls and imports, one inside another
inline constexpr std::size_t locals = 10'000;  // in scope at once
inline constexpr int import_depth = 64;
inline constexpr std::size_t modules = 10'000;    // in one PE's program
inline constexpr std::size_t functions = 10'000;  // the same, counting each instance of a generic function
inline constexpr std::size_t instructions = 1'000'000;
// Loop iterations and calls that configure no PE. Copying an array counts too.
inline constexpr std::uint64_t evaluation_steps = fuzzing ? 5000 : 10'000'000;
inline constexpr std::size_t elements_in_a_step = 64;
inline constexpr std::size_t large_array = 65'536;  // copying a larger one takes fresh pages
inline constexpr std::size_t large_elements_in_a_step = 4;
inline constexpr std::size_t letters_in_a_step = 256;
inline constexpr std::size_t array_elements = std::size_t{1} << (fuzzing ? 16U : 22U);
inline constexpr std::size_t live_elements = std::size_t{1} << 24U;  // of all compile-time arrays and structs
inline constexpr std::size_t string_bytes = std::size_t{64} << 20U;  // of all compile-time strings
inline constexpr std::size_t types = 200'000;
inline constexpr int type_depth = 64;

}  // namespace tickmesh::csl::limits
