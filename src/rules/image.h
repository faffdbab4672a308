#pragma once

// Rules for images and samplers.

#include <array>
#include <span>

#include "rules/failure.h"

namespace claro::rules {

/// Width, then height or layers, then depth or layers; 1 where the type has no such axis.
using Extent = std::array<size_t, 3>;
Extent extent_of(const cl_image_desc& image);

Verdict image_format_valid(const cl_image_format& format);
/// `supported` is what clGetSupportedImageFormats lists for the image's flags and type.
Verdict image_format_supported(const cl_image_format& format, std::span<const cl_image_format> supported);
Verdict image_formats_match(const cl_image_format& source, const cl_image_format& destination);

Verdict image_descriptor_valid(const cl_image_desc& image, const cl_image_format& format, bool has_host_pointer);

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

Verdict sampler_valid(cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter);

}  // namespace claro::rules
