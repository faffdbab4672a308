#include "spirv/fixture.h"
#include "spirv/instruction_cases.h"

namespace claro::test {
namespace {

using testing::ElementsAre;

struct Instructions : Spirv, testing::WithParamInterface<InstructionCase> {};

TEST_P(Instructions, GiveWhatTheSpecificationSays) {
  const uint32_t width = is_gpu() ? 32 : 16;
  std::vector<cl_uint> expected(kCaseItems);
  for (uint32_t i = 0; i < kCaseItems; ++i) expected[i] = GetParam().expected(i, width);
  EXPECT_EQ(results(built(assemble_kernel(GetParam().text)), kCaseItems), expected);
}

INSTANTIATE_TEST_SUITE_P(, Instructions, testing::ValuesIn(instruction_cases().begin(), instruction_cases().end()),
                         [](const auto& test) { return test.param.name; });

TEST_F(Spirv, AKernelEnqueuesBlocks) {
  const auto children = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
  const Program parent = built(assemble(sample("enqueue.spvasm")));
  EXPECT_EQ(info_text(clGetProgramInfo, parent.get(), CL_PROGRAM_KERNEL_NAMES), "k");
  const auto out = buffer<cl_uint>(8);
  run(kernel(parent, "k"), {{1}}, out);
  // The statuses, whether the null event is valid and whether the block has a size; then (0 + 5) * 10 + 7.
  EXPECT_THAT(read(out), ElementsAre(0, 0, 0, 1, 57, 57, 57, 57));
}

}  // namespace
}  // namespace claro::test
