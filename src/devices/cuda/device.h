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

}  // namespace claro::cuda
