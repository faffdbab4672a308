#include "compiler/frontend/run_clang.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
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
#include "compiler/frontend/cast_alignment.h"
#include "compiler/frontend/clang_arguments.h"
#include "compiler/frontend/debug_macros.h"
#include "compiler/frontend/empty_asm.h"
#include "compiler/frontend/extension_pragmas.h"
#include "compiler/frontend/generator_faults.h"
#include "compiler/frontend/inline_ptx.h"
#include "compiler/frontend/interface_reader.h"
#include "compiler/frontend/lenient/form_finder.h"
#include "compiler/frontend/lenient/lenient_parse.h"
#include "compiler/frontend/lenient/lenient_target.h"
#include "compiler/frontend/loop_ends.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/static_initializers.h"
#include "compiler/frontend/table_limit.h"
#include "compiler/lowering/blocks.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/spir.h"
#include "support/text.h"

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

/// A file with #line directives is left out, since its locations no longer index its text.
void collect_sources(const clang::SourceManager& manager, SourceTexts& sources) {
  for (unsigned index = 0; index < manager.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry& entry = manager.getLocalSLocEntry(index);
    if (!entry.isFile() || entry.getFile().hasLineDirectives()) continue;
    if (const auto text = entry.getFile().getContentCache().getBufferDataIfLoaded())
      sources.try_emplace(entry.getFile().getName().str(), *text);
  }
}

/// What stays the same from one parse of a job's source to the next.
struct Build {
  const abi::CompileJob& job;
  const abi::BuildOptions& options;
  llvm::LLVMContext& context;
  abi::Answer& answer;
  SourceTexts& sources;
};

/// One parse. It uses Clang's code generator alone: the usual actions would link in every optimisation pipeline and
/// sanitizer.
class EmitSpirAction : public clang::ASTFrontendAction {
 public:
  EmitSpirAction(const Build& build, const Allowances& allowed, BuiltinOverloads& overloads, FormFinder& forms)
      : build_(build), allowed_(allowed), overloads_(overloads), forms_(forms) {}

  std::unique_ptr<llvm::Module> take_module() { return std::move(module_); }
  [[nodiscard]] const std::vector<LooseForm>& wide_atomics() const { return wide_atomics_; }

 private:
  bool BeginInvocation(clang::CompilerInstance& clang) override {
    if (!allowed_.empty()) use_lenient_target(clang, allowed_, build_.options.language_version);
    return true;
  }

  void watch_tokens(clang::CompilerInstance& clang) {
    clang::Preprocessor& preprocessor = clang.getPreprocessor();
    const abi::Target& target = build_.job.target;
    const bool has_ptx = abi::target_named(target.name).kind == abi::DeviceKind::gpu;
    preprocessor.setTokenWatcher(
        [this, limit_tables = table_limiter(clang), rewrite_ptx = ptx_constraint_rewriter(preprocessor),
         plain_asm = has_ptx ? preprocessor.getIdentifierInfo("asm") : nullptr,
         allow =
             allowed_.empty() ? nullptr : parse_leniently(clang, allowed_, target, build_.options.language_version)](
            const clang::Token& seen) {
          // The watcher is shown the very token that the parser is about to get.
          auto& token = const_cast<clang::Token&>(seen);
          if (token.is(clang::tok::identifier) && token.getIdentifierInfo() == plain_asm)
            token.setKind(clang::tok::kw_asm);
          forms_.see(token);
          if (allow) allow(token);
          overloads_.see(token);
          limit_tables(token);
          rewrite_ptx(token);
        });
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef name) override {
    clang.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>(build_.answer));
    accept_extension_pragmas(clang.getPreprocessor());
    watch_tokens(clang);
    std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(clang, name, build_.context);
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    if (!allowed_.has(Allowance::own_long_double)) consumers.push_back(std::make_unique<LongDoubleAsDouble>());
    consumers.push_back(std::make_unique<InlineDefinitionKeeper>());
    consumers.push_back(make_generator_fault_avoider());
    if (name != kSourceName)
      consumers.push_back(make_interface_reader(clang.getPreprocessor(), build_.answer.interface));
    if (build_.job.for_checks) consumers.push_back(make_cast_aligner());
    consumers.push_back(make_loop_end_marker());
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    const clang::SourceManager& manager = getCompilerInstance().getSourceManager();
    if (generator_ != nullptr && generator_->GetModule() != nullptr) {
      overloads_.mark_prototypes(*generator_);
      module_ = generator_->ReleaseModule();
      if (is_for_stepping(build_.options)) describe_macros(getCompilerInstance().getPreprocessor(), *module_);
    }
    for (const auto& [call, name] : overloads_.wide_atomic_calls())
      wide_atomics_.push_back(wide_atomic_form(place_of(call, manager), name));
    collect_sources(manager, build_.sources);
  }

  const Build& build_;
  const Allowances& allowed_;
  BuiltinOverloads& overloads_;
  FormFinder& forms_;
  clang::CodeGenerator* generator_ = nullptr;
  std::unique_ptr<llvm::Module> module_;
  std::vector<LooseForm> wide_atomics_;
};

class LogPrinter : public clang::TextDiagnosticPrinter {
 public:
  LogPrinter(llvm::raw_ostream& log, clang::DiagnosticOptions& options, BuiltinOverloads& overloads, FormFinder& forms)
      : TextDiagnosticPrinter(log, options), overloads_(overloads), forms_(forms) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    overloads_.see(diagnostic);
    if (level == clang::DiagnosticsEngine::Error) forms_.see_error(diagnostic);
    if (level == clang::DiagnosticsEngine::Note) forms_.see_note(diagnostic);
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }

 private:
  BuiltinOverloads& overloads_;
  FormFinder& forms_;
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
  // Every program has lines, for errors and remarks, and in case its binary is traced.
  invocation->getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  return invocation;
}

std::shared_ptr<clang::CompilerInvocation> invocation_for(const Build& build, const Allowances& allowed,
                                                          llvm::raw_ostream& log) {
  abi::BuildOptions options = build.options;
  if (allowed.has(Allowance::newer_language)) {
    options.language_version = 300;
    options.language_flags.emplace_back("-cl-uniform-work-group-size");
  }
  std::shared_ptr<clang::CompilerInvocation> invocation = invocation_for(clang_arguments(build.job, options), log);
  if (!invocation) return nullptr;
  invocation->getCodeGenOpts().EmbedSource = build.job.for_checks || options.keeps_lines;
  if (is_for_stepping(options)) invocation->getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LimitedDebugInfo);
  return invocation;
}

/// Parses until the source passes or nothing is left to allow.
std::unique_ptr<llvm::Module> emit_spir(const Build& build, ErrorLog& errors) {
  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files = source_files(build.job, build.answer);
  std::string& text = build.answer.log;
  const size_t earlier_log = text.size();
  llvm::raw_string_ostream log(text);
  Allowances allowed;
  std::string strict_log;
  std::vector<SourcePlace> strict_errors;
  for (UnresolvedCalls unresolved;; text.resize(earlier_log)) {
    const size_t known_calls = unresolved.size();
    std::shared_ptr<clang::CompilerInvocation> invocation = invocation_for(build, allowed, log);
    if (!invocation) return nullptr;
    clang::CompilerInstance clang(std::move(invocation));
    BuiltinOverloads overloads(clang, unresolved, allowed.widens_pointers());
    FormFinder forms(clang, allowed, build.options.language_version);
    LogPrinter printer(log, clang.getDiagnosticOpts(), overloads, forms);
    clang.setVirtualFileSystem(files);
    clang.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
    clang.setVerboseOutputStream(log);

    EmitSpirAction action(build, allowed, overloads, forms);
    if (std::unique_ptr<llvm::Module> module = clang.ExecuteAction(action) ? action.take_module() : nullptr) {
      for (const LooseForm& form : action.wide_atomics()) allowed.add(form);
      allowed.report(errors);
      make_linkable(*module, clang.getLangOpts().OffloadUniformBlock);
      return module;
    }
    if (unresolved.size() != known_calls) continue;
    if (allowed.empty()) std::tie(strict_log, strict_errors) = std::pair(text, forms.errors());
    if (!forms.extend(allowed)) {
      // If the allowances cured nothing, the errors are better put in the terms of the language that was asked for.
      if (forms.errors() == strict_errors) text = strict_log;
      return nullptr;
    }
    unresolved = {};  // other macros move the locations
  }
}

}  // namespace

std::unique_ptr<llvm::Module> run_clang(const abi::CompileJob& job, const abi::BuildOptions& options,
                                        llvm::LLVMContext& context, abi::Answer& answer, SourceTexts& sources,
                                        ErrorLog& errors) {
  for (const std::string& option : options.foreign_options)
    errors.unportable(SourcePlace(), cat("option '", option, "' is not OpenCL's, and other drivers refuse it"));
  std::unique_ptr<llvm::Module> module = emit_spir({job, options, context, answer, sources}, errors);
  if (!module) return nullptr;
  adopt_inline_definitions(*module);
  replace_empty_asm(*module, abi::target_named(job.target.name).kind, errors);
  if (options.is_cxx) evaluate_static_initializers(*module, errors);
  if (job.for_checks) keep_variable_names(*module);
  if (options.max_registers != 0)
    for (llvm::Function& function : *module) function.addFnAttr("nvvm.maxnreg", std::to_string(options.max_registers));
  if (!options.debug) generalize_enqueue_errors(*module);
  return module;
}

}  // namespace claro::compiler
