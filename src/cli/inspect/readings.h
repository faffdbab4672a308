#pragma once

// What the bytes of a property say.

#include <CL/cl.h>

#include <vector>

#include "support/encoding.h"

namespace claro::cli::inspect {

inline std::string text_of(const Bytes& bytes) { return bytes.substr(0, bytes.find('\0')); }
std::optional<uint64_t> number_of(const Bytes& bytes);
std::vector<uint64_t> numbers_of(const Bytes& bytes, size_t width);
std::vector<cl_name_version> name_versions_of(const Bytes& bytes);
std::string name_of(const cl_name_version& entry);

}  // namespace claro::cli::inspect
