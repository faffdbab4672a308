#pragma once

// The events of format.h that `claro trace --lines` adds.

#include "trace/format.h"

namespace claro::trace {

struct Source {
  static constexpr std::string_view kEvent = "claro_source";

  Id id = 0;
  std::string name;
  std::string text;  ///< empty if the program came without it

  static void members(auto& self, auto visit) {
    visit("id", self.id), visit("name", self.name), visit("text", self.text);
  }
};

/// Where one kernel spent its time in one source, in all processes.
struct Lines {
  static constexpr std::string_view kEvent = "claro_lines";

  struct Line {
    uint32_t line = 0;
    uint64_t samples = 0;
    std::vector<std::string> remarks;

    static void members(auto& self, auto visit) {
      visit("line", self.line), visit("samples", self.samples), visit("remarks", self.remarks);
    }
  };

  std::string kernel;
  Id source = 0;
  uint64_t sample_ns = 0;  ///< the time of one thread that a sample stands for
  std::vector<Line> lines;

  static void members(auto& self, auto visit) {
    visit("kernel", self.kernel), visit("source", self.source), visit("sample_ns", self.sample_ns);
    visit("lines", self.lines);
  }
};

}  // namespace claro::trace
