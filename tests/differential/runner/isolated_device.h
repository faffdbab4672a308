#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>

#include "differential/runner/launch.h"
#include "differential/runner/subprocess.h"

namespace claro::differential {

enum class Cause { error, crash, hang, wrong_result, different_bits };

struct DeviceFailure : std::runtime_error {
  DeviceFailure(Cause why, const std::string& detail) : std::runtime_error(detail), cause(why) {}
  Cause cause;
};

/// A Device in a process of its own, which starts at the first call and again after each DeviceFailure.
class IsolatedDevice {
 public:
  /// An empty `cpu_target` leaves CLARO_CPU_TARGET as it is.
  IsolatedDevice(std::string cpu_target, std::chrono::seconds time_limit)
      : cpu_target_(std::move(cpu_target)), time_limit_(time_limit) {}

  DeviceFacts facts() { return decode<DeviceFacts>(ask({})).value(); }
  Bytes run(const Launch& launch) { return ask(encode(launch)); }

 private:
  /// An empty question asks for the facts.
  Bytes ask(const Bytes& question);
  void start();

  std::string cpu_target_;
  std::chrono::seconds time_limit_;
  std::optional<Subprocess> process_;
};

}  // namespace claro::differential
