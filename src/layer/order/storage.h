#pragma once

// The memory that commands touch, and who touched it last.

#include "layer/order/command.h"

namespace claro::layer {

/// An access of a command that the host has not waited for.
struct PastAccess : Touch {
  Origin origin;
  Stamp stamp;
};

struct OpenMapping {
  Region addresses, region;
  bool may_write;
};

/// A buffer with its sub-buffers, an image, a shared allocation, or all the host's other memory.
struct Storage {
  enum class Kind : uint8_t { buffer, image, shared, host };

  Kind kind = Kind::host;
  Region whole;
  Region host_memory;         ///< with CL_MEM_USE_HOST_PTR
  bool allows_races = false;  ///< SVM with atomics
  std::atomic<bool> backs_image = false;

  // The tracker's lock guards the rest.
  std::vector<PastAccess> history;
  VectorClock forgotten;  ///< of accesses that the history had no room for
  std::vector<OpenMapping> mappings;
  uint64_t unfinished_accesses = 0;
};

struct MemoryFacts {
  std::shared_ptr<Storage> storage;  ///< null for what is not followed, such as a pipe
  Region whole;                      ///< within the storage
  cl_mem_flags flags = 0;
  // Of an image. The layers of an array of lines are its rows.
  uint64_t width = 0, height = 0, pixel_bytes = 0;
  bool is_array_of_lines = false;
};

namespace storage {

void note_memory_object(cl_mem memory);
/// Null if it is not followed.
const MemoryFacts* find(cl_mem memory);

void note_allocation(const void* start, size_t bytes, bool allows_races);
/// Returns what is forgotten, if anything.
std::shared_ptr<Storage> forget_allocation(const void* start);
/// The shared allocation that holds `address`, or else the host's memory.
std::shared_ptr<Storage> at(uint64_t address);

}  // namespace storage
}  // namespace claro::layer
