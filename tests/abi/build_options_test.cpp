#include "abi/build_options.h"

#include <gtest/gtest.h>

namespace claro::abi {
namespace {

using Words = std::vector<std::string>;

BuildOptions parsed(std::string_view text, OptionsFor call = OptionsFor::build) {
  return std::get<BuildOptions>(parse_build_options(text, call));
}

std::string refused(std::string_view text, OptionsFor call = OptionsFor::build) {
  return std::get<BadOption>(parse_build_options(text, call)).option;
}

TEST(BuildOptions, ValuesMayBeJoinedOrSeparate) {
  const BuildOptions options = parsed(" -D A -DB=2\n\t-D F(x)=x+1 -I one -Itwo ");
  EXPECT_EQ(options.macros, (Words{"A", "B=2", "F(x)=x+1"}));
  EXPECT_EQ(options.include_folders, (Words{"one", "two"}));
}

TEST(BuildOptions, QuotesGroupWords) {
  EXPECT_EQ(parsed(R"(-I "a -g b" -I"c d" -I 'e f' -I g\ h -I o'brien)").include_folders,
            (Words{"a -g b", "c d", "e f", "g h", "o'brien"}));
  EXPECT_EQ(parsed(R"(-DT="unsigned int" -DS=\"s\" -DU="\"a b\"" -DV='1 + 2')").macros,
            (Words{"T=unsigned int", R"(S="s")", R"(U="a b")", "V=1 + 2"}));
  EXPECT_EQ(refused(R"(-w -I "open)"), R"("open)");
}

TEST(BuildOptions, CharacterConstantsKeepTheirQuotes) {
  EXPECT_EQ(parsed(R"(-DA='a' -DB=' ' -DC='"' -DD='\'')").macros, (Words{"A='a'", "B=' '", "C='\"'", R"(D='\'')"}));
}

TEST(BuildOptions, UndefiningCancelsOnlyEarlierDefinitions) {
  const BuildOptions options = parsed("-DA=1 -DAB -UA -U C -DC=3");
  EXPECT_EQ(options.macros, (Words{"AB", "C=3"}));
  EXPECT_EQ(options.language_flags, (Words{"-UA", "-UC"}));
}

TEST(BuildOptions, FlagsReachTheirFields) {
  const BuildOptions options =
      parsed("-cl-std=CL3.0 -cl-kernel-arg-info -claro-remarks -O3 -g -cl-opt-disable -cl-mad-enable -Werror");
  EXPECT_EQ(options.language_version, 300);
  EXPECT_TRUE(options.kernel_argument_info && options.remarks);
  EXPECT_EQ(options.language_flags, (Words{"-cl-mad-enable", "-Werror"}));
  EXPECT_EQ(parsed("").language_version, 120);
}

TEST(BuildOptions, BadOptionsAreNamed) {
  for (const char* option : {"-cl-unknown", "stray", "-D", "-I", "-D=1", "-D1x", "-cl-std=", "-cl-std=CL9", "-Wl,-x"})
    EXPECT_EQ(refused(std::string("-w ") + option), option);
}

TEST(BuildOptions, EachCallHasItsOwnSet) {
  EXPECT_TRUE(parsed("-enable-link-options -create-library -cl-fast-relaxed-math", OptionsFor::link).create_library);
  EXPECT_EQ(refused("-enable-link-options", OptionsFor::link), "-enable-link-options");
  EXPECT_EQ(refused("-DA", OptionsFor::link), "-DA");
  EXPECT_EQ(refused("-create-library", OptionsFor::compile), "-create-library");
}

}  // namespace
}  // namespace claro::abi
