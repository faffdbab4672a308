#include "runtime/kernel.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/image.h"
#include "support/arithmetic.h"

namespace claro::runtime {

Kernel::Kernel(Program& program, std::string_view name, const std::vector<std::shared_ptr<Module>>& executables)
    : program_(program) {
  for (const std::shared_ptr<Module>& module : executables) {
    const abi::KernelInfo* info = module ? module->find_kernel(name) : nullptr;
    on_devices_.push_back(info ? OnDevice{module, info, &module->device_kernel(*info)} : OnDevice{});
    if (info) info_ = info;
    if (info && module->is_new) module->device_kernel(*info).expect(nullptr);
  }
  buffer_count_ = std::ranges::count_if(info_->arguments, &abi::ArgumentInfo::takes_buffer);
  arguments_.resize(info_->arguments.size());
  values_.resize(info_->argument_bytes);
  ++program_->attached_kernels;
}

Kernel::Kernel(const Kernel& other)  // NOLINT(bugprone-copy-constructor-init): a clone has its own reference count
    : program_(other.program_),
      on_devices_(other.on_devices_),
      info_(other.info_),
      buffer_count_(other.buffer_count_),
      is_specializable_(other.is_specializable_),
      uses_system_memory_(other.uses_system_memory_),
      uses_addresses_(other.uses_addresses_),
      indirect_buffers_(other.indirect_buffers_),
      arguments_(other.arguments_),
      values_(other.values_) {
  ++program_->attached_kernels;
}

const Kernel::OnDevice* Kernel::on(const Device& device) const {
  const size_t index = position_of(device, program_->devices());
  if (index < on_devices_.size() && on_devices_[index].kernel) return &on_devices_[index];
  return device.parent() ? on(*device.parent()) : nullptr;  // what is built for a device serves its parts
}

void Kernel::set_value(cl_uint index, const void* value) {
  const abi::ArgumentInfo& slot = info_->arguments[index];
  std::copy_n(static_cast<const std::byte*>(value), slot.size, values_.begin() + slot.offset);
  arguments_[index] = {.is_set = true};
}

void Kernel::set_pointer(cl_uint index, const void* pointer, size_t reach, bool meets_host) {
  set_value(index, static_cast<const void*>(&pointer));
  arguments_[index].reach = reach;
  arguments_[index].meets_host = meets_host;
}

void Kernel::set_device_address(cl_uint index, uint64_t address) {
  const auto [buffer, offset] = Buffer::at_address(address);
  set_pointer(index, reinterpret_cast<const void*>(address), buffer && offset == 0 ? buffer->size() : SIZE_MAX);
  if (buffer && &buffer->context() == &context()) arguments_[index].addressed = buffer->weak();
  uses_addresses_ = true;
}

void Kernel::set_indirect_addresses(std::span<const uint64_t> addresses) {
  indirect_buffers_.clear();
  for (const uint64_t address : addresses)
    if (const Ref<Buffer> buffer = Buffer::at_address(address).buffer; buffer && &buffer->context() == &context())
      indirect_buffers_.push_back(buffer->weak());
  uses_addresses_ = true;
}

std::vector<Ref<Buffer>> Kernel::addressed_buffers() const {
  std::vector<Ref<Buffer>> buffers;
  const auto add = [&](const WeakBuffer& named) {
    if (Ref<Buffer> buffer = named.lock()) buffers.push_back(std::move(buffer));
  };
  for (const Argument& argument : arguments_) add(argument.addressed);
  std::ranges::for_each(indirect_buffers_, add);
  return buffers;
}

void Kernel::set_buffer(cl_uint index, WeakBuffer buffer) {
  set_pointer(index, nullptr, 0);
  arguments_[index].buffer = buffer;
}

void Kernel::set_image(cl_uint index, const Buffer& image) {
  set_buffer(index, image.weak());
  arguments_[index].trait = std::bit_cast<uint32_t>(image.image->pixel);
  is_specializable_ = true;
}

void Kernel::set_sampler(cl_uint index, uint32_t modes) {
  const uint64_t value = modes;
  set_value(index, &value);
  arguments_[index].trait = modes;
  is_specializable_ = true;
}

void Kernel::set_queue(cl_uint index, std::shared_ptr<DeviceQueue> queue) {
  const uint64_t address = queue->address();
  set_value(index, &address);
  arguments_[index].queue = std::move(queue);
}

std::optional<cl_uint> Kernel::first_unset_argument() const {
  const auto unset = std::ranges::find(arguments_, false, &Argument::is_set);
  if (unset == arguments_.end()) return std::nullopt;
  return unset - arguments_.begin();
}

uint64_t Kernel::local_bytes(const Device& device) const {
  uint64_t bytes = on(device)->info->local_bytes;
  for (const Argument& argument : arguments_) {
    // Only the host's memory has room to spare for the gaps between them.
    const uint64_t gap = argument.local_bytes == 0 || device.uses_host_memory() ? 0 : -bytes % abi::kMaxAlignment;
    bytes = saturating_add(saturating_add(bytes, gap), argument.local_bytes);
  }
  return bytes;
}

std::optional<cl_uint> Kernel::capture(const Device& device, Launch& launch) const {
  const OnDevice& built = *on(device);
  launch.module = built.module;
  launch.meets_host = uses_system_memory_;
  launch.local_bytes = built.info->local_bytes;
  launch.arguments.allocate(values_.size());
  std::ranges::copy(values_, launch.arguments.data());
  if (uses_addresses_) [[unlikely]] {
    std::vector<Ref<Buffer>> addressed = addressed_buffers();
    launch.buffers.allocate(buffer_count_ + 1 + addressed.size());
    std::ranges::move(addressed, launch.buffers.data() + buffer_count_ + 1);
  } else {
    launch.buffers.allocate(buffer_count_);
  }

  Ref<Buffer>* held = launch.buffers.data();
  for (cl_uint index = 0; index < arguments_.size(); ++index) {
    const abi::ArgumentInfo& slot = info_->arguments[index];
    const Argument& argument = arguments_[index];
    uint64_t address = 0;
    if (slot.kind == abi::ArgumentKind::local_pointer) {
      address = round_up(launch.local_bytes, abi::kMaxAlignment);
      launch.local_bytes = address + argument.local_bytes;
    } else if (argument.buffer.handle) {
      *held = argument.buffer.lock();
      if (!*held) return index;
      launch.widest_reach = std::max(launch.widest_reach, (*held)->size());
      const Buffer& buffer = **held++;
      address = buffer.image ? buffer.image->descriptor_on(device) : buffer.address_on(device);
    } else {
      launch.widest_reach = std::max(launch.widest_reach, argument.reach);
      launch.meets_host |= argument.meets_host;
      if (argument.queue && launch.nesting) launch.nesting->queues.push_back(argument.queue);
      continue;
    }
    std::memcpy(launch.arguments.data() + slot.offset, &address, sizeof address);
  }
  return std::nullopt;
}

std::vector<Reachable> Kernel::reachable_by_arguments(const Device& device) const {
  using Object = abi::MemoryObject;
  std::vector<Reachable> all;
  for (cl_uint index = 0; index < arguments_.size(); ++index) {
    const abi::ArgumentInfo& slot = info_->arguments[index];
    const WeakBuffer& named =
        arguments_[index].addressed.handle ? arguments_[index].addressed : arguments_[index].buffer;
    Reachable& each = all.emplace_back();
    if (slot.kind == abi::ArgumentKind::image) {
      if (const Ref<Buffer> pixels = named.lock())
        each = {{pixels->address_on(device), pixels->size(), pixels->size()}, {}, pixels->shadow};
      each.object.kind = Object::Kind::image;
    } else if (const uint64_t bytes = arguments_[index].local_bytes; slot.kind == abi::ArgumentKind::local_pointer) {
      each = {{0, bytes, bytes}, {Object::Kind::local}};
    } else if (const Ref<Buffer> buffer = slot.is_pointer() ? named.lock() : Ref<Buffer>()) {
      each = {{buffer->address_on(device), buffer->size(), buffer->flags() & CL_MEM_READ_ONLY ? 0 : buffer->size()},
              {buffer->parent() ? Object::Kind::sub_buffer : Object::Kind::buffer},
              buffer->shadow,
              (buffer->flags() & CL_MEM_WRITE_ONLY) != 0};
    } else if (arguments_[index].reach != 0) {
      uint64_t address = 0;
      std::memcpy(&address, &values_[slot.offset], sizeof address);
      each = shared_memory_at(context().shared_memory, address);
    }
    each.object.name = slot.name;
  }
  return all;
}

DeviceKernel& Kernel::best_form(const Device& device) const {
  const OnDevice& built = *on(device);
  if (!is_specializable_) return *built.kernel;
  abi::Specialization known;
  for (uint32_t index = 0; index < arguments_.size(); ++index) {
    const abi::ArgumentKind slot = info_->arguments[index].kind;
    if (slot == abi::ArgumentKind::image) known.formats.push_back({index, arguments_[index].trait});
    if (slot == abi::ArgumentKind::sampler) known.samplers.push_back({index, arguments_[index].trait});
  }
  return built.module->specialized_kernel(*built.info, std::move(known));
}

}  // namespace claro::runtime
