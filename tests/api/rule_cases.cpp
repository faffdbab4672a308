#include "api/rule_cases.h"

#include "common/extensions.h"

namespace claro::test {
namespace {

constexpr std::string_view kSource = R"(
  kernel void plain(global int* out, int value, local int* spare) { out[get_global_id(0)] = value; }
  kernel __attribute__((reqd_work_group_size(8, 1, 1))) void fixed() {}
  kernel void hungry(global int* data) {
    int table[1 << 18];
    table[data[0]] = 1;
    data[1] = table[data[2]];
  })";

template <class Wanted>
Wanted mistyped(void* handle) {
  return static_cast<Wanted>(handle);
}

/// Of a clCreate* call that is expected to fail.
cl_int status_of(auto create, auto... arguments) {
  cl_int status = CL_SUCCESS;
  create(arguments..., &status);
  return status;
}

cl_int new_sub_buffer(cl_mem parent, cl_mem_flags flags, const cl_buffer_region& region) {
  return status_of(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

constexpr cl_image_format kBytes{CL_RGBA, CL_UNORM_INT8}, kFloats{CL_RGBA, CL_FLOAT};
constexpr cl_image_desc kSquare{CL_MEM_OBJECT_IMAGE2D, 4, 4};
constexpr size_t kCorner[] = {0, 0, 0}, kWhole[] = {4, 4, 1};

cl_int new_image(const Scene& s, cl_image_format format, cl_image_desc shape) {
  return status_of(clCreateImage, s.context(), 0, &format, &shape, nullptr);
}

Owned<cl_mem> square_image(const Scene& s, cl_image_format format, cl_mem_flags flags = 0) {
  return Owned(clCreateImage(s.context(), flags, &format, &kSquare, nullptr, nullptr));
}

cl_int build(cl_program program, const char* options) {
  return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
}

cl_int compile(cl_program program, const char* options) {
  return clCompileProgram(program, 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr);
}

cl_int launch_children(Scene& s, size_t count, cl_int group_size) {
  s.run(s.kernel("kernel void k(int n) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(n, n), ^{}); }", "k",
                 "-cl-std=CL2.0"),
        {{count}}, group_size);
  return CL_SUCCESS;
}

/// The status of `use`, which gets 256 bytes of SVM.
cl_int with_svm(const Scene& s, const auto& use) {
  auto* shared = static_cast<char*>(clSVMAlloc(s.context(), CL_MEM_READ_WRITE, 256, 0));
  const cl_int status = use(shared);
  clSVMFree(s.context(), shared);
  return status;
}

cl_int new_image_of(const Scene& s, cl_mem source, cl_mem_flags flags, size_t width) {
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, width};
  shape.buffer = source;
  return status_of(clCreateImage, s.context(), flags, &kBytes, &shape, nullptr);
}

/// A call, and its arguments before the wait list.
#define COMMAND(rule, call, ...) \
  {rule, [](Scene& s) { return call(s.queue(), __VA_ARGS__, 0, nullptr, nullptr); }, Needs::nothing, #call}
/// The same with `shared`, which is SVM.
#define SVM_COMMAND(rule, call, ...)                                                                      \
  {rule,                                                                                                  \
   [](Scene& s) {                                                                                         \
     return with_svm(s, [&](char* shared) { return call(s.queue(), __VA_ARGS__, 0, nullptr, nullptr); }); \
   },                                                                                                     \
   Needs::nothing, #call}

/// The module has one specialization constant, a Boolean with the id 7.
cl_int specialize(const Scene& s, cl_uint id, size_t size) {
  // clang-format off
  constexpr uint32_t kModule[] = {0x07230203, 0x10000, 0, 3, 0,
                                  0x3000e, 2, 2,     // OpMemoryModel Physical64 OpenCL
                                  0x40047, 2, 1, 7,  // OpDecorate %2 SpecId 7
                                  0x20014, 1,        // %1 = OpTypeBool
                                  0x30030, 1, 2};    // %2 = OpSpecConstantTrue %1
  // clang-format on
  return clSetProgramSpecializationConstant(create(clCreateProgramWithIL, s.context(), kModule, sizeof kModule), id,
                                            size, s.host.data());
}

constexpr RuleCase kCases[] = {
    // The same rules in the rarer calls
    COMMAND("region-pitch", clEnqueueReadImage, square_image(s, kBytes), CL_TRUE, kCorner, kWhole, 4, 0, s.host.data()),
    COMMAND("region-pitch", clEnqueueWriteImage, square_image(s, kBytes), CL_TRUE, kCorner, kWhole, 0, 64, s.host.data()),
    COMMAND("copy-overlap", clEnqueueCopyBufferRect, s.data, s.data, kCorner, kCorner, kWhole, 0, 0, 0, 0),
    COMMAND("range-out-of-bounds", clEnqueueCopyImageToBuffer, square_image(s, kBytes), s.data, kCorner, kWhole, 1000),
    COMMAND("range-out-of-bounds", clEnqueueCopyBufferToImage, s.data, square_image(s, kBytes), 1000, kCorner, kWhole),
    COMMAND("range-out-of-bounds", clEnqueueWriteBufferRect, s.data, CL_TRUE, kCorner, kCorner, kWhole, 512, 0, 0, 0,
            s.host.data()),
    COMMAND("pointer-null", clEnqueueFillImage, square_image(s, kBytes), nullptr, kCorner, kWhole),
    COMMAND("memory-invalid", clEnqueueFillBuffer, square_image(s, kBytes), s.host.data(), 4, 0, 4),
    COMMAND("image-invalid", clEnqueueFillImage, s.data, s.host.data(), kCorner, kWhole),
    COMMAND("host-access-denied", clEnqueueWriteImage, square_image(s, kBytes, CL_MEM_HOST_READ_ONLY), CL_TRUE, kCorner,
            kWhole, 0, 0, s.host.data()),
    COMMAND("list-empty", clEnqueueMigrateMemObjects, 0, nullptr, 0),
    COMMAND("list-empty", clEnqueueSVMMigrateMem, 0, nullptr, nullptr, 0),
    COMMAND("list-mismatch", clEnqueueSVMFree, 1, nullptr, nullptr, nullptr),
    COMMAND("pointer-null", clEnqueueSVMUnmap, nullptr),
    SVM_COMMAND("fill-pattern", clEnqueueSVMMemFill, shared + 1, s.host.data(), 4, 16),
    SVM_COMMAND("svm-range", clEnqueueSVMMemcpy, CL_TRUE, shared + 1, s.host.data(), 256),
    SVM_COMMAND("copy-overlap", clEnqueueSVMMemcpy, CL_TRUE, shared, shared + 4, 8),
    SVM_COMMAND("flags-conflict", clEnqueueSVMMap, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, shared, 8),
    {"pointer-null",
     [](Scene& s) { return clEnqueueNativeKernel(s.queue(), nullptr, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr); },
     Needs::cpu, "clEnqueueNativeKernel"},
    {"pointer-null",
     [](Scene& s) {
       return status_of(clEnqueueMapImage, s.queue(), square_image(s, kBytes).get(), CL_TRUE, CL_MAP_READ, kCorner,
                        kWhole, nullptr, nullptr, 0, nullptr, nullptr);
     },
     Needs::nothing, "clEnqueueMapImage"},
    {"pointer-null", [](Scene& s) { return clEnqueueMarker(s.queue(), nullptr); }, Needs::nothing, "clEnqueueMarker"},
    {"pointer-null", [](Scene& s) { return clGetHostTimer(s.device(), nullptr); }, Needs::nothing, "clGetHostTimer"},
    {"pointer-null", [](Scene& s) { return clSetMemObjectDestructorCallback(s.data, nullptr, nullptr); }},
    {"image-descriptor", [](Scene& s) { return new_image_of(s, s.data, 0, 1024); }, Needs::nothing, "clCreateImage"},
    {"sub-buffer-flags",
     [](Scene& s) { return new_image_of(s, s.buffer_with(CL_MEM_READ_ONLY), CL_MEM_WRITE_ONLY, 4); }, Needs::nothing,
     "clCreateImage"},
    {"buffer-too-large",
     [](Scene& s) {
       return with_svm(s, [&](char* shared) { return status_of(clCreateBuffer, s.context(), CL_MEM_USE_HOST_PTR, 512, shared); });
     },
     Needs::nothing, "clCreateBuffer"},
    {"argument-value", [](Scene& s) { return clSetKernelArgSVMPointer(s.plain, 1, s.host.data()); }, Needs::nothing,
     "clSetKernelArgSVMPointer"},
    {"launch-item-limit",
     [](Scene& s) {
       alignas(size_t) const int global[4] = {32, 32}, local[4] = {8, 8};
       return clEnqueueNDRangeKernel(s.queue(), s.plain, 2, nullptr, reinterpret_cast<const size_t*>(global),
                                     reinterpret_cast<const size_t*>(local), 0, nullptr, nullptr);
     },
     Needs::nothing, "clEnqueueNDRangeKernel"},
    // Handles
    {"platform-invalid", [](Scene& s) { return clUnloadPlatformCompiler(mistyped<cl_platform_id>(s.device())); }},
    {"device-invalid",
     [](Scene& s) { return status_of(clCreateCommandQueueWithProperties, s.context(), nullptr, nullptr); }},
    {"context-invalid", [](Scene& s) { return clRetainContext(mistyped<cl_context>(s.queue())); }},
    {"queue-invalid", [](Scene& s) { return clFinish(mistyped<cl_command_queue>(s.context())); }},
    {"memory-invalid", [](Scene& s) { return s.read_into_host(nullptr, 0, 4); }},
    {"image-invalid", [](Scene& s) { return clGetImageInfo(s.data, CL_IMAGE_WIDTH, 0, nullptr, nullptr); }},
    {"pipe-invalid", [](Scene& s) { return clGetPipeInfo(s.data, CL_PIPE_PACKET_SIZE, 0, nullptr, nullptr); }},
    {"sampler-invalid", [](Scene& s) { return clRetainSampler(mistyped<cl_sampler>(s.queue())); }},
    {"program-invalid", [](Scene& s) { return clRetainProgram(mistyped<cl_program>(s.plain.get())); }},
    {"kernel-invalid", [](Scene& s) { return s.enqueue(nullptr, {{1}}); }},
    {"event-invalid", [](Scene& s) { return clRetainEvent(mistyped<cl_event>(s.queue())); }},
    {"context-mismatch", [](Scene& s) { return s.read_into_host(Session().buffer<cl_int>(4), 0, 4); }},
    // Parameters of any call
    {"pointer-null",
     [](Scene& s) { return clEnqueueReadBuffer(s.queue(), s.data, CL_TRUE, 0, 4, nullptr, 0, nullptr, nullptr); }},
    {"list-empty", [](Scene& s) { return status_of(clCreateProgramWithSource, s.context(), 0, nullptr, nullptr); }},
    {"list-mismatch", [](Scene& s) { return clBuildProgram(s.program(""), 1, nullptr, "", nullptr, nullptr); }},
    {"output-too-small",
     [](Scene& s) {
       cl_kernel one = nullptr;
       return clCreateKernelsInProgram(s.built, 1, &one, nullptr);
     }},
    {"output-missing", [](Scene& s) { return clGetDeviceIDs(s.platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, nullptr); }},
    {"callback-data-alone", [](Scene& s) { return clBuildProgram(s.program(""), 0, nullptr, "", nullptr, &s); }},
    {"flags-unknown", [](Scene& s) { return s.new_buffer(1 << 20, 4); }},
    {"flags-conflict", [](Scene& s) { return s.new_buffer(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4); }},
    {"query-unknown", [](Scene& s) { return clGetMemObjectInfo(s.data, CL_DEVICE_NAME, 0, nullptr, nullptr); }},
    {"query-too-small", [](Scene& s) { return clGetMemObjectInfo(s.data, CL_MEM_SIZE, 4, s.host.data(), nullptr); }},
    {"feature-absent",
     [](Scene& s) { return clSetProgramReleaseCallback(s.built, [](cl_program, void*) {}, nullptr); }},
    // Images and samplers
    {"image-format-invalid", [](Scene& s) { return new_image(s, {CL_RGB, CL_FLOAT}, kSquare); }},
    {"image-format-unsupported", [](Scene& s) { return new_image(s, {CL_RGBx, CL_UNORM_SHORT_555}, kSquare); }},
    {"image-descriptor", [](Scene& s) { return new_image(s, kBytes, {CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 16}); }},
    {"image-size", [](Scene& s) { return new_image(s, kBytes, {CL_MEM_OBJECT_IMAGE2D, 1 << 24, 1}); }},
    {"image-region",
     [](Scene& s) {
       const size_t in_bytes[] = {16, 4, 1};
       return clEnqueueReadImage(s.queue(), square_image(s, kBytes), CL_TRUE, kCorner, in_bytes, 0, 0, s.host.data(), 0,
                                 nullptr, nullptr);
     }},
    {"image-formats-differ",
     [](Scene& s) {
       return clEnqueueCopyImage(s.queue(), square_image(s, kBytes), square_image(s, kFloats), kCorner, kCorner, kWhole,
                                 0, nullptr, nullptr);
     }},
    {"sampler-property",
     [](Scene& s) { return status_of(clCreateSampler, s.context(), CL_FALSE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST); }},
    {"argument-not-sampler",
     [](Scene& s) { return clSetKernelArg(s.image_kernel(), 1, sizeof(cl_sampler), s.host.data()); }},
    {"argument-not-sampler", [](Scene& s) { return clSetKernelArg(s.image_kernel(), 1, sizeof(cl_sampler), nullptr); }},
    {"argument-image-access",
     [](Scene& s) {
       const auto image = square_image(s, kBytes, CL_MEM_WRITE_ONLY);
       cl_mem handle = image;
       return clSetKernelArg(s.image_kernel(), 0, sizeof(cl_mem), &handle);
     }},
    // Pipes, shared virtual memory and sub-groups
    {"pipe-size", [](Scene& s) { return status_of(clCreatePipe, s.context(), 0, 0, 4, nullptr); }},
    {"pipe-options", [](Scene& s) { return status_of(clCreatePipe, s.context(), CL_MEM_READ_ONLY, 4, 4, nullptr); }},
    {"svm-allocation", [](Scene& s) { return clSVMAlloc(s.context(), 0, 64, 3) ? CL_INVALID_VALUE : CL_SUCCESS; }},
    {"svm-range",
     [](Scene& s) {
       void* shared = clSVMAlloc(s.context(), CL_MEM_READ_WRITE, 64, 0);
       const cl_int status = clEnqueueSVMMap(s.queue(), CL_TRUE, CL_MAP_READ, shared, 65, 0, nullptr, nullptr);
       clSVMFree(s.context(), shared);
       return status;
     },
     Needs::nothing, "clEnqueueSVMMap"},
    {"svm-allocation",
     [](Scene& s) {
       clSVMFree(s.context(), s.host.data());
       return CL_SUCCESS;
     },
     Needs::nothing, "clSVMFree"},
    {"usm-alignment", [](Scene& s) { return status_of(FETCHED(clHostMemAllocINTEL), s.context(), nullptr, 4, 3); }, Needs::claro},
    {"usm-not-allocated", [](Scene& s) { return FETCHED(clMemFreeINTEL)(s.context(), s.host.data()); }, Needs::claro},
    {"property-invalid",
     [](Scene& s) {
       const cl_mem_properties_intel flags[] = {CL_MEM_FLAGS, 0, 0};
       return status_of(FETCHED(clHostMemAllocINTEL), s.context(), flags, 4, 0);
     }, Needs::claro},
    {"svm-range",
     [](Scene& s) {
       void* start = FETCHED(clDeviceMemAllocINTEL)(s.context(), s.device(), nullptr, 4, 0, nullptr);
       const cl_int status = FETCHED(clEnqueueMemcpyINTEL)(s.queue(), CL_TRUE, start, s.host.data(), 5, 0, nullptr, nullptr);
       check(FETCHED(clMemFreeINTEL)(s.context(), start));
       return status;
     }, Needs::claro},
    {"query-too-small",
     [](Scene& s) { return FETCHED(clGetMemAllocInfoINTEL)(s.context(), &s, CL_MEM_ALLOC_SIZE_INTEL, 4, s.host.data(), nullptr); },
     Needs::claro},
    {"execution-info",
     [](Scene& s) { return clSetKernelExecInfo(s.plain, CL_KERNEL_EXEC_INFO_SVM_PTRS, 3, s.host.data()); }},
    {"sub-group-input",
     [](Scene& s) {
       return clGetKernelSubGroupInfo(s.plain, s.device(), CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0, nullptr,
                                      sizeof(size_t), s.host.data(), nullptr);
     }},
    // Devices, contexts and queues
    {"device-type-invalid",
     [](Scene& s) {
       cl_uint count = 0;
       return clGetDeviceIDs(s.platform(), 0, 0, nullptr, &count);
     }},
    {"device-not-found",
     [](Scene& s) {
       cl_uint count = 0;
       return clGetDeviceIDs(s.platform(), CL_DEVICE_TYPE_CUSTOM, 0, nullptr, &count);
     }},
    {"device-not-divisible",
     [](Scene& s) {
       const cl_device_partition_property by_cache[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                                        CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, 0};
       return clCreateSubDevices(s.device(), by_cache, 0, nullptr, nullptr);
     }},
    {"partition-count",
     [](Scene& s) {
       const cl_device_partition_property too_many[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1 << 20, 0, 0};
       cl_uint count = 0;
       return clCreateSubDevices(s.device(), too_many, 0, nullptr, &count);
     }},
    {"partition-too-coarse",
     [](Scene& s) {
       const cl_device_partition_property too_large[] = {
           CL_DEVICE_PARTITION_EQUALLY, info<cl_uint>(clGetDeviceInfo, s.device(), CL_DEVICE_MAX_COMPUTE_UNITS), 0};
       cl_uint count = 0;
       return clCreateSubDevices(s.device(), too_large, 0, nullptr, &count);
     },
     Needs::cpu},
    {"property-invalid",
     [](Scene& s) {
       const cl_mem_properties unknown[] = {1, 1, 0};
       return status_of(clCreateBufferWithProperties, s.context(), unknown, 0, 4, nullptr);
     }},
    {"queue-property-invalid", [](Scene& s) { return s.new_queue(CL_QUEUE_ON_DEVICE_DEFAULT); }},
    {"queue-property-unsupported",
     [](Scene& s) {
       return status_of(clCreateCommandQueue, s.context(), s.device(),
                        CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
     }},
    {"queue-not-on-device",
     [](Scene& s) { return clGetCommandQueueInfo(s.queue(), CL_QUEUE_SIZE, 0, nullptr, nullptr); }},
    // Device-side enqueue
    {"queue-not-on-host", [](Scene& s) { return clFinish(s.device_queue(0)); }, Needs::device_queues},
    {"device-queue-size",
     [](Scene& s) {
       const cl_queue_properties large[] = {
           CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_SIZE, 1 << 30, 0};
       return status_of(clCreateCommandQueueWithProperties, s.context(), s.device(), large);
     },
     Needs::device_queues},
    {"argument-not-device-queue",
     [](Scene& s) {
       cl_command_queue host = s.queue();
       return clSetKernelArg(s.kernel("kernel void k(queue_t q) {}", "k", "-cl-std=CL2.0"), 0, sizeof(cl_command_queue),
                             &host);
     },
     Needs::device_queues},
    {"default-queue-missing", [](Scene& s) { return launch_children(s, 1, 1); }, Needs::device_queues},
    {"device-queue-full",
     [](Scene& s) {
       const auto tiny = s.device_queue(CL_QUEUE_ON_DEVICE_DEFAULT, 64);
       return launch_children(s, 1000, 1);
     },
     Needs::device_queues},
    {"child-launch-invalid",
     [](Scene& s) {
       const auto children = s.device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
       return launch_children(s, 1, 1 << 20);
     },
     Needs::device_queues},
    // Buffers
    {"buffer-empty", [](Scene& s) { return s.new_buffer(0, 0); }},
    {"buffer-too-large", [](Scene& s) { return s.new_buffer(0, SIZE_MAX); }},
    {"buffer-host-pointer", [](Scene& s) { return s.new_buffer(CL_MEM_COPY_HOST_PTR, 4); }},
    {"buffer-without-address",
     [](Scene& s) { return clGetMemObjectInfo(s.data, CL_MEM_DEVICE_ADDRESS_EXT, 8, s.host.data(), nullptr); },
     Needs::claro},
    {"sub-buffer-nested",
     [](Scene& s) {
       const cl_buffer_region region{0, 8};
       const Owned<cl_mem> part(clCreateSubBuffer(s.data, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
       return new_sub_buffer(part, 0, region);
     }},
    {"sub-buffer-type", [](Scene& s) { return status_of(clCreateSubBuffer, s.data.get(), 0, 0, s.host.data()); }},
    {"sub-buffer-flags",
     [](Scene& s) { return new_sub_buffer(s.buffer_with(CL_MEM_READ_ONLY), CL_MEM_READ_WRITE, {0, 4}); }},
    {"sub-buffer-misaligned", [](Scene& s) { return new_sub_buffer(s.data, 0, {4, 4}); }},
    {"range-out-of-bounds", [](Scene& s) { return s.read_into_host(s.data, 1020, 8); }},
    {"range-out-of-bounds", [](Scene& s) { return s.read_into_host(s.data, SIZE_MAX, 2); }},
    {"region-empty", [](Scene& s) { return s.copy_rows({4, 0, 1}, 0, 0); }},
    {"region-pitch", [](Scene& s) { return s.copy_rows({8, 2, 1}, 4, 4); }},
    {"host-access-denied", [](Scene& s) { return s.read_into_host(s.buffer_with(CL_MEM_HOST_NO_ACCESS), 0, 4); }},
    {"copy-pitches-differ", [](Scene& s) { return s.copy_rows({4, 2, 1}, 8, 16); }},
    {"copy-overlap",
     [](Scene& s) { return clEnqueueCopyBuffer(s.queue(), s.data, s.data, 0, 7, 8, 0, nullptr, nullptr); }},
    {"fill-pattern",
     [](Scene& s) { return clEnqueueFillBuffer(s.queue(), s.data, s.host.data(), 3, 0, 6, 0, nullptr, nullptr); }},
    {"unmap-not-mapped",
     [](Scene& s) { return clEnqueueUnmapMemObject(s.queue(), s.data, s.host.data(), 0, nullptr, nullptr); }},
    {"image-type-unknown",
     [](Scene& s) { return clGetSupportedImageFormats(s.context(), 0, CL_MEM_OBJECT_BUFFER, 0, nullptr, nullptr); }},
    // Programs
    {"binary-invalid",
     [](Scene& s) {
       cl_device_id device = s.device();
       const size_t length = s.host.size();
       const auto* bytes = reinterpret_cast<const unsigned char*>(s.host.data());
       return status_of(clCreateProgramWithBinary, s.context(), 1, &device, &length, &bytes, nullptr);
     }},
    {"il-invalid", [](Scene& s) { return status_of(clCreateProgramWithIL, s.context(), s.host.data(), 4); },
     Needs::nothing, "clCreateProgramWithIL"},
    {"program-without-il", [](Scene& s) { return clSetProgramSpecializationConstant(s.built, 7, 1, s.host.data()); },
     Needs::claro},
    {"specialization-id", [](Scene& s) { return specialize(s, 8, 1); }, Needs::claro},
    {"specialization-size", [](Scene& s) { return specialize(s, 7, 4); }, Needs::claro},
    {"built-in-kernel-unknown",
     [](Scene& s) {
       cl_device_id device = s.device();
       return status_of(clCreateProgramWithBuiltInKernels, s.context(), 1, &device, "none");
     }},
    {"program-has-kernels", [](Scene& s) { return build(s.built, ""); }},
    {"program-without-source",
     [](Scene& s) {
       const Program object = s.program("kernel void k() {}");
       check(compile(object, ""));
       return build(s.link(object, "").first, "");
     }},
    {"build-options", [](Scene& s) { return build(s.program(""), "-no-such-option"); }},
    {"compile-options", [](Scene& s) { return compile(s.program(""), "-no-such-option"); }},
    {"link-options",
     [](Scene& s) {
       const Program object = s.program("kernel void k() {}");
       check(compile(object, ""));
       return s.link(object, "-no-such-option").second;
     }},
    {"build-failed", [](Scene& s) { return build(s.program("mistake"), ""); }},
    {"compile-failed", [](Scene& s) { return compile(s.program("mistake"), ""); }},
    {"link-failed",
     [](Scene& s) {
       const Program object = s.program("void missing(void); kernel void k() { missing(); }");
       check(compile(object, ""));
       return s.link(object, "").second;
     }},
    {"link-input-not-compiled", [](Scene& s) { return s.link(s.built, "").second; }},
    {"program-not-built", [](Scene& s) { return status_of(clCreateKernel, s.program("").get(), "k"); }},
    {"variable-unknown",
     [](Scene& s) {
       void* pointer = nullptr;
       return FETCHED(clGetDeviceGlobalVariablePointerINTEL)(s.device(), s.built, "absent", nullptr, &pointer);
     },
     Needs::claro},
    // Kernels and launches
    {"kernel-name-unknown", [](Scene& s) { return status_of(clCreateKernel, s.built.get(), "plane"); }},
    {"argument-index", [](Scene& s) { return clSetKernelArg(s.plain, 3, 4, s.host.data()); }},
    {"argument-size", [](Scene& s) { return clSetKernelArg(s.plain, 1, 8, s.host.data()); }},
    {"argument-value", [](Scene& s) { return clSetKernelArg(s.plain, 2, 4, s.host.data()); }},
    {"argument-not-memory",
     [](Scene& s) {
       const cl_ulong number = 42;
       return clSetKernelArg(s.plain, 0, sizeof number, &number);
     }},
    {"launch-argument-unset", [](Scene& s) { return s.enqueue(s.kernel_named("plain"), {{1}}); }},
    {"launch-argument-released",
     [](Scene& s) {
       s.data.reset();
       return s.enqueue(s.plain, {{1}});
     }},
    {"launch-dimensions", [](Scene& s) { return s.enqueue(s.plain, {{1, 1, 1, 1}}); }},
    {"launch-too-large", [](Scene& s) { return s.enqueue(s.plain, {{size_t{1} << 32, size_t{1} << 32}}); }},
    {"launch-offset-overflow", [](Scene& s) { return s.enqueue(s.plain, {{8}, {}, {SIZE_MAX - 4}}); }},
    {"launch-local-zero", [](Scene& s) { return s.enqueue(s.plain, {{8, 1}, {8, 0}}); }},
    {"launch-required-size", [](Scene& s) { return s.enqueue(s.kernel_named("fixed"), {{64}, {16}}); }},
    {"launch-item-limit", [](Scene& s) { return s.enqueue(s.plain, {{1 << 20}, {1 << 20}}); }},
    {"launch-device-group-limit", [](Scene& s) { return s.enqueue(s.plain, {{512, 512}, {512, 512}}); }},
    {"launch-kernel-group-limit",
     [](Scene& s) {
       const Kernel hungry = s.kernel_named("hungry");
       set_arguments(hungry, s.data);
       const size_t over =
           2 * info<size_t>(clGetKernelWorkGroupInfo, hungry.get(), s.device(), CL_KERNEL_WORK_GROUP_SIZE);
       return s.enqueue(hungry, {{over}, {over}});
     },
     Needs::cpu},
    {"launch-not-divisible", [](Scene& s) { return s.enqueue(s.plain, {{1000}, {64}}); }},
    {"range-empty",
     [](Scene& s) {
       size_t size = 0;
       return FETCHED(clGetKernelSuggestedLocalWorkSizeKHR)(s.queue(), s.plain, 1, nullptr, &size, &size);
     },
     Needs::claro},
    {"native-kernel-place",
     [](Scene& s) {
       cl_mem data = s.data;
       const void* place = &s.host[1];
       return clEnqueueNativeKernel(s.queue(), [](void*) {}, s.host.data(), 8, 1, &data, &place, 0, nullptr, nullptr);
     },
     Needs::cpu, "clEnqueueNativeKernel"},
    {"launch-local-memory",
     [](Scene& s) {
       set_argument(s.plain, 2, Local{SIZE_MAX});
       return s.enqueue(s.plain, {{1}});
     }},
    // Command buffers
    {"command-buffer-invalid", [](Scene& s) { return FETCHED(clFinalizeCommandBufferKHR)(mistyped<cl_command_buffer_khr>(s.queue())); }, Needs::claro},
    {"command-buffer-queue-count",
     [](Scene& s) {
       const cl_command_queue two[] = {s.queue(), s.queue()};
       return status_of(FETCHED(clCreateCommandBufferKHR), 2, two, nullptr);
     }, Needs::claro},
    {"command-buffer-property",
     [](Scene& s) {
       cl_command_queue queue = s.queue();
       const cl_properties is_mutable[] = {CL_COMMAND_BUFFER_FLAGS_KHR, 2, 0};
       return status_of(FETCHED(clCreateCommandBufferKHR), 1, &queue, is_mutable);
     }, Needs::claro},
    {"command-buffer-state", [](Scene& s) { return CommandBuffer(s.queue()).enqueue(); }, Needs::claro},
    {"command-buffer-state",
     [](Scene& s) {
       const CommandBuffer commands(s.queue());
       check(commands.finalize());
       return commands.record(FETCHED(clCommandBarrierWithWaitListKHR));
     }, Needs::claro},
    {"command-buffer-device",
     [](Scene& s) {
       cl_device_id cpu = nullptr, part = nullptr;
       check(clGetDeviceIDs(s.platform(), CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr));
       const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
       check(clCreateSubDevices(cpu, one, 1, &part, nullptr));
       const Owned owner(part);
       const auto context = create(clCreateContext, nullptr, 1, &part, nullptr, nullptr);
       return CommandBuffer(s.queue()).enqueue(create(clCreateCommandQueue, context.get(), part, 0));
     }, Needs::claro},
    {"context-mismatch", [](Scene& s) { return CommandBuffer(s.queue()).enqueue(Session().queue()); }, Needs::claro},
    {"command-queue-named",
     [](Scene& s) {
       return FETCHED(clCommandBarrierWithWaitListKHR)(CommandBuffer(s.queue()), s.queue(), nullptr, 0, nullptr, nullptr, nullptr);
     }, Needs::claro},
    {"command-not-mutable",
     [](Scene& s) {
       cl_mutable_command_khr command = nullptr;
       return FETCHED(clCommandBarrierWithWaitListKHR)(CommandBuffer(s.queue()), nullptr, nullptr, 0, nullptr, nullptr, &command);
     }, Needs::claro},
    {"sync-point-invalid",
     [](Scene& s) {
       const cl_sync_point_khr unknown = 1;
       return FETCHED(clCommandBarrierWithWaitListKHR)(CommandBuffer(s.queue()), nullptr, nullptr, 1, &unknown, nullptr, nullptr);
     }, Needs::claro},
    {"range-out-of-bounds",
     [](Scene& s) {
       const CommandBuffer holds_its_queue(s.make_queue(0));
       return holds_its_queue.record(FETCHED(clCommandFillBufferKHR), s.data.get(), s.host.data(), 4, 4, 1024);
     }, Needs::claro},
    // Events
    {"wait-list-invalid", [](Scene& s) { return clEnqueueMarkerWithWaitList(s.queue(), 1, nullptr, nullptr); }},
    {"wait-list-invalid",
     [](Scene& s) {
       cl_event none = nullptr;
       return clEnqueueMarkerWithWaitList(s.queue(), 1, &none, nullptr);
     }},
    {"wait-event-failed",
     [](Scene& s) {
       const Event gate = s.user_event();
       check(clSetUserEventStatus(gate, -1));
       cl_event failed = gate;
       return clEnqueueReadBuffer(s.queue(), s.data, CL_TRUE, 0, 4, s.host.data(), 1, &failed, nullptr);
     }},
    {"event-not-user", [](Scene& s) { return clSetUserEventStatus(s.marker(), CL_COMPLETE); }},
    {"event-status-invalid", [](Scene& s) { return clSetUserEventStatus(s.user_event(), CL_RUNNING); }},
    {"event-status-repeated",
     [](Scene& s) {
       const Event gate = s.user_event();
       check(clSetUserEventStatus(gate, CL_COMPLETE));
       return clSetUserEventStatus(gate, CL_COMPLETE);
     }},
    {"profiling-unavailable",
     [](Scene& s) { return clGetEventProfilingInfo(s.marker(), CL_PROFILING_COMMAND_END, 8, s.host.data(), nullptr); }},
};

}  // namespace

std::span<const RuleCase> rule_cases() { return kCases; }

Scene::Scene() : built(build(kSource)), data(buffer<cl_int>(256)), plain(kernel_named("plain")) {
  set_arguments(plain, data, 1, Local{4});
}

Owned<cl_mem> Scene::buffer_with(cl_mem_flags flags) const {
  return Owned(clCreateBuffer(context(), flags, 1024, nullptr, nullptr));
}

Event Scene::marker() const {
  cl_event event = nullptr;
  check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &event));
  return Event(event);
}

std::pair<Program, cl_int> Scene::link(cl_program input, const char* options) const {
  cl_int status = CL_SUCCESS;
  Program linked(clLinkProgram(context(), 0, nullptr, options, 1, &input, nullptr, nullptr, &status));
  return {std::move(linked), status};
}

cl_int Scene::new_buffer(cl_mem_flags flags, size_t size) const {
  return status_of(clCreateBuffer, context(), flags, size, nullptr);
}

cl_int Scene::new_queue(cl_command_queue_properties flags) const {
  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
  return status_of(clCreateCommandQueueWithProperties, context(), device(), properties);
}

cl_int Scene::read_into_host(cl_mem source, size_t offset, size_t size) {
  return clEnqueueReadBuffer(queue(), source, CL_TRUE, offset, size, host.data(), 0, nullptr, nullptr);
}

cl_int Scene::copy_rows(const std::array<size_t, 3>& region, size_t from_pitch, size_t to_pitch) const {
  const size_t from[] = {0, 0, 0}, to[] = {512, 0, 0};
  return clEnqueueCopyBufferRect(queue(), data, data, from, to, region.data(), from_pitch, 0, to_pitch, 0, 0, nullptr,
                                 nullptr);
}

}  // namespace claro::test
