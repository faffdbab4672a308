#include "cli/bench/session.h"

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>
#include <atomic>
#include <optional>

#include "rules/call_failed.h"
#include "rules/command_buffer_calls.h"
#include "support/lasting_text.h"
#include "support/text.h"

namespace claro::cli {
namespace {

using rules::require_success;

/// For the constructors of the C++ bindings.
template <class Object>
Object create(std::string_view call, auto&&... arguments) {
  cl_int status = CL_SUCCESS;
  Object object(arguments..., &status);
  require_success(call, status);
  return object;
}

std::vector<cl::Platform> platforms() {
  std::vector<cl::Platform> found;
  if (cl::Platform::get(&found) != CL_SUCCESS || found.empty())
    throw std::runtime_error("the loader could not load it, or it has no platform");
  return found;
}

std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  std::vector<cl::Device> found;
  require_success("clGetDeviceIDs", platform.getDevices(CL_DEVICE_TYPE_ALL, &found));
  return found;
}

cl::NDRange range_of(const std::vector<int64_t>& sizes) {
  if (sizes.empty()) return cl::NullRange;
  if (sizes.size() == 1) return {static_cast<size_t>(sizes[0])};
  return sizes.size() == 2 ? cl::NDRange(sizes[0], sizes[1]) : cl::NDRange(sizes[0], sizes[1], sizes[2]);
}

struct ArgumentSetter {
  cl::Kernel& kernel;
  cl_uint position;
  const std::vector<cl::Memory>& buffers;

  cl_int operator()(bench::Launch::BufferIndex index) const { return kernel.setArg(position, buffers[index.value]); }
  cl_int operator()(bench::LocalMemory memory) const { return kernel.setArg(position, cl::Local(memory.bytes)); }
  cl_int operator()(auto number) const { return kernel.setArg(position, number); }
};

}  // namespace

std::vector<DeviceFacts> list_devices(const std::string& library) {
  std::vector<DeviceFacts> facts;
  for (uint32_t p = 0; const cl::Platform& platform : platforms()) {
    std::string suffix;
    platform.getInfo(CL_PLATFORM_ICD_SUFFIX_KHR, &suffix);
    for (uint32_t d = 0; const cl::Device& device : devices_of(platform))
      facts.push_back({{library, p, d++},
                       suffix,
                       platform.getInfo<CL_PLATFORM_NAME>(),
                       device.getInfo<CL_DRIVER_VERSION>(),
                       device.getInfo<CL_DEVICE_NAME>(),
                       device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                       (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0});
    ++p;
  }
  if (facts.empty()) throw std::runtime_error("it has no device");
  return facts;
}

struct Session::State {
  struct ReadyLaunch {
    cl::Kernel kernel;
    cl::NDRange global, local;
  };

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue, device_queue;
  std::optional<bench::Workload> workload;
  std::vector<cl::Memory> buffers;
  std::vector<ReadyLaunch> launches;
  std::vector<std::vector<std::byte>> results;
  std::atomic<const char*> fault = nullptr;  ///< that the checks have found

  std::shared_ptr<_cl_command_buffer_khr> recording;
  rules::clEnqueueCommandBufferKHR_fn replay = nullptr;

  template <class Function>
  Function extension(const char* name) const {
    cl_platform_id platform = nullptr;
    require_success("clGetDeviceInfo", device.getInfo(CL_DEVICE_PLATFORM, &platform));
    void* function = clGetExtensionFunctionAddressForPlatform(platform, name);
    if (!function) throw std::runtime_error(cat("the driver lacks ", name));
    return reinterpret_cast<Function>(function);
  }

  /// Returns the build option that the feature needs.
  const char* enable_device_enqueue() {
    cl_uint queues = 0, largest = 0;
    device.getInfo(CL_DEVICE_MAX_ON_DEVICE_QUEUES, &queues);
    if (queues == 0) throw Unsupported("the device has no device-side enqueue");
    require_success("clGetDeviceInfo", device.getInfo(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, &largest));
    const cl_queue_properties properties[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        CL_QUEUE_SIZE, largest, 0};
    device_queue = cl::CommandQueue(rules::create("clCreateCommandQueueWithProperties",
                                                  clCreateCommandQueueWithProperties, context(), device(), properties));
    return device.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 2.") ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
  }

  [[nodiscard]] cl::Memory allocate(const bench::Buffer& buffer) const {
    constexpr cl_mem_flags kFlags = CL_MEM_READ_WRITE;
    const size_t side = buffer.image_side;
    if (side == 0)
      return create<cl::Buffer>("clCreateBuffer", context, kFlags, buffer.initial.size() + buffer.unwritten_bytes,
                                nullptr);
    return create<cl::Image2D>("clCreateImage", context, kFlags, cl::ImageFormat(CL_RGBA, CL_UNORM_INT8), side, side,
                               size_t{0}, nullptr);
  }

  /// Copies all of a buffer or an image, with the calls that read or with those that write.
  void transfer(size_t buffer, auto* host, auto on_buffer, auto on_image) const {
    const bench::Buffer& about = workload->buffers()[buffer];
    cl_mem memory = buffers[buffer]();
    const size_t origin[] = {0, 0, 0}, region[] = {about.image_side, about.image_side, 1};
    require_success("a transfer",
                    about.image_side
                        ? on_image(queue(), memory, CL_TRUE, origin, region, 0, 0, host, 0, nullptr, nullptr)
                        : on_buffer(queue(), memory, CL_TRUE, 0, about.initial.size(), host, 0, nullptr, nullptr));
  }

  void fill(size_t buffer) const {
    transfer(buffer, workload->buffers()[buffer].initial.data(), clEnqueueWriteBuffer, clEnqueueWriteImage);
  }
};

Session::Session(const DeviceAddress& address) : state_(std::make_unique<State>()) {
  State& s = *state_;
  s.device = devices_of(platforms().at(address.platform)).at(address.device);
  const auto hear = [](const char* text, const void*, size_t, void* state) {
    if (std::string_view(text).starts_with("kernel '")) static_cast<State*>(state)->fault = lasting(text);
  };
  s.context = create<cl::Context>("clCreateContext", s.device, nullptr, address.is_checked ? +hear : nullptr,
                                  address.is_checked ? &s : nullptr);
  s.queue = create<cl::CommandQueue>("clCreateCommandQueue", s.context, s.device, cl::QueueProperties::None);
}

Session::~Session() = default;

void Session::load(const std::string& source, bench::Workload workload) {
  State& s = *state_;
  s.workload = std::move(workload);
  if (std::ranges::any_of(s.workload->buffers(), &bench::Buffer::image_side) &&
      !s.device.getInfo<CL_DEVICE_IMAGE_SUPPORT>())
    throw Unsupported("the device has no images");
  const char* options = s.workload->enqueues_on_device ? s.enable_device_enqueue() : nullptr;
  const auto program = create<cl::Program>("clCreateProgramWithSource", s.context, source, false);
  if (const cl_int status = program.build(s.device, options); status != CL_SUCCESS)
    throw std::runtime_error(
        cat("clBuildProgram returned ", code_name(status), '\n', program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(s.device)));

  for (const bench::Buffer& buffer : s.workload->buffers()) {
    s.buffers.push_back(s.allocate(buffer));
    s.fill(s.buffers.size() - 1);
  }
  for (const bench::Launch& launch : s.workload->launches()) {
    auto kernel = create<cl::Kernel>("clCreateKernel", program, launch.kernel.c_str());
    for (cl_uint position = 0; const bench::Launch::Argument& argument : launch.arguments)
      require_success("clSetKernelArg", std::visit(ArgumentSetter{kernel, position++, s.buffers}, argument));
    s.launches.push_back({kernel, range_of(launch.global), range_of(launch.local)});
  }
}

void Session::reset() {
  for (size_t i = 0; i < state_->buffers.size(); ++i)
    if (state_->workload->buffers()[i].reset_each_run) state_->fill(i);
}

void Session::record() {
  State& s = *state_;
  if (!rules::has_command_buffers(clGetDeviceInfo, s.device())) throw Unsupported("the device has no command buffers");
#define CLARO_FETCHED(name) s.extension<rules::name##_fn>(#name)
  cl_command_buffer_khr buffer =
      rules::create("clCreateCommandBufferKHR", CLARO_FETCHED(clCreateCommandBufferKHR), 1, &s.queue(), nullptr);
  s.recording.reset(buffer, CLARO_FETCHED(clReleaseCommandBufferKHR));
  for (const auto& [kernel, global, local] : s.launches)
    require_success("clCommandNDRangeKernelKHR",
                    CLARO_FETCHED(clCommandNDRangeKernelKHR)(
                        buffer, nullptr, nullptr, kernel(), global.dimensions(), nullptr, global.get(),
                        local.dimensions() != 0 ? local.get() : nullptr, 0, nullptr, nullptr, nullptr));
  require_success("clFinalizeCommandBufferKHR", CLARO_FETCHED(clFinalizeCommandBufferKHR)(buffer));
  s.replay = CLARO_FETCHED(clEnqueueCommandBufferKHR);
#undef CLARO_FETCHED
}

void Session::enqueue() {
  if (state_->replay)
    return require_success("clEnqueueCommandBufferKHR",
                           state_->replay(0, nullptr, state_->recording.get(), 0, nullptr, nullptr));
  for (const auto& [kernel, global, local] : state_->launches)
    require_success("clEnqueueNDRangeKernel", state_->queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local));
}

void Session::enqueue_held_back(int runs) {
  auto gate = create<cl::UserEvent>("clCreateUserEvent", state_->context);
  const std::vector<cl::Event> gates{gate};
  require_success("clEnqueueMarkerWithWaitList", state_->queue.enqueueMarkerWithWaitList(&gates));
  for (int run = 0; run < runs; ++run) enqueue();
  require_success("clSetUserEventStatus", gate.setStatus(CL_COMPLETE));
}

void Session::hold_buffers(int count) {
  const bench::Buffer small{.initial = std::vector<std::byte>(256)};
  std::vector<cl::Memory> alive(count);
  for (cl::Memory& buffer : alive) {
    buffer = state_->allocate(small);
    require_success("clEnqueueWriteBuffer",
                    clEnqueueWriteBuffer(state_->queue(), buffer(), CL_TRUE, 0, small.initial.size(),
                                         small.initial.data(), 0, nullptr, nullptr));
  }
}

void Session::finish() { require_success("clFinish", state_->queue.finish()); }

void Session::fetch() {
  State& s = *state_;
  s.results.resize(s.buffers.size());
  for (size_t i = 0; i < s.buffers.size(); ++i) {
    s.results[i].resize(s.workload->buffers()[i].expected.size());
    if (s.results[i].empty()) continue;
    s.transfer(i, s.results[i].data(), clEnqueueReadBuffer, clEnqueueReadImage);
  }
}

void Session::verify() {
  for (std::vector<std::byte>& stale : state_->results) std::ranges::fill(stale, std::byte{0xff});
  fetch();
  if (const char* fault = state_->fault) throw WrongResult(fault);
  for (size_t i = 0; const bench::Buffer& buffer : state_->workload->buffers())
    if (const auto& actual = state_->results[i++]; buffer.mismatch)
      if (const auto problem = buffer.mismatch(buffer, actual)) throw WrongResult(*problem);
}

}  // namespace claro::cli
