#include "sim/pe/vector_math.h"

#include <array>
#include <cstring>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "sim/program/arithmetic.h"

namespace tickmesh::sim {
namespace {

constexpr std::size_t simd_lanes = 8;

template <typename T, std::size_t n>
using Lanes = std::array<T, n>;

// How lanes of a half format become floats and back.
template <Type format>
struct PortableHalf {
  template <std::size_t n>
  static void widen(const Lanes<std::uint16_t, n>& halves, Lanes<float, n>& floats) {
    for (std::size_t i = 0; i < n; ++i) floats[i] = to_float(format, halves[i]);
  }
  template <std::size_t n>
  static void narrow(const Lanes<float, n>& floats, Lanes<std::uint16_t, n>& halves) {
    for (std::size_t i = 0; i < n; ++i) halves[i] = static_cast<std::uint16_t>(from_float(format, floats[i]));
  }
};

template <Formula formula>
float float_lane(float x, float y) {
  switch (formula) {
    case Formula::add:
    case Formula::multiply_add: return x + y;
    case Formula::subtract: return x - y;
    case Formula::multiply: return x * y;
    case Formula::maximum: return y > x || std::isnan(x) ? y : x;
    case Formula::negate: return -x;
    case Formula::absolute: return std::fabs(x);
    case Formula::normalize: return std::isfinite(x) && x != 0 ? std::scalbn(x, -std::ilogb(x)) : x;
    case Formula::scale: return std::scalbn(x, static_cast<int>(y));
    default: return x;
  }
}

template <Formula formula>
unsigned integer_lane(std::uint16_t x, std::uint16_t y, std::uint32_t& carry) {
  switch (formula) {
    case Formula::add: return x + y;
    case Formula::add_with_carry: return x + y + std::exchange(carry, (x + y + carry) >> 16U);
    case Formula::subtract: return x - y;
    case Formula::bit_and: return x & y;
    case Formula::bit_or: return x | y;
    case Formula::bit_xor: return x ^ y;
    case Formula::shift_left: return evaluate(Op::shift_left, Type::u16, x, y);
    case Formula::shift_right: return evaluate(Op::shift_right, Type::u16, x, y);
    case Formula::shift_signed: return evaluate(Op::shift_right, Type::i16, wrap(Type::i16, x), y);
    case Formula::leading_zeros: return std::countl_zero(x);
    case Formula::trailing_zeros: return std::countr_zero(x);
    default: return std::popcount(x);
  }
}

template <Element element>
using Raw = std::conditional_t<size_of(element) == 4, std::uint32_t, std::uint16_t>;

// One operation, on any number of lanes at once. The compiler turns the fixed-length loops into vector instructions.
template <VectorOp op, typename Half>
struct Operation {
  static constexpr Formula formula = info(op).formula;
  static constexpr std::array<Element, 4> types = info(op).operands;
  using Dest = Raw<types[0]>;
  using X = Raw<types[1]>;
  using Y = Raw<types[2]>;

  template <Element element, std::size_t n>
  static void decode(const Lanes<Raw<element>, n>& raw, Lanes<float, n>& values) {
    if constexpr (element == Element::half) {
      Half::widen(raw, values);
    } else if constexpr (element == Element::single) {
      std::memcpy(values.data(), raw.data(), sizeof values);
    } else {
      for (std::size_t i = 0; i < n; ++i) values[i] = static_cast<std::int16_t>(raw[i]);
    }
  }

  template <std::size_t n>
  static void encode(const Lanes<float, n>& values, Lanes<Dest, n>& raw) {
    if constexpr (types[0] == Element::half) {
      Half::narrow(values, raw);
    } else if constexpr (types[0] == Element::single) {
      std::memcpy(raw.data(), values.data(), sizeof raw);
    } else {
      for (std::size_t i = 0; i < n; ++i) raw[i] = static_cast<Dest>(truncate_to_integer(Type::i16, values[i]));
    }
  }

  // The product is rounded before the add, as in scalar code.
  template <std::size_t n>
  static void multiply(Lanes<float, n>& y, std::uint32_t z) {
    Lanes<float, 1> scalar;
    decode<types[3], 1>({static_cast<Raw<types[3]>>(z)}, scalar);
    for (float& lane : y) lane *= scalar[0];
    Lanes<Dest, n> rounded;
    encode(y, rounded);
    decode<types[0]>(rounded, y);
  }

  template <std::size_t n>
  static void compute(Lanes<Dest, n>& result, const Lanes<X, n>& x, const Lanes<Y, n>& y, std::uint32_t& z) {
    if constexpr (formula == Formula::copy) {
      result = x;
    } else if constexpr (types[0] == Element::int16 && types[1] == Element::int16) {
      for (std::size_t i = 0; i < n; ++i) result[i] = static_cast<Dest>(integer_lane<formula>(x[i], y[i], z));
    } else {
      Lanes<float, n> real_x;
      Lanes<float, n> real_y;
      decode<types[1]>(x, real_x);
      decode<types[2]>(y, real_y);
      if constexpr (formula == Formula::multiply_add) multiply(real_y, z);
      for (std::size_t i = 0; i < n; ++i) real_x[i] = float_lane<formula>(real_x[i], real_y[i]);
      encode(real_x, result);
    }
  }

  static std::uint32_t element(std::uint32_t x, std::uint32_t y, std::uint32_t& z) {
    Lanes<Dest, 1> result;
    compute<1>(result, {static_cast<X>(x)}, {static_cast<Y>(y)}, z);
    return result[0];
  }

  template <typename T, std::size_t n>
  static void gather(Strided<const std::uint8_t>& source, Lanes<T, n>& lanes) {
    if (n == 1 || source.step == sizeof(T)) {
      std::memcpy(lanes.data(), source.first, sizeof lanes);
    } else {
      for (std::size_t i = 0; i < n; ++i) {
        std::memcpy(&lanes[i], source.first + static_cast<std::ptrdiff_t>(i) * source.step, sizeof(T));
      }
    }
    source.first += static_cast<std::ptrdiff_t>(n) * source.step;
  }

  template <std::size_t n>
  static void run_blocks(LoopOperands& at) {
    for (; at.count >= n; at.count -= n) {
      Lanes<X, n> x;
      Lanes<Y, n> y{};
      Lanes<Dest, n> result;
      gather(at.x, x);
      if constexpr (types[2] != Element::none) gather(at.y, y);
      compute(result, x, y, at.z);
      std::memcpy(at.dest.first, result.data(), sizeof result);
      at.dest.first += static_cast<std::ptrdiff_t>(n) * at.dest.step;
    }
  }

  // Whether no element of the source is one that an earlier element of a dense destination writes.
  template <typename T>
  static bool independent(const LoopOperands& at, Strided<const std::uint8_t> source) {
    if (sizeof(T) == sizeof(Dest) && source.first == at.dest.first && source.step == at.dest.step) return true;
    const auto dest = reinterpret_cast<std::intptr_t>(at.dest.first);
    const auto first = reinterpret_cast<std::intptr_t>(source.first);
    const std::intptr_t last = first + source.step * (at.count - 1);
    return std::min(first, last) >= dest + at.dest.step * at.count ||
           std::max(first, last) + std::intptr_t{sizeof(T)} <= dest;
  }

  static void loop(const LoopOperands& operands) {
    LoopOperands at = operands;
    if (at.dest.step == sizeof(Dest) && independent<X>(at, at.x) && independent<Y>(at, at.y))
      run_blocks<simd_lanes>(at);
    run_blocks<1>(at);
  }

  static void dense(std::uint8_t* dest, const std::uint8_t* x, const std::uint8_t* y, std::uint32_t z,
                    std::uint32_t count) {
    LoopOperands at{{dest, sizeof(Dest)}, {x, sizeof(X)}, {y, sizeof(Y)}, z, count};
    run_blocks<simd_lanes>(at);
    run_blocks<1>(at);
  }
};

// An instruction set gives each operation's entry points, with all that they call inlined and so compiled for it.
template <Type format>
struct Portable {
  template <VectorOp op>
  static constexpr VectorKernel kernel() {
    constexpr std::array<Element, 4> types = info(op).operands;
    constexpr bool uses_half = std::ranges::count(types, Element::half) != 0;
    using Chosen = Operation<op, PortableHalf<uses_half ? format : Type::f16>>;
    return {Chosen::element, Chosen::loop, Chosen::dense};
  }
};

#if defined(__x86_64__)
#define TICKMESH_AVX2 gnu::target("avx2,f16c")

struct Avx2 {
  [[TICKMESH_AVX2]] static void widen(const Lanes<std::uint16_t, 1>& half, Lanes<float, 1>& value) {
    value[0] = _cvtsh_ss(half[0]);
  }
  [[TICKMESH_AVX2]] static void narrow(const Lanes<float, 1>& value, Lanes<std::uint16_t, 1>& half) {
    half[0] =
        static_cast<std::uint16_t>(_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(value[0]), _MM_FROUND_TO_NEAREST_INT)));
  }
  [[TICKMESH_AVX2]] static void widen(const Lanes<std::uint16_t, simd_lanes>& halves,
                                      Lanes<float, simd_lanes>& floats) {
    _mm256_storeu_ps(floats.data(), _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves.data()))));
  }
  [[TICKMESH_AVX2]] static void narrow(const Lanes<float, simd_lanes>& floats,
                                       Lanes<std::uint16_t, simd_lanes>& halves) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(halves.data()),
                     _mm256_cvtps_ph(_mm256_loadu_ps(floats.data()), _MM_FROUND_TO_NEAREST_INT));
  }

  template <VectorOp op>
  [[TICKMESH_AVX2, gnu::flatten]] static std::uint32_t element(std::uint32_t x, std::uint32_t y, std::uint32_t& z) {
    return Operation<op, Avx2>::element(x, y, z);
  }
  template <VectorOp op>
  [[TICKMESH_AVX2, gnu::flatten]] static void loop(const LoopOperands& operands) {
    Operation<op, Avx2>::loop(operands);
  }
  template <VectorOp op>
  [[TICKMESH_AVX2, gnu::flatten]] static void dense(std::uint8_t* dest, const std::uint8_t* x, const std::uint8_t* y,
                                                    std::uint32_t z, std::uint32_t count) {
    Operation<op, Avx2>::dense(dest, x, y, z, count);
  }
  template <VectorOp op>
  static constexpr VectorKernel kernel() {
    return {element<op>, loop<op>, dense<op>};
  }
};
#endif

template <typename Instructions>
constexpr auto kernel_table = []<std::size_t... op>(std::index_sequence<op...>) {
  return std::array{Instructions::template kernel<static_cast<VectorOp>(op)>()...};
}(std::make_index_sequence<vector_ops.size()>{});

}  // namespace

std::span<const VectorKernel> kernels_for(Type half_format, [[maybe_unused]] InstructionSet instructions) {
  if (half_format == Type::bf16) return kernel_table<Portable<Type::bf16>>;
#if defined(__x86_64__)
  // Every processor with AVX2 has F16C.
  if (instructions == InstructionSet::best && __builtin_cpu_supports("avx2")) return kernel_table<Avx2>;
#endif
  return kernel_table<Portable<Type::f16>>;
}

}  // namespace tickmesh::sim
