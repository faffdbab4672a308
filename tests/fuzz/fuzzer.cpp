// claro-fuzz PARSER CORPUS [libFuzzer's options]. The parser's seeds are put into the folder CORPUS.

#include <algorithm>
#include <cstdint>
#include <iostream>

#include "fuzz/parsers.h"
#include "fuzz/spirv/parser.h"
#include "support/files.h"
#include "support/text.h"

namespace {
const claro::test::Parser* chosen = nullptr;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  static std::vector<claro::test::Parser> all = claro::test::parsers();
  all.push_back(claro::test::spirv_parser());
  const auto found =
      std::ranges::find(all, std::string_view(*count > 2 ? (*words)[1] : ""), &claro::test::Parser::name);
  if (found == all.end()) {
    std::cerr << "usage: claro-fuzz PARSER CORPUS [OPTION...]\n";
    for (const claro::test::Parser& parser : all) std::cout << parser.name << '\n';
    std::exit(2);
  }
  chosen = &*found;
  const std::string corpus = (*words)[2];
  claro::make_folders(corpus);
  for (int index = 0; const std::string& seed : chosen->seeds)
    claro::replace_file(claro::cat(corpus, "/seed-", index++), seed);
  (*words)[1] = (*words)[0];
  ++*words, --*count;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t count) {
  chosen->check({reinterpret_cast<const char*>(bytes), count});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
