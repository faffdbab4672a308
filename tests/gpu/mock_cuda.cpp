// As with CUDA, a stream runs its work later on another thread, the host cannot touch a device address, and a call
// needs the context. A kernel only takes a moment, or faults if its name says so.

#include <sys/mman.h>

#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "devices/cuda/api.h"

namespace claro::cuda {
namespace {

constexpr Result kOk = Result::success, kInvalid{1}, kNoContext{201}, kIllegalAddress{700};
constexpr size_t kMemoryBytes = size_t{256} << 20;

struct Block {
  size_t bytes;
  std::byte* backing;
  bool is_host;
};

struct State {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<Address, Block> blocks;
  size_t used = 0;
  std::atomic<Result> fault = kOk;
};
State& state = *new State;
thread_local ContextHandle current = nullptr;

Result status() { return current ? state.fault.load() : kNoContext; }

/// Null unless the bytes lie in one allocation.
std::byte* resolve(Address address, size_t bytes, bool only_host = false) {
  const std::scoped_lock lock(state.mutex);
  auto after = state.blocks.upper_bound(address);
  if (after == state.blocks.begin()) return nullptr;
  const auto& [start, block] = *--after;
  return address - start + bytes <= block.bytes && (block.is_host || !only_host) ? block.backing + (address - start)
                                                                                 : nullptr;
}

void* map(size_t bytes, int access) { return mmap(nullptr, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

Result allocate(Address* address, size_t bytes, bool is_host) {
  const std::scoped_lock lock(state.mutex);
  if (!is_host && state.used + bytes > kMemoryBytes) return Result::out_of_memory;
  state.used += is_host ? 0 : bytes;
  void* backing = map(bytes, PROT_READ | PROT_WRITE);
  *address = reinterpret_cast<Address>(is_host ? backing : map(bytes, PROT_NONE));
  state.blocks[*address] = {bytes, static_cast<std::byte*>(backing), is_host};
  return status();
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
      ++done;
    }
  }
  [[nodiscard]] Result reached(uint64_t position) const {
    const bool has_reached = done >= position;
    return status() != kOk || has_reached ? status() : Result::not_ready;
  }
};

struct EventTag {
  StreamTag* stream;
  uint64_t position;
  std::chrono::steady_clock::time_point time;
};

struct ModuleTag {
  std::string ptx;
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
  return name == major ? 9 : name == multiprocessors ? 4 : name == most_shared_bytes ? 1 << 16 : name == has_pools;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Result cuInit(unsigned) { return getenv("CUDA_VISIBLE_DEVICES") ? Result::no_device : kOk; }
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
Result cuDevicePrimaryCtxRetain(ContextHandle* context, Ordinal) {
  return give(context, reinterpret_cast<ContextHandle>(&state));
}
Result cuCtxGetCurrent(ContextHandle* context) { return give(context, current); }
Result cuCtxSetCurrent(ContextHandle context) { return give(&current, context); }

Result cuStreamCreate(StreamHandle* stream, unsigned) {
  std::thread(&StreamTag::serve, *stream = new StreamTag).detach();
  return status();
}
Result cuStreamQuery(StreamHandle stream) { return stream->reached(stream->added); }
Result cuStreamSynchronize(StreamHandle stream) {
  while (cuStreamQuery(stream) == Result::not_ready) std::this_thread::yield();
  return status();
}
Result cuEventCreate(EventHandle* event, unsigned) { return give(event, new EventTag); }
Result cuEventRecord(EventHandle event, StreamHandle stream) {
  const Result result = stream->add([=] { event->time = std::chrono::steady_clock::now(); });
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

Result cuMemAlloc_v2(Address* address, size_t bytes) { return allocate(address, bytes, false); }
Result cuMemFree_v2(Address address) { return release(address); }
Result cuMemPoolCreate(PoolHandle* pool, const PoolProperties*) {
  return give(pool, reinterpret_cast<PoolHandle>(&state));
}
Result cuMemPoolSetAttribute(PoolHandle, PoolAttribute, void*) { return status(); }
Result cuMemAllocFromPoolAsync(Address* address, size_t bytes, PoolHandle, StreamHandle) {
  return allocate(address, bytes, false);
}
Result cuMemFreeAsync(Address address, StreamHandle) { return release(address); }
Result cuMemHostAlloc(Address* address, size_t bytes, unsigned) { return allocate(address, bytes, true); }
Result cuMemFreeHost(Address address) { return release(address); }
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

Result cuModuleLoadDataEx(ModuleHandle* module, const char* ptx, unsigned, JitOption*, void**) {
  return give(module, new ModuleTag{ptx});
}
Result cuModuleUnload(ModuleHandle module) {
  delete module;
  return status();
}
Result cuModuleGetFunction(ModuleHandle* function, ModuleHandle module, const char* name) {
  return module->ptx.find(std::string(".entry ") + name + '(') == std::string::npos ? kInvalid : give(function, module);
}
Result cuFuncGetAttribute(int* value, FunctionAttribute name, ModuleHandle) {
  return give(value, name == FunctionAttribute::max_threads ? 1024 : 16);
}
Result cuFuncSetAttribute(ModuleHandle, FunctionAttribute, int) { return status(); }
Result cuLaunchKernel(ModuleHandle function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                      StreamHandle stream, void**, void**) {
  return stream->add([faults = function->ptx.find(".entry faulty") != std::string::npos] {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    if (faults) state.fault = kIllegalAddress;
  });
}
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

}  // namespace claro::cuda
