#pragma once

// The work of the copies and fills that may be enqueued or recorded. Each takes its call's own parameters, which have
// been checked.

#include "runtime/work.h"

namespace claro::api {

runtime::Work copy_buffer(cl_mem source, cl_mem destination, size_t source_offset, size_t destination_offset,
                          size_t size);
runtime::Work copy_rectangle(cl_mem source, cl_mem destination, const size_t* source_origin,
                             const size_t* destination_origin, const size_t* region, size_t source_row_pitch,
                             size_t source_slice_pitch, size_t destination_row_pitch, size_t destination_slice_pitch);
runtime::Work fill_buffer(cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size);

runtime::Work copy_image(cl_mem source, cl_mem destination, const size_t* source_origin,
                         const size_t* destination_origin, const size_t* region);
runtime::Work copy_from_image(cl_mem source, cl_mem destination, const size_t* origin, const size_t* region,
                              size_t offset);
runtime::Work copy_to_image(cl_mem source, cl_mem destination, size_t offset, const size_t* origin,
                            const size_t* region);
runtime::Work fill_image(cl_mem image, const void* color, const size_t* origin, const size_t* region);

// For SVM, unified shared memory and any host memory.
runtime::Work copy_memory(void* to, const void* from, size_t size);
runtime::Work fill_memory(void* target, const void* pattern, size_t pattern_size, size_t size);

}  // namespace claro::api
