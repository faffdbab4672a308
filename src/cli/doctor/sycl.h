#pragma once

// DPC++ shows a SYCL program only the devices on its allow-list.

#include <span>

#include "cli/doctor/driver.h"

namespace claro::cli::doctor {

/// `sycl_runtime` is the libsycl of a program. If it is empty, the list is that of any which LD_LIBRARY_PATH leads to.
void check_sycl_allow_list(const std::string& sycl_runtime, std::span<const Platform> platforms, Findings& findings);

}  // namespace claro::cli::doctor
