#include "differential/runner/comparison.h"

#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "differential/printer.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::differential {
namespace {

/// At least this much on each side of every buffer; a multiple of any device's sub-buffer alignment.
constexpr size_t kGuardSize = 4096;
constexpr char kGuardByte = '\x5a';

bool owns_memory(const Variable& parameter) { return parameter.space >= Space::in_global && !parameter.part_of; }

/// From a buffer's start to the next one's.
size_t spacing(const Variable& buffer) { return round_up(buffer.contents.size(), kGuardSize) + kGuardSize; }

std::map<const Variable*, size_t> buffer_offsets(const Program& program) {
  std::map<const Variable*, size_t> offsets;
  size_t next = kGuardSize;
  for (const Variable* parameter : program.kernel.parameters) {
    if (const Variable* whole = parameter->part_of)
      offsets[parameter] = offsets.at(whole) + whole->size() - parameter->size();
    if (owns_memory(*parameter)) offsets[parameter] = std::exchange(next, next + spacing(*parameter));
  }
  return offsets;
}

std::string describe(const Variable& buffer, size_t byte, const char* actual, const char* wanted) {
  const size_t size = buffer.type.lane_size(), lane = byte - byte % size;
  const auto bits = [&](const char* bytes) {
    return hex(read_lane(buffer.type.pointee().as_integer(false), bytes + lane));
  };
  return cat(buffer.name, '[', byte / buffer.type.size(), "] has ", bits(actual), " at byte ",
             lane % buffer.type.size(), ", not ", bits(wanted));
}

}  // namespace

Launch make_launch(const Program& program) {
  Launch launch{print(program), program.options, program.kernel.name, program.range};
  launch.memory.assign(kGuardSize, kGuardByte);
  std::map<const Variable*, size_t> offsets = buffer_offsets(program);
  for (const Variable* parameter : program.kernel.parameters) {
    launch.arguments.push_back({parameter->space, offsets[parameter], static_cast<uint64_t>(parameter->size()),
                                parameter->space == Space::in_private ? parameter->contents : ""});
    if (!owns_memory(*parameter)) continue;
    launch.memory += parameter->contents;
    launch.memory.resize(offsets[parameter] + spacing(*parameter), kGuardByte);
  }
  return launch;
}

std::optional<std::string> wrong_result(const Program& program, const std::vector<ExpectedBuffer>& buffers,
                                        const Bytes& memory) {
  const std::map<const Variable*, size_t> offsets = buffer_offsets(program);
  if (memory.find_first_not_of(kGuardByte) < kGuardSize) return "a stray write before the first buffer";
  for (const ExpectedBuffer& expected : buffers) {
    const Variable& buffer = *expected.buffer;
    const std::string_view actual = std::string_view(memory).substr(offsets.at(&buffer), spacing(buffer));
    if (const size_t stray = actual.find_first_not_of(kGuardByte, expected.bytes.size());
        stray != std::string_view::npos)
      return cat("a stray write at byte ", stray, " of ", buffer.name);
    if (buffer.type.rounded) continue;
    for (size_t at = 0; at < expected.bytes.size(); ++at)
      if (actual[at] != expected.bytes[at] && expected.specified[at])
        return describe(buffer, at, &memory[offsets.at(&buffer)], expected.bytes.data());
  }
  return std::nullopt;
}

std::optional<std::string> different_bits(const Program& program, const Bytes& memory, const Bytes& other) {
  const std::map<const Variable*, size_t> offsets = buffer_offsets(program);
  for (const Variable* buffer : program.kernel.parameters) {
    if (!buffer->type.rounded) continue;
    const char *first = &memory[offsets.at(buffer)], *second = &other[offsets.at(buffer)];
    for (int at = 0; at < buffer->size(); at += buffer->type.lane_size()) {
      const Component a = read_lane(buffer->type, first + at), b = read_lane(buffer->type, second + at);
      if (a != b && !(std::isnan(std::bit_cast<double>(a)) && std::isnan(std::bit_cast<double>(b))))
        return describe(*buffer, at, first, second);
    }
  }
  return std::nullopt;
}

}  // namespace claro::differential
