#include "differential/device.h"

#include <CL/cl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "differential/printer.h"
#include "support/channel.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::differential {
namespace {

/// On each side of every buffer; a multiple of any device's sub-buffer alignment.
constexpr size_t kGuardSize = 4096;
constexpr char kGuardByte = '\x5a';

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

std::string hex_lane(Type type, const std::string& bytes, size_t position) {
  std::string text = "0x";
  for (int i = type.lane_size(); i-- > 0;)
    for (const int shift : {4, 0}) text += "0123456789abcdef"[bytes[position + i] >> shift & 15];
  return text;
}

std::optional<std::string> difference(const ExpectedBuffer& expected, const std::string& guarded) {
  const Variable& buffer = *expected.buffer;
  const std::string actual = guarded.substr(kGuardSize, expected.bytes.size());
  for (size_t i = 0; i < guarded.size(); ++i) {
    const size_t at = i - kGuardSize;
    if (at >= actual.size()) {
      if (guarded[i] != kGuardByte) return cat("a stray write at byte ", static_cast<int64_t>(at), " of ", buffer.name);
    } else if (expected.specified[at] && actual[at] != expected.bytes[at]) {
      const size_t lane = at - at % buffer.type.lane_size();
      return cat(buffer.name, '[', at / buffer.type.size(), "] has ", hex_lane(buffer.type, actual, lane), " at byte ",
                 lane % buffer.type.size(), ", not ", hex_lane(buffer.type, expected.bytes, lane));
    }
  }
  return std::nullopt;
}

/// Lives until its process ends, so it releases nothing.
class Launch {
 public:
  Launch(const Program& program, bool opencl_2) {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "clGetDeviceIDs");
    cl_device_svm_capabilities svm = 0;
    clGetDeviceInfo(device_, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, nullptr);
    opencl_2_ = opencl_2 && (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    context_ = create("clCreateContext", clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    queue_ =
        create("clCreateCommandQueueWithProperties", clCreateCommandQueueWithProperties, context_, device_, nullptr);
    kernel_ = create("clCreateKernel", clCreateKernel, build(print(program)), program.kernel.name.c_str());
    for (cl_uint position = 0; const Variable* parameter : program.kernel.parameters) pass(position++, *parameter);
    const Range& range = program.range;
    check(clEnqueueNDRangeKernel(queue_, kernel_, range.dimensions, range.offset.data(), range.global.data(),
                                 range.driver_picks_local ? nullptr : range.local.data(), 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
    check(clFinish(queue_), "clFinish");
  }

  std::optional<std::string> compare(const std::vector<ExpectedBuffer>& expected) {
    for (size_t i = 0; i < expected.size(); ++i) {
      std::string bytes(expected[i].bytes.size() + 2 * kGuardSize, '\0');
      check(clEnqueueReadBuffer(queue_, guarded_[i], CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
      if (auto found = difference(expected[i], bytes)) return found;
    }
    return std::nullopt;
  }

 private:
  cl_program build(const std::string& source) {
    const char* text = source.c_str();
    cl_program program = create("clCreateProgramWithSource", clCreateProgramWithSource, context_, 1, &text, nullptr);
    if (clBuildProgram(program, 1, &device_, opencl_2_ ? "-w -cl-std=CL2.0" : "-w", nullptr, nullptr) == CL_SUCCESS)
      return program;
    size_t size = 0;
    clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::vector<char> log(size + 1);
    clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    throw std::runtime_error(cat("the build failed:\n", log.data()));
  }

  void pass(cl_uint position, const Variable& parameter) {
    const size_t size = parameter.size();
    if (parameter.space <= Space::in_local) {
      const void* value = parameter.space == Space::in_local ? nullptr : parameter.contents.data();
      return check(clSetKernelArg(kernel_, position, size, value), "clSetKernelArg");
    }
    const std::string guard(kGuardSize, kGuardByte);
    std::string bytes = guard + parameter.contents + guard;
    if (opencl_2_) {
      auto* shared = static_cast<char*>(clSVMAlloc(context_, CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes.size(), 0));
      if (!shared) throw std::runtime_error("clSVMAlloc failed");
      bytes.copy(shared, bytes.size());
      guarded_.push_back(create("clCreateBuffer", clCreateBuffer, context_, CL_MEM_USE_HOST_PTR, bytes.size(), shared));
      return check(clSetKernelArgSVMPointer(kernel_, position, shared + kGuardSize), "clSetKernelArgSVMPointer");
    }
    guarded_.push_back(
        create("clCreateBuffer", clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data()));
    const cl_buffer_region inside{kGuardSize, size};
    cl_mem buffer =
        create("clCreateSubBuffer", clCreateSubBuffer, guarded_.back(), 0, CL_BUFFER_CREATE_TYPE_REGION, &inside);
    check(clSetKernelArg(kernel_, position, sizeof(cl_mem), &buffer), "clSetKernelArg");
  }

  bool opencl_2_ = false;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_kernel kernel_ = nullptr;
  std::vector<cl_mem> guarded_;
};

std::optional<Failure> check_here(const TestCase& test, const RunOptions& options) {
  constexpr const char* kSetting = settings::kVectorWidth.name;
  options.width ? setenv(kSetting, cat(options.width).c_str(), 1) : unsetenv(kSetting);
  try {
    if (auto found = Launch(*test.program, options.opencl_2).compare(test.expected))
      return Failure{Failure::Cause::wrong_result, *found};
    return std::nullopt;
  } catch (const std::exception& error) {
    return Failure{Failure::Cause::error, error.what()};
  }
}

}  // namespace

std::optional<Failure> check_on_device(const TestCase& test, const RunOptions& options) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    send_message(sockets[1], encode(check_here(test, options)));
    _exit(0);
  }
  close(sockets[1]);
  const Deadline deadline = std::chrono::steady_clock::now() + options.time_limit;
  const std::optional<Bytes> answer = receive_message(sockets[0], deadline);
  close(sockets[0]);
  const bool late = !answer && std::chrono::steady_clock::now() >= deadline;
  if (late) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);

  if (answer) return decode<std::optional<Failure>>(*answer).value();
  if (late) return Failure{Failure::Cause::hang, cat("no result after ", options.time_limit.count(), " s")};
  return Failure{Failure::Cause::crash, WIFSIGNALED(status) ? cat("crashed: ", strsignal(WTERMSIG(status)))
                                                            : cat("exited with status ", WEXITSTATUS(status))};
}

}  // namespace claro::differential
