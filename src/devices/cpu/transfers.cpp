#include "devices/cpu/transfers.h"

#include <algorithm>
#include <cstring>

#include "support/arithmetic.h"

namespace claro::cpu {
namespace {

constexpr size_t kBlockBytes = 64 * kKiB, kWorthSharingBytes = 512 * kKiB;

/// Calls `move(begin, end)` on pieces that together cover `bytes` bytes.
void in_blocks(const Crew& crew, size_t bytes, const auto& move) {
  if (bytes < kWorthSharingBytes) return move(0, bytes);
  crew.share(divide_up(bytes, kBlockBytes), {.worth_sharing = true, .grain = 1}, [&](Share& share) {
    while (const std::optional<Chunk> chunk = share.next())
      move(chunk->begin * kBlockBytes, std::min(chunk->end * kBlockBytes, bytes));
  });
}

}  // namespace

void copy(const Crew& crew, Pitched<const std::byte> from, Pitched<std::byte> to, runtime::Size3 region) {
  const size_t bytes = volume(region);
  if (bytes == 0) return;
  const auto is_dense = [&](const auto& side) {
    return (region[1] == 1 || side.row_pitch == region[0]) &&
           (region[2] == 1 || side.slice_pitch == region[0] * region[1]);
  };
  if (is_dense(from) && is_dense(to)) region = {bytes, 1, 1};

  in_blocks(crew, bytes, [&](size_t begin, size_t end) {
    const size_t first_row = begin / region[0];
    size_t x = begin % region[0], y = first_row % region[1], z = first_row / region[1];
    while (begin < end) {
      const size_t count = std::min(region[0] - x, end - begin);
      const auto at = [&](const auto& side) { return side.start + z * side.slice_pitch + y * side.row_pitch + x; };
      // The two are the same when a buffer is read into the host memory that it uses.
      if (at(to) != at(from)) std::memmove(at(to), at(from), count);
      begin += count;
      x = 0;
      if (++y == region[1]) {
        y = 0;
        ++z;
      }
    }
  });
}

void fill(const Crew& crew, std::span<std::byte> target, std::span<const std::byte> pattern) {
  if (std::ranges::count(pattern, pattern.front()) == std::ssize(pattern))
    return in_blocks(crew, target.size(), [&](size_t begin, size_t end) {
      std::memset(target.data() + begin, std::to_integer<int>(pattern.front()), end - begin);
    });

  std::array<std::byte, abi::kMaxAlignment> line{};
  for (size_t index = 0; index < line.size(); ++index) line[index] = pattern[index & (pattern.size() - 1)];
  in_blocks(crew, target.size(), [line, start = target.data()](size_t begin, size_t end) {
    for (; end - begin >= line.size(); begin += line.size()) std::memcpy(start + begin, line.data(), line.size());
    std::memcpy(start + begin, line.data(), end - begin);
  });
}

}  // namespace claro::cpu
