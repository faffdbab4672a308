#pragma once

#include <string>
#include <vector>

#include "runtime/device.h"

namespace claro::cuda {

struct Survey {
  std::vector<runtime::Device*> devices;
  std::string absence;  ///< why there are none
};

/// The first call starts CUDA, which takes a while. No GPU is opened until it is used. They are never destroyed.
const Survey& survey();

/// A guess from the device files, which does not start CUDA.
size_t likely_gpu_count();

}  // namespace claro::cuda
