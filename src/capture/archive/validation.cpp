#include "capture/archive/validation.h"

#include <algorithm>

#include "capture/archive/zip.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::capture {
namespace {

constexpr size_t kMostObjects = 8192;
constexpr uint64_t kMostBytes = uint64_t{1} << 48;
constexpr uint32_t kMostPixelBytes = 16;

void require(bool holds, const auto&... problem) {
  if (!holds) throw BadArchive(cat("is damaged: ", problem...));
}

bool fits(uint64_t offset, uint64_t bytes, uint64_t room) { return saturating_add(offset, bytes) <= room; }

void check_program(const Launch& launch) {
  const Program& program = launch.program;
  require(launch.traits.unit < program.units.size(), "the kernel is in none of the program's units");
  require(program.units.size() == 1 || program.link_options, "a program of several units has no link options");
}

void check_range(const Range& range) {
  const size_t dimensions = range.global.size();
  require(dimensions >= 1 && dimensions <= 3, "the range has ", dimensions, " dimensions");
  for (const auto* sizes : {&range.local, &range.offset})
    require(sizes->empty() || sizes->size() == dimensions, "the range's lists differ in length");
}

void check_memory(const Launch& launch, size_t index) {
  const Memory& memory = launch.memories[index];
  const auto must = [&](bool holds, const char* problem) { require(holds, "memory ", index, ' ', problem); };
  must(memory.bytes != 0 && memory.bytes <= kMostBytes, "has an impossible size");
  must(memory.image.has_value() == (memory.kind == Memory::Kind::image), "is not of the kind that it says");
  if (const auto& image = memory.image)
    must(image->pixel_bytes <= kMostPixelBytes &&
             saturating_multiply(volume(image->extent), image->pixel_bytes) == memory.bytes,
         "is not as large as its pixels");
  if (!memory.parent) return must(memory.origin == 0, "has an origin and no parent");
  must(*memory.parent < index, "does not come after its parent");
  const Memory& parent = launch.memories[*memory.parent];
  must(!memory.is_allocation() && !parent.is_allocation(), "cannot have that parent");
  if (!memory.image)
    must(!parent.image && !parent.parent && fits(memory.origin, memory.bytes, parent.bytes), "is not within a buffer");
}

bool is_consistent(const ElementType& type) {
  uint64_t end = 0;
  for (const Part& part : type.parts) {
    if (part.offset < end || part.count == 0) return false;
    end = saturating_add(part.offset, saturating_multiply(part.count, bytes_of(part.number)));
  }
  return type.bytes != 0 && type.bytes <= kMostElementBytes && end <= type.bytes;
}

void check_argument(const Launch& launch, size_t index) {
  const Argument& argument = launch.arguments[index];
  const auto must = [&](bool holds, const char* problem) { require(holds, "argument ", index, ' ', problem); };
  must(is_consistent(argument.type), "has a type whose parts do not fit it");
  if (argument.kind != Argument::Kind::memory) return;
  must(argument.memory < launch.memories.size() && launch.memories[argument.memory].has_contents,
       "names a memory that is not there");
  const Memory& memory = launch.memories[argument.memory];
  must(argument.offset <= (memory.is_allocation() ? memory.bytes : 0), "points outside its memory");
}

}  // namespace

void require_consistent(const Launch& launch) {
  require(std::max({launch.program.units.size(), launch.arguments.size(), launch.memories.size()}) <= kMostObjects,
          "it has more than ", kMostObjects, " units, arguments or memories");
  check_program(launch);
  check_range(launch.range);
  for (size_t index = 0; index < launch.memories.size(); ++index) check_memory(launch, index);
  for (size_t index = 0; index < launch.arguments.size(); ++index) check_argument(launch, index);
}

}  // namespace claro::capture
