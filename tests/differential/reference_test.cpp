#include "differential/reference/reference.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "differential/build.h"
#include "differential/printer.h"
#include "differential/reduce.h"

namespace claro::differential {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Two groups of two work-items, with an element of `out` for each item and a tile for each group.
class Reference : public testing::Test {
 protected:
  Reference() {
    program.range = {.global = {4, 1, 1}, .local = {2, 1, 1}};
    program.variables = {
        {.id = 0, .name = "out", .count = 4, .space = Space::in_global, .contents = std::string(16, 0)},
        {.id = 1, .name = "tile", .count = 2, .space = Space::in_local}};
    program.kernel.parameters = {&program.variables[0], &program.variables[1]};
    out = name(program.variables[0]);
    tile = name(program.variables[1]);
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

  Program program;
  Expr out, tile;
  const Expr id = query(Op::global_id, 0), lid = query(Op::local_id, 0), zero = integer(kInt, 0);
  const Stmt barrier{Kind::barrier};
};

TEST_F(Reference, ABarrierOrdersAnExchange) {
  const Stmt give = store(element(tile, lid), id), take = output(element(tile, binary(Op::bit_xor, lid, 1)));
  EXPECT_THAT(result({give, barrier, take}), ElementsAre(1, 0, 3, 2));
  EXPECT_THAT(fault({give, barrier, take, give}), HasSubstr("race on tile"));
}

TEST_F(Reference, NoBarrierOrdersGroups) {
  EXPECT_THAT(fault({store(element(out, lid), id), {.kind = Kind::barrier, .fences_global = true}}),
              HasSubstr("race on out"));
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

TEST(Generator, ASeedNamesOneKernel) {
  EXPECT_EQ(print(*generate(7).program), print(*generate(7).program));
  EXPECT_NE(print(*generate(7).program), print(*generate(8).program));
}

TEST(Generator, TheQuickRunCoversEveryConstruct) {
  std::string sources;
  for (int seed = 0; seed < 100; ++seed) sources += print(*generate(seed).program);
  for (const char* construct : {"barrier(", "goto ", "switch (", "do {", "continue;", "return;", "helper", "Record",
                                "vload", "vstore", "as_", "any_", "double", "atomic_inc", "rounds", "local NULL"})
    EXPECT_TRUE(sources.find(construct) != std::string::npos) << construct;
}

TEST(Reduce, KeepsOnlyWhatTheFailureNeeds) {
  const auto has_barrier = [](const TestCase& test) {
    return print(*test.program).find("barrier") != std::string::npos;
  };
  TestCase test = generate(0);
  for (int seed = 1; !has_barrier(test); ++seed) test = generate(seed);
  reduce(test, has_barrier);
  EXPECT_TRUE(has_barrier(test));
  EXPECT_TRUE(std::ranges::none_of(removable_statements(*test.program),
                                   [](const Stmt* statement) { return statement->kind == Kind::evaluate; }));
}

}  // namespace
}  // namespace claro::differential
