// Many threads share everything that OpenCL lets them share. The context has every device of the platform.

#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <span>
#include <thread>

#include "common/opencl_fixture.h"
#include "differential/generator/random.h"

namespace claro::test {
namespace {

using Queue = Owned<cl_command_queue>;
using Words = std::vector<cl_uint>;

constexpr size_t kThreads = 16, kWord = sizeof(cl_uint);
constexpr size_t kSliceWords = 80 * 1024;  // enough for a command to be shared among workers, or staged
constexpr int kSteps = 300;
constexpr std::array<cl_command_queue_properties, 3> kQueueKinds{0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                                                 CL_QUEUE_PROFILING_ENABLE};
constexpr const char* kSource = "kernel void add(global uint* data, uint more) { data[get_global_id(0)] += more; }";

void await(const std::atomic<int>& counter, int value) {
  while (counter < value) std::this_thread::yield();
}

class World {
 public:
  World() {
    for (cl_device_id device : devices)
      for (const auto kind : kQueueKinds) queues.push_back(make_queue(device, kind));
  }

  [[nodiscard]] Queue make_queue(cl_device_id device, cl_command_queue_properties kind) const {
    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, kind, 0};
    return create(clCreateCommandQueueWithProperties, context.get(), device, list);
  }

  [[nodiscard]] Program build() const {
    const char* source = kSource;
    Program built = create(clCreateProgramWithSource, context.get(), 1, &source, nullptr);
    check(clBuildProgram(built, 0, nullptr, nullptr, nullptr, nullptr));
    return built;
  }

  /// Leaves `event` for the next thread, and returns the one that the last left.
  Event trade(cl_event event) {
    check(clRetainEvent(event));
    const std::scoped_lock lock(mutex_);
    return std::exchange(traded_, Event(event));
  }

  Owned<cl_context> context = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  std::vector<cl_device_id> devices = devices_of(context);
  std::vector<Queue> queues;
  Program program = build();
  Owned<cl_mem> whole = create(clCreateBuffer, context.get(), 0, kThreads * kSliceWords * kWord, nullptr);
  std::atomic<int> callbacks_set = 0, callbacks_run = 0;

 private:
  static std::vector<cl_device_id> devices_of(cl_context context) {
    std::vector<cl_device_id> all(info<cl_uint>(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES));
    check(clGetContextInfo(context, CL_CONTEXT_DEVICES, std::span(all).size_bytes(), all.data(), nullptr));
    return all;
  }

  std::mutex mutex_;
  Event traded_;
};

/// One thread's chain of commands on its own slice of the shared buffer, and what the slice should then hold.
class Actor {
 public:
  Actor(World& world, size_t index) : world_(world), random_(index) {
    const cl_buffer_region region{index * kSliceWords * kWord, kSliceWords * kWord};
    slice_ = create(clCreateSubBuffer, world.whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    check(clSetUserEventStatus(last_, CL_COMPLETE));
  }

  void run() {
    choose();
    first_ = 0, count_ = kSliceWords;
    fill();
    for (int step = 0; step < kSteps; ++step) {
      choose();
      (this->*random_.pick({&Actor::fill, &Actor::write, &Actor::copy, &Actor::launch, &Actor::launch, &Actor::map,
                            &Actor::verify, &Actor::follow_stranger, &Actor::pass_gate, &Actor::watch,
                            &Actor::renew_objects}))();
    }
    first_ = 0, count_ = kSliceWords;
    verify();
  }

 private:
  void choose() {
    queue_ = own_queue_ && random_.percent(20) ? own_queue_ : world_.queues[random_.below(std::ssize(world_.queues))];
    count_ = random_.percent(85) ? random_.between(1, 500) : random_.between(1, kSliceWords);
    first_ = random_.below(kSliceWords - count_ + 1);
  }
  std::span<cl_uint> expected() { return std::span(model_).subspan(first_, count_); }

  /// Enqueues a command that follows the last.
  void chain(auto enqueue, auto... arguments) {
    cl_event before = last_, after = nullptr;
    check(enqueue(queue_, arguments..., 1, &before, &after));
    last_ = Event(after);
  }

  void fill() {
    const cl_uint value = random_.bits();
    chain(clEnqueueFillBuffer, slice_.get(), &value, kWord, first_ * kWord, count_ * kWord);
    std::ranges::fill(expected(), value);
  }

  void write() {
    Words& words = lent_.emplace_back(count_);
    std::iota(words.begin(), words.end(), random_.below(1000));
    chain(clEnqueueWriteBuffer, slice_.get(), random_.percent(20), first_ * kWord, count_ * kWord, words.data());
    std::ranges::copy(words, expected().begin());
  }

  /// By way of a buffer that is released while its commands are pending.
  void copy() {
    const Owned<cl_mem> between = create(clCreateBuffer, world_.context.get(), 0, count_ * kWord, nullptr);
    const Words moved(expected().begin(), expected().end());
    chain(clEnqueueCopyBuffer, slice_.get(), between.get(), first_ * kWord, 0, count_ * kWord);
    first_ = random_.below(kSliceWords - count_ + 1);
    chain(clEnqueueCopyBuffer, between.get(), slice_.get(), 0, first_ * kWord, count_ * kWord);
    std::ranges::copy(moved, expected().begin());
  }

  void launch() {
    auto* device = info<cl_device_id>(clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
    const bool runs_kernels = info_text(clGetDeviceInfo, device, CL_DEVICE_NAME) != "Mock GPU";
    const cl_uint more = runs_kernels ? random_.below(1000) : 0;
    set_arguments(kernel_, slice_, more);
    chain(clEnqueueNDRangeKernel, kernel_.get(), 1, &first_, &count_, nullptr);
    for (cl_uint& word : expected()) word += more;
  }

  void map() {
    cl_event before = last_;
    cl_int status = CL_SUCCESS;
    auto* words =
        static_cast<cl_uint*>(clEnqueueMapBuffer(queue_, slice_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, first_ * kWord,
                                                 count_ * kWord, 1, &before, nullptr, &status));
    check(status);
    EXPECT_TRUE(std::ranges::equal(std::span(words, count_), expected()));
    words[0] = ++expected()[0];
    chain(clEnqueueUnmapMemObject, slice_.get(), words);
  }

  /// Without an event, which a device may treat differently.
  void verify() {
    Words words(count_);
    cl_event before = last_;
    const bool blocking = random_.percent(50);
    check(clEnqueueReadBuffer(queue_, slice_, blocking, first_ * kWord, count_ * kWord, words.data(), 1, &before,
                              nullptr));
    if (!blocking) check(clFinish(queue_));
    EXPECT_TRUE(std::ranges::equal(words, expected()));
    lent_.clear();
  }

  void follow_stranger() {
    const Event stranger = world_.trade(last_);
    if (!stranger) return;
    cl_event both[] = {last_, stranger}, after = nullptr;
    check(random_.pick({clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList})(queue_, 2, both, &after));
    if (random_.percent(30)) check(clWaitForEvents(2, both));
    last_ = Event(after);
  }

  void pass_gate() {
    const Event gate = create(clCreateUserEvent, world_.context.get());
    cl_event both[] = {last_, gate}, after = nullptr;
    check(clEnqueueMarkerWithWaitList(queue_, 2, both, &after));
    last_ = Event(after);
    fill();
    EXPECT_GT(info<cl_int>(clGetEventInfo, last_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS), CL_RUNNING);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
  }

  void watch() {
    const Event stranger = world_.trade(last_);
    ++world_.callbacks_set;
    const auto count = [](cl_event, cl_int, void* world) { ++static_cast<World*>(world)->callbacks_run; };
    check(clSetEventCallback(stranger ? stranger : last_, random_.pick({CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}), count,
                             &world_));
  }

  void renew_objects() {
    own_queue_ = world_.make_queue(random_.pick(world_.devices), kQueueKinds.at(random_.below(kQueueKinds.size())));
    queue_ = own_queue_;
    kernel_ = random_.percent(20) ? Session::kernel(world_.build(), "add") : Session::kernel(world_.program, "add");
  }

  World& world_;
  differential::Random random_;
  Owned<cl_mem> slice_;
  Kernel kernel_ = Session::kernel(world_.program, "add");
  Queue own_queue_;
  Event last_ = create(clCreateUserEvent, world_.context.get());
  Words model_ = Words(kSliceWords);
  std::vector<Words> lent_;  ///< to writes that may be pending
  cl_command_queue queue_ = nullptr;
  size_t first_ = 0, count_ = 0;
};

TEST(Threads, SixteenShareAContextQueuesAProgramAndEvents) {
  World world;
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (size_t index = 0; index < kThreads; ++index) threads.emplace_back([&, index] { Actor(world, index).run(); });
  threads.clear();
  for (const Queue& queue : world.queues) check(clFinish(queue));
  await(world.callbacks_run, world.callbacks_set);
  EXPECT_EQ(world.callbacks_run, world.callbacks_set);
}

/// Markers behind a gate, of which the first `watched` call `callback`.
struct Backlog : Session {
  Backlog(int count, int watched, void (*callback)(cl_event, cl_int, void*)) {
    cl_event gates[] = {gate};
    for (int i = 0; i < count; ++i) {
      cl_event marker = nullptr;
      check(clEnqueueMarkerWithWaitList(queue(), 1, gates, &marker));
      if (i < watched)
        check(clSetEventCallback(Event(marker), CL_COMPLETE, callback, this));
      else
        check(clReleaseEvent(marker));
    }
  }

  Event gate = user_event();
  std::mutex mutex;
  std::atomic<int> calls = 0;
};

TEST(Threads, ACallbackMayAddToALongQueue) {
  Backlog backlog(1100, 2, [](cl_event, cl_int, void* self) {
    auto& own = *static_cast<Backlog*>(self);
    EXPECT_EQ(clEnqueueMarkerWithWaitList(own.queue(), 0, nullptr, nullptr), CL_SUCCESS);
    ++own.calls;
  });
  check(clSetUserEventStatus(backlog.gate, CL_COMPLETE));
  await(backlog.calls, 2);
  EXPECT_EQ(clFinish(backlog.queue()), CL_SUCCESS);
}

TEST(Threads, AWaitingThreadMayHoldALockThatAnEarlierCallbackTakes) {
  Backlog backlog(3, 1, [](cl_event, cl_int, void* self) {
    auto& own = *static_cast<Backlog*>(self);
    own.mutex.lock();
    own.mutex.unlock();
    ++own.calls;
  });
  {
    const std::scoped_lock lock(backlog.mutex);
    check(clSetUserEventStatus(backlog.gate, CL_COMPLETE));
    EXPECT_EQ(clFinish(backlog.queue()), CL_SUCCESS);
  }
  await(backlog.calls, 1);
}

}  // namespace
}  // namespace claro::test
