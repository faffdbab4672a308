#include "devices/cuda/code.h"

#include <cstring>

#include "devices/cuda/assembler.h"
#include "devices/cuda/process.h"
#include "support/text.h"

namespace claro::cuda {
namespace {

/// A kernel must ask for any more.
constexpr uint64_t kUsualSharedBytes = 48 * kKiB;
constexpr uint64_t kMostPrivateBytes = 511 * kKiB;
/// A graph costs as much to make as it saves in this many launches.
constexpr unsigned kLaunchesBeforeGraph = 8;
constexpr size_t kMostGraphs = 8;

/// Calls `run(blocks, threads, parameter)` for each piece.
void for_each_grid(const abi::KernelInfo& kernel, const runtime::Launch& work, const abi::GpuPiece& addresses,
                   const auto& run) {
  InlineArray<std::byte, 512> parameter;
  parameter.allocate(sizeof addresses + work.arguments.size());
  std::ranges::copy(work.arguments, parameter.data() + sizeof addresses);
  for_each_piece(work.range, kernel.observes_groups, kGridGroups, addresses,
                 [&](const abi::GpuPiece& piece, const Shape& threads) {
                   std::memcpy(parameter.data(), &piece, sizeof piece);
                   run(piece.groups, threads, std::span(parameter.data(), sizeof piece + work.arguments.size()));
                 });
}

}  // namespace

Code::Code(Gpu& gpu, const abi::KernelInfo& info, abi::GpuVariant made_for, const abi::GpuCode& code,
           const Bytes& machine_code)
    : kernel(info),
      variant(std::move(made_for)),
      groups_per_block(code.groups_per_block),
      ptx_bytes(code.ptx.size()),
      gpu_(gpu),
      is_recursive_(code.is_recursive) {
  prepare_to_load_code();
  const Gpu::Scope scope(gpu);
  std::string log(16 * kKiB, '\0');
  std::array options{JitOption::error_log, JitOption::error_log_bytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  LibraryHandle library = nullptr;
  const std::string ptx = machine_code.empty() ? ptx_with_paths(code, info.name) : "";
  const Result result = cu.LibraryLoadData(&library, (machine_code.empty() ? ptx : machine_code).c_str(),
                                           options.data(), values.data(), options.size(), nullptr, nullptr, 0);
  if (log[0] != '\0' && result != Result::success) throw refusal(info.name, code.ptx, log.substr(0, log.find('\0')));
  check(result, "loading");
  library_ = {library, Unload{&gpu}};
  check(cu.LibraryGetKernel(&handle_, library, code.entry.c_str()), "loading");
  for (const auto& [value, name] : {std::pair{&max_threads, FunctionAttribute::max_threads},
                                    {&registers, FunctionAttribute::registers},
                                    {&private_bytes, FunctionAttribute::private_bytes}})
    check(cu.KernelGetAttribute(value, name, handle_, gpu.ordinal()), "loading");
}

void Code::check(Result result, const char* doing) const {
  if (result != Result::success) gpu_.check(result, cat(doing, " kernel '", kernel.name, '\'').c_str());
}

void Code::require_room() const {
  const auto needed = static_cast<uint64_t>(private_bytes);
  if (needed <= Gpu::kUsualPrivateBytes) return;
  const uint64_t room = gpu_.room_for_private_memory(needed);
  if (needed > std::min(room, kMostPrivateBytes))
    throw runtime::DeviceError(cat(
        "kernel '", kernel.name, "' needs ", needed, " bytes of private memory for each work-item, and the GPU ",
        room < kMostPrivateBytes
            ? cat("now has room for ", room, ", since CUDA sets that much aside for every thread that the GPU can hold")
            : cat("allows ", kMostPrivateBytes)));
}

bool Code::has_usual_stack() const {
  return static_cast<uint64_t>(private_bytes) <= Gpu::kUsualPrivateBytes && !is_recursive_;
}

FunctionHandle Code::load() {
  FunctionHandle function = function_.load(std::memory_order_acquire);
  if (function) return function;
  check(cu.KernelGetFunction(&function, handle_), "loading");
  function_.store(function, std::memory_order_release);
  if (has_usual_stack()) is_ready_ = true;
  return function;
}

KernelNode Code::grid(const Shape& blocks, const Shape& threads, uint64_t local_bytes) {
  FunctionHandle function = load();
  if (shared_bytes(local_bytes) > kUsualSharedBytes) {
    std::call_once(large_shared_allowed_, [&] {
      cu.FuncSetAttribute(function, FunctionAttribute::max_dynamic_shared_bytes,
                          gpu_.attribute(DeviceAttribute::most_shared_bytes));
    });
  }
  return {function,
          {blocks[0] / groups_per_block, blocks[1], blocks[2]},
          threads,
          static_cast<unsigned>(shared_bytes(local_bytes))};
}

void Code::launch(StreamHandle stream, Shape blocks, const Shape& threads, uint64_t local_bytes,
                  const void* parameter) {
  const KernelNode node = grid(blocks, threads, local_bytes);
  if (is_recursive_) gpu_.reserve_stacks(private_bytes);
  void* parameters[] = {const_cast<void*>(parameter)};
  check(cu.LaunchKernel(node.function, node.blocks[0], node.blocks[1], node.blocks[2], threads[0], threads[1],
                        threads[2], node.shared_bytes, stream, parameters, nullptr),
        "launching");
  if (may_block()) is_ready_ = true;
}

LaunchGraph* Code::graph_for(StreamHandle stream) const {
  return graphs_.find([&](const LaunchGraph& graph) { return graph.stream == stream; });
}

LaunchGraph* Code::add_graph(StreamHandle stream, const Grid& first) {
  const std::scoped_lock lock(graphs_mutex_);
  plain_launches_ = 0;
  if (!has_usual_stack() || graphs_.size() >= kMostGraphs) return nullptr;
  try {
    return &graphs_.add(std::make_unique<LaunchGraph>(gpu_, stream, std::span(&first, 1)));
  } catch (const runtime::DeviceError&) {  // as for lack of memory, which a plain launch does not need
    return nullptr;
  }
}

void Code::launch(StreamHandle stream, const runtime::Launch& work, const abi::GpuPiece& addresses,
                  Bottleneck bottleneck) {
  for_each_grid(kernel, work, addresses,
                [&](const Shape& blocks, const Shape& threads, std::span<std::byte> parameter) {
                  if (bottleneck == Bottleneck::host) {
                    const Grid piece{grid(blocks, threads, work.local_bytes), parameter};
                    LaunchGraph* graph = graph_for(stream);
                    if (!graph && ++plain_launches_ > kLaunchesBeforeGraph) graph = add_graph(stream, piece);
                    if (graph) return graph->launch({&piece, 1});
                  }
                  launch(stream, blocks, threads, work.local_bytes, parameter.data());
                });
}

Grid Code::first_grid(const runtime::Launch& work, std::vector<std::byte>& storage) {
  std::optional<Grid> first;
  for_each_grid(kernel, work, {.program_variables = work.program_variables},
                [&](const Shape& blocks, const Shape& threads, std::span<std::byte> parameter) {
                  if (first) return;
                  storage.assign(parameter.begin(), parameter.end());
                  first = {grid(blocks, threads, work.local_bytes), storage};
                });
  return first.value_or(Grid());
}

void Code::prepare(StreamHandle stream, const runtime::Launch& work) {
  std::vector<std::byte> storage;
  const Grid first = first_grid(work, storage);
  if (LaunchGraph* graph = graph_for(stream))
    graph->prepare({&first, 1});
  else
    add_graph(stream, first);
}

bool Code::add_to(Graph& graph, const runtime::Launch& work, const abi::GpuPiece& addresses) {
  if (!has_usual_stack()) return false;
  for_each_grid(kernel, work, addresses,
                [&](const Shape& blocks, const Shape& threads, std::span<std::byte> parameter) {
                  Grid{grid(blocks, threads, work.local_bytes), parameter}.with_node(
                      [&](const KernelNode& node) { graph.add(node); });
                });
  return true;
}

}  // namespace claro::cuda
