// Look-ups in constant tables, around the sizes that registers hold.

#include <gmock/gmock.h>

#include "common/opencl_fixture.h"
#include "support/text.h"

namespace claro::test {
namespace {

struct Tables : testing::Test, Session {
  /// `look_up` is an expression of `i`, which is less than `count`. Every third work-item skips it.
  void expect(const std::string& table, const std::string& look_up, int count, const auto& wanted) {
    const Kernel made = kernel(cat(table, "; kernel void k(global int* p) { const int i = p[get_global_id(0)];",
                                   "if (i >= 0) p[get_global_id(0)] = ", look_up, "; }"),
                               "k");
    std::vector<cl_int> indices(300), expected(300);
    for (int item = 0; item < 300; ++item) {
      indices[item] = item % 3 == 2 ? INT32_MIN : item / 3 * 7 % count;
      expected[item] = indices[item] < 0 ? indices[item] : wanted(indices[item]);
    }
    for (const size_t group : {4, 100}) {
      const auto words = buffer(indices);
      run(made, {{300}, {group}}, words);
      EXPECT_EQ(read(words), expected) << table << ": " << look_up;
    }
  }
};

TEST_F(Tables, EachEntryOfEachSizeIsFound) {
  const auto entry = [](int i) { return i * i % 101 - 50; };
  for (const char* type : {"char", "short", "int", "float"}) {
    for (const int count : {3, 9, 17, 32, 33, 64}) {
      std::string entries;
      for (int i = 0; i < count; ++i) entries += cat(entry(i), ',');
      expect(cat("constant ", type, " table[] = {", entries, '}'), "table[i]", count, entry);
    }
  }
}

TEST_F(Tables, MembersRowsAndWordsBetweenEntriesAreFound) {
  expect("constant struct { char a; int b; short c; } table[] = {{1, 20, 300}, {2, 40, 600}, {3, 60, 900}}",
         "table[i].a + table[i].b + table[i].c", 3, [](int i) { return 321 * (i + 1); });
  expect("constant int table[3][4] = {{0, 1, 2, 3}, {10, 11, 12, 13}, {20, 21, 22, 23}}", "table[i % 3][i / 3]", 12,
         [](int i) { return 10 * (i % 3) + i / 3; });
  if (info<cl_device_type>(clGetDeviceInfo, device(), CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU) return;
  expect("constant uchar table[8] __attribute__((aligned(8))) = {0, 1, 2, 3, 4, 5, 6, 7}",
         "*(constant int*)(table + i)", 5, [](int i) { return 0x03020100 + 0x01010101 * i; });
}

}  // namespace
}  // namespace claro::test
