#pragma once

// How the NVIDIA device calls the code that the compiler makes for it.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "abi/debug_tables.h"
#include "abi/program_info.h"

namespace claro::abi {

constexpr uint32_t kMaxGpuGroupSize = 1024;

/// Local memory starts this far into shared memory, so that no variable has the null address.
constexpr uint32_t kGpuLocalStart = kMaxAlignment;

/// A piece spans at most this many work-items in each dimension, so that 32 bits count them.
constexpr uint32_t kMaxPieceItems = (uint32_t{1} << 31) - kMaxGpuGroupSize;

/// A launch is cut into pieces whose groups have one size, and which fit CUDA's grid. This is one piece, and the
/// kernel's argument block follows it. Unused dimensions have size 1 and offset 0.
///
/// A kernel's only parameter is such a pair. The only parameter of an enqueued block is a GpuTable.
struct alignas(16) GpuPiece {
  std::array<uint64_t, 3> origin;  ///< the first work-item's global id
  std::array<uint32_t, 3> items;   ///< the last group is only partly used if the kernel does not observe its groups
  uint32_t zero;                   ///< 0, but no compiler can tell
  std::array<uint32_t, 3> groups;
  uint32_t dimensions;
  std::array<uint64_t, 3> global_size, global_offset, group_count, first_group;
  std::array<uint32_t, 3> enqueued_local_size;
  uint32_t one = 1;  ///< like `zero`
  uint64_t printf_buffer, program_variables, outbox;
};

/// Pieces that run in one grid: y picks the row, and x counts through its groups, with some to spare. A block's
/// y counts through a group's y and z, since a kernel may ask for more along z than CUDA has.
struct GpuTable {
  uint64_t rows;  ///< the address of the first, which is a piece and its arguments
  uint64_t row_bytes;
};

/// What the code may assume of its launches. The default serves any.
struct GpuVariant {
  struct Constant {
    uint32_t argument = 0;
    uint64_t value = 0;

    bool operator==(const Constant&) const = default;
    static auto fields(auto& self) { return std::tie(self.argument, self.value); }
  };

  uint32_t max_group_size = 0;            ///< the code must be able to run groups this large; 0 for no demand
  std::array<uint32_t, 3> local_size{};   ///< of every group; zeros if it is not known
  bool is_whole = false;                  ///< there is one piece and no offset
  std::array<uint32_t, 3> global_size{};  ///< zeros if it is not known; needs the two above
  bool has_separate_buffers = false;      ///< pointer arguments are aligned to kMaxAlignment, and no two overlap
  std::vector<Constant> constants;        ///< integer arguments
  /// How many loads a thread should have under way in a loop, where there are too few threads to hide the wait; or 0.
  uint32_t loads_in_flight = 0;

  // Forms that only a trial can judge.
  uint32_t max_registers = 0;  ///< 0 leaves it to the assembler
  bool joins_groups = true;    ///< a block may run several groups

  bool operator==(const GpuVariant&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.max_group_size, self.local_size, self.is_whole, self.global_size, self.has_separate_buffers,
                    self.constants, self.loads_in_flight, self.max_registers, self.joins_groups);
  }
};

/// Starts a line of PTX that gives the file, line and column of the `asm` statement that follows it.
constexpr std::string_view kPtxSourceLabel = "// source: ";

struct GpuCode {
  std::string ptx;
  std::string entry;              ///< the kernel's name, as far as PTX can spell it
  uint32_t groups_per_block = 1;  ///< along x; above 1 only for a variant whose global size is known
  bool is_recursive = false;      ///< so CUDA cannot tell how much stack it needs
  std::vector<SourceFile> files;  ///< the PTX has a `path_placeholder` for each

  static auto fields(auto& self) {
    return std::tie(self.ptx, self.entry, self.groups_per_block, self.is_recursive, self.files);
  }
};

}  // namespace claro::abi
