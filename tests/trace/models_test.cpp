// The occupancy models against independent oracles, and the parts that they rest on.

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/arithmetic.h"
#include "support/files.h"
#include "support/text.h"
#include "trace/constants.h"
#include "trace/json_reader.h"
#include "trace/occupancy.h"
#include "trace/resources.h"

#ifdef CUDA_OCCUPANCY
#include CUDA_OCCUPANCY
#endif

namespace claro::trace {
namespace {

struct AmdKernel {
  uint64_t group_size, registers, scalar_registers, local_bytes;
};

/// A kernel for each case, which claims its registers by naming the last of each kind.
std::string amd_module(const std::vector<AmdKernel>& kernels) {
  std::string module;
  for (size_t index = 0; index < kernels.size(); ++index) {
    const AmdKernel& each = kernels[index];
    module += cat("@tile", index, " = addrspace(3) global [", each.local_bytes, " x i8] poison\n",
                  "define amdgpu_kernel void @k", index, R"(() "amdgpu-flat-work-group-size"=")", each.group_size, ',',
                  each.group_size, "\" {\n", R"(  call void asm sideeffect "", "~{v)", each.registers - 1, "},~{s",
                  each.scalar_registers - 1, "}\"()\n", "  store volatile i8 0, ptr addrspace(3) @tile", index,
                  "\n  ret void\n}\n");
  }
  return module;
}

TEST(AmdModel, AgreesWithLlc) {
  std::vector<AmdKernel> kernels;
  for (const uint64_t registers : {8, 24, 25, 33, 48, 49, 64, 65, 84, 85, 97, 128, 129, 170, 256})
    kernels.push_back({256, registers, 16, 4});
  for (const uint64_t scalars : {48, 60, 74, 76, 82, 84, 94, 96, 100}) kernels.push_back({256, 8, scalars, 4});
  for (const uint64_t bytes : {4096, 8192, 16384, 32768}) kernels.push_back({256, 8, 16, bytes});
  for (const uint64_t size : {32, 64, 128, 512, 768, 1024}) kernels.push_back({size, 8, 16, 4});
  const std::string base = std::filesystem::temp_directory_path() / cat("claro-models-", getpid());
  std::ofstream(base + ".ll") << amd_module(kernels);

  for (const std::string target :
       {"gfx700", "gfx803", "gfx900", "gfx90a", "gfx950", "gfx1010", "gfx1030", "gfx1030 -mattr=+cumode",
        "gfx1030 -mattr=+wavefrontsize64", "gfx1100", "gfx1100 -mattr=+wavefrontsize64", "gfx1102", "gfx1200"}) {
    const std::string llc = cat("llc-22 -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=", target, " '", base, ".ll' -o '", base);
    const std::string both = cat(llc, ".s' && ", llc, ".o' -filetype=obj");
    ASSERT_EQ(std::system(both.c_str()), 0);  // NOLINT(bugprone-command-processor)
    const std::string assembly = *read_file(base + ".s"), binary = *read_file(base + ".o");
    size_t at = 0;
    for (size_t index = 0; index < kernels.size(); ++index) {
      at = assembly.find("; Occupancy: ", at) + 13;
      const Resources found = read_amd_binary(binary, cat('k', index));
      ASSERT_EQ(found.problem, "");
      const GpuModel gpu = *GpuModel::amd(target.substr(0, target.find(' ')), *found.wave_size, found.cu_mode);
      const Demand demand{kernels[index].group_size, *found.registers, *found.scalar_registers,
                          *found.static_local_bytes};
      if (target == "gfx700" && demand.scalar_registers > 96) continue;  // llc never says less than 5 there
      // llc counts the waves of one SIMD, and does not round those that registers allow to whole work-groups.
      const uint64_t waves = std::stoul(assembly.substr(at, 2)) * gpu.simds,
                     group = divide_up(demand.group_size, gpu.wave_size);
      const WaveLimits limits = gpu.limits(demand);
      if (limits.by_registers < limits.by_groups)
        EXPECT_EQ(limits.least(), waves / group * group) << target << " case " << index;
      else
        EXPECT_EQ(round_up(limits.least(), gpu.simds), waves) << target << " case " << index;
    }
    for (size_t length = 0; length < binary.size(); length += 97)
      EXPECT_FALSE(read_amd_binary(binary.substr(0, length), "absent").registers);
  }
  for (const char* suffix : {".ll", ".s", ".o"}) std::filesystem::remove(base + suffix);
}

TEST(NvidiaModel, AgreesWithTheToolkitsCalculator) {
#ifndef CUDA_OCCUPANCY
  GTEST_SKIP() << "the CUDA toolkit is not installed";
#else
  // The calculator knows the limits on blocks, the granules and the partitions, and is told the sizes.
  const struct {
    int major, minor, threads;
    size_t shared_kib;
  } devices[] = {{6, 0, 2048, 64},  {6, 1, 2048, 96},  {7, 0, 2048, 96},  {7, 5, 1024, 64}, {8, 0, 2048, 164},
                 {8, 6, 1536, 100}, {8, 7, 1536, 164}, {8, 9, 1536, 100}, {9, 0, 2048, 228}};
  for (const auto& each : devices) {
    cudaOccDeviceProp device;
    device.computeMajor = each.major;
    device.computeMinor = each.minor;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = each.threads;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = 32;
    device.sharedMemPerBlock = device.sharedMemPerBlockOptin = 48 * kKiB;
    device.sharedMemPerMultiprocessor = each.shared_kib * kKiB;
    device.reservedSharedMemPerBlock = each.major >= 8 ? kKiB : 0;
    device.numSms = 1;
    const GpuModel gpu = *GpuModel::nvidia(cat("sm_", each.major, each.minor));
    for (uint64_t registers = 1; registers <= 255; registers += 3) {
      for (const uint64_t shared : {0, 1, 2049, 6272, 6273, 12000, 33000, 49152}) {
        for (const uint64_t size : {1, 32, 33, 64, 96, 160, 256, 288, 512, 672, 1024}) {
          cudaOccFuncAttributes kernel;
          kernel.maxThreadsPerBlock = 1024;
          kernel.numRegs = static_cast<int>(registers);
          const cudaOccDeviceState state;
          cudaOccResult result{};
          ASSERT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, size, shared),
                    CUDA_OCC_SUCCESS);
          const uint64_t blocks = gpu.limits({size, registers, 0, shared}).least() / divide_up(size, 32);
          // On 6.0 it also refuses a block that would not fit on 6.1.
          if (result.activeBlocksPerMultiprocessor == 0 && each.major == 6 && each.minor == 0) continue;
          ASSERT_EQ(blocks, result.activeBlocksPerMultiprocessor)
              << each.major << '.' << each.minor << ": " << size << " threads, " << registers << " registers, "
              << shared << " bytes";
        }
      }
    }
  }
#endif
}

Occupancy on_h100(LaunchShape shape, const Kernel& kernel = {.max_group_size = 1024}) {
  return assess({{.compute_units = 132, .model = "nvidia", .architecture = "sm_90"}, kernel, nullptr, shape, 0});
}

TEST(Occupancy, NamesTheLimitAndABetterSize) {
  const Occupancy small = on_h100({.global = {1 << 20, 1, 1}, .local = {32, 1, 1}, .registers = 16});
  EXPECT_EQ(std::tie(small.share, small.limit, small.better_local, small.better_share),
            std::tuple(0.5, "work-group size", Size3{64, 1, 1}, 1.0));
  const Occupancy heavy = on_h100({.dimensions = 2, .global = {2048, 2048, 1}, .local = {32, 32, 1}, .registers = 40});
  EXPECT_EQ(std::tie(heavy.share, heavy.limit, heavy.better_local, heavy.better_share),
            std::tuple(0.5, "registers", Size3{16, 32, 1}, 0.75));
  EXPECT_EQ(on_h100({.global = {1 << 20, 1, 1}, .local = {64, 1, 1}, .registers = 16, .shared_bytes = 40000}).limit,
            "local memory");
  const Occupancy full = on_h100({.global = {1 << 20, 1, 1}, .local = {256, 1, 1}, .registers = 32});
  EXPECT_EQ(std::tie(full.share, full.limit, full.better_local), std::tuple(1.0, "", std::nullopt));
  EXPECT_FALSE(on_h100({.global = {1 << 20, 1, 1}, .local = {32, 1, 1}, .registers = 16},
                       {.max_group_size = 1024, .fixed_group_size = true})
                   .better_local);
}

TEST(Occupancy, SaysWhichInputsAreMissing) {
  const Occupancy found = on_h100({.driver_chose_local = true}, {.failed_queries = {"CL_KERNEL_LOCAL_MEM_SIZE"}});
  EXPECT_FALSE(found.share);
  for (const char* part : {"register count", "local memory", "chose the local size", "CL_KERNEL_LOCAL_MEM_SIZE"})
    EXPECT_NE(found.reason.find(part), std::string::npos) << found.reason;
}

TEST(Json, TextSurvivesAndBadBytesAreReplaced) {
  const std::string text = "a\"\\\n\x01 µ€😀";
  EXPECT_EQ(from_json<std::string>(to_json(text)), text);
  EXPECT_EQ(to_json("\xff\xc3(\xed\xa0\x80"), R"("\ufffd\ufffd(\ufffd\ufffd\ufffd")");
  EXPECT_EQ(from_json<std::string>(R"("\ud83d\ude00\u00b5\t")"), "😀µ\t");
  EXPECT_EQ(JsonWriter().microseconds(-1'000'005).view(), "-1000.005");
  for (const char* bad : {R"({"id":1)", R"({"id":"x"})", R"({"name":"a\"})", R"({"id":[1})", R"({"id"})"})
    EXPECT_THROW(static_cast<void>(from_json<Kernel>(bad)), MalformedJson) << bad;
}

TEST(Constants, HaveTheirNames) {
  EXPECT_EQ(constant_name(0x102B), "CL_DEVICE_NAME");
  EXPECT_EQ(flag_names(1 | 32 | 4096, "CL_MEM_"),
            "CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR | CL_MEM_KERNEL_READ_AND_WRITE");
  EXPECT_EQ(flag_names(2 | 256, "CL_MAP_"), "CL_MAP_WRITE | 0x100");
  EXPECT_EQ(flag_names(0xFFFFFFFF, "CL_DEVICE_TYPE_"), "CL_DEVICE_TYPE_ALL");
  EXPECT_EQ(constant_name(command_type("BarrierWithWaitList")), "CL_COMMAND_BARRIER");
}

}  // namespace
}  // namespace claro::trace
