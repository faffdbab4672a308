#pragma once

#include <pthread.h>

namespace claro {

/// Puts off pthread_cancel while it lives. Cancellation unwinds the stack, which must not happen inside the driver.
class DeferCancellation {
 public:
  DeferCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous_); }
  ~DeferCancellation() { pthread_setcancelstate(previous_, nullptr); }
  DeferCancellation(const DeferCancellation&) = delete;
  DeferCancellation& operator=(const DeferCancellation&) = delete;

 private:
  int previous_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace claro
