#include "compiler/spirv/read_spirv.h"

#include <llvm/IR/Verifier.h>
#include <llvm/TargetParser/Triple.h>

#include <deque>

#include "compiler/lowering/blocks.h"
#include "compiler/lowering/spir.h"
#include "compiler/spirv/builtin_variables.h"
#include "compiler/spirv/constants.h"
#include "compiler/spirv/kernels.h"
#include "compiler/spirv/types.h"
#include "compiler/spirv/variables.h"
#include "support/files.h"

namespace claro::compiler {
namespace spirv {
namespace {

/// Clang's for spir64.
constexpr llvm::StringLiteral kDataLayout =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";

/// Each option gives what Clang takes it for.
Settings settings_for(const abi::BuildOptions& options, bool keeps_source) {
  const auto has = [&](const char* flag) { return llvm::is_contained(options.language_flags, flag); };
  Settings settings{.rounds_division = has("-cl-fp32-correctly-rounded-divide-sqrt"),
                    .uniform_groups_only = has("-cl-uniform-work-group-size"),
                    .keeps_source = keeps_source};
  llvm::FastMathFlags& flags = settings.relaxations;
  if (has("-cl-fast-relaxed-math") || has("-cl-unsafe-math-optimizations")) flags.setFast();
  flags.setNoNaNs(has("-cl-fast-relaxed-math") || has("-cl-finite-math-only"));
  flags.setNoInfs(flags.noNaNs());
  if (has("-cl-no-signed-zeros")) flags.setNoSignedZeros();
  return settings;
}

/// SPV_INTEL_long_composites lets an instruction go on in the next.
Op continued_by(Op opcode) {
  if (opcode == Op::OpTypeStructContinuedINTEL) return Op::OpTypeStruct;
  if (opcode == Op::OpConstantCompositeContinuedINTEL) return Op::OpConstantComposite;
  return opcode == Op::OpSpecConstantCompositeContinuedINTEL ? Op::OpSpecConstantComposite : Op::OpNop;
}

class ModuleReader {
 public:
  ModuleReader(llvm::Module& module, const Settings& settings) : translation_(module, settings) {}

  void read(const abi::SpirvModule& source) {
    for (const Instruction& instruction : source.instructions())
      blame(instruction, [&] { sort(instruction, source.id_bound()); });
    Lines lines(translation_, code_);
    read_declarations(lines);
    for (const FunctionDefinition& function : functions_) read_body(translation_, lines, function);
    lower_builtin_variables(translation_);
    create_kernels(translation_, lines, functions_);
    lines.finish();
  }

 private:
  /// Takes in an annotation, and keeps anything else for later.
  void sort(const Instruction& instruction, Id bound) {
    Operands operands(instruction.operands);
    const Id result = read_heading(instruction.opcode, operands).result;
    if (result >= bound && result != 0) fail("its id is not below the module's bound, ", bound);
    if (result != 0 && !ids_.insert(result).second) fail("its id is defined twice");
    if (translation_.annotations.read(instruction)) return;
    const Op continued = continued_by(instruction.opcode);
    if (continued == Op::OpNop) return code_.push_back(instruction);

    if (code_.empty() || code_.back().opcode != continued) fail("it continues nothing");
    std::span<const uint32_t>& whole = code_.back().operands;
    if (joined_.empty() || joined_.back().data() != whole.data()) joined_.emplace_back(whole.begin(), whole.end());
    llvm::append_range(joined_.back(), instruction.operands);
    whole = joined_.back();
  }

  void read_declarations(Lines& lines) {
    // The builder needs a place even for what it only folds.
    llvm::IRBuilder<>& builder = translation_.builder;
    llvm::Function& scratch = create_function(translation_.module, llvm::FunctionType::get(builder.getVoidTy(), false),
                                              llvm::CallingConv::SPIR_FUNC);
    builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", &scratch));
    for (Instructions rest = code_; !rest.empty();) {
      size_t length = 1;
      if (rest.front().opcode == Op::OpFunction) {
        length = std::ranges::find(rest, Op::OpFunctionEnd, &Instruction::opcode) - rest.begin() + 1;
        if (length > rest.size()) blame(rest.front(), [] { fail("it has no OpFunctionEnd"); });
        functions_.push_back(declare_function(translation_, rest.first(length)));
      } else {
        blame(rest.front(), [&] { read_declaration(rest.front(), lines); });
      }
      rest = rest.subspan(length);
    }
    builder.ClearInsertionPoint();
    scratch.eraseFromParent();
  }

  void read_declaration(const Instruction& instruction, Lines& lines) {
    if (lines.read(instruction)) return;
    Operation in(translation_, instruction);
    if (in.opcode == Op::OpVariable) return read_program_variable(in);
    if (!read_type(in) && !read_constant(in)) fail("Claro does not support it here");
  }

  Translation translation_;
  llvm::DenseSet<Id> ids_;
  std::vector<Instruction> code_;
  std::deque<std::vector<uint32_t>> joined_;
  std::vector<FunctionDefinition> functions_;
};

}  // namespace
}  // namespace spirv

std::optional<Bytes> spirv_input(const abi::CompileJob& job, abi::Answer& answer) {
  if (job.file.empty()) return abi::is_spirv(job.source) ? std::optional(job.source) : std::nullopt;
  std::optional<Bytes> contents = read_file(job.file);
  if (!contents || !abi::is_spirv(*contents)) return std::nullopt;
  answer.dependencies.push_back({job.file, digest_of(*contents)});
  return contents;
}

std::unique_ptr<llvm::Module> read_spirv(std::string_view bytes, const abi::BuildOptions& options, bool keeps_source,
                                         llvm::LLVMContext& context) {
  const auto parsed = abi::SpirvModule::parse(bytes);
  if (const auto* problem = std::get_if<std::string>(&parsed))
    throw std::runtime_error("the SPIR-V module " + *problem);

  auto module = std::make_unique<llvm::Module>("program", context);
  module->setTargetTriple(llvm::Triple(kPortableTriple));
  module->setDataLayout(spirv::kDataLayout);
  const spirv::Settings settings = spirv::settings_for(options, keeps_source);
  spirv::ModuleReader(*module, settings).read(std::get<abi::SpirvModule>(parsed));
  if (!options.debug) generalize_enqueue_errors(*module);
  make_linkable(*module, settings.uniform_groups_only);

  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(*module, &stream))
    throw std::runtime_error("the SPIR-V module is inconsistent: " + printable(faults.substr(0, faults.find('\n'))));
  return module;
}

}  // namespace claro::compiler
