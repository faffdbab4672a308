#include "devices/cpu/transfers.h"

#include <algorithm>
#include <cstring>

#include "support/arithmetic.h"

namespace claro::cpu {
namespace {

constexpr size_t kBlockBytes = 64 * kKiB, kWorthSharingBytes = 512 * kKiB;

/// Calls `move(begin, end)` on pieces that together cover `bytes` bytes.
void in_blocks(const CommandThread& caller, size_t bytes, const auto& move) {
  if (bytes < kWorthSharingBytes) return move(0, bytes);
  caller.share(divide_up(bytes, kBlockBytes), {.worth_sharing = true, .grain = 1}, [&](Share& share) {
    while (const std::optional<Chunk> chunk = share.next())
      move(chunk->begin * kBlockBytes, std::min(chunk->end * kBlockBytes, bytes));
  });
}

/// Calls `move(place, bytes)` on pieces of rows that together cover `region`. Rows with no gaps on any of the `sides`
/// count as one.
void in_rows(const CommandThread& caller, runtime::Size3 region, const auto& move, const auto&... sides) {
  const size_t bytes = volume(region);
  if (bytes == 0) return;
  const auto is_dense = [&](const auto& side) {
    return (region[1] == 1 || side.row_pitch == region[0]) &&
           (region[2] == 1 || side.slice_pitch == region[0] * region[1]);
  };
  if ((is_dense(sides) && ...)) region = {bytes, 1, 1};

  in_blocks(caller, bytes, [&](size_t begin, size_t end) {
    const size_t first_row = begin / region[0];
    size_t x = begin % region[0], y = first_row % region[1], z = first_row / region[1];
    while (begin < end) {
      const size_t count = std::min(region[0] - x, end - begin);
      move(runtime::Size3{x, y, z}, count);
      begin += count;
      x = 0;
      if (++y == region[1]) {
        y = 0;
        ++z;
      }
    }
  });
}

}  // namespace

void copy(const CommandThread& caller, Pitched<const std::byte> from, Pitched<std::byte> to, runtime::Size3 region) {
  const auto move = [&](const runtime::Size3& place, size_t bytes) {
    // The two are the same when a buffer is read into the host memory that it uses.
    if (to.at(place) != from.at(place)) std::memmove(to.at(place), from.at(place), bytes);
  };
  in_rows(caller, region, move, from, to);
}

void fill(const CommandThread& caller, Pitched<std::byte> target, runtime::Size3 region,
          std::span<const std::byte> pattern) {
  if (std::ranges::count(pattern, pattern.front()) == std::ssize(pattern)) {
    const auto set = [&](const runtime::Size3& place, size_t bytes) {
      std::memset(target.at(place), std::to_integer<int>(pattern.front()), bytes);
    };
    return in_rows(caller, region, set, target);
  }

  std::array<std::byte, abi::kMaxAlignment> line{};
  for (size_t index = 0; index < line.size(); ++index) line[index] = pattern[index & (pattern.size() - 1)];
  const auto repeat = [line, target](const runtime::Size3& place, size_t bytes) {
    std::byte* next = target.at(place);
    for (; bytes >= line.size(); bytes -= line.size(), next += line.size()) std::memcpy(next, line.data(), line.size());
    std::memcpy(next, line.data(), bytes);
  };
  in_rows(caller, region, repeat, target);
}

}  // namespace claro::cpu
