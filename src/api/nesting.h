#pragma once

#include <memory>
#include <string_view>

#include "runtime/queue.h"

namespace claro::api {

/// For a launch on `queue` of a kernel that uses device-side enqueue. `kernel` must outlive the launch.
std::unique_ptr<runtime::Nesting> make_nesting(runtime::Queue& queue, std::string_view kernel);

}  // namespace claro::api
