#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "abi/kernel_fault.h"

namespace claro::layer {

/// Given out by `report`, from 1.
using FindingId = uint32_t;
inline constexpr FindingId kNoFinding = 0;

enum class Kind : uint8_t {
  error,              ///< a call failed
  probe,              ///< a call failed that only asks whether something is there; kept off the screen
  warning,            ///< a call succeeded, and will do harm
  fixed,              ///< a call failed, and --fix made it work
  leak,               ///< shown in the summary only; `call` and the site are those that made the object
  use_after_release,  ///< whether or not the call failed
  kernel_fault,       ///< `call` is the kernel, and the site is that of its launch
  host_fault,         ///< the host has misordered commands or its own use of their memory
  bad_result,         ///< of --compare or --nan
};

struct Finding {
  Kind kind = Kind::error;
  std::string call;  ///< "clEnqueueNDRangeKernel"
  int32_t code = 0;  ///< what the driver returned
  std::string rule;  ///< an id of the catalogue
  std::string what, fix;
  std::string build_log;
  FindingId cause = kNoFinding;  ///< the earlier finding that this one follows from
  uint64_t count = 1;            ///< how often it happened, such as the number of objects that one site leaked
  std::optional<abi::KernelFault> fault;
  std::string result;  ///< JSON, of a bad result

  static auto fields(auto& self) {
    return std::tie(self.kind, self.call, self.code, self.rule, self.what, self.fix, self.build_log, self.cause,
                    self.count, self.fault, self.result);
  }
};

inline Finding finding_of(const abi::FaultReport& report) {
  return {.kind = Kind::kernel_fault,
          .call = report.fault.kernel,
          .rule = report.rule,
          .what = report.what,
          .fix = report.fix,
          .count = report.count,
          .fault = report.fault};
}

}  // namespace claro::layer
