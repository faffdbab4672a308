#include "devices/cuda/perform.h"

#include "abi/printf_buffer.h"
#include "devices/cuda/run_family.h"
#include "runtime/module.h"
#include "runtime/printf_output.h"
#include "runtime/residency.h"

namespace claro::cuda {
namespace {

bool prints(const runtime::Launch& launch) {
  return code_of(launch).kernel.uses_printf ||
         (launch.nesting && std::ranges::any_of(launch.module->blocks(), &abi::KernelInfo::uses_printf));
}

Side host_side(const std::byte* pointer, size_t row_pitch, size_t slice_pitch, const runtime::Context& context) {
  return {reinterpret_cast<uint64_t>(pointer), Transfers::is_pageable(pointer), row_pitch, slice_pitch,
          context.shared_memory.is_mirrored(pointer)};
}

}  // namespace

Side Performer::side_of(const runtime::MemoryBox& place, const runtime::Context& context) const {
  if (!place.buffer && !place.on_device)
    return host_side(place.host + place.offset, place.row_pitch, place.slice_pitch, context);
  const uint64_t start =
      place.buffer ? place.buffer->address_on(parts_.device) : reinterpret_cast<uint64_t>(place.host);
  return {start + place.offset, false, place.row_pitch, place.slice_pitch};
}

Performer::Transfer Performer::to_host(const runtime::Ref<runtime::Buffer>& buffer, const runtime::Mapping& mapping,
                                       const runtime::Context& context) const {
  return {side_of({buffer, mapping.pointer, mapping.offset, mapping.row_pitch, mapping.slice_pitch, true}, context),
          host_side(mapping.pointer, mapping.row_pitch, mapping.slice_pitch, context), mapping.region};
}

std::optional<Performer::Transfer> Performer::transfer_of(const runtime::Work& work,
                                                          const runtime::Context& context) const {
  if (const auto* copy = std::get_if<runtime::Copy>(&work))
    return Transfer{side_of(copy->from, context), side_of(copy->to, context), copy->region};
  if (const auto* map = std::get_if<runtime::Map>(&work); map && map->mapping.needs_contents())
    return to_host(map->buffer, map->mapping, context);
  const auto* unmap = std::get_if<runtime::Unmap>(&work);
  if (!unmap || unmap->mapping.device != &parts_.device ||
      !(unmap->mapping.may_write() || context.host_writes.has(unmap->mapping.pointer)))
    return std::nullopt;
  const Transfer back = to_host(unmap->buffer, unmap->mapping, context);
  return Transfer{back.to, back.from, back.region};
}

bool Performer::blocks(const runtime::Command& command) const {
  return !runtime::has_buffers_at_hand(command) || blocks(command.work, command.context());
}

bool Performer::blocks(const runtime::Work& work, const runtime::Context& context) const {
  if (const auto* launch = std::get_if<runtime::Launch>(&work))
    return launch->nesting || prints(*launch) || code_of(*launch).may_block();
  if (const ReplayPlan* plan = plan_of(work))
    return !plan->parts() || std::ranges::any_of(*plan->parts(), [&](const ReplayPlan::Part& part) {
      return part.step && blocks(*part.step, context);
    });
  const Gpu::Scope scope(parts_.gpu);
  if (const auto* fill = std::get_if<runtime::Fill>(&work)) return side_of(fill->target, context).is_pageable;
  if (const auto transfer = transfer_of(work, context))
    return Transfers::blocks(transfer->from, transfer->to, transfer->region);
  return std::holds_alternative<runtime::HostCall>(work);
}

void Performer::gather_buffers(const runtime::Command& command) {
  try {
    runtime::gather_buffers(command);
  } catch (...) {
    parts_.memory.clearing.precede(stream_, clearings_);  // or a buffer could be freed while it is being cleared
    throw;
  }
  parts_.memory.clearing.precede(stream_, clearings_);
}

void Performer::get_ready(const runtime::Command& command, bool is_timed) {
  gather_buffers(command);
  const Gpu::Scope scope(parts_.gpu);
  const auto* launch = std::get_if<runtime::Launch>(&command.work);
  if (!launch) return;
  code_of(*launch).load();
  if (is_timed) get_ready_to_time(*launch);
}

void Performer::get_ready_to_time(const runtime::Launch& work) {
  if (work.nesting) return;
  bottleneck = Code::Bottleneck::host;  // between marks, a graph is the quicker launch for the GPU too
  code_of(work).prepare(stream_, work);
}

Performer::Outcome Performer::perform(const runtime::Work& work, runtime::Context& context) {
  if (const auto* call = std::get_if<runtime::HostCall>(&work)) {
    {
      const Gpu::Scope scope(parts_.gpu);
      parts_.gpu.await(stream_);
    }
    call->function();
    return {.has_run = true};
  }
  const Gpu::Scope scope(parts_.gpu);
  if (const auto* launched = std::get_if<runtime::Launch>(&work)) return {.descendant_nanoseconds = launch(*launched)};
  if (ReplayPlan* plan = plan_of(work)) {
    replay(*plan, context);
  } else if (const auto* mapped = std::get_if<runtime::Map>(&work)) {
    map(*mapped, context);
  } else if (const auto* unmapped = std::get_if<runtime::Unmap>(&work)) {
    unmap(*unmapped, context);
  } else if (const auto transfer = transfer_of(work, context)) {
    parts_.transfers.copy(stream_, transfer->from, transfer->to, transfer->region);
    return {.has_run = transfer->to.is_pageable && volume(transfer->region) > 0};
  } else if (const auto* fill = std::get_if<runtime::Fill>(&work)) {
    parts_.transfers.fill(stream_, side_of(fill->target, context), fill->region,
                          {fill->pattern.data(), fill->pattern_bytes});
  }
  return {};
}

bool Performer::add_to(Graph& graph, const runtime::Work& work, const runtime::Context& context) const {
  if (const auto* launch = std::get_if<runtime::Launch>(&work))
    return !launch->nesting && !prints(*launch) &&
           code_of(*launch).add_to(graph, *launch, {.program_variables = launch->program_variables});
  if (const auto* fill = std::get_if<runtime::Fill>(&work))
    return Transfers::add_fill(graph, side_of(fill->target, context), fill->region,
                               {fill->pattern.data(), fill->pattern_bytes});
  const std::optional<Transfer> transfer = transfer_of(work, context);
  return transfer && Transfers::add_copy(graph, transfer->from, transfer->to, transfer->region);
}

void Performer::replay(ReplayPlan& plan, runtime::Context& context) {
  const auto add = [&](Graph& graph, const runtime::Work& step) { return add_to(graph, step, context); };
  for (const auto& [step, graph] : plan.build(parts_.gpu, add)) {
    if (graph) {
      graph->launch(stream_);
    } else if (const auto* timed = std::get_if<runtime::Launch>(step); timed && timed->binding.is_timed) {
      get_ready_to_time(*timed);
      Mark before = parts_.gpu.mark(stream_, /*timed=*/true);
      launch(*timed);
      plan.note_times(*timed, std::move(before), parts_.gpu.mark(stream_, /*timed=*/true));
    } else {
      perform(*step, context);
    }
  }
}

void Performer::map(const runtime::Map& work, runtime::Context& context) {
  const std::vector<runtime::Mapping> written = context.host_writes.note_map(work.mapping, work.buffer.get());
  if (!work.mapping.needs_contents()) return;
  const auto [from, to, region] = to_host(work.buffer, work.mapping, context);
  if (written.empty()) return parts_.transfers.copy(stream_, from, to, region);
  // A mapping has the same pitches on both sides.
  for (const runtime::ByteRange part : runtime::bytes_outside(work.mapping, written))
    parts_.transfers.copy(stream_, from.from({part.begin, 0, 0}), to.from({part.begin, 0, 0}),
                          {part.end - part.begin, 1, 1});
}

void Performer::unmap(const runtime::Unmap& work, runtime::Context& context) {
  if (work.mapping.device != &parts_.device) return;
  std::vector<runtime::Mapping> written =
      context.host_writes.note_unmap(work.mapping.pointer, work.buffer.get(), work.is_last);
  if (work.mapping.may_write() && std::ranges::count(written, work.mapping) == 0) written.push_back(work.mapping);
  for (const runtime::Mapping& mapping : written) {
    const auto [on_device, on_host, region] = to_host(work.buffer, mapping, context);
    parts_.transfers.copy(stream_, on_host, on_device, region);
  }
}

cl_ulong Performer::launch(const runtime::Launch& work) {
  abi::GpuPiece addresses{.program_variables = work.program_variables};
  PrintfBuffers::Buffer printed;
  if (prints(work)) {
    printed = parts_.printf_buffers.take(parts_.device);
    addresses.printf_buffer = printed.memory->address();
    parts_.transfers.copy(stream_, Side::pageable(&printed.empty), {addresses.printf_buffer},
                          {sizeof printed.empty, 1, 1});
  }
  FamilyOutcome family;
  if (work.nesting)
    family = run_family(parts_, stream_, work, addresses);
  else
    code_of(work).launch(stream_, work, addresses, bottleneck);
  if (printed.memory) {
    print(work, printed);
    parts_.printf_buffers.give_back(std::move(printed));
  }
  if (family.fault) throw runtime::DeviceError(family.fault);
  return family.descendant_nanoseconds;
}

void Performer::print(const runtime::Launch& work, const PrintfBuffers::Buffer& buffer) {
  const uint64_t address = buffer.memory->address();
  abi::PrintfHeader header{};
  parts_.transfers.copy(stream_, {address}, Side::pageable(&header), {sizeof header, 1, 1});
  if (header.used == 0) return;
  std::vector<std::byte> records(sizeof header + std::min<uint64_t>(header.used, buffer.empty.capacity));
  parts_.transfers.copy(stream_, {address}, Side::pageable(records.data()), {records.size(), 1, 1});
  runtime::print_output(code_of(work).kernel.name, records, parts_.device.limits().printf_bytes);
}

}  // namespace claro::cuda
