#include "layer/order/effects.h"

#include <algorithm>

#include "layer/explain/objects.h"
#include "support/arithmetic.h"

namespace claro::layer {
namespace {

constinit std::atomic<bool> has_indirect_reach = false;
constinit HandleMap<Effects, 6> command_buffers;

void add(Effects& effects, std::shared_ptr<Storage> storage, Touch touch) {
  effects.accesses.push_back({std::move(touch), std::move(storage)});
}

Mode mode_for_kernels(cl_mem_flags flags) {
  if (flags & CL_MEM_READ_ONLY) return Mode::read;
  return flags & CL_MEM_WRITE_ONLY ? Mode::write : Mode::read_or_write;
}

}  // namespace

Size3 size3(const size_t* values) { return values ? Size3{values[0], values[1], values[2]} : Size3{}; }

void add_buffer(Effects& effects, cl_mem buffer, Region region, Mode mode) {
  const MemoryFacts* facts = storage::find(buffer);
  if (!facts) return;
  region.start += facts->whole.start;
  add(effects, facts->storage, {region, mode});
}

void add_whole(Effects& effects, cl_mem memory, Mode mode) {
  if (const MemoryFacts* facts = storage::find(memory)) add(effects, facts->storage, {facts->whole, mode});
}

void add_image(Effects& effects, cl_mem image, const size_t* origin, const size_t* size, Mode mode) {
  if (const MemoryFacts* facts = storage::find(image))
    add(effects, facts->storage,
        {Region::box(0, size3(origin), size3(size), facts->width, facts->width * facts->height), mode});
}

Region pixels_at(uint64_t base, cl_mem image, const size_t* size, uint64_t row_pitch, uint64_t slice_pitch) {
  const MemoryFacts* facts = storage::find(image);
  if (!facts) return {};
  Size3 bytes = size3(size);
  bytes[0] *= facts->pixel_bytes;
  if (facts->is_array_of_lines) std::swap(bytes[1], bytes[2]);
  return Region::box(base, {}, bytes, row_pitch, slice_pitch);
}

void add_addresses(Effects& effects, const Region& addresses, Mode mode) {
  using enum HostUse::Kind;
  std::shared_ptr<Storage> holder = storage::at(addresses.start);
  if (holder->kind == Storage::Kind::host)
    effects.host_uses.push_back({addresses, mode == Mode::read ? source : destination});
  add(effects, std::move(holder), {addresses, mode});
}

void add_free(Effects& effects, const void* start) {
  if (const std::shared_ptr<Storage> freed = storage::forget_allocation(start))
    add(effects, freed, {freed->whole, Mode::write});
}

void add_unknown_reach(Effects& effects) {
  effects.may_await_host = true;
  effects.host_uses.push_back({kAllAddresses, HostUse::Kind::backing});
}

void add_launch(Effects& effects, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global) {
  effects.kernel = KernelFacts::of(kernel);
  if (!effects.kernel || !global || dimensions < 1 || dimensions > 3) return;
  KernelArgument given{.kernel = effects.kernel,
                       .items = volume(std::span(global, dimensions)),
                       .first_item = offset ? offset[0] : 0,
                       .is_linear = dimensions == 1,
                       .has_offset = offset && std::any_of(offset, offset + dimensions, std::identity())};
  if (given.items == 0) return;
  bool reaches_anywhere = has_indirect_reach.load(std::memory_order_relaxed);
  const std::vector<SetArgument>& arguments = objects::kernel_state(kernel)->arguments;
  effects.accesses.reserve(std::ranges::count_if(arguments, &SetArgument::memory));
  for (const SetArgument& argument : arguments) {
    if (argument.memory && !argument.dangles()) {
      if (const MemoryFacts* facts = storage::find(static_cast<cl_mem>(const_cast<void*>(argument.memory->handle)))) {
        given.pointer = facts->whole.start;
        add(effects, facts->storage, {facts->whole, mode_for_kernels(facts->flags), given});
      }
    } else if (argument.address != 0) {
      effects.may_await_host = true;
      const std::shared_ptr<Storage> holder = storage::at(argument.address);
      given.pointer = argument.address;
      if (holder->kind == Storage::Kind::shared)
        add(effects, holder, {holder->whole, Mode::read_or_write, given});
      else
        reaches_anywhere = true;
    }
    ++given.index;
  }
  if (reaches_anywhere) add_unknown_reach(effects);
}

void note_indirect_reach() { has_indirect_reach = true; }

Effects* recorded_effects(cl_command_buffer_khr buffer) { return command_buffers.find_or_add(buffer); }

}  // namespace claro::layer
