#include "devices/cuda/transfers.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "support/arch/processor.h"
#include "support/arithmetic.h"
#include "support/pages.h"
#include "support/threads.h"

namespace claro::cuda {
namespace {

/// CUDA puts a write of up to this size in the stream itself, at once.
constexpr size_t kInlineBytes = 64 * kKiB;
constexpr size_t kSmallestCell = 256 * kKiB, kLargestCell = 2 * kMiB;
constexpr size_t kBytesPerThread = 2 * kMiB;
constexpr unsigned kMostThreads = 8;
/// One thread copies this much in the time that it takes to pin buffers for another.
constexpr size_t kBytesPerStaging = 32 * kMiB;
/// What is larger would not stay in the cache anyway.
constexpr size_t kCachedBytes = 16 * kMiB;

bool is_dense(const Side& side, const Size3& region) {
  return (region[1] == 1 || side.row_pitch == region[0]) &&
         (region[2] == 1 || side.slice_pitch == region[0] * region[1]);
}

Size3 merge_rows(const Side& from, const Side& to, const Size3& region) {
  return is_dense(from, region) && is_dense(to, region) ? Size3{volume(region), 1, 1} : region;
}

/// Empty unless CUDA's own fill can write the row.
std::optional<FillNode> plain_fill(const Side& target, size_t bytes, std::span<const std::byte> pattern) {
  for (const unsigned value_bytes : {1, 4}) {
    if (target.is_pageable || target.address % value_bytes != 0 || pattern.size() < value_bytes ||
        !std::equal(pattern.begin() + value_bytes, pattern.end(), pattern.begin()))
      continue;
    FillNode fill{.target = target.address, .value_bytes = value_bytes, .count = bytes / value_bytes};
    std::memcpy(&fill.value, pattern.data(), value_bytes);
    return fill;
  }
  return std::nullopt;
}

void copy_through_cache(std::byte* to, const std::byte* from, size_t bytes) { std::memmove(to, from, bytes); }

void copy_on_host(const Side& from, const Side& to, const Size3& region,
                  decltype(copy_through_cache)* move = copy_through_cache) {
  for (size_t z = 0; z < region[2]; ++z)
    for (size_t y = 0; y < region[1]; ++y)
      move(reinterpret_cast<std::byte*>(to.from({0, y, z}).address),
           reinterpret_cast<const std::byte*>(from.from({0, y, z}).address), region[0]);
}

}  // namespace

/// What one thread needs to keep the bus busy: it fills or empties one buffer while the other is on its way.
struct Transfers::Staging {
  StreamHandle stream;
  std::byte* buffers;
  Staging* next_idle = nullptr;

  [[nodiscard]] Side buffer(size_t turn, const Size3& size) const {
    return {reinterpret_cast<uint64_t>(buffers + turn % 2 * kLargestCell), false, size[0], size[0] * size[1]};
  }
};

/// One copy to or from pageable memory, cut into cells that fit a buffer.
class Transfers::StagedCopy {
 public:
  StagedCopy(Transfers& owner, const Side& from, const Side& to, const Size3& region)
      : owner_(owner), gpu_(owner.gpu_), from_(from), to_(to), region_(region) {
    size_t room = std::clamp<size_t>(volume(region) / 8, kSmallestCell, kLargestCell);
    for (size_t d = 0; d < 3; ++d) {
      cell_[d] = std::clamp<size_t>(room, 1, region[d]);
      room /= region[d];
      counts_[d] = divide_up(region[d], cell_[d]);
    }
  }

  void run(StreamHandle stream) {
    // A single cell can follow the earlier commands in their own stream, which saves a round trip.
    if (volume(counts_) == 1) return move_cells(stream);
    if (stream) gpu_.await(stream);
    const size_t cores = std::max(std::thread::hardware_concurrency() / 2, 1U);
    const size_t paid_for = 1 + (owner_.staged_bytes_ += volume(region_)) / kBytesPerStaging;
    const auto helpers = std::make_shared<FutexWord>(0);  // a helper still wakes it after this call is over
    for (size_t i = 1; i < std::min({volume(region_) / kBytesPerThread, cores, paid_for, size_t{kMostThreads}}); ++i) {
      ++*helpers;
      const auto help = [this, helpers] {
        take_part();
        if (--*helpers == 0) futex_wake(*helpers);
      };
      if (!start_thread("claro-copy", help)) --*helpers;
    }
    take_part();
    spin_until([&] { return *helpers == 0; });
    for (int32_t left = *helpers; left > 0; left = *helpers) futex_wait(*helpers, left);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Cell {
    Size3 place, size;
    Mark crossed;  ///< the bus is done with its buffer
  };

  void take_part() noexcept {
    try {
      const Gpu::Scope scope(gpu_);
      move_cells(nullptr);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  std::optional<Cell> next_cell() {
    size_t index = next_++;
    if (index >= volume(counts_)) return std::nullopt;
    Cell cell{};
    for (size_t d = 0; d < 3; index /= counts_[d++]) {
      cell.place[d] = index % counts_[d] * cell_[d];
      cell.size[d] = std::min(cell_[d], region_[d] - cell.place[d]);
    }
    return cell;
  }

  void move_cells(StreamHandle shared_stream) {
    if (next_ >= volume(counts_)) return;
    const BorrowedStaging staging = owner_.borrow_staging();
    StreamHandle stream = shared_stream ? shared_stream : staging->stream;
    const auto move =
        volume(region_) > kCachedBytes && cell_[0] > kPageBytes ? arch::copy_past_cache : copy_through_cache;
    std::optional<Cell> crossing;
    for (size_t turn = 0; turn == 0 || crossing; ++turn) {
      std::optional<Cell> cell = next_cell();
      if (cell) {
        const Side buffer = staging->buffer(turn, cell->size), source = from_.from(cell->place);
        if (from_.is_pageable) copy_on_host(source, buffer, cell->size);
        owner_.copy_directly(stream, from_.is_pageable ? buffer : source,
                             from_.is_pageable ? to_.from(cell->place) : buffer, cell->size);
        cell->crossed = gpu_.mark(stream);
      }
      if (crossing) {
        gpu_.await(crossing->crossed);
        if (to_.is_pageable)
          copy_on_host(staging->buffer(turn - 1, crossing->size), to_.from(crossing->place), crossing->size, move);
      }
      crossing = std::move(cell);
    }
  }

  Transfers& owner_;
  Gpu& gpu_;
  Side from_, to_;
  Size3 region_, cell_{}, counts_{};
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

void Transfers::ReturnStaging::operator()(Staging* staging) const noexcept {
  const std::scoped_lock lock(owner->stagings_lock_);
  staging->next_idle = std::exchange(owner->idle_stagings_, staging);
}

Transfers::BorrowedStaging Transfers::borrow_staging() {
  if (const std::scoped_lock lock(stagings_lock_); idle_stagings_)
    return {std::exchange(idle_stagings_, idle_stagings_->next_idle), {this}};
  void* buffers = nullptr;
  gpu_.check(cu.MemHostAlloc(&buffers, 2 * kLargestCell, 0), "pinning host memory for a transfer");
  return {new Staging{gpu_.new_stream(), static_cast<std::byte*>(buffers)}, {this}};
}

bool Transfers::is_pageable(const void* pointer) {
  PointerAttribute question = PointerAttribute::memory_type;
  MemoryType type = MemoryType::unknown;
  void* answer = &type;
  cu.PointerGetAttributes(1, &question, &answer, reinterpret_cast<Address>(pointer));
  return type != MemoryType::host;
}

bool Transfers::blocks(const Side& from, const Side& to, const Size3& region) {
  if (to.is_pageable || !from.is_pageable) return to.is_pageable;
  return from.is_mirror || merge_rows(from, to, region)[0] != volume(region) || volume(region) > kInlineBytes;
}

void Transfers::copy(StreamHandle stream, Side from, Side to, Size3 region) {
  if (volume(region) == 0) return;
  region = merge_rows(from, to, region);
  if (from.is_pageable && to.is_pageable) {
    if (stream) gpu_.await(stream);
    copy_on_host(from, to, region);
  } else if (!stream || blocks(from, to, region)) {
    StagedCopy(*this, from, to, region).run(stream);
  } else if (from.is_pageable) {
    gpu_.check(cu.MemcpyHtoDAsync(to.address, reinterpret_cast<const void*>(from.address), region[0], stream),
               "a write");
  } else if (from.address != to.address) {
    copy_directly(stream, from, to, region);
  }
}

void Transfers::copy_directly(StreamHandle stream, const Side& from, const Side& to, const Size3& region) const {
  if (merge_rows(from, to, region)[0] == volume(region))
    return gpu_.check(cu.MemcpyAsync(to.address, from.address, volume(region), stream), "a copy");

  // CUDA counts a slice in rows, and a row's pitch in 31 bits. Anything else goes a slice or a row at a time.
  const auto fits = [&](const Side& side) {
    return side.row_pitch >= region[0] && side.row_pitch <= INT32_MAX &&
           (region[2] == 1 ||
            (side.slice_pitch % side.row_pitch == 0 && side.slice_pitch / side.row_pitch <= INT32_MAX));
  };
  if (fits(from) && fits(to)) {
    const auto describe = [&](const Side& side) {
      return BoxCopy::Side{.device = side.address,
                           .pitch = side.row_pitch,
                           .height = region[2] == 1 ? region[1] : side.slice_pitch / side.row_pitch};
    };
    const BoxCopy box{describe(from), describe(to), region};
    return gpu_.check(cu.Memcpy3DAsync(&box, stream), "a rectangular copy");
  }
  const size_t axis = region[2] > 1 ? 2 : 1;
  Size3 part = region, place{};
  for (part[axis] = 1; place[axis] < region[axis]; ++place[axis])
    copy_directly(stream, from.from(place), to.from(place), part);
}

bool Transfers::add_copy(Graph& graph, const Side& from, const Side& to, const Size3& region) {
  const size_t bytes = volume(region);
  if (from.is_pageable || to.is_pageable || merge_rows(from, to, region)[0] != bytes || bytes == 0 || bytes > INT32_MAX)
    return false;
  graph.add(BoxCopy{{.device = from.address, .pitch = bytes, .height = 1},
                    {.device = to.address, .pitch = bytes, .height = 1},
                    {bytes, 1, 1}});
  return true;
}

bool Transfers::add_fill(Graph& graph, const Side& target, const Size3& region, std::span<const std::byte> pattern) {
  const std::optional<FillNode> fill = plain_fill(target, volume(region), pattern);
  if (!fill || fill->count == 0 || !is_dense(target, region)) return false;
  graph.add(*fill);
  return true;
}

void Transfers::fill(StreamHandle stream, const Side& target, const Size3& region, std::span<const std::byte> pattern) {
  if (volume(region) == 0) return;
  const Size3 merged = merge_rows(target, target, region);
  Size3 done{merged[0], 1, 1};
  if (const std::optional<FillNode> row = plain_fill(target, done[0], pattern)) {
    gpu_.check(row->value_bytes == 1 ? cu.MemsetD8Async(row->target, row->value, row->count, stream)
                                     : cu.MemsetD32Async(row->target, row->value, row->count, stream),
               "a fill");
  } else {
    std::array<std::byte, 16 * kKiB> seed{};
    done[0] = std::min(done[0], seed.size());
    for (size_t i = 0; i < done[0]; ++i) seed[i] = pattern[i & (pattern.size() - 1)];
    copy(stream, Side::pageable(seed.data()), target, done);
  }
  // What is filled doubles along each axis in turn.
  for (size_t d = 0; d < 3; ++d) {
    while (done[d] < merged[d]) {
      Size3 part = done, place{};
      part[d] = std::min(done[d], merged[d] - done[d]);
      place[d] = done[d];
      copy(stream, target, target.from(place), part);
      done[d] += part[d];
    }
  }
}

}  // namespace claro::cuda
