#include "devices/cuda/run_family.h"

#include <bit>
#include <cstring>
#include <map>

#include "devices/cuda/kernel.h"
#include "runtime/event.h"
#include "runtime/family.h"
#include "support/lasting_text.h"

namespace claro::cuda {
namespace {

using runtime::Family;

/// Fits a record's sender.
constexpr size_t kMostPerRound = 1 << 15;
/// A round takes the newest children, and only as many parents as the queue has this room for, so that a deep recursion
/// does not fill it.
constexpr size_t kRoomPerParent = 8 * kKiB;
constexpr size_t kMostRowsPerGrid = UINT16_MAX;
/// Records up to here come back in the same copy as their count.
constexpr size_t kFirstRecordBytes = 16 * kKiB;

/// What goes to the GPU before a round and comes back after it. The records follow it.
struct [[gnu::packed]] RoundState {
  std::array<std::byte, sizeof(abi::FamilyHeader)> header;
  std::array<std::byte, sizeof(abi::Outbox)> outbox;
};

/// Pieces that can share a grid. Their numbers of groups are within a factor of two, so few blocks are idle.
struct GridKind {
  uint32_t block, local_bytes;
  Shape threads;
  uint32_t scale;

  auto operator<=>(const GridKind&) const = default;
};

struct Rows {
  Code* code = nullptr;
  uint32_t most_groups = 0;
  std::vector<std::byte> bytes;
  size_t offset = 0;  ///< in the table

  /// Each is a piece, its arguments, and its outbox if it has one.
  [[nodiscard]] size_t outbox_offset() const {
    return sizeof(abi::GpuPiece) + round_up(code->kernel.argument_bytes, 8);
  }
  [[nodiscard]] size_t row_bytes() const {
    return round_up(outbox_offset() + (code->kernel.uses_device_enqueue ? sizeof(abi::Outbox) : 0),
                    alignof(abi::GpuPiece));
  }
};

class Rounds final : public Family::Relay {
 public:
  Rounds(DeviceParts& parts, StreamHandle stream, const runtime::Launch& root, const abi::GpuPiece& addresses)
      : family(root, parts.device, this), parts_(parts), stream_(stream), root_(root), addresses_(addresses) {}

  /// Returns when the root ended. A failure abandons the family, whose children must still begin and end.
  cl_ulong run() {
    const std::scoped_lock lock(parts_.family_memory.mutex);
    or_abandon([&] { run_root(); });
    const cl_ulong root_ended = runtime::timestamp();
    while (!ready_.empty()) run_round();
    return root_ended;
  }

  void leave_queue(uint64_t queue, uint32_t bytes) noexcept override { pending_.find(queue)->second -= bytes; }
  void write(uint64_t address, std::span<const std::byte> bytes) noexcept override {
    or_abandon([&] { upload(address, bytes); });
  }

  Family family;

 private:
  void or_abandon(const auto& step) noexcept {
    try {
      if (!family.is_abandoned()) step();
    } catch (const std::exception& error) {
      family.abandon(lasting(error.what()));
    }
  }

  void upload(uint64_t address, std::span<const std::byte> bytes) {
    parts_.transfers.copy(stream_, Side::pageable(bytes.data()), {address}, {bytes.size(), 1, 1});
  }
  void download(uint64_t address, std::span<std::byte> bytes) {
    parts_.transfers.copy(stream_, {address}, Side::pageable(bytes.data()), {bytes.size(), 1, 1});
  }

  [[nodiscard]] uint64_t outbox_address() const { return state_ + offsetof(RoundState, outbox); }
  [[nodiscard]] size_t outbox_capacity() const { return family.outbox_bytes() - sizeof(abi::Outbox); }
  [[nodiscard]] std::span<std::byte> slots_in_play() {
    return family.event_slots().first(
        std::min(family.event_slots().size(), family.header().slots_in_play * sizeof(abi::EventSlot)));
  }

  void run_root() {
    DeviceParts::FamilyMemory& family_memory = parts_.family_memory;
    const auto limits = std::as_bytes(family.block_limits());
    state_ = family_memory.state.reserve(parts_.device, sizeof(RoundState) + outbox_capacity());
    abi::FamilyHeader& header = family.header();
    header.blocks = family_memory.limits.reserve(parts_.device, limits.size() + 1);
    header.events = family_memory.events.reserve(parts_.device, family.event_slots().size());
    upload(header.blocks, limits);
    parts_.transfers.fill(stream_, {header.events},
                          {std::min(family_memory.used_event_bytes, family.event_slots().size()), 1, 1},
                          std::array{std::byte{0}});
    for (const auto& queue : root_.nesting->queues) {
      if (!queue) continue;
      pending_[queue->address()] = 0;  // an earlier family may have left a count behind
      most_parents_ = std::clamp<size_t>(queue->capacity() / kRoomPerParent, 1, most_parents_);
    }

    send_state();
    abi::GpuPiece addresses = addresses_;
    addresses.outbox = outbox_address();
    code_of(root_).launch(stream_, root_, addresses, Code::Bottleneck::host);
    fetch_state(1);
    family.end_root(*outbox_of(0), ready_);
  }

  void run_round() {
    auto first = ready_.end();
    for (size_t parents = 0;
         first != ready_.begin() && parents < most_parents_ && size_t(ready_.end() - first) < kMostPerRound;)
      parents += root_.module->blocks()[(--first)->launch().block].uses_device_enqueue;
    const Family::Ready round(first, ready_.end());
    ready_.erase(first, ready_.end());
    for (const Family::Child child : round) family.begin(child);
    outbox_offsets_.clear();
    const cl_ulong started = runtime::timestamp();
    or_abandon([&] { launch(round); });
    const cl_ulong ended = runtime::timestamp();
    for (size_t sender = 0; sender < round.size(); ++sender) {
      const bool is_reported = root_.observed && !family.is_abandoned();
      family.end(round[sender], outbox_of(sender), ready_, is_reported ? report(round[sender], started, ended) : 0);
    }
  }

  Code& prepare(Family::Child child, NdRange& range) const {
    range = child.range();
    return static_cast<Kernel&>(root_.module->block_kernel(child.launch().block)).prepare_child(range);
  }

  uint64_t report(Family::Child child, cl_ulong started, cl_ulong ended) {
    NdRange range;
    abi::ChildFacts facts{.started = started, .ended = ended};
    facts.launch.registers = prepare(child, range).registers;
    facts.launch.shared_bytes = Code::shared_bytes(child.launch().local_bytes);
    std::ranges::copy(range.local, facts.launch.local_size);
    return family.report(child, facts);
  }

  void add_rows(Family::Child child, size_t sender, std::map<GridKind, Rows>& grids) const {
    if (volume(child.launch().size) == 0) return;
    NdRange range;
    Code& code = prepare(child, range);
    const auto add = [&](const abi::GpuPiece& piece, const Shape& threads) {
      const uint32_t groups = volume(piece.groups);
      Rows& rows = grids[{child.launch().block,
                          child.launch().local_bytes,
                          {threads[0], threads[1] * threads[2], 1},
                          std::bit_ceil(groups)}];
      rows.code = &code;
      rows.most_groups = std::max(rows.most_groups, groups);
      rows.bytes.resize(rows.bytes.size() + rows.row_bytes());
      std::byte* row = &rows.bytes[rows.bytes.size() - rows.row_bytes()];
      std::memcpy(row, &piece, sizeof piece);
      std::memcpy(row + sizeof piece, child.arguments().data(),
                  std::min<size_t>(child.arguments().size(), code.kernel.argument_bytes));
      const abi::Outbox own{.family = state_, .receiver = outbox_address(), .sender = sender};
      if (code.kernel.uses_device_enqueue) std::memcpy(row + rows.outbox_offset(), &own, sizeof own);
    };
    for_each_piece(range, code.kernel.observes_groups, kRowGroups, addresses_, add);
  }

  void launch(const Family::Ready& round) {
    std::map<GridKind, Rows> grids;
    for (size_t sender = 0; sender < round.size(); ++sender) add_rows(round[sender], sender, grids);
    size_t table_bytes = 0;
    bool enqueues = false;
    for (auto& [kind, rows] : grids) {
      rows.offset = std::exchange(table_bytes, table_bytes + rows.bytes.size());
      enqueues |= rows.code->kernel.uses_device_enqueue;
    }

    const uint64_t table =
        parts_.family_memory.table.reserve(parts_.device, std::bit_ceil(std::max(table_bytes, kMiB)));
    table_.clear();
    for (auto& [kind, rows] : grids) {
      for (size_t row = 0; rows.code->kernel.uses_device_enqueue && row < rows.bytes.size(); row += rows.row_bytes()) {
        const uint64_t outbox = table + rows.offset + row + rows.outbox_offset();
        std::memcpy(&rows.bytes[row + offsetof(abi::GpuPiece, outbox)], &outbox, sizeof outbox);
      }
      table_.insert(table_.end(), rows.bytes.begin(), rows.bytes.end());
    }
    upload(table, table_);

    if (enqueues) send_state();
    for (const auto& [kind, rows] : grids) {
      const size_t row_bytes = rows.row_bytes(), count = rows.bytes.size() / row_bytes;
      for (size_t done = 0; done < count; done += kMostRowsPerGrid) {
        const abi::GpuTable part{table + rows.offset + done * row_bytes, row_bytes};
        const auto height = static_cast<uint32_t>(std::min(count - done, kMostRowsPerGrid));
        rows.code->launch(stream_, {rows.most_groups, height, 1}, kind.threads, kind.local_bytes, &part);
      }
    }
    if (enqueues)
      fetch_state(round.size());
    else
      parts_.gpu.await(stream_);
  }

  void send_state() {
    const abi::Outbox outbox{0, outbox_capacity(), state_, outbox_address()};
    RoundState state{};
    std::memcpy(state.header.data(), &family.header(), sizeof state.header);
    std::memcpy(state.outbox.data(), &outbox, sizeof outbox);
    upload(state_, std::as_bytes(std::span(&state, 1)));
    upload(family.header().events, slots_in_play());
    for (const auto& [queue, bytes] : pending_)
      upload(queue + offsetof(abi::QueueHeader, pending), std::as_bytes(std::span(&bytes, 1)));
    parts_.family_memory.used_event_bytes = SIZE_MAX;
  }

  void fetch_state(size_t senders) {
    received_.resize(sizeof(RoundState) + kFirstRecordBytes);
    download(state_, received_);
    abi::Outbox outbox{};
    std::memcpy(&family.header(), received_.data(), sizeof(abi::FamilyHeader));
    std::memcpy(&outbox, &received_[offsetof(RoundState, outbox)], sizeof outbox);
    const size_t fetched = received_.size();
    received_.resize(sizeof(RoundState) + std::min({outbox.used, outbox.capacity, outbox_capacity()}));
    if (received_.size() > fetched) download(state_ + fetched, std::span(received_).subspan(fetched));
    download(family.header().events, slots_in_play());
    parts_.family_memory.used_event_bytes = slots_in_play().size();
    sort_by_sender(std::span(received_).subspan(sizeof(RoundState)), senders);
  }

  /// Gives each sender that has any records an outbox of its own.
  void sort_by_sender(std::span<const std::byte> records, size_t senders) {
    std::vector<size_t> offsets(senders, 0);
    abi::for_each_record(records, [&](const abi::Record& record) {
      offsets.at(record.sender) += record.bytes;
      if (record.is_command()) pending_[record.operand] += record.bytes;
    });
    size_t total = 0;
    for (size_t& offset : offsets) offset = std::exchange(total, total + sizeof(abi::Outbox) + offset);
    outboxes_.resize(total);
    for (const size_t offset : offsets) new (&outboxes_[offset]) abi::Outbox{.used = 0, .capacity = UINT64_MAX};
    abi::for_each_record(records, [&](const abi::Record& record) {
      auto* outbox = reinterpret_cast<abi::Outbox*>(&outboxes_[offsets[record.sender]]);
      std::memcpy(reinterpret_cast<std::byte*>(outbox + 1) + outbox->used, &record, record.bytes);
      outbox->used += record.bytes;
    });
    outbox_offsets_ = std::move(offsets);
  }

  /// Null if the round appended nothing.
  [[nodiscard]] const abi::Outbox* outbox_of(size_t sender) const {
    return outbox_offsets_.empty() ? nullptr
                                   : reinterpret_cast<const abi::Outbox*>(&outboxes_[outbox_offsets_[sender]]);
  }

  DeviceParts& parts_;
  StreamHandle stream_;
  const runtime::Launch& root_;
  abi::GpuPiece addresses_;
  uint64_t state_ = 0;
  size_t most_parents_ = kMostPerRound;
  Family::Ready ready_;
  std::map<uint64_t, uint64_t> pending_;  ///< bytes, by the queue's address
  std::vector<std::byte> table_, received_, outboxes_;
  std::vector<size_t> outbox_offsets_;
};

}  // namespace

FamilyOutcome run_family(DeviceParts& parts, StreamHandle stream, const runtime::Launch& root,
                         abi::GpuPiece addresses) {
  Rounds rounds(parts, stream, root, addresses);
  const cl_ulong root_ended = rounds.run();
  return {rounds.family.conclude(), runtime::timestamp() - root_ended};
}

}  // namespace claro::cuda
