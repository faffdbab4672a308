#include "abi/program_binary.h"

#include <gtest/gtest.h>

namespace claro::abi {
namespace {

ProgramBinary sample() { return {ProgramKind::executable, "-DX", "BC", Derived{.info = {{{.name = "k"}}}}}; }

TEST(ProgramBinary, DerivedPartIsOnlyForTheCompilerThatMadeIt) {
  const Bytes bytes = write_program_binary(sample(), "one");
  EXPECT_EQ(std::get<ProgramBinary>(read_program_binary(bytes, "one")).derived->info.kernels.at(0).name, "k");
  const auto other = std::get<ProgramBinary>(read_program_binary(bytes, "two"));
  EXPECT_FALSE(other.derived);
  EXPECT_EQ(other.bitcode, "BC");
}

TEST(ProgramBinary, EveryCutAndEveryChangedByteIsRefused) {
  const Bytes bytes = write_program_binary(sample(), "one");
  for (size_t place = 0; place < bytes.size(); ++place) {
    EXPECT_EQ(std::get<BinaryFault>(read_program_binary(bytes.substr(0, place), "one")), BinaryFault::damaged);
    Bytes changed = bytes;
    changed[place] ^= 0x10;
    EXPECT_TRUE(std::holds_alternative<BinaryFault>(read_program_binary(changed, "one"))) << place;
  }
  EXPECT_EQ(std::get<BinaryFault>(read_program_binary("\177ELF\2\1\1", "one")), BinaryFault::foreign);
  EXPECT_EQ(std::get<BinaryFault>(read_program_binary("CLAROBIN" + encode(uint32_t{2}), "one")),
            BinaryFault::newer_version);
}

// These bytes must open for ever. Do not regenerate them.
TEST(ProgramBinary, Version1Opens) {
  using namespace std::string_view_literals;
  constexpr auto kStored =
      "CLAROBIN\1\0\0\0"
      "\x2f\xa9\xca\x23\x4c\x9c\xbb\x7d\x94\x3d\x03\xee\x8d\x42\x95\xfd"
      "\1"
      "\3\0\0\0\0\0\0\0-DX"
      "\2\0\0\0\0\0\0\0BC"
      "\3\0\0\0\0\0\0\0old"
      "\6\0\0\0\0\0\0\0opaque"sv;
  const auto binary = std::get<ProgramBinary>(read_program_binary(kStored, "new"));
  EXPECT_EQ(binary.kind, ProgramKind::library);
  EXPECT_EQ(binary.options, "-DX");
  EXPECT_EQ(binary.bitcode, "BC");
  EXPECT_FALSE(binary.derived);
}

}  // namespace
}  // namespace claro::abi
