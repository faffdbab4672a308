#include "devices/cpu/checks/launch_check.h"

#include <cstring>

#include "devices/cpu/checks/own_places.h"
#include "runtime/shadow_updates.h"
#include "support/arch/cache_line.h"
#include "support/imposed_limits.h"

namespace claro::cpu {
namespace {

using ObjectKind = abi::MemoryObject::Kind;

/// Keeps a granule's stamps out of each other's cache sets.
constexpr uint64_t kLogSkew = 3 * arch::kCacheLineBytes;

constexpr abi::Watch kIdleWatch;

/// They have a value from the start, so nothing about them need outlast the launch.
runtime::Reachable program_variables_of(const LaunchView& launch) {
  const uint64_t start = launch.program_variables, bytes = launch.checking->variable_bytes;
  return {{start, bytes, bytes},
          {ObjectKind::program_scope},
          bytes == 0 ? nullptr : std::make_shared<runtime::Shadow>(runtime::ByteRange{start, start + bytes}, true)};
}

}  // namespace

LaunchCheck::LaunchCheck(const LaunchView& launch, const runtime::NdRange& range)
    : launch_(launch),
      range_(range),
      tables_(launch.code.layout.checks),
      stamps_(tables_, range),
      variables_(program_variables_of(launch)) {
  const abi::KernelInfo& kernel = launch.code.kernel;
  for (const runtime::Reachable& argument : launch.checking->arguments) {
    if (!tables_.sees_all_global_writes && argument.shadow)
      argument.shadow->assume_written({argument.extent.start, argument.extent.start + argument.extent.writable_bytes});
    if (!launch.is_child) watch_argument(argument);
  }
  if (launch.is_child)
    for (runtime::Reachable& argument : child_arguments()) watch_argument(std::move(argument));
  variables_.watch_races(tables_.other_memory, stamps_, launch);

  header_.group_state = round_up(launch.local_bytes, abi::kMaxAlignment);
  if (tables_.local_granule != 0)
    header_.log_distance =
        round_up(header_.group_state / tables_.local_granule * sizeof(uint32_t), arch::kCacheLineBytes) + kLogSkew;
  header_.idle_watch = reinterpret_cast<uintptr_t>(&kIdleWatch);
  header_.variables_watch = reinterpret_cast<uintptr_t>(&variables_.watch);
  header_.stamps = stamps_.layout();

  argument_block_.resize(abi::watch_offset(kernel, arguments_.size()));
  std::copy_n(launch.arguments.begin(), std::min<size_t>(launch.arguments.size(), kernel.argument_bytes),
              argument_block_.begin());
  std::memcpy(&argument_block_[abi::check_header_offset(kernel)], &header_, sizeof header_);
  for (size_t index = 0; index < arguments_.size(); ++index)
    std::memcpy(&argument_block_[abi::watch_offset(kernel, index)], &arguments_[index].watch, sizeof(abi::Watch));
}

LaunchCheck::~LaunchCheck() {
  try {
    faults_.publish(*launch_.checking);
    for (WatchedMemory& argument : arguments_) argument.end_launch();
  } catch (const std::bad_alloc&) {
    return;  // there is not even room to say so
  }
}

void LaunchCheck::watch_argument(runtime::Reachable argument) {
  const size_t index = arguments_.size();
  // It may have been freed since the launch was enqueued or recorded.
  if (argument.object.kind == ObjectKind::svm &&
      runtime::shared_memory_at(*launch_.checking->shared_memory, argument.extent.start).is_freed())
    argument.extent.bytes = argument.extent.writable_bytes = 0;
  if (argument.extent.object == abi::kUnknownObject) {
    uint64_t address = 0;
    std::memcpy(&address, &launch_.arguments[launch_.code.kernel.arguments[index].offset], sizeof address);
    runtime::stop_watching_writes(address);
  }
  // Buffers that use the same host memory must have the same stamps.
  if (launch_.code.variant.overlapping_buffers && argument.shadow) {
    for (const runtime::Reachable& other : launch_.checking->arguments) {
      if (!other.shadow || !other.shadow->buffer() || !argument.shadow->buffer()) continue;
      const runtime::ByteRange own = argument.shadow->addresses(), theirs = other.shadow->addresses();
      if (theirs.begin <= own.begin && own.end <= theirs.end) argument.shadow = other.shadow;
    }
  }
  WatchedMemory& watched = arguments_.emplace_back(std::move(argument));
  const abi::RaceNeeds& needs = tables_.arguments[index];
  if (needs.logs != 0 && !keeps_to_own_places(needs.places, range_, launch_.arguments))
    watched.watch_races(needs, stamps_, launch_);
}

std::vector<runtime::Reachable> LaunchCheck::child_arguments() const {
  const std::vector<abi::ArgumentInfo>& arguments = launch_.code.kernel.arguments;
  std::vector<runtime::Reachable> all(arguments.size());
  // The record ends with the sizes of all but the first, which is the block.
  for (size_t index = 1; index < arguments.size(); ++index) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, launch_.arguments.last((arguments.size() - index) * sizeof bytes).data(), sizeof bytes);
    all[index] = {{0, bytes, bytes}, {ObjectKind::local, arguments[index].name}};
  }
  return all;
}

abi::ItemAction LaunchCheck::action_of(const Party& party) const {
  abi::ItemAction action{.act = abi::Act::finish, .is_item_known = party.is_id_known};
  if (party.site != kNoSite) {
    const abi::CheckSite& site = tables_.sites[party.site];
    action.act = site.act;
    action.line = tables_.lines[site.line];
    for (uint32_t call = site.call; call != abi::kNoCall; call = tables_.calls[call].outer)
      action.calls.push_back({tables_.calls[call].function, tables_.lines[tables_.calls[call].line]});
  }
  if (!party.is_id_known) return action;
  action.item = abi::turned(party.id, launch_.code.variant.axis);
  for (size_t axis = 0; axis < 3; ++axis)
    action.group[axis] = (action.item[axis] - launch_.range.offset[axis]) / launch_.range.local[axis];
  return action;
}

abi::KernelFault LaunchCheck::new_fault(abi::KernelFault::Kind kind, const Party& party) const {
  return {
      .kind = kind, .kernel = launch_.code.kernel.name, .dimensions = range_.dimensions, .action = action_of(party)};
}

void LaunchCheck::check_printed_bytes(uint64_t bytes) {
  constexpr auto kKind = abi::KernelFault::Kind::printf_overflow;
  const uint64_t safe = imposed_limits() ? imposed_limits()->printf_bytes : ImposedLimits::full_profile().printf_bytes;
  if (bytes <= safe || !tables_.printf_site) return;
  faults_.add({*tables_.printf_site, kNoSite, kKind}, {}, [&] {
    abi::KernelFault fault = new_fault(kKind, {.site = *tables_.printf_site, .is_id_known = false});
    fault.offset = static_cast<int64_t>(bytes);
    fault.bytes = safe;
    return fault;
  });
}

}  // namespace claro::cpu
