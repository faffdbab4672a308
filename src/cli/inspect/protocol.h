#pragma once

// What `info` and `doctor` ask of a driver. One request is one step, so a crash or a hang has a known cause.

#include <CL/cl_ext.h>

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "support/encoding.h"

namespace claro::cli::inspect {

inline constexpr const char* kWorkerFlag = "--worker";

/// A platform of the loaded driver, or one of its devices.
struct Address {
  uint32_t platform = 0;
  std::optional<uint32_t> device;
  static auto fields(auto& self) { return std::tie(self.platform, self.device); }
};

/// Loads a driver without a loader, after `host_library` if there is one. Answered with a Loaded.
struct Load {
  std::string library, host_library;
  static auto fields(auto& self) { return std::tie(self.library, self.host_library); }
};

struct Loaded {
  std::vector<uint32_t> device_counts;  ///< one for each platform
  std::string cxx_runtime;              ///< the libstdc++ that came with it, if any
  static auto fields(auto& self) { return std::tie(self.device_counts, self.cxx_runtime); }
};

/// Answered with the property's bytes. CL_KERNEL_* properties are those of the probe kernel.
struct Query {
  Address address;
  cl_uint property = 0;
  [[nodiscard]] bool is_about_kernel() const {
    return property >= CL_KERNEL_WORK_GROUP_SIZE && property <= CL_KERNEL_GLOBAL_WORK_SIZE;
  }
  static auto fields(auto& self) { return std::tie(self.address, self.property); }
};

struct Build {
  Address address;
  std::string source, options;
  static auto fields(auto& self) { return std::tie(self.address, self.source, self.options); }
};

using Shape = std::array<size_t, 3>;

/// Runs one group of the probe kernel and checks what it wrote.
struct Launch {
  Address address;
  Shape group{};
  size_t local_bytes = sizeof(cl_uint);
  static auto fields(auto& self) { return std::tie(self.address, self.group, self.local_bytes); }
};

/// Answered with a list of strings: the loader's name, vendor, version and OpenCL version, or else its platforms.
struct AskLoader {
  enum class Topic : uint8_t { identity, platforms };
  std::string library;
  Topic topic{};
  static auto fields(auto& self) { return std::tie(self.library, self.topic); }
};

using Request = std::variant<Load, Query, Build, Launch, AskLoader>;

enum class Outcome : uint8_t { ok, unloadable, refused, wrong_result, crash, hang, not_asked };

struct Reply {
  Outcome outcome = Outcome::ok;
  Bytes text;  ///< the answer, or what went wrong

  explicit operator bool() const { return outcome == Outcome::ok; }
  [[nodiscard]] bool is_fault() const { return outcome == Outcome::crash || outcome == Outcome::hang; }
  static auto fields(auto& self) { return std::tie(self.outcome, self.text); }
};

/// Tells platforms apart across processes.
inline std::string platform_key(const std::string& name, const std::string& version) { return name + '\n' + version; }

/// Answers requests on standard input until it closes.
[[noreturn]] void serve_as_worker();

}  // namespace claro::cli::inspect
