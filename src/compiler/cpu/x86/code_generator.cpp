#include "compiler/cpu/x86/code_generator.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Pass.h>

#include <map>

#include "compiler/common/generate_code.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// They serve other languages, hardening, debuggers or processors that run in order, and only cost time.
constexpr StringLiteral kUnneededPasses[] = {"Lower AMX",
                                             "Merge contiguous icmps",
                                             "Expand memcmp",
                                             "Lower Garbage Collection",
                                             "Shadow Stack GC",
                                             "Constant Hoisting",
                                             "Replace intrinsics with calls",
                                             "Partially inline calls",
                                             "Instrument function entry",
                                             "Expand indirectbr",
                                             "Exception handling preparation",
                                             "ObjC ARC",
                                             "Prepare callbr",
                                             "Safe Stack",
                                             "Local Dynamic TLS",
                                             "X86 Suppress APX",
                                             "X86 speculative load hardening",
                                             "Tile Register",
                                             "Register Allocation Pass Scoring",
                                             "X86 Lower Tile Copy",
                                             "X86 Load Value Injection",
                                             "Remove Redundant DEBUG_VALUE",
                                             "Fixup Statepoint",
                                             "Shrink Wrapping",
                                             "Insert KCFI",
                                             "Post RA top-down",
                                             "Analyze Machine Code For Garbage",
                                             "Insert fentry",
                                             "Insert XRay",
                                             "Implement the 'patchable",
                                             "X86 Indirect",
                                             "X86 Atom pad",
                                             "Contiguously Lay Out Funclets",
                                             "Remove Loads Into Fake Uses",
                                             "StackMap Liveness",
                                             "Live DEBUG_VALUE",
                                             "Machine Sanitizer",
                                             "Stack Frame Layout",
                                             "X86 Speculative Execution",
                                             "X86 Return Thunks",
                                             "Check CFA info",
                                             "Pseudo Probe",
                                             "Early If-Conversion"};

/// The time to select and schedule instructions grows with the square of a block's length.
struct BlockSplitter : FunctionPass {
  BlockSplitter() : FunctionPass(id) {}

  bool runOnFunction(Function& function) override {
    // In registers of 32 bytes that a block computes. Even a scalar instruction counts as several.
    constexpr uint64_t kMostRegisters = 1500, kLeastEach = 4;
    SmallVector<Instruction*> starts;
    for (BasicBlock& block : function) {
      uint64_t registers = 0;
      for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
        if (isa<AllocaInst>(instruction)) {
          while (!starts.empty() && starts.back()->getParent() == &block) starts.pop_back();
        } else if (registers > kMostRegisters && !instruction.isTerminator()) {
          starts.push_back(&instruction);
          registers = 0;
        }
        registers += std::max<uint64_t>(kLeastEach, instruction.getType()->getPrimitiveSizeInBits() / 256);
      }
    }
    for (Instruction* start : reverse(starts)) start->getParent()->splitBasicBlock(start);
    return !starts.empty();
  }

  static inline char id = 0;
};

struct LeanPasses : legacy::PassManager {
  void add(Pass* pass) override {
    const StringRef name = pass->getPassName();
    if (any_of(kUnneededPasses, [&](StringRef each) { return name.starts_with(each); })) return delete pass;
    PassManager::add(pass);
    if (name == "CodeGen Prepare") PassManager::add(new BlockSplitter);
  }
};

/// A debugger breaks on a function where its prologue ends. If the first block has no line, LLVM would declare that to
/// be there, before a work-item has its arguments. With that block all prologue, it declares nothing, and the debugger
/// takes the first statement.
struct PrologueExtender : MachineFunctionPass {
  PrologueExtender() : MachineFunctionPass(id) {}

  bool runOnMachineFunction(MachineFunction& function) override {
    for (MachineInstr& instruction : function.front()) {
      if (instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0) break;
      instruction.setFlag(MachineInstr::FrameSetup);
    }
    return true;
  }

  static inline char id = 0;
};

struct PassesWithLines : LeanPasses {
  void add(Pass* pass) override {
    if (pass->getPassName() == "X86 Assembly Printer") LeanPasses::add(new PrologueExtender);
    LeanPasses::add(pass);
  }
};

}  // namespace

SmallString<0> generate_x86(Module& module, TargetMachine& machine, CodeGenFileType form) {
  if (!module.debug_compile_units().empty()) return CodeGenerator<PassesWithLines>(machine, form).run(module);
  if (form != CodeGenFileType::ObjectFile) return CodeGenerator<LeanPasses>(machine, form).run(module);
  // To set up the passes takes a tenth of a small kernel's time.
  static auto& generators = *new std::map<std::pair<TargetMachine*, CodeGenOptLevel>, CodeGenerator<LeanPasses>>;
  return generators.try_emplace({&machine, machine.getOptLevel()}, machine, form).first->second.run(module);
}

}  // namespace claro::compiler
