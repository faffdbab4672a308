#pragma once

// The calling thread's stack in CPython 3.9 or later, if the process has that.

#include <cstdint>
#include <span>
#include <string>

#include "layer/report/call_site.h"

namespace claro::layer {

/// It lives as long as the process, and there is one for each line.
struct ScriptFrame {
  std::string file, function;
  uint32_t line = 0;
};

/// Fills the start of `frames`, innermost first, and returns how many it has filled. If the caller has released the
/// interpreter's lock, this takes it for a moment, so hold no lock; or fills none, if that could deadlock a caller at
/// `native`.
size_t read_python_frames(std::span<const ScriptFrame*> frames, CallSite native) noexcept;

/// An address in the interpreter's code, or null.
const void* python_code();

}  // namespace claro::layer
