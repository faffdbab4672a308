#pragma once

// What buffers and images share when they are made.

#include <vector>

#include "runtime/buffer.h"

namespace claro::api {

/// The arguments are those of clCreateBufferWithProperties, and have been checked.
runtime::Ref<runtime::Buffer> allocate_for_host(runtime::Context& context, std::vector<cl_mem_properties> properties,
                                                cl_mem_flags flags, size_t size, void* host);

/// `flags`, with those of `parent` in each group of which it has none.
cl_mem_flags inherit_flags(cl_mem_flags flags, const runtime::Buffer& parent);

}  // namespace claro::api
