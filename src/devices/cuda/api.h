#pragma once

// The few calls of the CUDA driver API that Claro uses. tests/gpu checks them against cuda.h where that exists.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace claro::cuda {

enum class Result : int { success = 0, out_of_memory = 2, no_device = 100, not_ready = 600 };

using Ordinal = int;
using Address = unsigned long long;
using ContextHandle = struct ContextTag*;
using StreamHandle = struct StreamTag*;
using EventHandle = struct EventTag*;
using LibraryHandle = struct LibraryTag*;
using KernelHandle = struct KernelTag*;
using FunctionHandle = struct FunctionTag*;
using PoolHandle = struct PoolTag*;
using GraphHandle = struct GraphTag*;
using NodeHandle = struct NodeTag*;
using ExecutableHandle = struct ExecutableTag*;

enum class DeviceAttribute : int {
  registers_per_block = 12,
  clock_khz = 13,
  multiprocessors = 16,
  has_time_limit = 17,
  is_integrated = 18,
  corrects_errors = 32,
  pci_bus = 33,
  pci_slot = 34,
  cache_bytes = 38,
  threads_per_multiprocessor = 39,
  copy_engines = 40,
  pci_domain = 50,
  major = 75,
  minor = 76,
  shares_managed_memory = 89,  ///< with the host, while kernels run
  most_shared_bytes = 97,
  has_pools = 115,
};
enum class FunctionAttribute : int { max_threads = 0, private_bytes = 3, registers = 4, max_dynamic_shared_bytes = 8 };
enum class PointerAttribute : int { memory_type = 2 };
enum class PoolAttribute : int { release_threshold = 4 };
enum class JitOption : int { error_log = 5, error_log_bytes = 6 };
enum class Limit : int { private_bytes = 0 };
enum class CaptureMode : int { global = 0, relaxed = 2 };
enum class MemoryType : int { unknown = 0, host = 1, unified = 4 };

enum class Priority : int { high = -1, usual = 0 };

constexpr unsigned kStreamNonBlocking = 1, kEventWithoutTiming = 2, kHostPortable = 1, kHostMapped = 2,
                   kManagedForAll = 1;

struct PoolProperties {
  int allocation_type = 1;  ///< pinned
  int handle_types = 0;
  int location_type = 1;  ///< a device
  Ordinal location = 0;
  std::array<unsigned char, 72> unused{};
};

struct BoxCopy {
  struct Side {
    size_t x = 0, y = 0, z = 0, level = 0;
    MemoryType type = MemoryType::unified;
    void* host = nullptr;
    Address device = 0;
    void *array = nullptr, *reserved = nullptr;
    size_t pitch = 0, height = 0;
  };

  Side from, to;
  std::array<size_t, 3> region{};
};

struct KernelNode {
  FunctionHandle function = nullptr;
  std::array<unsigned, 3> blocks{}, threads{};
  unsigned shared_bytes = 0;
  void** parameters = nullptr;
  std::array<void*, 3> unused{};

  bool operator==(const KernelNode&) const = default;
};

struct FillNode {
  Address target = 0;
  size_t pitch = 0;
  unsigned value = 0, value_bytes = 1;
  size_t count = 0, rows = 1;
};

// The name in cuda.h without its `cu`, the suffix of the symbol, and the parameters.
#define CLARO_CUDA_CALLS(X)                                                                                      \
  X(Init, "", unsigned)                                                                                          \
  X(DriverGetVersion, "", int*)                                                                                  \
  X(GetErrorString, "", Result, const char**)                                                                    \
  X(DeviceGetCount, "", int*)                                                                                    \
  X(DeviceGet, "", Ordinal*, int)                                                                                \
  X(DeviceGetName, "", char*, int, Ordinal)                                                                      \
  X(DeviceGetUuid, "_v2", void*, Ordinal)                                                                        \
  X(DeviceGetAttribute, "", int*, DeviceAttribute, Ordinal)                                                      \
  X(DeviceTotalMem, "_v2", size_t*, Ordinal)                                                                     \
  X(CtxCreate, "_v2", ContextHandle*, unsigned, Ordinal)                                                         \
  X(CtxPushCurrent, "_v2", ContextHandle)                                                                        \
  X(CtxPopCurrent, "_v2", ContextHandle*)                                                                        \
  X(CtxGetLimit, "", size_t*, Limit)                                                                             \
  X(CtxSetLimit, "", Limit, size_t)                                                                              \
  X(ThreadExchangeStreamCaptureMode, "", CaptureMode*)                                                           \
  X(StreamCreateWithPriority, "", StreamHandle*, unsigned, Priority)                                             \
  X(StreamWaitEvent, "", StreamHandle, EventHandle, unsigned)                                                    \
  X(StreamQuery, "", StreamHandle)                                                                               \
  X(StreamSynchronize, "", StreamHandle)                                                                         \
  X(EventCreate, "", EventHandle*, unsigned)                                                                     \
  X(EventRecord, "", EventHandle, StreamHandle)                                                                  \
  X(EventQuery, "", EventHandle)                                                                                 \
  X(EventElapsedTime, "", float*, EventHandle, EventHandle)                                                      \
  X(MemGetInfo, "_v2", size_t*, size_t*)                                                                         \
  X(MemAlloc, "_v2", Address*, size_t)                                                                           \
  X(MemAllocManaged, "", Address*, size_t, unsigned)                                                             \
  X(MemFree, "_v2", Address)                                                                                     \
  X(MemPoolCreate, "", PoolHandle*, const PoolProperties*)                                                       \
  X(MemPoolSetAttribute, "", PoolHandle, PoolAttribute, void*)                                                   \
  X(MemAllocFromPoolAsync, "", Address*, size_t, PoolHandle, StreamHandle)                                       \
  X(MemFreeAsync, "", Address, StreamHandle)                                                                     \
  X(MemHostAlloc, "", void**, size_t, unsigned)                                                                  \
  X(MemFreeHost, "", void*)                                                                                      \
  X(PointerGetAttributes, "", unsigned, PointerAttribute*, void**, Address)                                      \
  X(MemcpyAsync, "", Address, Address, size_t, StreamHandle)                                                     \
  X(MemcpyHtoDAsync, "_v2", Address, const void*, size_t, StreamHandle)                                          \
  X(Memcpy3DAsync, "_v2", const BoxCopy*, StreamHandle)                                                          \
  X(MemsetD8Async, "", Address, unsigned char, size_t, StreamHandle)                                             \
  X(MemsetD32Async, "", Address, unsigned, size_t, StreamHandle)                                                 \
  X(LibraryLoadData, "", LibraryHandle*, const void*, JitOption*, void**, unsigned, void*, void**, unsigned)     \
  X(LibraryUnload, "", LibraryHandle)                                                                            \
  X(LibraryGetKernel, "", KernelHandle*, LibraryHandle, const char*)                                             \
  X(KernelGetAttribute, "", int*, FunctionAttribute, KernelHandle, Ordinal)                                      \
  X(KernelGetFunction, "", FunctionHandle*, KernelHandle)                                                        \
  X(FuncSetAttribute, "", FunctionHandle, FunctionAttribute, int)                                                \
  X(GraphCreate, "", GraphHandle*, unsigned)                                                                     \
  X(GraphDestroy, "", GraphHandle)                                                                               \
  X(GraphAddKernelNode, "_v2", NodeHandle*, GraphHandle, const NodeHandle*, size_t, const KernelNode*)           \
  X(GraphAddMemcpyNode, "", NodeHandle*, GraphHandle, const NodeHandle*, size_t, const BoxCopy*, ContextHandle)  \
  X(GraphAddMemsetNode, "", NodeHandle*, GraphHandle, const NodeHandle*, size_t, const FillNode*, ContextHandle) \
  X(GraphInstantiateWithFlags, "", ExecutableHandle*, GraphHandle, unsigned long long)                           \
  X(GraphUpload, "", ExecutableHandle, StreamHandle)                                                             \
  X(GraphLaunch, "", ExecutableHandle, StreamHandle)                                                             \
  X(GraphExecKernelNodeSetParams, "_v2", ExecutableHandle, NodeHandle, const KernelNode*)                        \
  X(GraphExecDestroy, "", ExecutableHandle)                                                                      \
  X(LaunchKernel, "", FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,      \
    StreamHandle, void**, void**)

struct Api {
#define CLARO_CUDA_MEMBER(name, suffix, ...) Result (*name)(__VA_ARGS__) = nullptr;
  CLARO_CUDA_CALLS(CLARO_CUDA_MEMBER)
#undef CLARO_CUDA_MEMBER
};

/// Valid once `load_driver` has succeeded.
extern Api cu;

/// Loads and starts libcuda. Returns why that failed, or nothing. Call it once.
std::string load_driver();

/// The file that `load_driver` loaded.
const char* driver_path();

/// CUDA's words, and its number.
std::string describe(Result result);

}  // namespace claro::cuda
