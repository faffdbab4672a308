#pragma once

#include <algorithm>
#include <cstring>

#include "layer/call.h"

namespace claro::layer {

/// clGetDeviceInfo with a longer CL_DRIVER_VERSION. Programs that cache binaries keep them apart by that.
inline cl_int device_info_with_suffix(const Dispatch& below, std::string_view suffix, cl_device_id device,
                                      cl_device_info name, size_t room, void* out, size_t* size_out) {
  size_t bytes = 0;
  if (name != CL_DRIVER_VERSION) return below.clGetDeviceInfo(device, name, room, out, size_out);
  if (const cl_int status = below.clGetDeviceInfo(device, name, room, out, &bytes); status != CL_SUCCESS) return status;
  if (out && room < bytes + suffix.size()) {  // a buffer that suits the driver must still do
    if (size_out) *size_out = bytes;
    return CL_SUCCESS;
  }
  if (auto* text = static_cast<char*>(out)) *std::ranges::copy(suffix, text + strnlen(text, bytes - 1)).out = 0;
  if (size_out) *size_out = bytes + suffix.size();
  return CL_SUCCESS;
}

}  // namespace claro::layer
