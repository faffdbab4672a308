#include "compiler/frontend/run_clang.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Expr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/targets.h"
#include "compiler/frontend/builtin_overloads.h"
#include "compiler/frontend/clang_arguments.h"
#include "compiler/frontend/extension_pragmas.h"
#include "compiler/frontend/inline_ptx.h"
#include "compiler/frontend/interface_reader.h"
#include "compiler/frontend/loop_ends.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/table_limit.h"
#include "compiler/lowering/blocks.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

class ClockWatcher : public clang::PPCallbacks {
 public:
  explicit ClockWatcher(abi::Answer& answer) : answer_(answer) {}

  void MacroExpands(const clang::Token& token, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    const llvm::StringRef name = token.getIdentifierInfo()->getName();
    if (name == "__TIME__" || name == "__DATE__" || name == "__TIMESTAMP__") answer_.cacheable = false;
  }

 private:
  abi::Answer& answer_;
};

/// OpenCL C reserves `long double` for 128 bits, which no device has. Code from C wants the widest type that there is.
class LongDoubleAsDouble : public clang::ASTConsumer {
 public:
  void Initialize(clang::ASTContext& context) override { context.LongDoubleTy = context.DoubleTy; }
};

/// In C99 a plain `inline` definition only stands in for an external one elsewhere, but OpenCL programs use it as the
/// only one. This makes sure that Clang emits it, and `adopt_inline_definitions` then makes it the program's own.
class InlineDefinitionKeeper : public clang::ASTConsumer {
 public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function == nullptr || !function->isInlined()) continue;
      function->dropAttrs<clang::NoInlineAttr, clang::OptimizeNoneAttr>();
      if (function->hasAttr<clang::DeviceKernelAttr>()) function->setInlineSpecified(false);
    }
    return true;
  }
};

void adopt_inline_definitions(llvm::Module& module) {
  for (llvm::Function& function : module)
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(llvm::GlobalValue::InternalLinkage);
}

/// Bitcode is read without the names of values, but with their metadata.
void keep_variable_names(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    // A struct parameter becomes a variable, since the copy that inlining makes would have no name.
    llvm::IRBuilder<> builder(&function.getEntryBlock().front());
    for (llvm::Argument& parameter : function.args()) {
      if (!parameter.hasByValAttr() || is_kernel(function)) continue;
      llvm::AllocaInst* copy =
          builder.CreateAlloca(parameter.getParamByValType(), nullptr, parameter.getName() + ".addr");
      copy->setAlignment(parameter.getParamAlign().value_or(copy->getAlign()));
      parameter.replaceAllUsesWith(copy);
      llvm::IRBuilder<>(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
          .CreateMemCpy(copy, copy->getAlign(), &parameter, copy->getAlign(),
                        *copy->getAllocationSize(module.getDataLayout()));
    }
    for (llvm::Instruction& instruction : function.getEntryBlock())
      if (llvm::isa<llvm::AllocaInst>(instruction))
        instruction.setMetadata(
            mark::kName,
            llvm::MDNode::get(context, llvm::MDString::get(context, instruction.getName().split('.').first)));
  }
}

/// Clang reads the 0 in `queue == 0` as a null pointer, and crashes on finding that a queue_t is no pointer in SPIR.
/// This gives it the meaning that it has in `queue_t queue = 0`.
class NullQueueRewriter : public clang::ASTConsumer {
 public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    std::vector<clang::Stmt*> pending;
    for (clang::Decl* declaration : group) {
      auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      pending.push_back(variable ? variable->getInit() : declaration->getBody());
    }
    while (!pending.empty()) {
      clang::Stmt* statement = pending.back();
      pending.pop_back();
      if (!statement) continue;
      auto* cast = llvm::dyn_cast<clang::CastExpr>(statement);
      if (cast && cast->getCastKind() == clang::CK_NullToPointer && cast->getType()->isQueueT())
        cast->setCastKind(clang::CK_ZeroToOCLOpaqueType);
      if (auto* block = llvm::dyn_cast<clang::BlockExpr>(statement)) pending.push_back(block->getBody());
      llvm::append_range(pending, statement->children());
    }
    return true;
  }
};

/// A file with #line directives is left out, since its locations no longer index its text.
void collect_sources(const clang::SourceManager& manager, SourceTexts& sources) {
  for (unsigned index = 0; index < manager.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry& entry = manager.getLocalSLocEntry(index);
    if (!entry.isFile() || entry.getFile().hasLineDirectives()) continue;
    if (const auto text = entry.getFile().getContentCache().getBufferDataIfLoaded())
      sources.try_emplace(entry.getFile().getName().str(), *text);
  }
}

/// Uses Clang's code generator alone: its usual actions would link in every optimisation pipeline and sanitizer.
class EmitSpirAction : public clang::ASTFrontendAction {
 public:
  EmitSpirAction(llvm::LLVMContext& context, abi::Answer& answer, SourceTexts& sources, BuiltinOverloads& overloads,
                 bool for_gpu)
      : context_(context), answer_(answer), sources_(sources), overloads_(overloads), for_gpu_(for_gpu) {}

  std::unique_ptr<llvm::Module> take_module() { return std::move(module_); }

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef name) override {
    clang.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>(answer_));
    accept_extension_pragmas(clang.getPreprocessor());
    clang.getPreprocessor().setTokenWatcher(
        [this, limit_tables = table_limiter(clang),
         rewrite_ptx = ptx_constraint_rewriter(clang.getPreprocessor())](const clang::Token& token) {
          overloads_.see(token);
          limit_tables(token);
          if (for_gpu_) rewrite_ptx(token);
        });
    std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(clang, name, context_);
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<LongDoubleAsDouble>());
    consumers.push_back(std::make_unique<InlineDefinitionKeeper>());
    if (clang.getLangOpts().Blocks) consumers.push_back(std::make_unique<NullQueueRewriter>());
    if (name != kSourceName) consumers.push_back(make_interface_reader(clang.getPreprocessor(), answer_.interface));
    consumers.push_back(make_loop_end_marker());
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    if (generator_ != nullptr && generator_->GetModule() != nullptr) {
      overloads_.mark_prototypes(*generator_);
      module_ = generator_->ReleaseModule();
    }
    collect_sources(getCompilerInstance().getSourceManager(), sources_);
  }

  llvm::LLVMContext& context_;
  abi::Answer& answer_;
  SourceTexts& sources_;
  BuiltinOverloads& overloads_;
  bool for_gpu_;
  clang::CodeGenerator* generator_ = nullptr;
  std::unique_ptr<llvm::Module> module_;
};

class LogPrinter : public clang::TextDiagnosticPrinter {
 public:
  LogPrinter(llvm::raw_ostream& log, clang::DiagnosticOptions& options, BuiltinOverloads& overloads)
      : TextDiagnosticPrinter(log, options), overloads_(overloads) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    overloads_.see(diagnostic);
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }

 private:
  BuiltinOverloads& overloads_;
};

std::shared_ptr<clang::CompilerInvocation> invocation_for(const std::vector<std::string>& arguments,
                                                          llvm::raw_ostream& log) {
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(log, options);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &printer, /*ShouldOwnClient=*/false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, diagnostics)) return nullptr;
  // Lines for errors and remarks; no back end writes debug sections for these.
  invocation->getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  return invocation;
}

std::unique_ptr<llvm::Module> emit_spir(const clang::CompilerInvocation& invocation, const abi::CompileJob& job,
                                        llvm::LLVMContext& context, abi::Answer& answer, SourceTexts& sources) {
  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files = source_files(job, answer);
  const size_t earlier_log = answer.log.size();
  llvm::raw_string_ostream log(answer.log);
  for (CallSites own_calls;; answer.log.resize(earlier_log)) {
    const size_t known_calls = own_calls.size();
    clang::CompilerInstance clang(std::make_shared<clang::CompilerInvocation>(invocation));
    BuiltinOverloads overloads(clang, own_calls);
    LogPrinter printer(log, clang.getDiagnosticOpts(), overloads);
    clang.setVirtualFileSystem(files);
    clang.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
    clang.setVerboseOutputStream(log);

    EmitSpirAction action(context, answer, sources, overloads,
                          abi::target_named(job.target.name).kind == abi::DeviceKind::gpu);
    if (clang.ExecuteAction(action)) return action.take_module();
    if (own_calls.size() == known_calls) return nullptr;
  }
}

}  // namespace

std::unique_ptr<llvm::Module> run_clang(const abi::CompileJob& job, const abi::BuildOptions& options,
                                        llvm::LLVMContext& context, abi::Answer& answer, SourceTexts& sources) {
  llvm::raw_string_ostream log(answer.log);
  const std::shared_ptr<clang::CompilerInvocation> invocation = invocation_for(clang_arguments(job, options), log);
  if (!invocation) return nullptr;
  invocation->getCodeGenOpts().EmbedSource = job.for_checks;

  std::unique_ptr<llvm::Module> module = emit_spir(*invocation, job, context, answer, sources);
  if (!module) return nullptr;
  adopt_inline_definitions(*module);
  if (job.for_checks) keep_variable_names(*module);
  if (options.max_registers != 0)
    for (llvm::Function& function : *module) function.addFnAttr("nvvm.maxnreg", std::to_string(options.max_registers));
  if (!options.debug) generalize_enqueue_errors(*module);
  make_linkable(*module, invocation->getLangOpts().OffloadUniformBlock);
  return module;
}

}  // namespace claro::compiler
