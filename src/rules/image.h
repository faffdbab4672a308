#pragma once

// Rules for images and samplers.

#include <array>
#include <span>

#include "rules/memory.h"

namespace claro::rules {

/// Width, then height or layers, then depth or layers; 1 where the type has no such axis.
using Extent = std::array<size_t, 3>;
Extent extent_of(const cl_image_desc& image);

/// Whether the API has a slice pitch for the type.
bool has_slices(cl_mem_object_type type);
/// Where `extent` pixels lie in memory with these pitches, which are as the application passes them.
Rectangle pixels_in_memory(cl_mem_object_type type, const Extent& extent, size_t pixel_bytes, size_t row_pitch,
                           size_t slice_pitch);

/// What an image with that description takes up.
size_t image_bytes(const cl_image_format& format, const cl_image_desc& image);
/// A box of the image's pixels, as bytes of its memory.
Rectangle box_in_image(const cl_image_desc& image, size_t pixel_bytes, const Extent& origin, const Extent& region);

Verdict image_described(const cl_image_format* format, const cl_image_desc* image);
Verdict image_format_valid(const cl_image_format& format);
/// `supported` is what clGetSupportedImageFormats lists for the image's flags and type.
Verdict image_format_supported(const cl_image_format& format, std::span<const cl_image_format> supported);
Verdict image_formats_match(const cl_image_format& source, const cl_image_format& destination);

Verdict image_descriptor_valid(const cl_image_desc& image, const cl_image_format& format, bool has_host_pointer);

// For an image that shares the memory of its `mem_object`.
Failure image_source_unknown(const void* handle);
Verdict image_fits_buffer(size_t image_bytes, size_t buffer_bytes);
Verdict image_view_valid(const cl_image_desc& view, const cl_image_format& view_format, const cl_image_desc& source,
                         const cl_image_format& source_format);

/// A device query that bounds one axis of an image.
struct ImageLimit {
  cl_device_info query;
  std::string_view name;
};
/// One for each axis that the type has.
std::span<const ImageLimit> image_limits(cl_mem_object_type type);
Verdict image_axis_fits(size_t size, const ImageLimit& limit, size_t most);

Verdict image_region_valid(std::string_view origin_name, const Extent& origin, const Extent& region,
                           const Extent& extent);

/// The pitches of the host's side of a read or a write.
Verdict host_pitches_valid(cl_mem_object_type type, const Extent& region, size_t pixel_bytes, size_t row_pitch,
                           size_t slice_pitch);

/// Normalized coordinates, addressing mode and filter mode, with the defaults of those that the list leaves out.
std::array<cl_uint, 3> sampler_modes(std::span<const cl_sampler_properties> properties);
Verdict sampler_valid(cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter);

}  // namespace claro::rules
