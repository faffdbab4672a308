#pragma once

// What the layer and `claro run` say to each other. They meet in a private folder, which holds a socket and a file of
// counters. Each message has a connection of its own, so the layer holds no descriptor that a program could close or
// pass on. Nothing waits for the end of a process, so a crash loses nothing.

#include <sys/socket.h>
#include <sys/un.h>

#include <variant>
#include <vector>

#include "layer/finding.h"
#include "support/files.h"
#include "support/text.h"

namespace claro::layer {

inline constexpr const char* kSocketFile = "socket";
/// Holds the Counters.
inline constexpr const char* kCountsFile = "counts";
inline constexpr size_t kMostFindings = size_t{1} << 16;

struct Counters {
  std::array<uint64_t, kMostFindings> times;           ///< by FindingId: how often it has happened
  uint32_t round;                                      ///< ends at the first launch after a probe
  std::array<uint32_t, kMostFindings> round_of_probe;  ///< by FindingId: the last that it happened in
  uint32_t has_context;                                ///< 1 once a process has made one
  uint64_t device_types;                               ///< all the answers to CL_DEVICE_TYPE together
};

/// CrashNotes, one after another. The layer watches for crashes only if this exists.
inline constexpr const char* kCrashesFile = "crashes";

struct CrashNote {
  int32_t process = 0;
  uint32_t is_certain = 0;  ///< if not, the kernel is only the last that was launched
  std::array<char, 248> kernel{};
};

/// If this exists, the layer follows commands only to explain a hang, and does so under `claro trace` too.
inline constexpr const char* kWaitsOnlyFile = "waits-only";

/// This exists if `claro run` has registered Claro's driver for the program.
inline constexpr const char* kAddedVendorsFolder = "vendors";

struct ScriptLine {
  std::string function;
  uint32_t number = 0;

  static auto fields(auto& self) { return std::tie(self.function, self.number); }
};

/// A return address, as the file that holds the code numbers it; or a line of a script.
struct CodeAddress {
  std::string file;
  uint64_t offset = 0;
  std::optional<ScriptLine> script;

  static auto fields(auto& self) { return std::tie(self.file, self.offset, self.script); }
};

/// Innermost first, without the layer's frames.
using Stack = std::vector<CodeAddress>;

struct Found {
  Finding finding;
  Stack stack;
  std::string related_role;  ///< what happened at `related_stack`, as in "it was unmapped"
  Stack related_stack;

  static auto fields(auto& self) { return std::tie(self.finding, self.stack, self.related_role, self.related_stack); }
};

enum class Milestone : uint8_t { attached, finished };

struct Notice {
  std::string text;

  static auto fields(auto& self) { return std::tie(self.text); }
};

/// Something that the tools did not look at.
struct Unchecked {
  std::string what;

  static auto fields(auto& self) { return std::tie(self.what); }
};

struct Awaited {
  std::string what;  ///< "a user event that nobody has set, made", which the place completes
  std::string kernel;
  Stack stack;

  static auto fields(auto& self) { return std::tie(self.what, self.kernel, self.stack); }
};

/// A call that has waited for a while.
struct Wait {
  std::string call;
  int32_t thread = 0;
  Stack stack;
  std::vector<Awaited> chain;  ///< the call waits for the first, and each for the next

  static auto fields(auto& self) { return std::tie(self.call, self.thread, self.stack, self.chain); }
};

/// They replace those that the process told of before.
struct Waits {
  std::vector<Wait> all;

  static auto fields(auto& self) { return std::tie(self.all); }
};

/// The process has launched a kernel of this name, which `--kernel` may select.
struct LaunchedKernel {
  std::string name;

  static auto fields(auto& self) { return std::tie(self.name); }
};

/// The answer is a FindingId, which is kNoFinding for all but Found.
struct Message {
  int32_t process = 0;
  std::string program;
  std::variant<Milestone, Found, Notice, Unchecked, Waits, LaunchedKernel> news;

  static auto fields(auto& self) { return std::tie(self.process, self.program, self.news); }
};

/// Goes through the open folder, since its path may be too long for an address.
inline sockaddr_un socket_address(const FileDescriptor& folder) {
  sockaddr_un address{AF_UNIX};
  cat("/proc/self/fd/", folder.get(), '/', kSocketFile).copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

}  // namespace claro::layer
