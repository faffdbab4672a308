#include "devices/cuda/perform.h"

#include "abi/printf_buffer.h"
#include "devices/cuda/code.h"
#include "devices/cuda/run_family.h"
#include "runtime/module.h"
#include "runtime/printf_output.h"
#include "runtime/residency.h"

namespace claro::cuda {
namespace {

bool prints(const runtime::Launch& launch) {
  return static_cast<const Code*>(launch.code)->kernel.uses_printf ||
         (launch.nesting && std::ranges::any_of(launch.module->blocks(), &abi::KernelInfo::uses_printf));
}

Side host_side(const std::byte* pointer, size_t row_pitch, size_t slice_pitch, const runtime::Context& context) {
  return {reinterpret_cast<uint64_t>(pointer), Transfers::is_pageable(pointer), row_pitch, slice_pitch,
          context.shared_memory.is_mirrored(pointer)};
}

}  // namespace

Side Performer::side_of(const runtime::Place& place, const runtime::Context& context) const {
  if (!place.buffer && !place.on_device)
    return host_side(place.host + place.offset, place.row_pitch, place.slice_pitch, context);
  const uint64_t start =
      place.buffer ? place.buffer->address_on(machine_.device) : reinterpret_cast<uint64_t>(place.host);
  return {start + place.offset, false, place.row_pitch, place.slice_pitch};
}

std::optional<Performer::Transfer> Performer::transfer_of(const runtime::Command& command) const {
  const runtime::Context& context = command.context();
  if (const auto* copy = std::get_if<runtime::Copy>(&command.work))
    return Transfer{side_of(copy->from, context), side_of(copy->to, context), copy->region};

  const auto to_host = [&](const runtime::Ref<runtime::Buffer>& buffer, const runtime::Mapping& mapping) {
    return Transfer{
        side_of({buffer, mapping.pointer, mapping.offset, mapping.row_pitch, mapping.slice_pitch, true}, context),
        host_side(mapping.pointer, mapping.row_pitch, mapping.slice_pitch, context), mapping.region};
  };
  if (const auto* map = std::get_if<runtime::Map>(&command.work); map && map->mapping.needs_contents()) {
    Transfer transfer = to_host(map->buffer, map->mapping);
    transfer.spared = map->written;
    return transfer;
  }
  const auto* unmap = std::get_if<runtime::Unmap>(&command.work);
  if (!unmap || !unmap->mapping.may_write() || unmap->mapping.device != &machine_.device) return std::nullopt;
  Transfer back = to_host(unmap->buffer, unmap->mapping);
  std::swap(back.from, back.to);
  return back;
}

bool Performer::blocks(const runtime::Command& command) const {
  if (!runtime::has_buffers_at_hand(command)) return true;
  if (const auto* launch = std::get_if<runtime::Launch>(&command.work))
    return launch->nesting || prints(*launch) || static_cast<const Code*>(launch->code)->may_block();
  const Gpu::Scope scope(machine_.gpu);
  if (const auto* fill = std::get_if<runtime::Fill>(&command.work))
    return side_of(fill->target, command.context()).is_pageable;
  if (const auto transfer = transfer_of(command))
    return Transfers::blocks(transfer->from, transfer->to, transfer->region);
  return std::holds_alternative<runtime::HostCall>(command.work);
}

cl_ulong Performer::perform(const runtime::Command& command) {
  runtime::gather_buffers(command);
  if (const auto* call = std::get_if<runtime::HostCall>(&command.work)) {
    {
      const Gpu::Scope scope(machine_.gpu);
      machine_.gpu.await(stream_);
    }
    call->function();
    return 0;
  }
  const Gpu::Scope scope(machine_.gpu);
  if (const auto* work = std::get_if<runtime::Launch>(&command.work)) return launch(*work);
  if (const auto transfer = transfer_of(command)) {
    copy(*transfer);
  } else if (const auto* fill = std::get_if<runtime::Fill>(&command.work)) {
    machine_.transfers.fill(stream_, side_of(fill->target, command.context()), fill->region,
                            {fill->pattern.data(), fill->pattern_bytes});
  }
  return 0;
}

void Performer::copy(const Transfer& transfer) {
  if (transfer.spared.empty()) return machine_.transfers.copy(stream_, transfer.from, transfer.to, transfer.region);
  // A mapping has the same pitches on both sides.
  const runtime::Mapping whole{.region = transfer.region,
                               .row_pitch = transfer.to.row_pitch,
                               .slice_pitch = transfer.to.slice_pitch,
                               .pointer = reinterpret_cast<std::byte*>(transfer.to.address)};
  for (const runtime::ByteRange part : runtime::bytes_outside(whole, transfer.spared))
    machine_.transfers.copy(stream_, transfer.from.from({part.begin, 0, 0}), transfer.to.from({part.begin, 0, 0}),
                            {part.end - part.begin, 1, 1});
}

cl_ulong Performer::launch(const runtime::Launch& work) {
  abi::GpuPiece addresses{.program_variables = work.program_variables};
  PrintfBuffers::Buffer printed;
  if (prints(work)) {
    printed = machine_.printf_buffers.take(machine_.device);
    addresses.printf_buffer = printed.memory->address();
    machine_.transfers.copy(stream_, Side::pageable(&printed.empty), {addresses.printf_buffer},
                            {sizeof printed.empty, 1, 1});
  }
  FamilyOutcome family;
  if (work.nesting)
    family = run_family(machine_, stream_, work, addresses);
  else
    static_cast<Code*>(work.code)->launch(stream_, work, addresses);
  if (printed.memory) {
    print(work, printed);
    machine_.printf_buffers.give_back(std::move(printed));
  }
  if (family.fault) throw runtime::DeviceError(family.fault);
  return family.descendant_nanoseconds;
}

void Performer::print(const runtime::Launch& work, const PrintfBuffers::Buffer& buffer) {
  const uint64_t address = buffer.memory->address();
  abi::PrintfHeader header{};
  machine_.transfers.copy(stream_, {address}, Side::pageable(&header), {sizeof header, 1, 1});
  if (header.used == 0) return;
  std::vector<std::byte> records(sizeof header + std::min<uint64_t>(header.used, buffer.empty.capacity));
  machine_.transfers.copy(stream_, {address}, Side::pageable(records.data()), {records.size(), 1, 1});
  runtime::print_output(static_cast<const Code*>(work.code)->kernel.name, records,
                        machine_.device.limits().printf_bytes);
}

}  // namespace claro::cuda
