// As with CUDA, a stream runs its work later on another thread, the host cannot touch a device address, a call needs a
// live context, a launch has limits, loading and freeing wait until the GPU is idle, capturing a graph forbids waiting,
// and all ends in an exit handler. A kernel only takes a moment, unless its name says that it faults or is gated.

#include <sys/mman.h>

#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "devices/cuda/api.h"

namespace claro::cuda {

struct ContextTag {
  std::atomic<bool> is_destroyed = false;
};

namespace {

constexpr Result kOk = Result::success, kInvalid{1}, kEnded{4}, kNoContext{201}, kIllegalAddress{700},
                 kContextDestroyed{709}, kForbiddenInCapture{900}, kCaptureSpoilt{901};
constexpr unsigned kMultiprocessors = 4, kThreadsPerMultiprocessor = 512, kMostSharedBytes = 1 << 16;
constexpr size_t kMemoryBytes = size_t{256} << 20;

struct Block {
  size_t bytes;
  std::byte* backing;
  bool is_host;
  bool is_managed = false;  ///< the host reaches it, though CUDA calls it the device's
};

struct State {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<Address, Block> blocks;
  size_t used = 0, private_bytes = 1024;
  std::atomic<Result> fault = kOk;
  std::atomic<int> unfinished = 0, libraries = 0, graphs = 0, graph_launches = 0, lone_graph_launches = 0, launches = 0,
                   tuned_launches = 0, launches_at_event = 0, most_launches_between_events = 0;
  std::atomic<bool> is_capturing = false, is_capture_spoilt = false, is_gated = false, is_gate_open = false;
  ContextTag primary;

  [[nodiscard]] size_t free() const {
    return kMemoryBytes - used - private_bytes * kMultiprocessors * kThreadsPerMultiprocessor;
  }
};
State& state = *new State;

struct Thread {
  std::array<ContextHandle, 8> contexts;
  size_t depth;
  CaptureMode capture_mode;
};
thread_local Thread thread;

Result status() {
  if (thread.depth == 0) return kNoContext;
  return thread.contexts[thread.depth - 1]->is_destroyed ? kContextDestroyed : state.fault.load();
}

/// For a call that a capture forbids.
Result unsafe_status() {
  if (!state.is_capturing || thread.capture_mode == CaptureMode::relaxed) return status();
  state.is_capture_spoilt = true;
  return kForbiddenInCapture;
}

Result once(const auto& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::microseconds(50));
  return status();
}

Result once_idle() {
  return once([] { return state.unfinished == 0; });
}

Result set_private_bytes(size_t bytes) {
  once_idle();
  const std::scoped_lock lock(state.mutex);
  if (bytes > state.private_bytes + state.free() / kMultiprocessors / kThreadsPerMultiprocessor)
    return Result::out_of_memory;
  state.private_bytes = bytes;
  return status();
}

/// Null unless the bytes lie in one allocation.
std::byte* resolve(Address address, size_t bytes, bool only_host = false) {
  const std::scoped_lock lock(state.mutex);
  auto after = state.blocks.upper_bound(address);
  if (after == state.blocks.begin()) return nullptr;
  const auto& [start, block] = *--after;
  return address - start + bytes <= block.bytes && ((block.is_host && !block.is_managed) || !only_host)
             ? block.backing + (address - start)
             : nullptr;
}

void* map(size_t bytes, int access) { return mmap(nullptr, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

Result allocate(Address* address, size_t bytes, bool is_host) {
  const std::scoped_lock lock(state.mutex);
  if (!is_host && bytes > state.free()) return Result::out_of_memory;
  state.used += is_host ? 0 : bytes;
  void* backing = map(bytes, PROT_READ | PROT_WRITE);
  std::memset(backing, 0xa5, std::min<size_t>(bytes, 1 << 20));  // as an earlier allocation may have left it
  *address = reinterpret_cast<Address>(is_host ? backing : map(bytes, PROT_NONE));
  state.blocks[*address] = {bytes, static_cast<std::byte*>(backing), is_host};
  return unsafe_status();
}

Result release(Address address) {
  const std::scoped_lock lock(state.mutex);
  const Block block = state.blocks.extract(address).mapped();
  state.used -= block.is_host ? 0 : block.bytes;
  munmap(block.backing, block.bytes);
  if (!block.is_host) munmap(reinterpret_cast<void*>(address), block.bytes);
  return status();
}

}  // namespace

struct StreamTag {
  std::deque<std::function<void()>> work;
  std::atomic<uint64_t> added = 0, done = 0;

  Result add(std::function<void()> step) {
    if (status() != kOk) return status();
    const std::scoped_lock lock(state.mutex);
    work.push_back(std::move(step));
    ++added;
    ++state.unfinished;
    state.changed.notify_all();
    return kOk;
  }
  [[noreturn]] void serve() {
    for (std::unique_lock lock(state.mutex);; lock.lock()) {
      state.changed.wait(lock, [&] { return !work.empty(); });
      const std::function<void()> step = std::move(work.front());
      work.pop_front();
      lock.unlock();
      step();
      --state.unfinished;
      ++done;
    }
  }
  [[nodiscard]] Result reached(uint64_t position) const {
    const bool has_reached = done >= position;
    return unsafe_status() != kOk || has_reached ? unsafe_status() : Result::not_ready;
  }
};

struct EventTag {
  StreamTag* stream;
  uint64_t position;
  std::chrono::steady_clock::time_point time;
};

struct LibraryTag {
  std::string ptx;
  std::atomic<unsigned> shared_bytes = 48 << 10;

  /// The number that follows `words`, or 0.
  [[nodiscard]] size_t number_after(std::string_view words) const {
    const size_t at = ptx.find(words);
    return at == std::string::npos ? 0 : std::strtoul(&ptx[at + words.size()], nullptr, 10);
  }
  [[nodiscard]] size_t private_bytes() const { return number_after("__local_depot0["); }
};

/// Each node puts itself in a stream.
struct GraphTag {
  std::vector<std::function<Result(StreamHandle)>> nodes;

  /// Only a chain is taken.
  Result add(size_t* node, const size_t* after, size_t count, std::function<Result(StreamHandle)> run) {
    if (count != (nodes.empty() ? 0 : 1) || (count == 1 && *after != nodes.size())) return kInvalid;
    nodes.push_back(std::move(run));
    *node = nodes.size();
    return status();
  }
};

namespace {

Result copy(Address to, Address from, size_t bytes, StreamHandle stream) {
  std::byte *target = resolve(to, bytes), *source = resolve(from, bytes);
  return target && source ? stream->add([=] { std::memcpy(target, source, bytes); }) : kInvalid;
}

template <class Word>
Result set(Address to, Word value, size_t count, StreamHandle stream) {
  auto* target = reinterpret_cast<Word*>(resolve(to, count * sizeof value));
  return target ? stream->add([=] { std::fill_n(target, count, value); }) : kInvalid;
}

template <class T>
Result give(T* place, std::type_identity_t<T> value) {
  *place = value;
  return kOk;
}

int attribute(DeviceAttribute name) {
  using enum DeviceAttribute;
  static const auto& values =
      *new std::map<DeviceAttribute, int>{{major, 9},
                                          {multiprocessors, kMultiprocessors},
                                          {threads_per_multiprocessor, kThreadsPerMultiprocessor},
                                          {most_shared_bytes, kMostSharedBytes},
                                          {shares_managed_memory, 1},
                                          {has_pools, 1}};
  return values.contains(name) ? values.at(name) : 0;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Result cuInit(unsigned) {
  std::ignore = std::atexit([] { state.fault = kEnded; });
  return getenv("CUDA_VISIBLE_DEVICES") ? Result::no_device : kOk;
}
Result cuDriverGetVersion(int* version) { return give(version, 13000); }
Result cuGetErrorString(Result result, const char** text) {
  return give(text, result == kIllegalAddress ? "an illegal address" : "an error");
}
Result cuDeviceGetCount(int* count) { return give(count, 1); }
Result cuDeviceGet(Ordinal* ordinal, int index) { return give(ordinal, index); }
Result cuDeviceGetName(char* name, int room, Ordinal) { return snprintf(name, room, "Mock GPU") > 0 ? kOk : kInvalid; }
Result cuDeviceGetUuid_v2(char* uuid, Ordinal) { return give(uuid, 1); }
Result cuDeviceGetAttribute(int* value, DeviceAttribute name, Ordinal) { return give(value, attribute(name)); }
Result cuDeviceTotalMem_v2(size_t* bytes, Ordinal) { return give(bytes, kMemoryBytes); }
Result cuDevicePrimaryCtxRetain(ContextHandle* context, Ordinal) { return give(context, &state.primary); }
Result cuDevicePrimaryCtxReset_v2(Ordinal) {
  state.primary.is_destroyed = true;
  return kOk;
}
Result cuCtxGetCurrent(ContextHandle* context) {
  return give(context, thread.depth == 0 ? nullptr : thread.contexts[thread.depth - 1]);
}
Result cuCtxPushCurrent_v2(ContextHandle context) { return give(&thread.contexts.at(thread.depth++), context); }
Result cuCtxPopCurrent_v2(ContextHandle* context) { return give(context, thread.contexts.at(--thread.depth)); }
Result cuCtxCreate_v2(ContextHandle* context, unsigned, Ordinal) {
  return cuCtxPushCurrent_v2(*context = new ContextTag);
}
Result cuCtxGetLimit(size_t* bytes, Limit) {
  const std::scoped_lock lock(state.mutex);
  return give(bytes, state.private_bytes);
}
Result cuCtxSetLimit(Limit, size_t bytes) { return set_private_bytes(bytes); }

Result cuThreadExchangeStreamCaptureMode(CaptureMode* mode) {
  return give(mode, std::exchange(thread.capture_mode, *mode));
}
Result cuStreamBeginCapture_v2(StreamHandle, CaptureMode) {
  state.is_capturing = true;
  return status();
}
Result cuStreamEndCapture(StreamHandle, void**) {
  state.is_capturing = false;
  return state.is_capture_spoilt ? kCaptureSpoilt : status();
}

Result cuStreamCreate(StreamHandle* stream, unsigned) {
  std::thread(&StreamTag::serve, *stream = new StreamTag).detach();
  return status();
}
Result cuStreamCreateWithPriority(StreamHandle* stream, unsigned flags, Priority) {
  return cuStreamCreate(stream, flags);
}
Result cuStreamQuery(StreamHandle stream) { return stream->reached(stream->added); }
Result cuStreamSynchronize(StreamHandle stream) {
  while (cuStreamQuery(stream) == Result::not_ready) std::this_thread::yield();
  return status();
}
Result cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned) {
  return stream->add([other = event->stream, position = event->position] {
    while (other->done < position) std::this_thread::yield();
  });
}
Result cuEventCreate(EventHandle* event, unsigned) { return give(event, new EventTag); }
Result cuEventRecord(EventHandle event, StreamHandle stream) {
  const Result result = stream->add([=] { event->time = std::chrono::steady_clock::now(); });
  const int since = state.launches - state.launches_at_event.exchange(state.launches);
  state.most_launches_between_events = std::max(state.most_launches_between_events.load(), since);
  event->stream = stream;
  event->position = stream->added;
  return result;
}
Result cuEventQuery(EventHandle event) {
  std::this_thread::yield();  // the streams need the processor too
  return event->stream->reached(event->position);
}
Result cuEventElapsedTime(float* milliseconds, EventHandle from, EventHandle to) {
  return give(milliseconds, std::chrono::duration<float, std::milli>(to->time - from->time).count());
}

Result cuMemGetInfo_v2(size_t* free, size_t* total) {
  const std::scoped_lock lock(state.mutex);
  *total = kMemoryBytes;
  return give(free, state.free());
}
Result cuMemAlloc_v2(Address* address, size_t bytes) { return allocate(address, bytes, false); }
Result cuMemAllocManaged(Address* address, size_t bytes, unsigned) {
  const Result result = allocate(address, bytes, true);
  const std::scoped_lock lock(state.mutex);
  state.blocks.at(*address).is_managed = true;
  return result;
}
Result cuMemFree_v2(Address address) { return once_idle(), release(address); }
Result cuMemPoolCreate(PoolHandle* pool, const PoolProperties*) {
  return give(pool, reinterpret_cast<PoolHandle>(&state));
}
Result cuMemPoolSetAttribute(PoolHandle, PoolAttribute, void*) { return status(); }
Result cuMemAllocFromPoolAsync(Address* address, size_t bytes, PoolHandle, StreamHandle) {
  return allocate(address, bytes, false);
}
Result cuMemFreeAsync(Address address, StreamHandle) { return release(address); }
Result cuMemHostAlloc(Address* address, size_t bytes, unsigned) { return allocate(address, bytes, true); }
Result cuMemFreeHost(Address address) { return once_idle(), release(address); }
Result cuPointerGetAttributes(unsigned, PointerAttribute*, MemoryType** type, Address address) {
  return give(*type, resolve(address, 1, /*only_host=*/true) ? MemoryType::host : MemoryType::unknown);
}

Result cuMemcpyAsync(Address to, Address from, size_t bytes, StreamHandle stream) {
  return copy(to, from, bytes, stream);
}
Result cuMemcpyHtoDAsync_v2(Address to, const char* from, size_t bytes, StreamHandle stream) {
  std::byte* target = resolve(to, bytes);
  if (!target || resolve(reinterpret_cast<Address>(from), 1)) return kInvalid;
  return stream->add([target, taken = std::string(from, bytes)] { std::memcpy(target, taken.data(), taken.size()); });
}
Result cuMemcpy3DAsync_v2(const BoxCopy* box, StreamHandle stream) {
  for (size_t z = 0; z < box->region[2]; ++z) {
    for (size_t y = 0; y < box->region[1]; ++y) {
      const auto row = [&](const BoxCopy::Side& side) { return side.device + (z * side.height + y) * side.pitch; };
      if (const Result result = copy(row(box->to), row(box->from), box->region[0], stream); result != kOk)
        return result;
    }
  }
  return kOk;
}
Result cuMemsetD8Async(Address to, unsigned char value, size_t count, StreamHandle stream) {
  return set(to, value, count, stream);
}
Result cuMemsetD32Async(Address to, unsigned value, size_t count, StreamHandle stream) {
  return set(to, value, count, stream);
}

/// As the real driver's, it is made when the library is loaded, and destroyed among the exit handlers.
static struct LoadingLock {
  LoadingLock() noexcept { pthread_mutex_init(&mutex, nullptr); }
  LoadingLock(const LoadingLock&) = delete;
  ~LoadingLock() { pthread_mutex_destroy(&mutex); }

  pthread_mutex_t mutex{};
} loading;

/// It takes only machine code, because CUDA's assembler is not safe in a process that may exit.
Result cuLibraryLoadData(LibraryHandle* library, const char* code, JitOption*, void**, unsigned, void*, void**,
                         unsigned) {
  if (!std::string_view(code).starts_with("assembled") || pthread_mutex_lock(&loading.mutex) != 0) return kInvalid;
  pthread_mutex_unlock(&loading.mutex);
  ++state.libraries;
  return give(library, new LibraryTag{code});
}
Result cuLibraryUnload(LibraryHandle library) {
  once_idle();
  delete library;
  --state.libraries;
  return status();
}
Result cuLibraryGetKernel(LibraryHandle* kernel, LibraryHandle library, const char* name) {
  return library->ptx.find(std::string(".entry ") + name + '(') == std::string::npos ? kInvalid : give(kernel, library);
}
Result cuKernelGetAttribute(int* value, FunctionAttribute name, LibraryHandle kernel, Ordinal) {
  using enum FunctionAttribute;
  return give(value, name == max_threads ? 1024 : name == private_bytes ? kernel->private_bytes() : 16);
}
Result cuKernelGetFunction(LibraryHandle* function, LibraryHandle kernel) {
  return give(function, kernel), once_idle();
}
Result cuFuncSetAttribute(LibraryHandle function, FunctionAttribute, unsigned shared_bytes) {
  if (shared_bytes > kMostSharedBytes) return kInvalid;
  function->shared_bytes = shared_bytes;
  return status();
}
Result cuLaunchKernel(LibraryHandle function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z, unsigned x,
                      unsigned y, unsigned z, unsigned shared_bytes, StreamHandle stream, void**, void**) {
  const size_t threads = size_t{x} * y * z, required = function->number_after(".reqntid ");
  if (blocks_x - 1 >= INT32_MAX || blocks_y - 1 >= UINT16_MAX || blocks_z - 1 >= UINT16_MAX || threads - 1 >= 1024 ||
      z > 64 || (required != 0 && required != x) || shared_bytes > function->shared_bytes)
    return kInvalid;
  size_t reserved = 0;
  cuCtxGetLimit(&reserved, Limit::private_bytes);
  if (function->private_bytes() > reserved && set_private_bytes(function->private_bytes()) != kOk)
    return Result::out_of_memory;
  ++state.launches;
  state.tuned_launches += required != 0;
  const auto is_named = [&](const char* name) {
    return function->ptx.find(std::string(".entry ") + name) != std::string::npos;
  };
  return stream->add([faults = is_named("faulty"), is_gated = is_named("gated")] {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    if (faults) state.fault = kIllegalAddress;
    if (is_gated) state.is_gated = true;
    once([&] { return !is_gated || state.is_gate_open; });
  });
}

Result cuGraphCreate(GraphHandle* graph, unsigned) {
  ++state.graphs;
  return give(graph, new GraphTag), status();
}
Result cuGraphDestroy(GraphHandle graph) {
  delete graph;
  --state.graphs;
  return status();
}
Result cuGraphExecKernelNodeSetParams_v2(GraphHandle executable, size_t node, const KernelNode* kernel) {
  executable->nodes.at(node - 1) = [k = *kernel](StreamHandle stream) {
    return cuLaunchKernel(reinterpret_cast<LibraryHandle>(k.function), k.blocks[0], k.blocks[1], k.blocks[2],
                          k.threads[0], k.threads[1], k.threads[2], k.shared_bytes, stream, nullptr, nullptr);
  };
  return status();
}
Result cuGraphAddKernelNode_v2(size_t* node, GraphHandle graph, const size_t* after, size_t count,
                               const KernelNode* kernel) {
  const Result added = graph->add(node, after, count, nullptr);
  return added != kOk ? added : cuGraphExecKernelNodeSetParams_v2(graph, *node, kernel);
}
Result cuGraphAddMemcpyNode(size_t* node, GraphHandle graph, const size_t* after, size_t count, const BoxCopy* box,
                            ContextHandle) {
  return graph->add(node, after, count, [box = *box](StreamHandle stream) { return cuMemcpy3DAsync_v2(&box, stream); });
}
Result cuGraphAddMemsetNode(size_t* node, GraphHandle graph, const size_t* after, size_t count, const FillNode* fill,
                            ContextHandle) {
  return graph->add(node, after, count, [f = *fill](StreamHandle stream) {
    return f.value_bytes == 1 ? cuMemsetD8Async(f.target, f.value, f.count, stream)
                              : cuMemsetD32Async(f.target, f.value, f.count, stream);
  });
}
Result cuGraphInstantiateWithFlags(GraphHandle* executable, GraphHandle graph, unsigned long long) {
  ++state.graphs;
  return give(executable, new GraphTag(*graph)), unsafe_status();
}
Result cuGraphUpload(GraphHandle, StreamHandle) { return status(); }
Result cuGraphLaunch(GraphHandle executable, StreamHandle stream) {
  ++(executable->nodes.size() > 1 ? state.graph_launches : state.lone_graph_launches);
  for (const auto& node : executable->nodes)
    if (const Result result = node(stream); result != kOk) return result;
  return kOk;
}
Result cuGraphExecDestroy(GraphHandle executable) { return cuGraphDestroy(executable); }

Result cuMockAwaitGated() {
  return once([] { return state.is_gated.load(); });
}
Result cuMockOpenGate() {
  state.is_gate_open = true;
  return kOk;
}
int cuMockCountLibraries() { return state.libraries; }
int cuMockCountGraphs() { return state.graphs; }
int cuMockCountGraphLaunches() { return state.graph_launches; }
int cuMockCountLoneGraphLaunches() { return state.lone_graph_launches; }
int cuMockCountLaunches() { return state.launches; }
int cuMockMostLaunchesBetweenEvents() { return state.most_launches_between_events; }
int cuMockCountTunedLaunches() { return state.tuned_launches; }
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

}  // namespace claro::cuda
