#pragma once

#include <array>
#include <span>

#include "layer/call_schema.h"
#include "layer/record/session.h"

namespace claro::layer {

/// Puts together the record of one call, on the stack of the thread that makes it.
class CallRecorder {
 public:
  /// Make it before the call.
  CallRecorder(const CallSchema& schema, uint16_t number, std::span<const uint64_t> arguments) noexcept;

  /// `answer_bytes` is what a query says that it wrote.
  void write(size_t answer_bytes) noexcept;

  CallRecord record;

 private:
  static constexpr size_t kRoom = 3072;

  void add_pointees(unsigned parameters, size_t answer_bytes);
  [[nodiscard]] size_t readable_bytes(unsigned index, size_t answer_bytes) const;

  std::array<uint64_t, kRoom / sizeof(uint64_t)> words_;  ///< they continue the record
  size_t used_;
  const CallSchema& schema_;
};

}  // namespace claro::layer
