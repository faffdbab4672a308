#pragma once

#include <CL/cl.h>

#include <forward_list>
#include <mutex>
#include <utility>

#include "support/fork.h"

namespace claro::runtime {

template <class ApiHandle>
class DestructorCallbacks {
 public:
  using Function = void(CL_CALLBACK*)(ApiHandle, void*);

  void add(Function function, void* user_data) {
    const std::scoped_lock lock(mutex_);
    callbacks_.emplace_front(function, user_data);
  }

  /// Calls the newest first, as the specification asks.
  void run(ApiHandle dying) const noexcept {
    for (const auto& [function, user_data] : callbacks_) function(dying, user_data);
  }

 private:
  ForkSafeMutex mutex_;
  std::forward_list<std::pair<Function, void*>> callbacks_;
};

}  // namespace claro::runtime
