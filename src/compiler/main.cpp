#include <llvm/Support/CommandLine.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string_view>

#include "compiler/command_line.h"
#include "compiler/server.h"
#include "compiler/symbolize.h"

namespace {

/// The process is short-lived, so it takes memory from the system in large steps and never hands any back.
void tune_allocator() {
  mallopt(M_TOP_PAD, 8 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

/// These have no other switch.
void tune_llvm() {
  const auto set = [](llvm::StringRef name, llvm::StringRef value) {
    llvm::cl::getRegisteredOptions().at(name)->addOccurrence(0, name, value);
  };
  // Below this many blocks, CodeGenPrepare starts again from the top after each change.
  set("cgpp-huge-func", "200");
  // It would verify every declaration of a program for each of its kernels.
  set("disable-auto-upgrade-debug-info", "true");
}

bool is_socket(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
}

}  // namespace

int main(int argc, char** argv) {
  tune_allocator();
  tune_llvm();
  const bool gets_ready = argc == 3 && argv[1] == std::string_view("--ready-for");
  if ((argc == 1 || gets_ready) && is_socket(STDIN_FILENO))
    claro::compiler::serve_jobs(STDIN_FILENO, gets_ready ? argv[2] : nullptr);
  if (argc >= 4 && argv[1] == std::string_view("--symbolize"))
    return claro::compiler::symbolize(argv[2], {argv + 3, argv + argc});
  return claro::compiler::run_command_line(argc, argv);
}
