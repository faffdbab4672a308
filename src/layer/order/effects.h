#pragma once

// Works out a command's effects from its arguments, before the driver has checked them.

#include "layer/order/storage.h"

namespace claro::layer {

/// Zeros for a null pointer.
Size3 size3(const size_t* values);

/// `region` is counted from the start of `buffer`.
void add_buffer(Effects& effects, cl_mem buffer, Region region, Mode mode);
void add_whole(Effects& effects, cl_mem memory, Mode mode);
void add_image(Effects& effects, cl_mem image, const size_t* origin, const size_t* size, Mode mode);
/// Memory of the host, or a shared allocation.
void add_addresses(Effects& effects, const Region& addresses, Mode mode);
void add_launch(Effects& effects, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global);
/// The allocation is forgotten at once, since its address may be given out again at any moment.
void add_free(Effects& effects, const void* start);
/// For code that may touch any address.
void add_unknown_reach(Effects& effects);

/// The bytes that a part of an image takes outside it, from `base`.
Region pixels_at(uint64_t base, cl_mem image, const size_t* size, uint64_t row_pitch = 0, uint64_t slice_pitch = 0);

/// The program has told a kernel that it reaches memory that is no argument, and not only shared allocations.
void note_indirect_reach();

/// What a command buffer's commands do, together.
Effects* recorded_effects(cl_command_buffer_khr buffer);

}  // namespace claro::layer
