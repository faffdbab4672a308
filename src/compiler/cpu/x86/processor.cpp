#include "compiler/cpu/x86/processor.h"

#include <llvm-c/Target.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Host.h>

#include <stdexcept>

#include "compiler/cpu/plan/processor_model.h"
#include "compiler/lowering/spir.h"
#include "compiler/lowering/subnormals.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// In a virtual machine it is slow to ask.
StringRef host_processor() {
  static const StringRef name = sys::getHostCPUName();
  return name;
}

std::string features_of(std::string_view target) {
  const std::string_view gather =
      ProcessorModel::named(host_processor()).has_fast_gather ? ",+fast-gather" : ",+prefer-no-gather";
  if (target == "x86-64-v4") return cat("+avx512f,+fma", gather);
  if (target == "x86-64-v3") return cat("+avx2,+fma", gather);
  if (target == "x86-64-v2" || target == "x86-64") return "+sse2";
  throw std::runtime_error(cat("unknown CPU target '", target, "'"));
}

}  // namespace

TargetMachine& machine_for(std::string_view target) {
  static auto& machines = *new StringMap<TargetMachine*>;
  TargetMachine*& machine = machines[target];
  if (machine) return *machine;
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  const Triple triple("x86_64-unknown-linux-gnu");
  std::string error;
  const Target* x86 = TargetRegistry::lookupTarget(triple, error);
  if (!x86) throw std::runtime_error(error);
  machine =
      x86->createTargetMachine(triple, target, features_of(target), TargetOptions(), Reloc::PIC_, CodeModel::Small);
  return *machine;
}

bool has_fma(const TargetMachine& machine) { return machine.getTargetFeatureString().contains("+fma"); }

void retarget(Module& module, const TargetMachine& machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  LLVMContext& context = module.getContext();
  replace_calls(module.getFunction(abi::primitive::kHasFma), ConstantInt::getBool(context, has_fma(machine)));
  replace_calls(module.getFunction(abi::primitive::kOnGpu), ConstantInt::getFalse(context));
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setCallingConv(CallingConv::C);
    function.setDoesNotThrow();
    function.setUWTableKind(UWTableKind::None);
    for (const char* name : {"frame-pointer", "min-legal-vector-width", "denormal-fp-math", "denormal-fp-math-f32"})
      function.removeFnAttr(name);
    forget_fast_math_attributes(function);
    declare_flushing(function, FlushedTypes::float_and_double);
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    function.addFnAttr("target-features", machine.getTargetFeatureString());
    function.addFnAttr("tune-cpu", host_processor());
    function.addFnAttr("prefer-vector-width", "512");
    function.addFnAttr("no-builtins");
  }
}

}  // namespace claro::compiler
