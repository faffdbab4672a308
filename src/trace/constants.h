#pragma once

// The names of OpenCL's constants.

#include <cstdint>
#include <string>
#include <string_view>

namespace claro::trace {

/// Of a query, a property or another enumerated value. Empty if it has none.
std::string_view constant_name(uint64_t value);

/// "CL_MAP_READ | CL_MAP_WRITE", for the prefix "CL_MAP_". Bits without a name are written as a number.
std::string flag_names(uint64_t flags, std::string_view prefix);

/// CL_COMMAND_READ_BUFFER for "ReadBuffer", the end of a call's name. 0 if there is none.
uint64_t command_type(std::string_view command);

}  // namespace claro::trace
