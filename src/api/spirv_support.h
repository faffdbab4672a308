#pragma once

// What every device says that it takes of SPIR-V.

#include <CL/cl.h>

#include <span>
#include <string>
#include <vector>

namespace claro::api {

// cl_khr_spirv_queries, which Debian's headers lack.
#ifndef CL_DEVICE_SPIRV_CAPABILITIES_KHR
constexpr cl_device_info CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR = 0x12B9,
                         CL_DEVICE_SPIRV_EXTENSIONS_KHR = 0x12BA, CL_DEVICE_SPIRV_CAPABILITIES_KHR = 0x12BB;
#endif

std::vector<cl_name_version> spirv_versions();
/// As CL_DEVICE_IL_VERSION has them.
std::string spirv_version_names();

std::span<const char* const> spirv_instruction_sets();
std::span<const char* const> spirv_extensions();
std::vector<cl_uint> spirv_capabilities();

}  // namespace claro::api
