#include "fuzz/spirv/parser.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

#include "abi/spirv_module.h"
#include "compiler/spirv/read_spirv.h"
#include "spirv/instruction_cases.h"

namespace claro::test {
namespace {

void require(bool holds, const std::string& property) {
  if (!holds) throw std::logic_error(property);
}

bool check_spirv(std::string_view input) {
  const auto parsed = abi::SpirvModule::parse(input);
  const auto* source = std::get_if<abi::SpirvModule>(&parsed);
  if (!source) return false;
  abi::SpecializationValues values;
  for (const auto& [id, bytes] : source->constant_sizes()) values[id] = id + bytes;
  const Bytes specialized = source->specialized(values);
  require(specialized.size() == input.size(), "specializing keeps the length");

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  try {
    module = compiler::read_spirv(specialized, {}, /*keeps_source=*/true, context);
  } catch (const std::runtime_error& error) {
    // What only LLVM's verifier finds does not start so.
    const std::string log = error.what();
    require(log.starts_with("SPIR-V instruction "), "a refusal names the instruction: " + log);
    require(log.find('\x1b') == std::string::npos, "a module cannot command the terminal");
    return false;
  }
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*module, stream);
  if (auto again = llvm::parseBitcodeFile({bitcode, "program"}, context); !again)
    require(false, "the bitcode can be read: " + llvm::toString(again.takeError()));
  return true;
}

std::vector<std::string> seeds() {
  std::vector<std::string> all{assemble(sample("enqueue.spvasm")), assemble(sample("lines.spvasm")),
                               compile_to_spirv(sample("twins.cl"), "-cl-std=CL2.0 -O2"),
                               compile_to_spirv(sample("handles.cl"), "-cl-std=CL2.0 -O2")};
  for (const InstructionCase& each : instruction_cases()) all.push_back(assemble_kernel(each.text));
  return all;
}

}  // namespace

const Parser& spirv_parser() {
  static const Parser parser{"spirv", check_spirv, seeds()};
  return parser;
}

}  // namespace claro::test
