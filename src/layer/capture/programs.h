#pragma once

// Remembers how each program was made, which no query tells in full.

#include <memory>
#include <span>

#include "capture/protocol.h"
#include "layer/call.h"
#include "support/fork.h"

namespace claro::layer::capturing {

/// A program as it was built for some device.
class BuiltProgram {
 public:
  explicit BuiltProgram(capture::Recipe recipe) : recipe_(std::move(recipe)) {}

  [[nodiscard]] const capture::Recipe& recipe() const { return recipe_; }
  /// The first call asks the examiner.
  const capture::ProgramFacts& facts();

 private:
  capture::Recipe recipe_;
  ForkResetMutex mutex_;
  std::optional<capture::ProgramFacts> facts_;
};

/// Null if it is not known, as for built-in kernels.
std::shared_ptr<BuiltProgram> built_program(cl_program program, cl_device_id device);

/// Replaces the entries of `table` that make and build programs with ones that call the old.
void follow_programs(Dispatch& table);

/// For the functions that a program fetches by name.
void note_il(cl_program program, const void* il, size_t bytes) noexcept;

}  // namespace claro::layer::capturing
