#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "support/fork.h"

namespace claro {

/// A copy of `text` that lives as long as the process. Equal texts share one.
inline const char* lasting(std::string_view text) noexcept {
  static ForkSafeMutex mutex;
  try {
    const std::scoped_lock lock(mutex);
    static auto& texts = *new std::set<std::string>;
    return texts.emplace(text).first->c_str();
  } catch (const std::exception&) {
    return "there was not enough memory";
  }
}

}  // namespace claro
