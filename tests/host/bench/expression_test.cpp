#include "host/bench/expression.h"

#include <gmock/gmock.h>

#include "tests/support/scratch.h"

namespace tickmesh::host {
namespace {

const Scope names{{{"width", 8}}, {"x"}, {"a"}};

Bindings with_x(std::int64_t value) {
  return {{value}, [](std::size_t, std::int64_t y, std::int64_t x, std::span<Number> row) {
            for (Number& item : row) item = 100 * y + 10 * x + std::get<std::int64_t>(item);
          }};
}

Number value_of(std::string_view text, std::int64_t x = 3) {
  Bindings bindings = with_x(x);
  return Expression(text, names).evaluate(bindings);
}

TEST(Expression, ComputesAsCDoes) {
  const std::map<std::string, Number> cases{
      {"1 + 2 * 3 - 4 - 1", 2},
      {"(1 + 2) * -width", -24},
      {"-7 / 2", -3},
      {"7 % 4", 3},
      {"7 / 2.0", 3.5},
      {"1 << 2 + 1", 8},
      {"0xff >> 4 & 6 | 1 ^ 9", 14},
      {"1 < 2 == 3 >= 3", 1},
      {"1e3", 1000.0},
      {"0x1e+1", 31},
      {"0xffffffff * 0xffffffff & 0xffffffff", 1},
      {"min(x ^ 1, 7) + max(0.5, 0)", 2.5},
      {"if(x != 3, 1 / 0, 5)", 5},
      {"a[1, x, 2]", 132},
      {"sum(j, x, sum(k, j + 1, a[0, j, k]))", 84},
  };
  for (const auto& [text, value] : cases) EXPECT_EQ(value_of(text), value) << text;
}

TEST(Expression, ARowHoldsTheValuesThatComeOneByOne) {
  for (const char* text : {"width", "x", "2 * x - x / 2.0", "a[1, 2, x + 1] + a[x, 0, 1] * a[0, x, x]",
                           "if(x == 4, 0.5, 8 / (x - 4)) + x", "sum(k, 3, k * a[0, k, x])", "sum(k, x, k) + x"}) {
    Bindings bindings = with_x(3);
    std::vector<Number> row(4);
    Expression(text, names).evaluate_row(bindings, 0, row);
    EXPECT_THAT(row, testing::ElementsAre(value_of(text, 3), value_of(text, 4), value_of(text, 5), value_of(text, 6)))
        << text;
  }
}

TEST(Expression, SaysWhatIsWrongWithOne) {
  const std::map<std::string, std::string> cases{
      {"widht", "unknown name 'widht' in 'widht'; did you mean 'width'?"},
      {"b[0, 0, 0]", "unknown input 'b'"},
      {"sun(k, 1, 1)", "did you mean 'sum'?"},
      {"sum(x, 1, 1)", "'x' is already in use"},
      {"sum(k, 1, k) + k", "unknown name 'k'"},
      {"a[0, 0]", "expected ',' at character 7"},
      {"1 +", "expected a name or a number at character 4"},
      {"1 2", "expected nothing more"},
      {"99999999999999999999", "below 2^63"},
      {"1 % (x - 3)", "cannot divide 1 by 0"},
      {"1 << 64", "cannot shift by 64"},
      {"1.5 & 1", "an integer is needed"},
      {std::string(5000, '('), "at most 2000 characters"},
  };
  for (const auto& entry : cases)
    EXPECT_THAT(test::error_of([&] { value_of(entry.first); }), testing::HasSubstr(entry.second));
}

}  // namespace
}  // namespace tickmesh::host
