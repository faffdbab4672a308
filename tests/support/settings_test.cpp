#include "support/settings.h"

#include <gtest/gtest.h>

#include "common/environment.h"

namespace claro::settings {
namespace {

TEST(Settings, ABadValueIsIgnoredAndNamed) {
  for (const char* bad : {"many", "-1", "4 ", "129", "0", "99999999999999999999"}) {
    const test::ScopedVariable width(kVectorWidth.name, bad);
    EXPECT_EQ(kVectorWidth.get(), 128) << bad;
    EXPECT_EQ(problems().at(0),
              std::string("CLARO_VECTOR_WIDTH=") + bad + " is ignored: it must be a whole number from 1 to 128");
  }
  const test::ScopedVariable width(kVectorWidth.name, "8"), target(kCpuTarget.name, "arm");
  EXPECT_EQ(kVectorWidth.get(), 8);
  EXPECT_FALSE(kCpuTarget.get());
}

TEST(Settings, CacheFolderFollowsTheBaseDirectoryRules) {
  const test::ScopedVariable unset(kCacheDir.name, ""), home("HOME", "/home/user"), relative("XDG_CACHE_HOME", "here");
  EXPECT_EQ(cache_folder(), "/home/user/.cache/claro");
  const test::ScopedVariable absolute("XDG_CACHE_HOME", "/fast");
  EXPECT_EQ(cache_folder(), "/fast/claro");
  const test::ScopedVariable chosen(kCacheDir.name, "kernels");
  EXPECT_EQ(cache_folder(), "kernels");
}

}  // namespace
}  // namespace claro::settings
