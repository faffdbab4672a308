#include "differential/reference/reference.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "differential/build.h"
#include "differential/printer.h"
#include "differential/reduce.h"
#include "differential/runner/comparison.h"
#include "differential/runner/jobs.h"

namespace claro::differential {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

constexpr Language kLanguage{.sub_group_size = 16, .opencl_2 = true, .half = true};

/// Two groups of two work-items, with an element of `out` for each item and a tile for each group.
class Reference : public testing::Test {
 protected:
  Reference() {
    program.range = {.global = {4, 1, 1}, .local = {2, 1, 1}};
    program.variables = {
        {.id = 0, .name = "out", .count = 4, .space = Space::in_global, .contents = std::string(16, 0)},
        {.id = 1, .name = "tile", .count = 2, .space = Space::in_local},
        {.id = 2, .name = "x"}};
    program.kernel.parameters = {&program.variables[0], &program.variables[1]};
    out = name(program.variables[0]);
    tile = name(program.variables[1]);
    x = name(program.variables[2]);
  }

  std::array<int, 4> result(Block body) {
    program.kernel.body = std::move(body);
    std::array<int, 4> numbers{};
    std::memcpy(numbers.data(), interpret(program)[0].bytes.data(), sizeof numbers);
    return numbers;
  }

  std::string fault(Block body) {
    try {
      result(std::move(body));
    } catch (const Undefined& undefined) {
      return undefined.what();
    }
    return "none";
  }

  [[nodiscard]] Stmt output(const Expr& value) const { return store(element(out, id), value); }

  /// Makes it one group, with sub-groups of three and one.
  void use_sub_groups() {
    program.range.local[0] = program.variables[1].count = 4;
    program.sub_group_size = 3;
  }

  Program program;
  Expr out, tile, x;
  const Expr id = query(Op::global_id, 0), lid = query(Op::local_id, 0), zero = integer(kInt, 0);
  const Stmt barrier = group_barrier(Space::in_local);
};

TEST_F(Reference, ABarrierOrdersAnExchange) {
  const Stmt give = store(element(tile, lid), id), take = output(element(tile, binary(Op::bit_xor, lid, 1)));
  EXPECT_THAT(result({give, barrier, take}), ElementsAre(1, 0, 3, 2));
  EXPECT_THAT(fault({give, barrier, take, give}), HasSubstr("race on tile"));
}

TEST_F(Reference, NoBarrierOrdersGroups) {
  EXPECT_THAT(fault({store(element(out, lid), id), group_barrier(Space::in_global)}), HasSubstr("race on out"));
}

TEST_F(Reference, OnlyAtomicsOfOneKindCommute) {
  const Stmt add = evaluate(node(Op::atomic_add, kInt, {out, convert(kInt, id)}));
  EXPECT_THAT(result({add}), ElementsAre(6, 0, 0, 0));
  EXPECT_THAT(fault({add, evaluate(node(Op::atomic_xor, kInt, {out, zero}))}), HasSubstr("race on out"));
}

TEST_F(Reference, RefusesUndefinedBehaviour) {
  EXPECT_THAT(fault({when(lid, {barrier})}), HasSubstr("disagree about a barrier"));
  EXPECT_THAT(fault({output(element(tile, lid))}), HasSubstr("unspecified value"));
  EXPECT_THAT(fault({store(element(tile, id), zero)}), HasSubstr("out of bounds"));
  EXPECT_THAT(fault({output(binary(Op::add, integer(kInt, INT32_MAX), id))}), HasSubstr("signed overflow"));
  EXPECT_THAT(fault({output(binary(Op::divide, id, lid))}), HasSubstr("division by zero"));
  EXPECT_THAT(fault({output(convert({Scalar::f32}, integer(kInt, 1 << 25 | 1)))}), HasSubstr("rounded"));
  EXPECT_THAT(fault({{Kind::while_loop, integer(kInt, 1)}}), HasSubstr("too many steps"));
}

TEST_F(Reference, GroupFunctionsCoverTheirOwnWorkItems) {
  use_sub_groups();
  const Expr value = convert(kInt, binary(Op::add, id, 1));
  const auto call = [&](Reach reach, GroupOp op) { return group_call({reach, op}, x, {value}); };
  EXPECT_THAT(result({call(Reach::sub_group, GroupOp::reduce), output(x)}), ElementsAre(6, 6, 6, 4));
  EXPECT_THAT(result({call(Reach::work_group, GroupOp::scan_exclusive), output(x)}), ElementsAre(0, 1, 3, 6));
  EXPECT_THAT(result({when(id, {call(Reach::active, GroupOp::ballot), output(x)})}), ElementsAre(0, 6, 6, 1));
  EXPECT_THAT(fault({when(id, {call(Reach::sub_group, GroupOp::reduce)})}), HasSubstr("disagree about a sub-group"));
  EXPECT_THAT(fault({group_call({Reach::sub_group, GroupOp::shuffle_up}, x, {value, integer(kUint, 1)}), output(x)}),
              HasSubstr("unspecified value"));
}

TEST_F(Reference, ASubGroupBarrierOrdersOnlyItsSubGroup) {
  use_sub_groups();
  const Stmt give = store(element(tile, lid), id), meet = group_barrier(Space::in_local, Reach::sub_group);
  const Stmt take = output(element(tile, integer(kInt, 2)));
  EXPECT_THAT(result({give, meet, when(binary(Op::less, id, 3), {take})}), ElementsAre(2, 2, 2, 0));
  EXPECT_THAT(fault({give, meet, take}), HasSubstr("race on tile"));
}

TEST_F(Reference, ALockOrdersAccessesButNotWhoComesFirst) {
  program.variables[1].under_lock = true;
  const Expr count = element(tile, zero), word = differential::advance(out, integer(kInt, 3));
  const Stmt clear = when(binary(Op::equal, lid, 0), {store(count, zero)});
  const Stmt lock{Kind::while_loop, node(Op::try_lock, kInt, {word})},
      unlock = evaluate(node(Op::unlock, kInt, {word}));
  const Stmt increment = store(count, binary(Op::add, count, 1));
  const Stmt report = when(binary(Op::less, id, 3), {output(count)});
  EXPECT_THAT(result({clear, barrier, lock, increment, unlock, barrier, report}), ElementsAre(2, 2, 2, 0));
  EXPECT_THAT(fault({clear, barrier, increment}), HasSubstr("race on tile"));
  EXPECT_THAT(fault({clear, barrier, lock, increment, report, unlock}), HasSubstr("depends on timing"));
}

TEST_F(Reference, AliasedArgumentsShareTheirMemory) {
  const Expr part = name(program.variables.emplace_back(
      Variable{.id = 3, .name = "part", .count = 2, .space = Space::in_global, .part_of = &program.variables[0]}));
  const Stmt write = store(element(part, lid), integer(kInt, 5));
  EXPECT_THAT(result({when(binary(Op::less, id, 2), {write})}), ElementsAre(0, 0, 5, 5));
  EXPECT_THAT(fault({when(binary(Op::less, id, 2), {write}), output(zero)}), HasSubstr("race on out"));
}

TEST_F(Reference, RoundedValuesAreComparedOnlyBetweenLaunches) {
  program.variables[0].type = {.scalar = Scalar::f32, .rounded = true};
  const Launch launch = make_launch(program);
  const auto with = [&](uint32_t bits, size_t element = 1) {
    Bytes memory = launch.memory;
    std::memcpy(&memory[launch.arguments[0].offset + element * sizeof bits], &bits, sizeof bits);
    return memory;
  };
  EXPECT_THAT(different_bits(program, with(0x80000000), with(0)), Optional(HasSubstr("out[1] has 0x80000000")));
  EXPECT_EQ(different_bits(program, with(0x7fc00000), with(0xffc00001)), std::nullopt);
  EXPECT_EQ(wrong_result(program, interpret(program), with(1)), std::nullopt);
  EXPECT_THAT(wrong_result(program, interpret(program), with(1, 4)), Optional(HasSubstr("stray write")));
  program.variables[0].type = kInt;
  EXPECT_THAT(wrong_result(program, interpret(program), with(1)), Optional(HasSubstr("out[1] has 0x1")));
}

TEST(Jobs, EverySeedIsWorkedOnOnce) {
  std::vector<std::string> results;
  for_each_seed(
      {5, 4}, 3, [](uint64_t seed) { return std::to_string(seed); },
      [&](uint64_t seed, const std::string& result) { results.push_back(std::to_string(seed) + result); });
  EXPECT_THAT(results, testing::UnorderedElementsAre("55", "66", "77", "88"));
}

TEST(Generator, ASeedNamesOneKernel) {
  EXPECT_EQ(print(*generate(7, kLanguage).program), print(*generate(7, kLanguage).program));
  EXPECT_NE(print(*generate(7, kLanguage).program), print(*generate(8, kLanguage).program));
}

TEST(Generator, TheQuickRunCoversEveryConstruct) {
  std::string sources;
  for (int seed = 0; seed < 80; ++seed) sources += print(*generate(seed, kLanguage).program);
  for (const char* construct : {"barrier(",
                                "goto ",
                                "switch (",
                                "do {",
                                "continue;",
                                "return;",
                                "helper",
                                "Record",
                                "vload",
                                "vstore",
                                "as_",
                                "any_",
                                "double",
                                "atomic_inc",
                                "rounds",
                                "local NULL",
                                "kept_",
                                "the end of whole",
                                "atomic_cmpxchg",
                                "locks_",
                                "done_",
                                "progress_",
                                "walked_",
                                "atomic_fetch_",
                                "sub_group_reduce",
                                "sub_group_scan",
                                "sub_group_shuffle",
                                "sub_group_ballot",
                                "sub_group_barrier",
                                "sub_group_non_uniform",
                                "work_group_reduce",
                                "work_group_scan",
                                "rounded_",
                                "product_",
                                "half*",
                                "sqrt(",
                                "-cl-mad-enable",
                                "-cl-fast-relaxed-math"})
    EXPECT_TRUE(sources.find(construct) != std::string::npos) << construct;
}

TEST(Reduce, KeepsOnlyWhatTheFailureNeeds) {
  const auto has_barrier = [](const TestCase& test) {
    return print(*test.program).find("barrier") != std::string::npos;
  };
  TestCase test = generate(0, kLanguage);
  for (int seed = 1; !has_barrier(test); ++seed) test = generate(seed, kLanguage);
  reduce(test, has_barrier);
  EXPECT_TRUE(has_barrier(test));
  EXPECT_TRUE(std::ranges::none_of(removable_statements(*test.program),
                                   [](const Stmt* statement) { return statement->kind == Kind::evaluate; }));
}

}  // namespace
}  // namespace claro::differential
