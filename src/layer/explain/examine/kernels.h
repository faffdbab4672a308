#pragma once

#include "layer/explain/inquiry.h"
#include "rules/kernel.h"
#include "rules/launch.h"

namespace claro::layer {

/// A live kernel, with what is known of its parameters.
class NamedKernel {
 public:
  explicit NamedKernel(cl_kernel kernel) : kernel_(kernel), name_(kernel_name(kernel)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Null if the driver will not tell.
  [[nodiscard]] const Parameter* parameter(cl_uint index) const;
  [[nodiscard]] rules::ArgumentFacts argument(cl_uint index) const;

 private:
  cl_kernel kernel_;
  std::string name_;
};

/// For a launch whose handles are live and whose number of dimensions is valid.
rules::LaunchFacts launch_facts(const Inquiry& launch, const NamedKernel& kernel);

}  // namespace claro::layer
