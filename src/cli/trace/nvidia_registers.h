#pragma once

#include <string>
#include <vector>

#include "trace/format.h"

namespace claro::cli {

struct NvidiaKernel {
  std::string binary;  ///< the path that the layer stored it under
  std::string device, name;
  trace::Id id;
};

/// NVIDIA's driver tells registers only in the log of a verbose build that its cache has not seen. This builds each
/// program again in a process of its own, so call it when the traced program no longer needs the GPU.
std::vector<trace::Resources> find_nvidia_registers(const std::vector<NvidiaKernel>& kernels);

}  // namespace claro::cli
