#include "common/opencl_fixture.h"

#include <array>
#include <utility>

namespace claro::test {
namespace {

const size_t* or_null(const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); }

}  // namespace

void check(cl_int code, std::string_view detail, std::source_location where) {
  if (code == CL_SUCCESS) return;
  throw OpenClError(code, std::string(where.file_name()) + ":" + std::to_string(where.line()) + ": OpenCL error " +
                              std::to_string(code) + "\n" + std::string(detail));
}

Session::Session(cl_device_type type) {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count), "no platform; is OCL_ICD_VENDORS set?");
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr));
  for (cl_platform_id candidate : platforms)
    if (!platform_ && clGetDeviceIDs(candidate, type, 1, &device_, nullptr) == CL_SUCCESS) platform_ = candidate;
  if (!platform_) check(CL_DEVICE_NOT_FOUND, "no platform has a device of the type asked for");

  const auto record = [](const char* text, const void*, size_t, void* self) {
    auto& session = *static_cast<Session*>(self);
    const std::scoped_lock lock(session.messages_mutex_);
    session.messages_.append(text).push_back('\n');
  };
  context_ = create(clCreateContext, nullptr, 1, &device_, +record, this);
  queue_ = make_queue(0);
}

std::string Session::take_messages() {
  const std::scoped_lock lock(messages_mutex_);
  return std::exchange(messages_, {});
}

Owned<cl_command_queue> Session::make_queue(cl_command_queue_properties properties) const {
  const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, properties, 0};
  return create(clCreateCommandQueueWithProperties, context(), device_, list.data());
}

Owned<cl_command_queue> Session::device_queue(cl_command_queue_properties flags, cl_uint size) const {
  flags |= CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  const std::array<cl_queue_properties, 5> list{CL_QUEUE_PROPERTIES, flags, size > 0 ? CL_QUEUE_SIZE : 0U, size, 0};
  return create(clCreateCommandQueueWithProperties, context(), device_, list.data());
}

Event Session::user_event() const { return create(clCreateUserEvent, context()); }

Program Session::program(std::string_view source) const {
  const std::string terminated(source);
  const char* text = terminated.c_str();
  const size_t length = terminated.size();
  return create(clCreateProgramWithSource, context(), 1, &text, &length);
}

Program Session::build(std::string_view source, const std::string& options) const {
  Program built = program(source);
  const cl_int code = clBuildProgram(built, 1, &device_, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) check(code, build_log(built));
  return built;
}

std::string Session::build_log(cl_program program) const {
  return info_text(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG);
}

Kernel Session::kernel(cl_program program, const std::string& name) {
  return create(clCreateKernel, program, name.c_str());
}

cl_int Session::enqueue(cl_kernel kernel, const Range& range, cl_event* event) const {
  return clEnqueueNDRangeKernel(queue_, kernel, range.global.size(), or_null(range.offset), range.global.data(),
                                or_null(range.local), 0, nullptr, event);
}

Owned<cl_mem> Session::copy_of(const void* data, size_t bytes) const {
  return create(clCreateBuffer, context(), CL_MEM_COPY_HOST_PTR, bytes, const_cast<void*>(data));
}

void Session::launch_and_wait(cl_kernel kernel, const Range& range) {
  cl_event launched = nullptr;
  cl_int code = enqueue(kernel, range, &launched);
  const Event owner(launched);
  if (code == CL_SUCCESS) code = clWaitForEvents(1, &launched);
  if (code != CL_SUCCESS) check(code, take_messages());
}

}  // namespace claro::test
