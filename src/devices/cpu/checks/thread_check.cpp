#include "devices/cpu/checks/thread_check.h"

#include <algorithm>
#include <cstring>

#include "abi/image.h"
#include "devices/cpu/debug/stops.h"
#include "devices/cpu/launch_plan.h"

namespace claro::cpu {
namespace {

namespace stamp = abi::stamp;

static_assert(kMaxGroupSize <= stamp::kItems);

constinit thread_local ThreadCheck* current = nullptr;

/// A kernel that reads zeros in place of what it waits for may never end, so a place that fails this often is told at
/// once.
constexpr uint64_t kMostUntold = uint64_t{1} << 22;

constexpr uint32_t kFirstEpoch = 2 * stamp::kLongAgo;

}  // namespace

ThreadCheck::ThreadCheck(LaunchCheck& launch, std::byte* local_memory)
    : launch_(launch),
      tables_(launch.tables_),
      state_(*reinterpret_cast<abi::GroupState*>(local_memory + launch.header_.group_state)),
      local_memory_(reinterpret_cast<uintptr_t>(local_memory)) {
  state_.epoch = kFirstEpoch;
  std::ranges::fill(stamps(abi::kLogCount), 0);
  current = this;
}

ThreadCheck::~ThreadCheck() {
  current = nullptr;
  const std::scoped_lock lock(launch_.mutex_);
  launch_.faults_.take_over(faults_);
}

ThreadCheck& ThreadCheck::of_this_thread() { return *current; }

const abi::Extent& ThreadCheck::find_extent(uint64_t address) {
  if (!finder_) finder_.emplace(launch_.launch_, local_memory_);
  return finder_->find(address);
}

ThreadCheck::Id ThreadCheck::id_of(Item item) const {
  const uint32_t row = item.number / task_.size[0];
  return {item.origin + item.number % task_.size[0], task_.origin[1] + row % task_.size[1],
          task_.origin[2] + row / task_.size[1]};
}

abi::ItemAction ThreadCheck::action_of(const Party& party) const {
  abi::ItemAction action{.act = abi::Act::finish};
  if (party.site != FaultLog::kNoSite)
    action = {tables_.sites[party.site].act, tables_.lines[tables_.sites[party.site].line]};
  action.item = abi::turned(party.id, launch_.launch_.code.variant.axis);
  const runtime::NdRange& range = launch_.launch_.range;
  for (size_t axis = 0; axis < 3; ++axis)
    action.group[axis] = (action.item[axis] - range.offset[axis]) / range.local[axis];
  return action;
}

abi::MemoryObject ThreadCheck::object_numbered(uint32_t object) const {
  const size_t arguments = launch_.arguments_.size();
  if (object < arguments) return launch_.arguments_[object].object;
  if (object < abi::kFirstFoundObject) return tables_.variables[object - arguments];
  return object < abi::kNullObject ? finder_->found(object).object : abi::MemoryObject{};
}

void ThreadCheck::add(Kind kind, const Party& party, const std::optional<Party>& other, uint32_t object, int64_t offset,
                      uint64_t bytes) {
  const abi::CheckSite& site = tables_.sites[party.site];
  const auto describe = [&] {
    const auto element = static_cast<int64_t>(site.element_bytes);
    abi::KernelFault fault{.kind = kind,
                           .kernel = launch_.launch_.code.kernel.name,
                           .dimensions = launch_.range_.dimensions,
                           .action = action_of(party),
                           .other = other ? std::optional(action_of(*other)) : std::nullopt,
                           .object = object_numbered(object),
                           .index = offset / element - (offset % element < 0),
                           .offset = offset,
                           .size = bytes / site.element_bytes,
                           .bytes = bytes,
                           .access_bytes = site.bytes};
    if (kind == Kind::outside_array) std::tie(fault.index, fault.size) = std::pair(offset, site.array_length);
    if (kind == Kind::outside_image) describe_pixel(fault, site, object);
    return fault;
  };
  const Id item = abi::turned(party.id, launch_.launch_.code.variant.axis);
  const uint64_t count = faults_.add({party.site, other ? other->site : FaultLog::kNoSite, kind}, item, describe);
  if (count == kMostUntold || (count == 1 && stop_for_fault(describe))) faults_.publish(*launch_.launch_.checking);
}

void ThreadCheck::describe_pixel(abi::KernelFault& fault, const abi::CheckSite& site, uint32_t image) const {
  fault.pixel = {static_cast<int32_t>(fault.offset), static_cast<int32_t>(fault.offset >> 32),
                 static_cast<int32_t>(fault.bytes)};
  fault.size = site.image_axes;
  if (image == abi::kUnknownObject) return;
  const abi::ImageDescriptor* descriptor = nullptr;
  std::memcpy(static_cast<void*>(&descriptor),
              &launch_.argument_block_[launch_.launch_.code.kernel.arguments[image].offset], sizeof(uint64_t));
  std::copy_n(descriptor->size.begin(), 3, fault.image_size.begin());
}

abi::KernelFault::Kind ThreadCheck::kind_of_bad_access(const abi::CheckSite& site, uint32_t object, int64_t offset,
                                                       uint64_t bytes) const {
  if (site.image_axes != 0) return Kind::outside_image;
  if (site.array_length != 0) return Kind::outside_array;
  if (bytes == abi::kAnyMemory.bytes) {
    // A null pointer with an index may point just below zero too.
    const uint64_t address = abi::kAnyMemory.start + offset;
    return address + abi::kLowestAddress < 2 * abi::kLowestAddress ? Kind::null_pointer : Kind::wild_pointer;
  }
  if (bytes == 0 && runtime::is_freed_memory(object_numbered(object), bytes)) return Kind::outside_object;
  if (object == abi::kNullObject || (bytes == 0 && object < launch_.arguments_.size())) return Kind::null_pointer;
  const bool is_inside = site.bytes != 0 && saturating_add(offset, site.bytes) <= bytes;
  if (!is_inside) return Kind::outside_object;
  return abi::writes(site.act) && is_read_only(object) ? Kind::read_only : Kind::huge_index;
}

bool ThreadCheck::is_read_only(uint32_t object) const {
  if (object < launch_.arguments_.size()) return launch_.arguments_[object].extent.writable_bytes == 0;
  if (object >= abi::kFirstFoundObject) return finder_->found(object).extent.writable_bytes == 0;
  return object_numbered(object).kind == abi::MemoryObject::Kind::constant;
}

void ThreadCheck::bad_access(uint32_t site, uint32_t object, int64_t offset, uint64_t bytes, Item item) {
  const Kind kind = kind_of_bad_access(tables_.sites[site], object, offset, bytes);
  add(kind, {site, id_of(item)}, {}, object, kind == Kind::wild_pointer ? abi::kAnyMemory.start + offset : offset,
      bytes);
}

void ThreadCheck::local_hazard(uint32_t site, uint32_t object, int64_t offset, uint32_t other, Item item) {
  if (has_diverged_) return;  // work-items that are gone have left their part undone
  if (other == 0) return add(Kind::unwritten_local, {site, id_of(item)}, {}, object, offset, 0);
  const uint32_t number = other % stamp::kSites;
  if (number >= tables_.stamped_sites.size()) return;
  const uint32_t other_site = tables_.stamped_sites[number];
  if (tables_.sites[other_site].precedes_atomic && tables_.sites[site].follows_atomic) return;
  const Item rival{item.origin, (other >> stamp::kItemShift) % stamp::kItems};
  add(Kind::local_race, {site, id_of(item)}, Party{other_site, id_of(rival)}, object, offset, 0);
}

void ThreadCheck::global_access(uint32_t site, uint32_t object, int64_t offset, std::span<const std::byte> bytes,
                                uint32_t digest, Item item) {
  using Visit = GlobalHistory::Visit;
  // A generic pointer may lead to memory that is this thread's own.
  const auto address = reinterpret_cast<uintptr_t>(bytes.data());
  const bool is_local = address - local_memory_ < launch_.header_.group_state;
  if (object == abi::kUnknownObject || is_local || address - abi::kAnyMemory.start >= abi::kAnyMemory.bytes) return;

  const runtime::NdRange& range = launch_.range_;
  const Id id = id_of(item);
  uint64_t place = 0;
  for (size_t axis = 3; axis-- > 0;) place = place * range.global[axis] + (id[axis] - range.offset[axis]);
  if (place > Visit::kLastItem || site >= Visit::kLastSite) return;
  const std::optional<Visit> rival =
      launch_.history_->record({place, site + 1, global_epoch_}, address, bytes.size(), digest);
  if (!rival) return;
  Party other{static_cast<uint32_t>(rival->site - 1)};
  place = rival->item;
  for (size_t axis = 0; axis < 3; place /= range.global[axis++])
    other.id[axis] = range.offset[axis] + place % range.global[axis];
  add(Kind::global_race, {site, id}, other, object, offset, 0);
}

std::span<uint32_t> ThreadCheck::stamps(size_t logs) const {
  return {reinterpret_cast<uint32_t*>(&state_ + 1), logs * launch_.header_.log_distance / sizeof(uint32_t)};
}

void ThreadCheck::advance_epoch() {
  state_.epoch += stamp::kLongAgo;
  if (state_.epoch != 0) return;
  for (uint32_t& each : stamps(abi::kLogCount)) each = std::min(each, stamp::kLongAgo);
  state_.epoch = kFirstEpoch;
}

void ThreadCheck::enter_region(uint32_t region, uint64_t origin) {
  if (region == 0) {
    static_assert(static_cast<int>(abi::Log::writer) == 0);
    std::ranges::fill(stamps(1), 0);
    global_epoch_ = 0;
    has_diverged_ = false;
    return advance_epoch();
  }
  if (tables_.notes_arrivals && !has_diverged_) check_arrivals(region, origin);
  const abi::CheckSite& barrier = tables_.sites[tables_.barriers[region - 1]];
  if (barrier.fences_local) advance_epoch();
  if (barrier.fences_global) global_epoch_ = std::min(global_epoch_ + 1, GlobalHistory::Visit::kLastEpoch);
}

void ThreadCheck::check_arrivals(uint32_t region, uint64_t origin) {
  const std::span arrivals(state_.arrivals.data(), volume(task_.size));
  const auto present = std::ranges::count(arrivals, region);
  if (present == std::ssize(arrivals)) return;
  has_diverged_ = true;
  const auto first = [&](bool is_there) {
    const auto found = std::ranges::find(arrivals, is_there, [&](uint32_t goal) { return goal == region; });
    return Party{*found == 0 ? FaultLog::kNoSite : tables_.barriers[*found - 1],
                 id_of({origin, static_cast<uint32_t>(found - arrivals.begin())})};
  };
  add(Kind::divergence, first(true), first(false), abi::kUnknownObject, present, arrivals.size());
}

}  // namespace claro::cpu
