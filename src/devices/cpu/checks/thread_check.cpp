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

}  // namespace

ThreadCheck::ThreadCheck(LaunchCheck& launch, std::byte* local_memory)
    : launch_(launch),
      tables_(launch.tables_),
      state_(*reinterpret_cast<abi::GroupState*>(local_memory + launch.header_.group_state)),
      local_memory_(reinterpret_cast<uintptr_t>(local_memory)),
      copies_(
          [this](Kind kind, const Party& party, const std::optional<Party>& other, uint64_t present, uint64_t items) {
            if (has_diverged_) return;
            add(kind, party, kind == Kind::unwaited_copy ? end_of_kernel(party) : other,
                {.offset = static_cast<int64_t>(present), .bytes = items});
          }) {
  clear_stamps();
  current = this;
}

ThreadCheck::~ThreadCheck() {
  current = nullptr;
  try {
    copies_.end_group();
    name_waits();
  } catch (const std::bad_alloc&) {
    has_diverged_ = true;  // there is no room to tell of more
  }
  const std::scoped_lock lock(launch_.mutex_);
  launch_.faults_.take_over(faults_);
}

ThreadCheck& ThreadCheck::of_this_thread() { return *current; }

const abi::Watch& ThreadCheck::find_watch(uint64_t address) {
  if (!finder_) finder_.emplace(launch_, local_memory_);
  return finder_->find(address);
}

ThreadCheck::Id ThreadCheck::id_of(Item item) const {
  const uint32_t row = item.number / task_.size[0];
  return {item.origin + item.number % task_.size[0], task_.origin[1] + row % task_.size[1],
          task_.origin[2] + row / task_.size[1]};
}

const WatchedMemory* ThreadCheck::memory_numbered(uint32_t object) const {
  if (object < launch_.arguments_.size()) return &launch_.arguments_[object];
  return object >= abi::kFirstFoundObject && object < abi::kNullObject ? &finder_->found(object) : nullptr;
}

abi::MemoryObject ThreadCheck::object_numbered(uint32_t object) const {
  if (const WatchedMemory* memory = memory_numbered(object)) return memory->object;
  return object < abi::kFirstFoundObject ? tables_.variables[object - launch_.arguments_.size()] : abi::MemoryObject{};
}

void ThreadCheck::add(Kind kind, const Party& party, const std::optional<Party>& other, const Spot& spot) {
  const auto describe = [&] {
    const bool is_about_read = kind == Kind::unwritten_local || kind == Kind::unwritten_global;
    const abi::CheckSite& site = tables_.sites[is_about_read ? other->site : party.site];
    const auto element = static_cast<int64_t>(site.element_bytes);
    abi::KernelFault fault = launch_.new_fault(kind, party);
    if (other) fault.other = launch_.action_of(*other);
    fault.object = object_numbered(spot.object);
    fault.index = spot.offset / element - (spot.offset % element < 0);
    fault.offset = spot.offset;
    fault.size = spot.bytes / site.element_bytes;
    fault.bytes = spot.bytes;
    fault.access_bytes = site.bytes;
    fault.alignment = site.alignment;
    fault.range = spot.range;
    if (const WatchedMemory* memory = memory_numbered(spot.object); memory && memory->shadow) {
      fault.buffer = reinterpret_cast<uintptr_t>(memory->shadow->buffer());
      if (kind == Kind::unwritten_global) fault.range = memory->written_by_host();
    }
    if (kind == Kind::outside_array) std::tie(fault.index, fault.size) = std::pair(spot.offset, site.array_length);
    if (kind == Kind::outside_image) describe_pixel(fault, site, spot.object);
    return fault;
  };
  const Id item = abi::turned(party.id, launch_.launch_.code.variant.axis);
  const uint64_t count = faults_.add({party.site, other ? other->site : kNoSite, kind}, item, describe);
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

abi::KernelFault::Kind ThreadCheck::kind_of_bad_access(const abi::CheckSite& site, const Spot& spot) const {
  const auto& [object, offset, bytes, range] = spot;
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
  const WatchedMemory* memory = memory_numbered(object);
  const bool is_read_only =
      memory ? memory->extent.writable_bytes == 0 : object_numbered(object).kind == abi::MemoryObject::Kind::constant;
  return abi::writes(site.act) && is_read_only ? Kind::read_only : Kind::huge_index;
}

void ThreadCheck::bad_access(uint32_t site, uint32_t object, int64_t offset, uint64_t bytes, Item item) {
  Spot spot{object, offset, bytes};
  if (site >= abi::hook::kInBounds) return judge_access_in_bounds({site - abi::hook::kInBounds, id_of(item)}, spot);
  const Kind kind = kind_of_bad_access(tables_.sites[site], spot);
  if (kind == Kind::wild_pointer) spot.offset += abi::kAnyMemory.start;
  add(kind, {site, id_of(item)}, {}, spot);
}

void ThreadCheck::judge_access_in_bounds(const Party& party, Spot spot) {
  const abi::CheckSite& site = tables_.sites[party.site];
  if (spot.offset % static_cast<int64_t>(site.alignment) != 0) {
    const bool is_address = spot.bytes == abi::kAnyMemory.bytes;
    add(Kind::misaligned, party, {},
        is_address ? Spot{spot.object, spot.offset + static_cast<int64_t>(abi::kAnyMemory.start)} : spot);
  }
  const WatchedMemory* memory = memory_numbered(spot.object);
  if (!memory) return;
  if (abi::reads(site.act) && memory->is_write_only) add(Kind::write_only, party, {}, spot);
  if (const auto mapped = memory->mapping_against(site.act, spot.offset, std::max<uint64_t>(site.bytes, 1))) {
    spot.range = *mapped;
    add(Kind::mapped, party, {}, spot);
  }
}

std::optional<uint32_t> ThreadCheck::rival_site(const std::vector<uint32_t>& numbered, uint32_t number,
                                                uint32_t later) const {
  if (number >= numbered.size()) return std::nullopt;
  if (tables_.sites[numbered[number]].precedes_atomic && tables_.sites[later].follows_atomic) return std::nullopt;
  return numbered[number];
}

void ThreadCheck::local_race(uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, Item item) {
  const std::optional<uint32_t> other = rival_site(tables_.local_sites, stamp % stamp::kSites, site);
  if (!other || has_diverged_) return;  // work-items that are gone have left their part undone
  const Item rival{item.origin, (stamp >> stamp::kItemShift) % stamp::kItems};
  add(Kind::local_race, {site, id_of(item)}, Party{*other, id_of(rival)}, {object, offset});
}

void ThreadCheck::global_race(uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, Item item) {
  const std::optional<uint32_t> other = rival_site(tables_.global_sites, launch_.stamps_.site_number_in(stamp), site);
  if (!other) return;
  // Reads and atomics may share a log.
  const abi::Act act = tables_.sites[site].act, others = tables_.sites[*other].act;
  if (act != abi::Act::write && others != abi::Act::write && abi::writes(act) == abi::writes(others)) return;
  // A work-item's own stamp may say only that there were several.
  const Id own = id_of(item), rival = launch_.stamps_.item_in(stamp).value_or(own);
  add(Kind::global_race, {site, own}, Party{*other, rival, rival != own}, {object, offset});
}

void ThreadCheck::unwritten_read(uint32_t site, uint32_t object, int64_t offset, Item item) {
  unwritten_.add({{site, id_of(item)}, object, offset}, item.number);
}

void ThreadCheck::unwritten_use(uint32_t site, uint32_t origin, Item item) {
  const Party user{site, id_of(item)};
  const uint32_t source = origin % abi::origin::kIsData - 1;
  if (source >= tables_.sites.size()) return;
  if (const abi::CheckSite& declaration = tables_.sites[source]; declaration.act == abi::Act::declare)
    return add(Kind::unwritten_private, user, Party{source, user.id}, {declaration.object});
  const std::optional<UnwrittenReads::Read> read = unwritten_.find(source, user, item.number);
  if (!read) return;
  const WatchedMemory* memory = memory_numbered(read->object);
  if (memory && memory->shadow)
    add(Kind::unwritten_global, user, read->party, {read->object, read->offset, memory->extent.bytes});
  else if (!has_diverged_)
    add(Kind::unwritten_local, user, read->party, {read->object, read->offset});
}

uint64_t ThreadCheck::start_copy(uint32_t site, const CopyTracker::Arguments& arguments, uint64_t event, Item item) {
  return copies_.start({site, id_of(item)}, item.number, volume(task_.size), arguments, event);
}

std::optional<Party> ThreadCheck::end_of_kernel(Party party) const {
  const auto end = std::ranges::find_if(tables_.sites, [](const abi::CheckSite& site) {
    return site.act == abi::Act::finish && site.call == abi::kNoCall;
  });
  if (end == tables_.sites.end()) return std::nullopt;
  party.site = end - tables_.sites.begin();
  return party;
}

/// A device may carry out a copy as late as the wait, so that is where its bad accesses show there.
void ThreadCheck::name_waits() {
  for (const auto& [copy_site, wait_site] : copies_.first_waits()) {
    const abi::CheckSite& copy = tables_.sites[copy_site];
    faults_.amend([&](const FaultLog::Key& key, abi::KernelFault& fault) {
      const abi::CheckSite& site = tables_.sites[key.site];
      if (!fault.other && site.act <= abi::Act::write && site.line == copy.line && site.call == copy.call)
        fault.other = launch_.action_of({.site = wait_site, .is_id_known = false});
    });
  }
}

std::span<uint32_t> ThreadCheck::log(abi::Log which) const {
  const size_t length = launch_.header_.log_distance / sizeof(uint32_t);
  return {reinterpret_cast<uint32_t*>(&state_ + 1) + static_cast<size_t>(which) * length, length};
}

void ThreadCheck::clear_stamps() {
  std::fill(log(abi::Log::writer).data(), log(abi::Log::origins).data(), 0);
  state_.epoch = stamp::kEpochStep;
}

void ThreadCheck::advance_epoch() {
  state_.epoch += stamp::kEpochStep;
  if (state_.epoch == 0) clear_stamps();
}

void ThreadCheck::enter_region(uint32_t region, uint64_t origin) {
  if (region == 0) {
    copies_.end_group();
    std::ranges::fill(log(abi::Log::origins), abi::origin::kUntouched);
    global_barriers_ = 0;
    has_diverged_ = false;
    advance_epoch();
  } else {
    if (tables_.notes_arrivals && !has_diverged_) check_arrivals(region, origin);
    copies_.pass_barrier();
    const abi::CheckSite& barrier = tables_.sites[tables_.barriers[region - 1]];
    if (barrier.fences_local) advance_epoch();
    if (!barrier.fences_global) return;
    ++global_barriers_;
  }
  if (tables_.orders_groups() && !tables_.global_sites.empty())
    launch_.stamps_.begin_epoch(state_, {origin, task_.origin[1], task_.origin[2]}, global_barriers_);
}

void ThreadCheck::check_arrivals(uint32_t region, uint64_t origin) {
  const std::span arrivals(state_.arrivals.data(), volume(task_.size));
  const auto present = std::ranges::count(arrivals, region);
  if (present == std::ssize(arrivals)) return;
  has_diverged_ = true;
  const auto first = [&](bool is_there) {
    const auto found = std::ranges::find(arrivals, is_there, [&](uint32_t goal) { return goal == region; });
    return Party{*found == 0 ? kNoSite : tables_.barriers[*found - 1],
                 id_of({origin, static_cast<uint32_t>(found - arrivals.begin())})};
  };
  add(Kind::divergence, first(true), first(false), {.offset = present, .bytes = arrivals.size()});
}

}  // namespace claro::cpu
