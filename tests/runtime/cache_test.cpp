#include "runtime/cache.h"

#include <gtest/gtest.h>

#include "common/environment.h"
#include "support/arithmetic.h"

namespace claro::runtime {
namespace {

namespace fs = std::filesystem;

TEST(Cache, AnEntryUnderTheWrongNameIsAMiss) {
  const test::ScratchFolder folder;
  const fs::path nested = folder.path() / "made" / "on demand";
  const Cache cache(nested, kMiB);
  const Digest key = digest_of("key"), other = digest_of("other");
  cache.store(key, "contents");
  EXPECT_EQ(cache.load(key), "contents");
  fs::copy(nested / (key.hex() + ".claro"), nested / (other.hex() + ".claro"));
  EXPECT_FALSE(cache.load(other));
}

TEST(Cache, StaysNearItsSizeAndLeavesOtherFilesAlone) {
  constexpr uint64_t kLimit = 64 * kKiB;
  const test::ScratchFolder folder;
  const fs::path notes = folder.write("notes.claro", "mine");
  const Cache cache(folder.path(), kLimit);
  for (int entry = 0; entry < 500; ++entry) cache.store(digest_of(std::to_string(entry)), Bytes(1000, 'x'));

  uint64_t total = 0;
  for (const auto& file : fs::directory_iterator(folder.path())) total += file.file_size();
  EXPECT_LE(total, kLimit + kLimit / 4);
  EXPECT_GE(total, kLimit / 2);
  EXPECT_FALSE(cache.load(digest_of("0")));
  EXPECT_TRUE(fs::exists(notes));
}

}  // namespace
}  // namespace claro::runtime
