#pragma once

#include <memory>

#include "layer/call.h"
#include "layer/explain/lazy.h"
#include "layer/order/parameter_uses.h"

namespace claro::layer {

/// What is known of the kernels of one name in one program. It outlives them.
class KernelFacts {
 public:
  /// Null if the kernel is not live.
  static std::shared_ptr<const KernelFacts> of(cl_kernel kernel);

  KernelFacts(cl_kernel kernel, std::string name, std::shared_ptr<const std::string> source, size_t parameters);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The source is read the first time, which most programs never cause.
  [[nodiscard]] const ParameterUse& parameter(size_t index) const;

 private:
  std::string name_;
  std::shared_ptr<const std::string> source_;
  std::vector<ParameterUse> declared_;  ///< what a binary's note says, or else the driver
  mutable Lazy<std::vector<ParameterUse>> read_;
};

/// So that a program which caches its binaries, as PyOpenCL does, has the same findings in its next run.
void note_binaries_taken(cl_program program, const unsigned char* const* binaries);
void note_binary_loaded(cl_program program, const unsigned char* binary, size_t bytes);

}  // namespace claro::layer
