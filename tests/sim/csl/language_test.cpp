// Each construct must mean the same at compile time and on a PE. The expected values are worked out by hand.
#include "tests/sim/csl/project.h"

namespace tickmesh::csl::test {
namespace {

TEST(Harness, ReportsAFalseAssertionAtEitherTime) {
  EXPECT_THAT(run_both_ways("@assert(hide(@as(i16, 1)) == 2);"), HasSubstr("failed at compile time"));
  EXPECT_THAT(run_both_ways("@assert(@is_comptime());"),
              AllOf(HasSubstr("pe.csl:1:17: PE (0,0)"), HasSubstr("@assert failed")));
}

TEST(Literals, HaveTheirUsualValues) {
  EXPECT_EQ(run_both_ways(R"(
    @assert(0x1F == 31 and 0b101 == 5 and 0o17 == 15 and 1_000 == 1000 and 'a' == 97 and '\n' == 10 and '\x41' == 65);
    @assert(1.5e2 == 150.0 and 25e-2 == 0.25 and 0x1.8p1 == 3.0);
    @assert((1 << 100) / (1 << 98) == 4);
    @assert(@bitcast(u16, @as(f16, 6.0)) == 0x4600 and @bitcast(u16, @as(bf16, 6.0)) == 0x40c0);)"),
            "");
}

TEST(Literals, MayBeCb16AtCompileTime) {
  EXPECT_EQ(run_both_ways(R"(
    const six: cb16 = 6.0;
    @assert(@bitcast(u16, six) == 0b0101100100000000 and @as(f32, -six / 4.0) == -1.5 and @as(i16, six) == 6);
    @assert(@as(cb16, 1025.0) == 1024.0 and @bitcast(u16, @as(cb16, 0.0)) == 0);)"),
            "");
}

TEST(Aggregates, AreValuesInLiteralsArgumentsAndCaptures) {
  EXPECT_EQ(
      run_both_ways(R"(
    var a = [2]V{V{.x = hide(@as(i16, 1)), .y = 2}, V{.x = 3, .y = 4}};
    a = [2]V{a[1], a[0]};
    @assert(a[0].x == 3 and a[1].x == 1);
    flip(&a[0], a[0]);
    @assert(a[0].x == 4 and a[0].y == 3);
    for (a) |v, i| {
      a[i].x = 0;
      @assert(v.x != 0);
    })",
                    "const V = struct { x: i16, y: i16 }; fn flip(to: *V, v: V) void { to.*.x = v.y; to.*.y = v.x; }"),
      "");
}

TEST(Aggregates, AreValuesWhenAnInlineFunctionReturnsThem) {
  EXPECT_EQ(
      run_both_ways("var s = V{.x = hide(@as(i16, 0))}; const r = [2]V{next(&s), next(&s)}; @assert(r[0].x == 1);",
                    "const V = struct { x: i16 }; inline fn next(s: *V) V { s.*.x += 1; return s.*; }"),
      "");
}

TEST(Aggregates, LargeOnesAreNotCopiedToBePassed) {
  EXPECT_EQ(run_kernel(R"(
    var table = @constants([7000]i32, 3);
    fn at(a: [7000]i32, i: u16) i32 { return a[i]; }
    fn run() void { @assert(at(table, hide(@as(u16, 6999))) == 3); })"),
            "");
}

TEST(Pointers, ToAConstantOutliveTheBlockThatTookThem) {
  EXPECT_EQ(run_kernel(R"(
    var g: i32 = 7;
    fn run() void {
      const k = hide(g);
      var p: *const i32 = &g;
      if (hide(true)) { p = &k; }
      var z = [2]i32{hide(g) + 1, 66};
      @assert(p.* == 7 and z[hide(@as(u16, 0))] == 8);
    })"),
            "");
}

TEST(Descriptors, AnArrayAsABaseIsNotCopiedWithItsOptions) {
  EXPECT_EQ(run_kernel(R"(
    var b = @zeros([4]i32);
    fn run() void {
      const options = .{.base_address = b, .extent = 4};
      @mov32(@get_dsd(mem1d_dsd, options), 5);
      @assert(b[0] == 5);
    })"),
            "");
}

TEST(Descriptors, OneOverAnArrayParameterIsOverTheCallersArray) {
  EXPECT_EQ(run_kernel(R"(
    var b = @zeros([4]i32);
    fn fill(a: [4]i32) void { @mov32(@get_dsd(mem1d_dsd, .{.base_address = a, .extent = 4}), 5); }
    fn run() void {
      fill(b);
      @assert(b[3] == 5);
    })"),
            "");
}

TEST(Operators, AShiftedLiteralHasOneTypeAtBothTimes) {
  EXPECT_EQ(run_both_ways(R"(
    const n = hide(@as(u16, 10));
    const wide: u32 = (1 << n) * 256;
    @assert(wide == 262144 and @as(u8, (1 << n) >> 4) == 64);)"),
            "");
}

TEST(Operators, AKnownShiftIsNotCutToTheResultsType) {
  EXPECT_EQ(run_both_ways("const K: u16 = 16; const w: u16 = (1 << K) / 16; @assert(w == 4096);"), "");
}

TEST(Operators, MayNotWrapBetweenSigns) {
  EXPECT_THAT(error_in("const d = @as(u16, 5) - @as(i16, 7);"), HasSubstr("wraps; convert one with @as"));
}

TEST(Literals, AreRoundedToAHalfOnce) {
  EXPECT_EQ(run_both_ways("const h: f16 = 1.00048829; @assert(@bitcast(u16, h) == 15361);"), "");
}

TEST(TensorAccesses, MustBeAffineWhateverTheirExtent) {
  EXPECT_THAT(
      error_in("const n = hide(@as(u16, 4)); const d = @get_dsd(mem1d_dsd, .{.tensor_access = |i|{n} -> a[i * i]});",
               "var a: [16]u16;"),
      HasSubstr("must be affine"));
}

TEST(TensorAccesses, MayRunBackwardsForAnExtentThatIsNotKnown) {
  EXPECT_EQ(error_in("const n = hide(N); const d = @get_dsd(mem1d_dsd, .{.tensor_access = |i|{n} -> a[N - 1 - i]});",
                     "const N: u16 = 4; var a: [N]u16;"),
            "");
}

TEST(Operators, BindAsInZig) {
  EXPECT_EQ(run_both_ways(R"(
    const one = hide(@as(u16, 1));
    @assert(one + 2 * 3 == 7 and one << 2 + 1 == 8 and one | one << 4 == 17);
    @assert(one & 2 == 0);
    @assert(one == 0 and one == 1 or one == 1);
    @assert(10 - one - 2 == 7);)"),
            "");
}

TEST(Operators, WrapAndTruncateOnIntegers) {
  EXPECT_EQ(run_both_ways(R"(
    @assert(hide(@as(u8, 200)) + 100 == 44 and hide(@as(i16, 32767)) + 1 == -32768);
    @assert(hide(@as(i16, -7)) / 2 == -3 and hide(@as(i16, -7)) % 2 == -1 and hide(@as(i16, -7)) >> 1 == -4);
    @assert(~hide(@as(u8, 0xaf)) == 0x50 and -hide(@as(i32, 5)) == -5 and hide(@as(u16, 3)) ^ 5 == 6);
    @assert(hide(@as(u64, 0xffffffffffffffff)) / 16 == 0x0fffffffffffffff);
    @assert(hide(@as(u3, 7)) + 2 == 1 and hide(@as(i4, 7)) + 1 == -8);
    var x: u32 = 6;
    x += 1; x *= 3; x -= 1; x /= 2; x %= 7; x <<= 4; x >>= 1; x |= 1; x &= 0x1d; x ^= 0xf;
    @assert(x == 22);
    const bit: u32 = 1 << hide(@as(u16, 20));
    @assert(bit == 0x100000);)"),
            "");
}

TEST(Operators, ShortCircuit) {
  EXPECT_EQ(run_both_ways(R"(
    var calls: i16 = 0;
    @assert(!(hide(false) and count(&calls)) and (hide(true) or count(&calls)) and calls == 0);
    @assert(hide(true) and count(&calls));
    @assert(calls == 1 and !(false and never_declared));)",
                          "fn count(n: *i16) bool { n.* += 1; return true; }"),
            "");
}

TEST(Conversions, FollowTheReference) {
  EXPECT_EQ(run_both_ways(R"(
    @assert(@as(i16, hide(@as(f32, -10.8))) == -10 and @as(i16, 11.2) == 11 and @as(f16, hide(@as(i32, 3))) == 3.0);
    @assert(!@as(bool, hide(@as(f32, -0.0))) and @as(bool, hide(@as(i16, -5))) and @as(u32, hide(true)) == 1);
    @assert(@as(bool, @bitcast(f16, hide(@as(u16, 0xffff)))));
    @assert(@as(u16, hide(@as(i16, -1))) == 65535 and @as(i8, hide(@as(u32, 0x1ff))) == -1);
    @assert(@bitcast(i32, hide(@as(f32, -2.0))) == -0x40000000 and @bitcast(f16, hide(@as(i16, -0x4000))) == -2.0);
    const wide: i32 = hide(@as(u16, 65535));
    const real: f32 = hide(@as(f16, 0.5));
    @assert(wide + hide(@as(i16, -1)) == 65534 and real == 0.5);
    @assert(hide(@as(f16, 2048.0)) + 1.0 == 2048.0);)"),
            "");
}

TEST(ControlFlow, IfIsAStatementAndAnExpression) {
  EXPECT_EQ(run_both_ways(R"(
    var x: i16 = if (hide(false)) 1 else if (hide(true)) 2 else 3;
    if (x == 2) x = 10; else x = 20;
    if (x == 0) { x = 1; } else if (x == 10) { x += 1; }
    @assert(x + (if (hide(true)) 100 else 200) == 111);
    if (false) never_checked(1, "two");
    const y = if (hide(true)) x else return;
    @assert(y == 11);)"),
            "");
}

TEST(ControlFlow, IfChoosesATypeBeforeAValueOrABody) {
  EXPECT_EQ(run_both_ways(R"(
    var x: if (wide) u32 else u16 = 70000;
    const pair = [2]if (wide) u32 else u16{ x, narrow() };
    @assert(pair[0] + pair[1] == 70001);)",
                          "const wide = true; fn narrow() if (!wide) u32 else u16 { return 1; }"),
            "");
}

TEST(ControlFlow, RangesStopShortOfTheirEnd) {
  EXPECT_EQ(run_both_ways(R"(
    @assert(sum(@range(i32, 5)) == 10 and sum(@range(i32, 2, -3, -1)) == 0 and sum(@range(i32, 9, 0, -4)) == 15);
    @assert(sum(@range(i32, 2, 7, -1)) == 0 and sum(@range(i32, 1, 8, 3)) == 12);
    var steps: u16 = 0;
    for (@range(u16, 65530, 65535, 4)) |_| steps += 1;
    for (@range(i16, 3, 0, -1)) |_, index| steps += 10 * index;
    for (@range(comptime_int, 3)) |i| steps += 100 * i;
    @assert(steps == 332);
    const r = @range(u16, hide(@as(u16, 1)), 9, 2);
    @assert(@range_start(r) == 1 and @range_stop(r) == 9 and @range_step(r) == 2);)",
                          "fn sum(r: anytype) i32 { var s: i32 = 0; for (r) |i| s += i; return s; }"),
            "");
}

TEST(ControlFlow, LoopsBreakAndContinueToTheirLabels) {
  EXPECT_EQ(run_both_ways(R"(
    var trace: u32 = 0;
    var i: u32 = 0;
    outer: while (true) : (i += 1) {
      if (i == 1) continue;
      for ([3]u32{ 1, 2, 3 }) |digit, place| {
        if (i == 0 and place == 1) continue :outer;
        if (i == 2 and digit == 3) break;
        if (i == 3) break :outer;
        trace = trace * 10 + digit;
      }
    }
    @assert(trace == 112 and i == 3);
    inline for (.{ 1, @as(u16, 2), hide(@as(u32, 3)) }) |item| trace += item;
    comptime var n = 0;
    inline while (n < 4) : (n += 1) { if (hide(n == 2)) continue; }
    @assert(trace == 118);)"),
            "");
}

TEST(ControlFlow, BlocksGiveValues) {
  EXPECT_EQ(run_both_ways(R"(
    var y: i32 = 123;
    const known = blk: { y += 1; break :blk 1; } + 42;
    @comptime_assert(known == 43);
    const either = blk: { if (hide(false)) break :blk 100; break :blk y; };
    @comptime_assert(@type_of(either) == i32 and @type_of({}) == void);
    skip: { if (hide(true)) break :skip; y = 0; }
    { const y = 7; @assert(y == 7); }
    @assert(either == 124 and y == 124);)"),
            "");
}

TEST(ControlFlow, SwitchPicksOneCase) {
  EXPECT_EQ(run_both_ways(R"(
    @assert(pick(hide(@as(i16, -5))) == 1 and pick(0) == 1 and pick(7) == 2 and pick(8) == 3);
    var n: u16 = 0;
    switch (hide(Suit.spades)) { Suit.hearts, Suit.clubs => n = 1, Suit.spades => { n = 2; }, }
    switch (Suit.clubs) { Suit.clubs => n += 10, else => never_checked() }
    @assert(n == 12);)",
                          R"(
    const Suit = enum(u16) { hearts, clubs, spades };
    fn pick(x: i16) i16 { return switch (x) { -5, 0 => 1, else => 3, 7 => 2 }; })"),
            "");
}

TEST(Enums, NumberTheirMembersAroundThoseThatAreGiven) {
  EXPECT_EQ(run_both_ways(R"(
    @assert(@as(i16, Flag.red) == 0 and @get_int(Flag.white) == 1 and @as(f32, hide(Flag.blue)) == 2.0);
    @assert(@as(Flag, hide(@as(u16, 1))) == Flag.white and Flag.red != hide(Flag.blue) and @get_int(hide(Flag.low)) == -3);
    @comptime_assert(of(i16) == of(i16) and of(i16) != of(i32) and Flag != enum(i16) { red, white = 1, blue, low = -3 });)",
                          R"(
    const Flag = enum(i16) { red, white = 1, blue, low = -3, };
    fn of(base: type) type { return enum(base) { a, b }; })"),
            "");
}

TEST(Arrays, AreValuesInRowMajorOrder) {
  EXPECT_EQ(run_both_ways(R"(
    var grid = @zeros([3, 4]i16);
    for (@range(i16, 3)) |row| { for (@range(i16, 4)) |column| grid[row, column] = 10 * row + column; }
    const before = grid;
    grid[1, 2] = -1;
    var last: i16 = 0;
    for (before) |element, index| { if (index == 6) @assert(element == 12); last = element; }
    @assert(last == 23 and grid[hide(@as(u32, 1)), 2] == -1 and squares[hide(@as(u8, 3))] == 9);
    var many = @constants([37]u8, hide(@as(u8, 5)));
    many[35] = 6;
    @assert(many[0] == 5 and many[34] == 5 and many[35] == 6 and many[36] == 5);
    const mixed = [2]i16{ last, 4 };
    @assert(mixed[hide(@as(u16, 0))] == 23 and reversed(mixed)[0] == 4);
    @assert(@rank([3, 5]f16) == 2 and @element_count([3, 5]f16) == 15 and @dimensions([3, 5]f16)[1] == 5);
    @comptime_assert(@element_type([3]f16) == f16);)",
                          R"(
    const squares = [5]u16{ 0, 1, 4, 9, 16 };
    fn reversed(a: [2]i16) [2]i16 { return [2]i16{ a[1], a[0] }; })"),
            "");
}

TEST(Structs, AreValuesWithNamedOrNumberedFields) {
  EXPECT_EQ(run_both_ways(R"(
    var line = Line{ .to = .{ .x = 3, .y = 4.0 }, .from = origin, .tags = @zeros([2]u8) };
    const before = line;
    line.from = swap_if(hide(true), line.from, line.to);
    line.tags[1] = 9;
    @field(line.to, "x") += 5;
    @assert(before.from.x == 0 and line.from.y == 4.0 and @field(line.to, "x") == 8 and line.tags[1] == 9);
    var points = [2]Point{ origin, line.to };
    points[hide(@as(u16, 0))].x = 7;
    var total: i16 = 0;
    for (points) |point| total += point.x;
    const pair = .{ total, "text" };
    @assert(pair[0] == 15 and @has_field(line, "tags") and !@has_field(Point, "z"));
    const joined = @concat_structs(.{ .a = 1 }, .{ .b = total });
    @assert(joined.a == 1 and joined.b == 15);
    comptime {
      var any: comptime_struct;
      any = .{ .a = 1 };
      any = .{ .name = "Ada" };
      @comptime_assert(any.name == "Ada");
    })",
                          R"(
    const Point = struct { x: i16, y: f32 };
    const Line = struct { from: Point, tags: [2]u8, to: Point, };
    const origin: Point = .{ .x = 0, .y = 0.0 };
    fn swap_if(flag: bool, a: Point, b: Point) Point { return if (flag) b else a; })"),
            "");
}

TEST(Structs, StartAsZerosInAGlobal) {
  EXPECT_EQ(run_kernel("var plan: [4]struct { a: u16, b: f32 }; fn run() void { @assert(plan[3].b == 0.0); }"), "");
}

TEST(Structs, PackedOnesAndUnionsShareBits) {
  EXPECT_EQ(
      run_both_ways(R"(
    var word = Word{ .full = hide(@as(u16, 0xf234)) };
    @assert(word.bits.low == 0x34 and word.bits.middle == 2 and word.bits.high == -1);
    word.bits.middle = 0xa;
    word.bits.high += 2;
    @assert(word.full == 0x1a34 and @bitcast(u16, word.bits) == 0x1a34);)",
                    "const Word = packed union { full: u16, bits: packed struct { low: u8, middle: u4, high: i4 } };"),
      "");
}

TEST(Pointers, ReachWhatTheyWereTakenFrom) {
  EXPECT_EQ(run_both_ways(R"(
    var a = [3]i16{ 1, 2, 3 };
    var n: i16 = 5;
    var s = .{ .x = @as(i16, 1), .y = @as(i16, 2) };
    const whole = &a;
    const many: [*]i16 = whole;
    whole.*[0] += 10;
    many[hide(@as(u16, 1))] = 20;
    bump(&a[2]); bump(&n); bump(&s.y); bump(&many[0]);
    @assert(a[0] == 12 and a[1] == 20 and a[2] == 4 and n == 6 and s.y == 3);
    const fixed = [2]i16{ 7, 8 };
    const second: *const i16 = &fixed[1];
    const one: *[1]i16 = &n;
    const erased: *anyopaque = &n;
    @assert(second.* == 8 and one.*[0] == 6 and @ptrcast(*i16, erased).* == 6);)",
                          "fn bump(p: *i16) void { p.* += 1; }"),
            "");
}

TEST(Pointers, AreByteAddressesOnThePe) {
  EXPECT_EQ(run_kernel(R"(
    var words: [2]u32 align(64) = [2]u32{ 0x11112222, 0x33334444 };
    var start: [*]u32 = &words;
    fn run() void {
      const halves = @ptrcast([*]u16, start);
      @assert(halves[1] == 0x1111 and @bitcast(*u16, @bitcast(u16, start) + 4).* == 0x4444);
      @assert(@bitcast(u16, &words) % 64 == 0);
    })"),
            "");
}

TEST(Pointers, ToLocalsHaveTheAlignmentThatTheyAskFor) {
  EXPECT_EQ(run_kernel(R"(fn run() void {
    var a: [3]u16 align(32) = .{ 1, 2, 3 };
    var b: [3]u16 align(64) = .{ 4, 5, 6 };
    @assert(@bitcast(u16, &a) % 32 == 0 and @bitcast(u16, &b) % 64 == 0 and a[2] == 3 and b[2] == 6);
  })"),
            "");
}

TEST(Functions, RecurseAndAreCalledThroughPointers) {
  EXPECT_EQ(run_both_ways(R"(
    @assert(fibonacci(hide(@as(u16, 10))) == 55 and is_even(hide(@as(u16, 7))) == false);
    var f: *const fn(u16) u16 = fibonacci;
    @assert(f(6) == 8);
    f = &twice;
    const alias: fn(u16) u16 = twice;
    @assert(f(6) == 12 and table[hide(@as(u16, 1))](4) == 8 and alias(1) == 2);)",
                          R"(
    const table = [2]*const fn(u16) u16{ fibonacci, twice };
    fn twice(n: u16) u16 { return 2 * n; }
    fn fibonacci(n: u16) u16 { if (n < 2) return n; return fibonacci(n - 1) + fibonacci(n - 2); }
    fn is_even(n: u16) bool { return n == 0 or is_odd(n - 1); }
    fn is_odd(n: u16) bool { return n != 0 and is_even(n - 1); })"),
            "");
}

TEST(Functions, AreSpecialisedByTypesAndComptimeArguments) {
  EXPECT_EQ(run_both_ways(R"(
    @assert(largest(hide(@as(f32, 1.5)), 2.5) == 2.5 and largest(hide(@as(u8, 9)), 3) == 9 and largest(1, 2) == 2);
    @assert(repeated(3, i16, hide(@as(i16, 4)))[2] == 4);
    const p = Pair(u16){ .first = 1, .second = hide(@as(u16, 2)) };
    @comptime_assert(@is_same_type(@type_of(p), Pair(u16)) and Pair(u16) != Pair(i16));
    @comptime_assert(add(1200, 34) == 1234 and comptime largest(@as(i16, 1), 2) == 2);
    @assert(add(hide(@as(i32, 1)), 2) == 3 and scaled(.{ .factor = 3, .value = p.second }) == 6);
    var calls: i16 = 0;
    @comptime_assert(@type_of(count(&calls)) == bool);
    @assert(calls == 0);)",
                          R"(
    fn largest(a: anytype, b: @type_of(a)) @type_of(a) { return if (a > b) a else b; }
    fn repeated(comptime n: u16, comptime T: type, x: T) [n]T { return @constants([n]T, x); }
    fn Pair(comptime T: type) type { return struct { first: T, second: T }; }
    inline fn add(a: i32, b: i32) i32 { return a + b; }
    fn scaled(config: comptime_struct) u16 { return config.factor * config.value; }
    fn count(n: *i16) bool { n.* += 1; return true; })"),
            "");
}

TEST(Comptime, VariablesAndInitializersCostNothingOnThePe) {
  EXPECT_EQ(run_kernel(R"(
    var identity = make_identity();
    var at_start = which();
    fn make_identity() [40, 40]f16 {
      var result = @zeros([40, 40]f16);
      var i: u16 = 0;
      while (i < 40) : (i += 1) result[i, i] = 1.0;
      return result;
    }
    fn which() i16 { return if (@is_comptime()) 1 else 2; }
    fn run() void {
      comptime var total: u16 = 0;
      comptime { for ([3]u16{ 1, 2, 3 }) |value, index| total += value * index; };
      @comptime_assert(total == 8);
      @assert(identity[39, 39] == 1.0 and identity[39, 38] == 0.0 and at_start == 1);
      @assert(which() == 2 and (comptime which()) == 1);
    })"),
            "");
}

TEST(Strings, AreBytes) {
  EXPECT_EQ(run_both_ways(R"(
    @assert(@strcat("ab", "", @get_string_from_byte('c')) == "abc" and @strcat() == "" and "a\x00b" != "a");
    @assert(@strlen("a\x00b") == 3 and @strlen("é") == 2 and @get_array("é")[hide(@as(u16, 1))] == 0xa9);)"),
            "");
}

TEST(Comptime, PrintsValuesOnceAsTheyAreMet) {
  Project project;
  project.kernel(R"(
    const Kind = enum(u16) { a, b };
    fn run() void {
      for (@range(u16, 3)) |_| @comptime_print(.{ .x = -1, .to = NORTH }, [2]f32{ 0.5, 2.0 }, Kind.b, *const [2]u16, "hi", true);
      if (false) @comptime_print("never");
    })");
  project.compile();
  EXPECT_THAT(project.reports, testing::ElementsAre("{x = -1, to = NORTH}, [0.5, 2], b, *const [2]u16, hi, true"));
}

TEST(HalfFormat, ChoosesTheOneRunTimeType) {
  Project project;
  project.kernel("var x: @fp16() = 256.0; fn run() void { @assert(x + 1.0 == 256.0 and @fp16() == bf16); }");
  project.options.half_format = sim::Type::bf16;
  EXPECT_EQ(project.run(), "");
  EXPECT_THAT(error_in("var x: bf16 = 1.0;"), HasSubstr("cannot be a 'bf16'"));
}

}  // namespace
}  // namespace tickmesh::csl::test
