// An OpenCL driver that misbehaves as shipped drivers have, so that the tools can be tested without that hardware.
// It is a real driver (QUIRK_BASE, or else PoCL) with some entries of its dispatch table replaced, so the same driver
// cannot also be loaded plain. Its platform is "Quirk". QUIRK holds any of these words:
//
//   gpu            calls its device a GPU
//   item-sizes     reports 1024 per dimension and 256 per group, and enforces 256
//   kernel-limit   reports 1024 for the device and 128 for each kernel, and enforces 128
//   false-limit    reports 1024 for both, and enforces 128
//   amd-queries    poses as an RX 580, and fails most of AMD's queries and one kernel query
//   crash-on-load  aborts when the loader asks for its platforms
//   hang-on-load   hangs there
//   no-devices     has a platform and no device
//   odd-name       puts quotes, control characters and bytes that are not UTF-8 in its device's name
//   query-crash    aborts when asked for the device's profile
//   launch-crash   aborts on a group of more than 512
//   shallow-z      enforces 64 in the third dimension
//   short-local    enforces 16 KiB of local memory
//   false-feature  advertises half precision, which does not compile
//   big-buffers    allows one buffer to be larger than its memory
//   spoil-once     writes a wrong number to element 41 of the first argument, after the 617th launch of a process
//   spoil-each     does so after every launch

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

constexpr size_t kClaimedLimit = 1024;
constexpr cl_device_info kFirstAmdQuery = 0x4030, kLastAmdQuery = 0x405F;

cl_icd_dispatch real;
cl_platform_id platform;
cl_mem first_argument;

bool quirk(const char* word) {
  const char* words = std::getenv("QUIRK");
  return words && std::strstr(words, word);
}

struct Reply {
  size_t room;
  void* out;
  size_t* written;

  template <class T>
  cl_int operator()(const T& value) const {
    if (out && room < sizeof value) return CL_INVALID_VALUE;
    if (out) std::memcpy(out, &value, sizeof value);
    if (written) *written = sizeof value;
    return CL_SUCCESS;
  }
};

size_t device_limit() { return quirk("item-sizes") ? 256 : kClaimedLimit; }
size_t kernel_limit() { return quirk("kernel-limit") ? 128 : device_limit(); }
size_t enforced_limit() { return quirk("false-limit") ? 128 : kernel_limit(); }

cl_int platform_info(cl_platform_id id, cl_platform_info name, size_t room, void* out, size_t* written) {
  if (name == CL_PLATFORM_NAME) return Reply{room, out, written}("Quirk");
  return real.clGetPlatformInfo(id, name, room, out, written);
}

cl_int device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id* out, cl_uint* count) {
  if (quirk("no-devices")) return CL_DEVICE_NOT_FOUND;
  if (quirk("gpu") && type == CL_DEVICE_TYPE_CPU) return CL_DEVICE_NOT_FOUND;
  if (quirk("gpu") && type == CL_DEVICE_TYPE_GPU) type = CL_DEVICE_TYPE_CPU;
  return real.clGetDeviceIDs(id, type, room, out, count);
}

cl_int device_info(cl_device_id id, cl_device_info name, size_t room, void* out, size_t* written) {
  const Reply reply{room, out, written};
  if (name == CL_DEVICE_TYPE && quirk("gpu")) return reply(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES) return reply(std::array{kClaimedLimit, kClaimedLimit, kClaimedLimit});
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) return reply(device_limit());
  if (name == CL_DEVICE_NAME && quirk("odd-name")) return reply("a \"b\"\\\n\x1b[2J\xff");
  if (name == CL_DEVICE_PROFILE && quirk("query-crash")) std::abort();
  if (name == CL_DEVICE_EXTENSIONS && quirk("false-feature")) return reply("cl_khr_fp64 cl_khr_fp16");
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && quirk("big-buffers")) return reply(cl_ulong{1} << 60);
  if (quirk("amd-queries")) {
    if (name == CL_DEVICE_NAME) return reply("Ellesmere");
    if (name == CL_DEVICE_VENDOR) return reply("Advanced Micro Devices, Inc.");
    if (name == CL_DEVICE_VENDOR_ID) return reply(cl_uint{0x1002});
    if (name == CL_DEVICE_EXTENSIONS) return reply("cl_khr_fp64 cl_amd_device_attribute_query");
    if (name == CL_DEVICE_GFXIP_MAJOR_AMD) return reply(cl_uint{8});
    if (name >= kFirstAmdQuery && name <= kLastAmdQuery) return CL_INVALID_VALUE;
  }
  return real.clGetDeviceInfo(id, name, room, out, written);
}

cl_int group_info(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info name, size_t room, void* out,
                  size_t* written) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE) return Reply{room, out, written}(kernel_limit());
  if (name == CL_KERNEL_PRIVATE_MEM_SIZE && quirk("amd-queries")) return CL_INVALID_VALUE;
  return real.clGetKernelWorkGroupInfo(kernel, id, name, room, out, written);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  size_t items = 1;
  for (cl_uint axis = 0; local && axis < dimensions && axis < 3; ++axis) items *= local[axis];
  if (items > 512 && quirk("launch-crash")) std::abort();
  if (local && dimensions == 3 && local[2] > 64 && quirk("shallow-z")) return CL_INVALID_WORK_ITEM_SIZE;
  if (items > enforced_limit()) return CL_INVALID_WORK_GROUP_SIZE;
  const cl_int status =
      real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
  static int launches = 0;
  constexpr cl_float kWrong = 0.3F;
  if (quirk("spoil-each") || (quirk("spoil-once") && ++launches == 617))
    real.clEnqueueWriteBuffer(queue, first_argument, CL_TRUE, 41 * sizeof kWrong, sizeof kWrong, &kWrong, 0, nullptr,
                              nullptr);
  return status;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (!value && size > 16384 && quirk("short-local")) return CL_OUT_OF_RESOURCES;
  if (index == 0 && value && size == sizeof(cl_mem)) std::memcpy(&first_argument, value, size);
  return real.clSetKernelArg(kernel, index, size, value);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  std::array<char, 4096> source{};
  if (quirk("false-feature")) real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, source.size(), source.data(), nullptr);
  if (std::string_view(source.data()).find("half") != std::string_view::npos) options = "-Dhalf=no_such_type";
  return real.clBuildProgram(program, count, devices, options, notify, data);
}

void load() {
  const char* base = std::getenv("QUIRK_BASE");
  void* library = dlopen(base ? base : "libpocl.so.2", RTLD_NOW | RTLD_LOCAL);
  if (!library) return;
  const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  const auto platforms = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"));
  if (platforms(1, &platform, nullptr) != CL_SUCCESS) return;

  cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  const uintptr_t page = reinterpret_cast<uintptr_t>(table) & -static_cast<uintptr_t>(getpagesize());
  if (mprotect(reinterpret_cast<void*>(page), reinterpret_cast<uintptr_t>(table + 1) - page, PROT_READ | PROT_WRITE))
    std::abort();
  real = *table;
  table->clGetPlatformInfo = platform_info;
  table->clGetDeviceIDs = device_ids;
  table->clGetDeviceInfo = device_info;
  table->clGetKernelWorkGroupInfo = group_info;
  table->clBuildProgram = build;
  table->clSetKernelArg = set_argument;
  table->clEnqueueNDRangeKernel = launch;
}

cl_int platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
  if (quirk("crash-on-load")) std::abort();
  while (quirk("hang-on-load")) pause();
  if (!platform) load();
  if (count) *count = platform != nullptr;
  if (out && room) *out = platform;
  return platform ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(platform_info);
  return nullptr;
}
