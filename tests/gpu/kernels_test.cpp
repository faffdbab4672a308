// What only a real GPU can show, beyond the tests that both devices share.

#include <gmock/gmock.h>

#include <bit>
#include <numeric>

#include "common/environment.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class GpuKernels : public testing::Test, protected Session {
 protected:
  GpuKernels() : Session(CL_DEVICE_TYPE_GPU) {}

  [[nodiscard]] Kernel kernel_with_tuning(const char* setting, std::string_view source) const {
    const ScopedVariable tuning("CLARO_GPU_TUNING", setting);
    return kernel(source, "k");
  }
};

TEST_F(GpuKernels, InlinePtxTakesEveryRegisterClass) {
  const auto out = buffer<cl_double>(4);
  run(kernel(R"(kernel void k(global double* out, float x) {
        float f; double d; ulong l; ushort h = 3; uint lane;
        asm("add.f32 %0, %1, %1;" : "=f"(f) : "f"(x));
        asm volatile("cvt.f64.f32 %0, %2; mul.wide.u32 %1, %3, %3;" : "=d"(d), "=l"(l) : "f"(f), "r"(1u << 20));
        __asm__("add.u16 %0, %0, %1;" : "+h"(h) : "n"(4));
        asm("mov.u32 %0, %%laneid;" : "=r"(lane));
        if (get_global_id(0) == 37) vstore4((double4)(d, l, h, lane), 0, out);
      })",
             "k"),
      {{64}, {64}}, out, 1.5F);
  EXPECT_THAT(read(out), ElementsAre(3, 0x1p40, 7, 5));
}

TEST_F(GpuKernels, NvidiasOptionsLimitRegistersAndReportThem) {
  const Program program = build("kernel void k(global float16* p) { p[0] = p[1] * p[2] / p[3] + sin(p[4]); }",
                                "-cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-opt-level 3");
  EXPECT_THAT(build_log(program), testing::ContainsRegex("'k' for 'sm_.*Used (2[0-9]|3[0-2]) registers"));
}

TEST_F(GpuKernels, ARegisterLimitLeavesRoomForTheRequiredGroup) {
  const auto out = buffer<cl_uint>(1024 * 101);
  run(kernel(R"(__attribute__((reqd_work_group_size(1024, 1, 1))) kernel void k(volatile global uint* p) {
        uint held[100], sum = 0;
        p += get_global_id(0);
        _Pragma("unroll") for (int i = 0; i < 100; ++i) held[i] = p[1024 * (i + 1)] + i;
        _Pragma("unroll") for (int i = 0; i < 100; ++i) p[1024 * (i + 1)] = sum += held[99 - i];
        *p = sum;
      })",
             "k", "-cl-nv-maxrregcount=128"),
      {{1024}, {1024}}, out);
  EXPECT_EQ(read(out).front(), 4950);
}

TEST_F(GpuKernels, LocalVariablesMayTakeAllThatTheDeviceReports) {
  const auto words = info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_LOCAL_MEM_SIZE) / 4;
  const auto out = buffer<cl_uint>(2);
  run(kernel(R"(kernel void k(global uint* out) {
        local uint all[N];
        for (uint i = get_local_id(0); i < N; i += 256) all[i] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = get_local_id(0); i < N; i += 256) atomic_add(out, all[N - 1 - i] == N - 1 - i);
        local uint* volatile first = all;
        out[1] = first != 0;
      })",
             "k", "-DN=" + std::to_string(words)),
      {{256}, {256}}, out);
  EXPECT_THAT(read(out), ElementsAre(words, 1));
}

TEST_F(GpuKernels, RangesBeyondCudasGridRunWhole) {
  const Kernel corners = kernel(R"(kernel void k(global ulong* out, uint d) {
      if (get_global_id(d) % 65521 == 0) atom_inc(out);
      if (get_global_id(d) == get_global_size(d) - 1) vstore2((ulong2)(get_group_id(d), get_num_groups(d)), 0, out + 1);
    })",
                                "k");
  for (const auto& [d, items, local] :
       {std::array<size_t, 3>{0, size_t{5} << 30, 1024}, {1, 200'000, 1}, {2, 400'000, 2}}) {
    Range range{{1, 1, 1}, {1, 1, 1}};
    range.global[d] = items;
    range.local[d] = local;
    const auto out = buffer<cl_ulong>(3);
    run(corners, range, out, static_cast<cl_uint>(d));
    EXPECT_THAT(read(out), ElementsAre((items + 65520) / 65521, items / local - 1, items / local));
  }
}

TEST_F(GpuKernels, FaultsOfNvidiasAssemblerAreAvoided) {
  const auto out = buffer<cl_ushort>(8);
  run(kernel(R"(kernel void k(global ushort* out, float x, ushort3 v, int turns) {
        *(global uchar*)out = as_uint(x + 0x1.8p23f);
        out[1] = as_uint(x * x + 0x1.8p23f);
        ((global uint*)out)[1] = as_ulong(x + 0x1.8p52);
        ushort3 sum = 32767;
        for (int i = 0; i < turns; ++i) sum = v * sum;
        vstore3(sum - (ushort3)3, 0, out + 4);
      })",
             "k"),
      {{1}}, out, 7.0F, cl_ushort3{}, 0);
  EXPECT_THAT(read(out), ElementsAre(7, 49, 7, 0, 32764, 32764, 32764, 0));
}

TEST_F(GpuKernels, TheHighHalfOfAProductIsAddedEachTime) {
  const auto words = buffer(std::vector<cl_uint>{0, 0x80000000});
  // Only NVIDIA's assembler can tell that the loads are alike.
  run(kernel(R"(kernel void k(global uint* v) {
        uint sum = 1;
        #pragma unroll
        for (int i = 0; i < 4; ++i) {
          uint word;
          __asm__ volatile("ld.global.b32 %0, [%1];" : "=r"(word) : "l"(v + 1));
          sum += mul_hi(word, 1234567u);
        }
        v[0] = sum;
      })",
             "k"),
      {{1}}, words);
  EXPECT_EQ(read(words)[0], 1 + 4 * (1234567 / 2));
}

TEST_F(GpuKernels, BytesOfAWordBecomeFloatsWithTheirMasks) {
  const auto out = buffer<cl_float>(5);
  run(kernel(R"(kernel void k(global float* out, uint word) {
        out[0] = (uchar)((uchar)word & 0xf0);
        out[1] = (uchar)((uchar)(word >> 8) & 0xf8);
        out[2] = (word >> 16) & 0xff;
        out[3] = word >> 24;
        out[4] = as_uchar4(word).y;
      })",
             "k"),
      {{1}}, out, cl_uint{0x87a5c3e9});
  EXPECT_THAT(read(out), ElementsAre(0xe0, 0xc0, 0xa5, 0x87, 0xc3));
}

TEST_F(GpuKernels, AByteTimesAFlushedFactorIsZero) {
  const auto out = buffer<cl_float>(1);
  run(kernel(build("kernel void k(global float* out, global uchar* in) { *out = *in * 0x1p-130f; }",
                   "-cl-denorms-are-zero"),
             "k"),
      {{1}}, out, buffer(std::vector<cl_uchar>{3}));
  EXPECT_THAT(read(out), ElementsAre(0));
}

TEST_F(GpuKernels, CopiesAndClearsOfEverySizeAndAlignmentTouchTheirOwnBytes) {
  for (const auto& [type, count] : {std::pair{"uchar", 3},
                                    {"uchar", 203},
                                    {"ushort", 67},
                                    {"uint", 7},
                                    {"uint", 101},
                                    {"ulong", 33},
                                    {"uint4", 16},
                                    {"uint4", 23}}) {
    const std::string source = std::string("typedef struct { ") + type + " v[" + std::to_string(count) + "]; } S;" + R"(
      kernel void k(global S* out, global const S* in, global uint* size, uint place) {
        S copy = in[1], zeros = {0};
        ((uchar*)&copy)[place] = 7;
        ((uchar*)&zeros)[place] = 9;
        out[1] = copy;
        out[3] = zeros;
        *size = sizeof(S);
      })";
    std::vector<cl_uchar> values(2048), expected(values.size(), 0xee);
    std::iota(values.begin(), values.end(), 1);
    const auto in = buffer(values), out = buffer(expected);
    const auto size = buffer<cl_uint>(1);
    run(kernel_with_tuning("0", source), {{1}}, out, in, size, 2);
    const size_t bytes = read(size)[0];
    std::copy_n(&values[bytes], bytes, &expected[bytes]);
    std::fill_n(&expected[3 * bytes], bytes, 0);
    expected[bytes + 2] = 7;
    expected[3 * bytes + 2] = 9;
    EXPECT_EQ(read(out), expected) << type << count;
  }
}

TEST_F(GpuKernels, AnIndexedStructArgumentIsReadInPlace) {
  std::array<cl_int, 101> table{};
  std::iota(table.begin(), table.end(), 100);
  const auto words = buffer(std::vector{99, 0, 7, 42});
  run(kernel(R"(typedef struct { int first, rest[100]; } Table;
      kernel void k(global int* v, char shift, Table table) {
        v[get_global_id(0)] = table.rest[v[get_global_id(0)]] - table.first + shift;
      })",
             "k"),
      {{4}}, words, cl_char{1}, table);
  EXPECT_THAT(read(words), ElementsAre(101, 2, 9, 44));
}

TEST_F(GpuKernels, SumsThatMoveToTheMultiplierKeepTheirTerms) {
  const Kernel mixing = kernel(R"(kernel void k(global uint* v) {
      uint a = v[0], b = v[1], c = v[2];
      #pragma unroll
      for (uint i = 1; i <= 40; ++i) {
        const uint shared = a + (b ^ c ^ rotate(a, 3U)) + c + c + i * 77777;
        a = rotate(b, 5U) + shared + (rotate(c, 9U) ^ b >> 3) + (a | b << 7);
        b = c ^ rotate(shared, 11U) ^ shared >> 5;
        c = shared;
      }
      v[0] = a, v[1] = b, v[2] = c;
    })",
                               "k");
  cl_uint a = 0x12345678, b = 0x9abcdef0, c = 7;
  const auto words = buffer(std::vector{a, b, c});
  run(mixing, {{1}}, words);
  for (cl_uint i = 1; i <= 40; ++i) {
    const cl_uint shared = a + (b ^ c ^ std::rotl(a, 3)) + c + c + i * 77777;
    a = std::rotl(b, 5) + shared + (std::rotl(c, 9) ^ b >> 3) + (a | b << 7);
    b = c ^ std::rotl(shared, 11) ^ shared >> 5;
    c = shared;
  }
  EXPECT_THAT(read(words), ElementsAre(a, b, c));
}

TEST_F(GpuKernels, TunedCodeGivesTheSameBits) {
  constexpr std::string_view kSource = R"(kernel void k(global float* out, global const float* in, int n, int terms) {
      float x = in[get_global_id(0)], sum = x / n + rsqrt((float)n) * x;
      for (int i = 1; i <= terms; ++i) sum += x / i + sqrt((float)i) + exp(1.0f / (i + get_local_size(0)));
      out[get_global_id(0)] = sum;
    })";
  std::vector<float> values(4096);
  std::iota(values.begin(), values.end(), 0.37F);
  const auto in = buffer(values), general = buffer(values), tuned = buffer(values);
  run(kernel_with_tuning("0", kSource), {{in.count}, {64}}, general, in, 1237, 7);
  run(kernel_with_tuning("2", kSource), {{in.count}, {64}}, tuned, in, 1237, 7);
  EXPECT_TRUE(read(general) == read(tuned));
}

TEST_F(GpuKernels, GroupsThatShareABlockKeepTheirOwnIdsAndLocalMemory) {
  const Kernel mirror = kernel_with_tuning("2", R"(kernel void k(global uint* out, global const uint* in) {
      local uint tile[128];
      tile[get_local_id(0)] = in[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = tile[127 - get_local_id(0)] + get_group_id(0) * get_num_groups(0);
    })");
  std::vector<cl_uint> values(1 << 22);
  std::iota(values.begin(), values.end(), 0);
  const auto in = buffer(values), out = buffer(values);
  run(mirror, {{in.count}, {128}}, out, in);
  for (cl_uint& value : values) value = (value ^ 127) + value / 128 * (in.count / 128);
  EXPECT_TRUE(read(out) == values);
}

TEST_F(GpuKernels, TunedCodeIsLeftWhenALaunchBreaksWhatItAssumes) {
  const Kernel chain = kernel_with_tuning("2", R"(kernel void k(global int* out, global const int* in, int step) {
      const size_t i = get_global_id(0);
      out[i] = in[i] + step;
      out[i] = in[i] + step;
    })");
  constexpr size_t kItems = 1 << 22;
  const auto a = buffer<cl_int>(kItems), b = buffer<cl_int>(kItems);
  run(chain, {{kItems}, {256}}, a, b, 1);
  EXPECT_THAT(read(a), Each(1));
  run(chain, {{kItems}, {256}}, a, b, 2);
  EXPECT_THAT(read(a), Each(2));
  run(chain, {{kItems}, {256}}, a, a, 2);
  EXPECT_THAT(read(a), Each(6));
  run(chain, {{1}, {1}, {kItems - 1}}, a, b, 9);
  const std::vector<cl_int> last = read(a);
  EXPECT_THAT((std::array{last.front(), last.back()}), ElementsAre(6, 9));
}

}  // namespace
}  // namespace claro::test
