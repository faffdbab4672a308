#pragma once

#include <exception>
#include <new>

#include "support/lasting_text.h"

namespace claro::cuda {

constexpr const char* kNoHostMemory = "the host had not enough memory";

/// Returns why `action` failed, or null.
const char* fault_of(const auto& action) noexcept {
  try {
    action();
    return nullptr;
  } catch (const std::bad_alloc&) {
    return kNoHostMemory;
  } catch (const std::exception& error) {
    return lasting(error.what());
  }
}

}  // namespace claro::cuda
