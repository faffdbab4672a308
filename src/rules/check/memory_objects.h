#pragma once

// What the checks of buffers and of images share.

#include "rules/check/common.h"
#include "rules/image.h"

namespace claro::rules {

struct ImageFacts : MemoryFacts {
  ImageFacts(Facts& facts, const MemoryFacts& memory);

  cl_image_desc description;
  cl_image_format format;
  size_t pixel_bytes;
};

}  // namespace claro::rules
