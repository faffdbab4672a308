#pragma once

// What native code has for debuggers and profilers, if its program was built with -g or -claro-lines.

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "support/encoding.h"

namespace claro::abi {

struct SourceFile {
  std::string name;  ///< as in the build log
  std::string text;  ///< empty if the program came without it

  static auto fields(auto& self) { return std::tie(self.name, self.text); }
};

struct FileLine {
  uint32_t file = 0;  ///< a place in a list of SourceFiles
  uint32_t line = 0;

  auto operator<=>(const FileLine&) const = default;
  static auto fields(auto& self) { return std::tie(self.file, self.line); }
};

struct LineTable {
  /// The code from `start` in the image to the next row's.
  struct Row {
    uint64_t start = 0;
    FileLine source;

    static auto fields(auto& self) { return std::tie(self.start, self.source); }
  };
  struct Remark {
    FileLine source;
    std::string text;

    static auto fields(auto& self) { return std::tie(self.source, self.text); }
  };

  std::vector<SourceFile> files;
  std::vector<Row> rows;  ///< in the order of their starts, of which the first is 0
  std::vector<Remark> remarks;

  static auto fields(auto& self) { return std::tie(self.files, self.rows, self.remarks); }
};

struct DebugTables {
  LineTable lines;
  /// An ELF object with DWARF. The loader adds the image's address to the 64-bit word at each of `rebases`, and writes
  /// each file's path over its `path_placeholder`.
  Bytes object;
  std::vector<uint64_t> rebases;

  static auto fields(auto& self) { return std::tie(self.lines, self.object, self.rebases); }
};

}  // namespace claro::abi
