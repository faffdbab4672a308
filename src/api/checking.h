#pragma once

#include <memory>

#include "runtime/kernel.h"
#include "runtime/queue.h"

namespace claro::api {

/// For a launch of `kernel` with the arguments that it has now.
std::unique_ptr<runtime::Checking> make_checking(runtime::Queue& queue, const runtime::Kernel& kernel);

void listen_to_faults(abi::FaultListener listener) noexcept;

}  // namespace claro::api
