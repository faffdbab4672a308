// claro-assembler: turns PTX into machine code with the library that NVIDIA's driver has for that. In the host, that
// library would crash if it ran during `exit`, and would end the process when memory runs out.

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>

#include "abi/assembler_job.h"
#include "support/channel.h"

namespace claro {
namespace {

using Outcome = abi::AssemblerAnswer::Outcome;

struct Missing {};

class PtxCompiler {
 public:
  explicit PtxCompiler(const abi::AssemblerJob& job) : library_(dlopen(job.library.c_str(), RTLD_NOW)) {
    if (!library_ || !call("nvPTXCompilerCreate", &handle_, job.ptx.size(), job.ptx.c_str())) throw Missing();
  }

  abi::AssemblerAnswer compile(const abi::AssemblerJob& job) {
    const std::string option = "--gpu-name=" + job.gpu;
    const char* options[] = {option.c_str(), "--opt-level=0"};
    if (call("nvPTXCompilerCompile", handle_, job.optimizes ? 1 : 2, options))
      return {Outcome::assembled, fetch("nvPTXCompilerGetCompiledProgram")};
    return {Outcome::refused, fetch("nvPTXCompilerGetErrorLog")};
  }

 private:
  template <class... Arguments>
  bool call(const std::string& name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name.c_str()));
    if (!function) throw Missing();
    return function(arguments...) == 0;
  }

  Bytes fetch(const std::string& name) {
    size_t size = 0;
    call(name + "Size", handle_, &size);
    Bytes bytes(size + 1, '\0');  // a log's size leaves out its terminator
    call(name, handle_, bytes.data());
    bytes.pop_back();
    return bytes;
  }

  void* library_;
  void* handle_ = nullptr;
};

abi::AssemblerAnswer answer(const abi::AssemblerJob& job) {
  try {
    return PtxCompiler(job).compile(job);
  } catch (const Missing&) {
    return {Outcome::no_assembler};
  }
}

}  // namespace
}  // namespace claro

int main() {
  using namespace claro;
  const auto job = decode<abi::AssemblerJob>(receive_message(STDIN_FILENO).value_or(""));
  if (!job) return EXIT_FAILURE;
  // While it works, SIGIO ends it if the driver hangs up.
  fcntl(STDIN_FILENO, F_SETOWN, getpid());
  fcntl(STDIN_FILENO, F_SETFL, O_ASYNC);
  if (pollfd driver{STDIN_FILENO, 0, 0}; poll(&driver, 1, 0) > 0) return EXIT_FAILURE;
  const Bytes reply = encode(answer(*job));
  fcntl(STDIN_FILENO, F_SETFL, 0);
  _exit(send_message(STDIN_FILENO, reply) ? EXIT_SUCCESS : EXIT_FAILURE);
}
