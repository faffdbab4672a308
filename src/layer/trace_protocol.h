#pragma once

// What the layer writes for `claro trace`, in the folder of protocol.h. Each thread appends binary records to a ring
// in a shared file, so a call costs no system call and no lock, and a crash loses nothing that was written. A writer
// that would overtake its reader moves the unread part further on in the same file, so it never waits.

#include <array>
#include <atomic>
#include <cstdint>

#include "abi/launch_observer.h"
#include "support/arch/cache_line.h"
#include "support/arch/instructions.h"
#include "support/arithmetic.h"
#include "support/pages.h"
#include "support/waiting.h"

namespace claro::layer {

/// Holds a SessionPage. The layer records only if it exists.
inline constexpr const char* kSessionFile = "trace";
/// Holds a file for each stream. Those whose names begin with a dot are not ready.
inline constexpr const char* kStreamFolder = "streams";
/// Holds programs' binaries under their hashes, and beside each its build options and perhaps its source.
inline constexpr const char *kBinaryFolder = "binaries", *kOptionsSuffix = ".options", *kSourceSuffix = ".cl";

struct SessionPage {
  bool uses_cycle_counter, wants_binaries;
  std::array<bool, 256> skipped_calls;
  std::atomic<bool> stopped;
  alignas(arch::kCacheLineBytes) std::atomic<uint64_t> ids_taken, definitions_made, streams_made, lost_records;
};

inline uint64_t monotonic_nanoseconds() { return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }

/// The time in records. The cycle counter costs half as much to read as the clock that is made from it.
inline uint64_t read_ticks(const SessionPage& session) {
  return session.uses_cycle_counter ? arch::cycle_counter() : monotonic_nanoseconds();
}

/// The first page of a stream's file. Positions count the bytes since the stream began.
struct StreamHeader {
  int32_t process, thread;
  int32_t rank;            ///< or -1
  bool holds_definitions;  ///< other streams refer to these, so they are read first
  std::array<char, 64> program, thread_name;
  std::atomic<bool> closed;
  alignas(arch::kCacheLineBytes) std::atomic<uint64_t> written;
  std::atomic<uint64_t> spilled;  ///< what is unread before this position is in the file, at kStreamBytes + position
  alignas(arch::kCacheLineBytes) std::atomic<uint64_t> read;
};

inline constexpr uint64_t kRingBytes = kMiB, kStreamBytes = kPageBytes + kRingBytes;
inline constexpr uint64_t kLargestRecord = kRingBytes / 4;

enum class RecordKind : uint16_t { call, unknown_call, command, child, build, device, queue, kernel };

/// The last three kinds are only this and a structure of trace/format.h, as JSON.
struct RecordHeader {
  uint32_t bytes;  ///< of the whole record; the next one starts at a multiple of 8
  RecordKind kind;
  uint16_t call;  ///< a place in kCallSchemas
};

/// A word for each argument follows, and then Pointees. Of an unknown call, only its name follows.
struct CallRecord {
  RecordHeader header;
  uint64_t start, end;
  uint64_t result;
  uint64_t command;  ///< the id of the one it enqueued, or 0
  uint32_t kernel;   ///< the id of the one it launched, or 0
  int32_t status;
};

/// Its bytes follow, padded to a multiple of 8.
struct Pointee {
  uint8_t parameter;
  bool cut_short;
  uint32_t bytes;
};

/// A command that takes long has two records, in case it never ends. They may be read in either order.
enum class Progress : uint8_t { ended, overdue, ended_late };

struct CommandRecord {
  RecordHeader header;
  uint64_t id;
  uint32_t queue, kernel;
  int32_t status;
  uint8_t dimensions;
  bool blocking, timed;
  Progress progress;
  uint64_t call_start, call_end;
  std::array<uint64_t, 4> times;  ///< queued, submitted, started and ended, on the device's clock
  uint64_t bytes;
  // Only a launch has these.
  std::array<uint64_t, 3> global, local;
  abi::LaunchFacts facts;
};

/// The kernel's name follows.
struct ChildRecord {
  RecordHeader header;
  uint64_t root;
  uint32_t queue, root_kernel;
  abi::ChildFacts facts;
};

/// A trace::Build follows, as JSON.
struct BuildRecord {
  RecordHeader header;
  uint64_t start, end;
};

}  // namespace claro::layer
