#pragma once

// Turns return addresses into functions and lines, outside the program.

#include <map>
#include <string>
#include <vector>

#include "layer/protocol.h"

namespace claro::cli {

struct Caller {
  layer::CodeAddress address;
  std::string function, source;  ///< empty where symbols do not say
  uint64_t line = 0;
  bool is_wrapper = false;  ///< it belongs to a library between the program and OpenCL
};

/// Innermost first.
using Callers = std::vector<Caller>;

/// The program's own frames, up to `main`. If it has none, the outermost wrapper.
Callers own_frames(const Callers& all);

class Symbols {
 public:
  /// With those that were inlined, and without the loader's.
  Callers all_frames(const layer::Stack& stack);
  Callers callers(const layer::Stack& stack) { return own_frames(all_frames(stack)); }

 private:
  /// Reads all of the stack's addresses in `file` that are not known yet.
  void read_file_of(const std::string& file, const layer::Stack& stack);

  /// The functions at an address, from the innermost inlined one outwards.
  std::map<std::pair<std::string, uint64_t>, Callers> known_;
};

}  // namespace claro::cli
