// A device may walk a range in any order, and assume what held for one launch only if it holds for the next.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Walks : testing::Test, Session {
  template <class T>
  static std::vector<T> shuffled(size_t count) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(i * 7 % 101);
    return values;
  }

  /// The kernel writes a digest of all that it can ask, with z as the fastest index or with y.
  void expect_right_ids(const std::string& options, const std::vector<Range>& ranges) {
    const Kernel ids = kernel(R"(
      kernel void ids(global uint* out, global const uint* in, int ny, int nz) {
        uint digest = 0;
        for (int d = 0; d < 3; ++d)
          digest = digest * 31 + get_global_id(d) + 3 * get_local_id(d) + 5 * get_group_id(d) + 7 * get_local_size(d) +
                   11 * get_num_groups(d) + 13 * get_global_size(d) + 17 * get_global_offset(d);
        int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
        int z = get_global_id(2) - get_global_offset(2), at = AT;
        WAIT;
        out[at] = digest + in[at] + in[at + 7] + in[at + 19];
      })",
                              "ids", options);
    for (const Range& range : ranges) {
      const auto& size = range.global;
      const std::vector<cl_uint> in = shuffled<cl_uint>(size[0] * size[1] * size[2] + 19);
      std::vector<cl_uint> expected(in.size() - 19);
      for (size_t at = 0; at < expected.size(); ++at) {
        std::array place{at / (size[1] * size[2]), at / size[2] % size[1], at % size[2]};
        if (options.find("nz+z)") != std::string::npos) place = {place[0], at % size[1], at / size[1] % size[2]};
        for (size_t d = 0; d < 3; ++d) {
          const size_t local = range.local[d], offset = range.offset.empty() ? 0 : range.offset[d];
          expected[at] = expected[at] * 31 + place[d] + offset + 3 * (place[d] % local) + 5 * (place[d] / local) +
                         7 * local + 11 * (size[d] / local) + 13 * size[d] + 17 * offset;
        }
        expected[at] += in[at] + in[at + 7] + in[at + 19];
      }
      const auto out = buffer<cl_uint>(expected.size());
      run(ids, range, out, buffer(in), static_cast<cl_int>(size[1]), static_cast<cl_int>(size[2]));
      ASSERT_EQ(read(out), expected) << options << ", local size " << testing::PrintToString(range.local);
    }
  }
};

TEST_F(Walks, IdsAreRightWhicheverDimensionIsContiguous) {
  for (const std::string at : {"-DAT=(x*ny+y)*nz+z", "-DAT=(x*nz+z)*ny+y"})
    for (const std::string wait : {" -DWAIT=", " -DWAIT=barrier(0)"})
      expect_right_ids(at + wait, {{{6, 64, 64}, {2, 16, 8}},
                                   {{4, 66, 66}, {4, 3, 3}},
                                   {{8, 20, 40}, {2, 10, 10}, {5, 3, 1}},
                                   {{64, 2, 1}, {32, 1, 1}}});
}

TEST_F(Walks, IdsAreRightInTinyGroups) {
  expect_right_ids("-DAT=x -DWAIT=", {{{192, 1, 1}, {1, 1, 1}},
                                      {{201, 1, 1}, {3, 1, 1}},
                                      {{192, 1, 1}, {4, 1, 1}},
                                      {{201, 1, 1}, {3, 1, 1}, {9, 0, 0}},
                                      {{192, 1, 1}, {1, 1, 1}}});
}

TEST_F(Walks, TilesCoverARangeOfAnySize) {
  const Kernel transpose = kernel(R"(
    kernel void transpose(global int* out, global const int* in, int width, int height) {
      int x = get_global_id(0), y = get_global_id(1);
      out[x * height + y] += in[y * width + x] + in[y * width + x + 5];
    })",
                                  "transpose");
  for (const auto [width, height] : {std::array<size_t, 2>{256, 128}, {203, 97}}) {
    const std::vector<cl_int> in = shuffled<cl_int>(width * height + 5);
    const auto out = buffer<cl_int>(width * height);
    run(transpose, {{width, height}}, out, buffer(in), static_cast<cl_int>(width), static_cast<cl_int>(height));
    const std::vector<cl_int> got = read(out);
    for (size_t i = 0; i < got.size(); ++i) ASSERT_EQ(got[i % width * height + i / width], in[i] + in[i + 5]) << i;
  }
}

TEST_F(Walks, RowsOfAnyLengthAreReadAndWrittenWhole) {
  const Kernel rows = kernel(R"(
    kernel void rows(global int* sums, global const uchar* bytes, global const int* words, uint rows, uint length) {
      uint row = get_global_id(0);
      if (row % 5 == 2 || row >= rows) return;
      float sum = 0;
      for (uint j = row * length; j < (row + 1) * length; ++j) sums[j] = sum += bytes[j] * words[j];
    })",
                             "rows");
  for (const cl_uint length : {1, 3, 4, 15, 16, 37}) {
    const cl_uint count = 100;
    const std::vector<cl_int> words = shuffled<cl_int>(count * length);
    std::vector<cl_int> expected(words.size());
    for (size_t j = 0; j < words.size(); ++j)
      if (j / length % 5 != 2) expected[j] = (j % length > 0 ? expected[j - 1] : 0) + words[j] * words[j];
    const auto sums = buffer<cl_int>(words.size());
    run(rows, {{128}}, sums, buffer(shuffled<cl_uchar>(words.size())), buffer(words), count, length);
    EXPECT_EQ(read(sums), expected) << length;
  }
}

TEST_F(Walks, AClampedIndexStopsAtItsBounds) {
  const Kernel shifted = kernel(R"(
    kernel void shifted(global int* out, global const int* in, int shift, int last) {
      int i = get_global_id(0);
      out[i] = in[clamp((int)(i + (uint)shift), 1, last)] + 1000 * in[min(i + (uint)shift, (uint)last)];
    })",
                                "shifted");
  const std::vector<cl_int> in = shuffled<cl_int>(200);
  for (const cl_uint shift : {0U, 1U, 7U, -5U, -64U, 0x7ffffff0U}) {
    const auto out = buffer<cl_int>(256);
    run(shifted, {{256}}, out, buffer(in), shift, 191);
    const std::vector<cl_int> got = read(out);
    for (cl_uint i = 0; i < got.size(); ++i)
      ASSERT_EQ(got[i], in[std::clamp(static_cast<cl_int>(i + shift), 1, 191)] + 1000 * in[std::min(i + shift, 191U)])
          << shift << ' ' << i;
  }
}

TEST_F(Walks, OneBufferMayBeTwoArguments) {
  const Kernel doubling = kernel(R"(
    kernel void doubling(global int* to, global const int* from, int times) {
      int i = get_global_id(0);
      for (int j = 0; j < times; ++j) to[i] += from[i];
    })",
                                 "doubling");
  for (const bool same : {false, true, false}) {
    const auto to = buffer(std::vector(256, 1)), other = buffer(std::vector(256, 1));
    run(doubling, {{256}}, to, same ? to : other, 5);
    EXPECT_EQ(read(to), std::vector(256, same ? 32 : 6));
  }
}

TEST_F(Walks, AnOutputLargerThanTheCachesIsWrittenWhole) {
  const Kernel fill = kernel(R"(
    kernel void fill(global uint* out, uint shift, uint count) {
      uint i = get_global_id(0);
      if (i < count) out[i + shift] = i + shift;
    })",
                             "fill");
  const cl_uint items = 1 << 24;
  for (const cl_uint shift : {0, 3}) {
    const auto out = buffer<cl_uint>(items);
    run(fill, {{items}}, out, shift, items - 5);
    std::vector<cl_uint> expected(items);
    std::iota(expected.begin() + shift, expected.end() - 5 + shift, shift);
    ASSERT_TRUE(read(out) == expected) << shift;
  }
}

TEST_F(Walks, ACommonDivisorDividesExactly) {
  const Kernel divide = kernel(R"(
    kernel void divide(global uint4* out, global const uint* in, uint by) {
      uint x = in[get_global_id(0)];
      out[get_global_id(0)] = (uint4)(x / by, (int)x / (int)by, (ushort)x % (ushort)(by | 1), (ulong)(x / 2) / (ulong)(by / 2 + 1));
    })",
                               "divide");
  for (const cl_uint by : {1U, 3U, 7U, 49U, 1000U, 65535U, 65537U, 0x7fffffffU, 0x80000000U, 0xfffffffdU}) {
    std::vector<cl_uint> in, expected;
    for (cl_uint i = 0; i < 64; ++i)
      for (const cl_uint near : {i * by, 0xffffffffU / by * by - i * by, 0x80000000U + i, -i * by})
        in.insert(in.end(), {near - 1, near, near + 1});
    for (const cl_uint x : in)
      expected.insert(expected.end(), {x / by, static_cast<cl_uint>(static_cast<cl_int>(x) / static_cast<cl_int>(by)),
                                       (x & 0xffff) % ((by | 1) & 0xffff), x / 2 / (by / 2 + 1)});
    const auto out = buffer<cl_uint>(expected.size());
    run(divide, {{in.size()}}, out, buffer(in), by);
    EXPECT_EQ(read(out), expected) << by;
  }
}

TEST_F(Walks, ALoneWorkItemInTheLastVectorStoresNoMoreThanItsType) {
  for (const size_t items : {3, 5, 9, 17, 33, 65}) {
    const Kernel narrow = kernel(R"(
      kernel void narrow(global short* out, global const long* in) {
        size_t i = get_local_id(0);
        long value = in[i] * in[i] >> 3;
        if (i + 1 == get_local_size(0)) out[i] = value;
      })",
                                 "narrow");
    const auto out = buffer(std::vector<cl_short>(items + 4, -1));
    run(narrow, {{items}, {items}}, out, buffer(std::vector<cl_long>(items, 8)));
    std::vector<cl_short> expected(items + 4, -1);
    expected[items - 1] = 8;
    EXPECT_EQ(read(out), expected) << items;
  }
}

TEST_F(Walks, WorkItemsMayEachWriteAComponentOfOneVector) {
  const Kernel parts = kernel(R"(
    kernel void parts(global int4* indexed, global int4* named) {
      int i = get_global_id(0);
      indexed[i / 4][i % 4] = i;
      if (i % 4 == 0) named[i / 4].x = i;
      if (i % 4 == 1) named[i / 4].wy = (int2)(i + 2, i);
      if (i % 4 == 2) named[i / 4].z = i;
    })",
                              "parts");
  std::vector<cl_int> expected(256);
  const auto indexed = buffer(expected), named = buffer(expected);
  std::iota(expected.begin(), expected.end(), 0);
  run(parts, {{expected.size()}}, indexed, named);
  EXPECT_EQ(read(indexed), expected);
  EXPECT_EQ(read(named), expected);
}

TEST_F(Walks, TheWidestVectorsHaveMasksAndAtomics) {
  const Kernel chain = kernel(R"(
    kernel void chain(global uint* out, global uint* last, int count, int rounds) {
      int i = get_global_id(0);
      if (i >= count) return;
      uint x = i;
      for (int round = 0; round < rounds; ++round) x = x * x + 1;
      out[i] = x;
      if (i % 128 == 101) atomic_xchg(&last[i / 128], x);
      if (i == count - 1) last[8] = x;
    })",
                              "chain");
  std::vector<cl_uint> expected(1024), last(9);
  const auto out = buffer(expected), lasts = buffer(last);
  for (cl_uint i = 0; i < 1000; ++i) {
    expected[i] = i;
    for (int round = 0; round < 3; ++round) expected[i] = expected[i] * expected[i] + 1;
    if (i % 128 == 101) last[i / 128] = expected[i];
  }
  last[8] = expected[999];
  run(chain, {{1024}, {256}}, out, lasts, 1000, 3);
  EXPECT_EQ(read(out), expected);
  EXPECT_EQ(read(lasts), last);
}

}  // namespace
}  // namespace claro::test
