#include "cli/trace/nvidia_registers.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <claro/selector.hpp>
#include <csignal>
#include <map>

#include "cli/lazy_loader.h"
#include "layer/entry_points.h"
#include "layer/trace_protocol.h"
#include "rules/ask.h"
#include "support/files.h"
#include "support/settings.h"
#include "support/text.h"
#include "trace/resources.h"

namespace claro::cli {
namespace {

constexpr const char* kLogSuffix = ".log";
constexpr unsigned kSecondsForEach = 120;

/// Its objects last as long as the process.
class Builder {
 public:
  /// Leaves the log beside the binary.
  void build(const NvidiaKernel& kernel) {
    const auto [device, context] = open_device(kernel.device);
    if (!context) return;
    const std::string options = read_file(kernel.binary + layer::kOptionsSuffix).value_or("") + " -cl-nv-verbose";
    const auto log_of = [&](cl_program program) {
      if (program) api_.clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
      return program ? rules::ask_text(api_.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG) : "";
    };
    // The binary is the very PTX that ran, while the source may include files that have changed.
    const std::string binary = read_file(kernel.binary).value_or("");
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const size_t size = binary.size();
    std::string log = log_of(api_.clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr));
    const std::string source = read_file(kernel.binary + layer::kSourceSuffix).value_or("");
    if (const char* text = source.c_str(); !source.empty() && !trace::read_nvidia_log(log, kernel.name).registers)
      log = log_of(api_.clCreateProgramWithSource(context, 1, &text, nullptr, nullptr));
    replace_file(kernel.binary + kLogSuffix, log);
  }

 private:
  std::pair<cl_device_id, cl_context> open_device(const std::string& name) {
    if (!opened_.contains(name))
      for (const DeviceFacts& facts : survey_devices(api_))
        if (facts.name == name && facts.platform_name != trace::kClaroPlatform && !opened_.contains(name))
          opened_[name] = {facts.device, api_.clCreateContext(nullptr, 1, &facts.device, nullptr, nullptr, nullptr)};
    return opened_[name];
  }

  cl_icd_dispatch api_ = layer::exports_of(open_loader());
  std::map<std::string, std::pair<cl_device_id, cl_context>> opened_;
};

[[noreturn]] void build_all(const std::vector<NvidiaKernel>& kernels) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  unsetenv(settings::kRunFolder.name);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const FileDescriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));  // the program has shown any warnings
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere.get(), output);
  try {
    alarm(kSecondsForEach);
    Builder builder;
    for (const NvidiaKernel& kernel : kernels) {
      alarm(kSecondsForEach);
      if (access((kernel.binary + kLogSuffix).c_str(), F_OK) != 0) builder.build(kernel);
    }
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

std::vector<trace::Resources> find_nvidia_registers(const std::vector<NvidiaKernel>& kernels) {
  if (kernels.empty()) return {};
  const pid_t builder = fork();
  if (builder == 0) build_all(kernels);
  if (builder > 0) waitpid(builder, nullptr, 0);

  std::vector<trace::Resources> found;
  for (const NvidiaKernel& kernel : kernels) {
    const std::optional<Bytes> log = read_file(kernel.binary + kLogSuffix);
    found.push_back(
        log ? trace::read_nvidia_log(*log, kernel.name)
            : trace::Resources{
                  .problem =
                      "the program could not be built again with -cl-nv-verbose, which gives the register count"});
    found.back().kernel = kernel.id;
  }
  return found;
}

}  // namespace claro::cli
