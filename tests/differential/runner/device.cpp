#include "differential/runner/device.h"

#include <cstdlib>
#include <map>
#include <utility>

#include "support/settings.h"
#include "support/text.h"

namespace claro::differential {
namespace {

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(cat(call, " returned ", status));
}

template <class Create, class... Arguments>
auto create(const char* call, Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = function(arguments..., &status);
  check(status, call);
  return object;
}

template <class Query, class... Arguments>
std::string text(Query query, Arguments... arguments) {
  size_t size = 0;
  query(arguments..., 0, nullptr, &size);
  std::vector<char> characters(size + 1);
  query(arguments..., size, characters.data(), nullptr);
  return characters.data();
}

/// Claro reads both when it makes a program's kernels.
void apply_settings(const Variant& variant) {
  setenv(settings::kCpuPlan.name, variant.plan.text().c_str(), 1);
  setenv(settings::kGpuTuning.name, variant.tuned ? "2" : "0", 1);
}

void set_value(cl_kernel kernel, cl_uint position, size_t size, const void* value) {
  check(clSetKernelArg(kernel, position, size, value), "clSetKernelArg");
}

}  // namespace

Device::Device() {
  check(clGetPlatformIDs(1, &platform_, nullptr), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform_, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "clGetDeviceIDs");
  context_ = create("clCreateContext", clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
  queue_ = create("clCreateCommandQueueWithProperties", clCreateCommandQueueWithProperties, context_, device_, nullptr);
}

/// Zero if the device does not know the query.
template <class T>
T Device::number(cl_device_info name) const {
  T value = 0;
  clGetDeviceInfo(device_, name, sizeof value, &value, nullptr);
  return value;
}

DeviceFacts Device::facts() {
  const std::string extensions = text(clGetDeviceInfo, device_, CL_DEVICE_EXTENSIONS);
  const auto has = [&](std::string_view name) { return has_word(extensions, cat("cl_khr_subgroup_", name)); };
  const bool has_group_functions = number<cl_bool>(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT) &&
                                   has("ballot") && has("extended_types") && has("non_uniform_vote") &&
                                   has("shuffle") && has("shuffle_relative");
  return {.name = text(clGetDeviceInfo, device_, CL_DEVICE_NAME),
          .language = {.sub_group_size = has_group_functions ? sub_group_size() : 0,
                       .opencl_2 = number<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT) != 0,
                       .half = has_word(extensions, "cl_khr_fp16")},
          .is_claro = text(clGetPlatformInfo, platform_, CL_PLATFORM_NAME) == "Claro",
          .is_gpu = (number<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0};
}

int Device::sub_group_size() {
  const Owned<cl_kernel> kernel =
      compile("kernel void probe(global uint* out) { *out = get_sub_group_size(); }", "-cl-std=CL3.0", "probe");
  const size_t local = 256;
  size_t size = 0;
  check(clGetKernelSubGroupInfo(kernel.get(), device_, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof local, &local,
                                sizeof size, &size, nullptr),
        "clGetKernelSubGroupInfo");
  return size <= 32 ? static_cast<int>(size) : 0;  // the kernels keep a ballot in one uint
}

void Device::build(cl_program program, const std::string& options) {
  if (clBuildProgram(program, 1, &device_, cat("-w ", options).c_str(), nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error(
        cat("the build failed:\n", text(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG)));
}

Device::Owned<cl_kernel> Device::compile(const std::string& source, const std::string& options,
                                         const std::string& name) {
  const bool is_known = source == built_.source && options == built_.options;
  const char* characters = source.c_str();
  unsigned char* binary = built_.binary.data();
  size_t size = built_.binary.size();
  const Owned<cl_program> program(
      is_known ? create("clCreateProgramWithBinary", clCreateProgramWithBinary, context_, 1, &device_, &size,
                        const_cast<const unsigned char**>(&binary), nullptr)
               : create("clCreateProgramWithSource", clCreateProgramWithSource, context_, 1, &characters, nullptr),
      clReleaseProgram);
  build(program.get(), options);
  if (!is_known) {
    check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "clGetProgramInfo");
    built_ = {source, options, std::vector<unsigned char>(size)};
    binary = built_.binary.data();
    check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof binary, &binary, nullptr), "clGetProgramInfo");
  }
  return {create("clCreateKernel", clCreateKernel, program.get(), name.c_str()), clReleaseKernel};
}

Bytes Device::run(const Launch& launch) {
  apply_settings(launch.variant);
  const Owned<cl_kernel> kernel = compile(launch.source, launch.options, launch.kernel);
  for (cl_uint position = 0; position < launch.arguments.size(); ++position)
    if (const Argument& argument = launch.arguments[position]; argument.space <= Space::in_local)
      set_value(kernel.get(), position, argument.size, argument.value.empty() ? nullptr : argument.value.data());
  return launch.variant.passing == Passing::svm ? run_on_svm(kernel.get(), launch)
                                                : run_on_buffers(kernel.get(), launch);
}

Bytes Device::run_on_buffers(cl_kernel kernel, const Launch& launch) {
  Bytes memory = launch.memory;
  const Owned<cl_mem> whole(
      create("clCreateBuffer", clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, memory.size(), memory.data()),
      clReleaseMemObject);
  std::map<uint64_t, Owned<cl_mem>> buffers;  // by offset, so that one buffer may be passed twice
  for (cl_uint position = 0; position < launch.arguments.size(); ++position) {
    const Argument& argument = launch.arguments[position];
    if (argument.space <= Space::in_local) continue;
    const bool reaches_end = launch.variant.passing == Passing::overlapping && argument.space == Space::in_global;
    const cl_buffer_region region{argument.offset, reaches_end ? memory.size() - argument.offset : argument.size};
    if (!buffers.contains(argument.offset))
      buffers.try_emplace(
          argument.offset,
          create("clCreateSubBuffer", clCreateSubBuffer, whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region),
          clReleaseMemObject);
    cl_mem buffer = buffers.at(argument.offset).get();
    set_value(kernel, position, sizeof(cl_mem), &buffer);
  }
  enqueue(kernel, launch);
  check(clEnqueueReadBuffer(queue_, whole.get(), CL_TRUE, 0, memory.size(), memory.data(), 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
  return memory;
}

Bytes Device::run_on_svm(cl_kernel kernel, const Launch& launch) {
  Bytes memory = launch.memory;
  auto* shared = static_cast<char*>(clSVMAlloc(context_, CL_MEM_READ_WRITE, memory.size(), 0));
  if (!shared) throw std::runtime_error("clSVMAlloc failed");
  const auto copy = [&](void* target, const void* origin) {
    check(clEnqueueSVMMemcpy(queue_, CL_TRUE, target, origin, memory.size(), 0, nullptr, nullptr),
          "clEnqueueSVMMemcpy");
  };
  copy(shared, memory.data());
  for (cl_uint position = 0; position < launch.arguments.size(); ++position)
    if (const Argument& argument = launch.arguments[position]; argument.space > Space::in_local)
      check(clSetKernelArgSVMPointer(kernel, position, shared + argument.offset), "clSetKernelArgSVMPointer");
  enqueue(kernel, launch);
  copy(memory.data(), shared);
  clSVMFree(context_, shared);
  return memory;
}

void Device::enqueue(cl_kernel kernel, const Launch& launch) {
  const Range& range = launch.range;
  check(clEnqueueNDRangeKernel(queue_, kernel, range.dimensions, range.offset.data(), range.global.data(),
                               range.driver_picks_local ? nullptr : range.local.data(), 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
  check(clFinish(queue_), "clFinish");
}

}  // namespace claro::differential
