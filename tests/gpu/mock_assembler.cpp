// Stands in for the PTX compiler of NVIDIA's driver. Its machine code is the PTX after a mark, and the one instruction
// that it does not know is `no_such_instruction`.

#include <algorithm>
#include <string>

namespace {

struct Compiler {
  std::string ptx, output;
};

int give_size(const Compiler* compiler, size_t* size) {
  *size = compiler->output.size();
  return 0;
}

int give_output(const Compiler* compiler, char* output) {
  std::ranges::copy(compiler->output, output);
  return 0;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int nvPTXCompilerCreate(Compiler** compiler, size_t size, const char* ptx) {
  *compiler = new Compiler{{ptx, size}};
  return 0;
}
int nvPTXCompilerCompile(Compiler* compiler, int, const char* const*) {
  const std::string& ptx = compiler->ptx;
  const size_t mistake = ptx.find("no_such_instruction");
  if (mistake == std::string::npos) {
    compiler->output = "assembled\n" + ptx;
    return 0;
  }
  compiler->output = "ptxas application ptx input, line " +
                     std::to_string(std::count(ptx.data(), ptx.data() + mistake, '\n') + 1) +
                     "; error   : Not a name of any known instruction: 'no_such_instruction'\n";
  return 3;
}
int nvPTXCompilerGetCompiledProgramSize(Compiler* compiler, size_t* size) { return give_size(compiler, size); }
int nvPTXCompilerGetCompiledProgram(Compiler* compiler, char* code) { return give_output(compiler, code); }
int nvPTXCompilerGetErrorLogSize(Compiler* compiler, size_t* size) { return give_size(compiler, size); }
int nvPTXCompilerGetErrorLog(Compiler* compiler, char* log) { return give_output(compiler, log); }
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
