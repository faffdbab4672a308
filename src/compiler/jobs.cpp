#include "compiler/jobs.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

#include "abi/build_options.h"
#include "abi/non_finite.h"
#include "abi/targets.h"
#include "compiler/common/ir.h"
#include "compiler/cpu/backend.h"
#include "compiler/frontend/bitcode.h"
#include "compiler/frontend/executable.h"
#include "compiler/frontend/kernel_info.h"
#include "compiler/frontend/run_clang.h"
#include "compiler/lowering/debug_lines.h"
#include "compiler/lowering/isolate_kernel.h"
#include "compiler/lowering/report_non_finite.h"
#include "compiler/lowering/size_budget.h"
#include "compiler/lowering/spir.h"
#include "compiler/lowering/subnormals.h"
#include "compiler/nvptx/backend.h"
#include "compiler/spirv/read_spirv.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

const Backend& backend_for(std::string_view target) {
  return abi::target_named(target).kind == abi::DeviceKind::gpu ? gpu_backend() : cpu_backend();
}

abi::BuildOptions parse_options(const std::string& text, abi::OptionsFor call) {
  auto parsed = abi::parse_build_options(text, call);
  if (const auto* bad = std::get_if<abi::BadOption>(&parsed))
    throw std::runtime_error(cat("option '", bad->option, "' ", bad->problem));
  return std::get<abi::BuildOptions>(std::move(parsed));
}

/// Without this handler LLVM prints its errors and exits. Its warnings are about its own passes, not the program.
void log_llvm_error(const llvm::DiagnosticInfo* diagnostic, void* errors) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  std::string message;
  llvm::raw_string_ostream stream(message);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  static_cast<ErrorLog*>(errors)->error(message);
}

/// The state of one job.
class Session {
 public:
  explicit Session(llvm::LLVMContext& context) : context_(context) {
    context_.setDiscardValueNames(true);
    context_.setDiagnosticHandlerCallBack(log_llvm_error, &errors_);
  }

  abi::Answer answer(const auto& work) && {
    try {
      answer_.succeeded = work(*this) && errors_.empty();
    } catch (const std::runtime_error& error) {
      errors_.error(llvm::StringRef(error.what()).rtrim());
    }
    return std::move(answer_);
  }

  bool run(const abi::CompileJob& job) {
    const bool is_build = job.output == abi::ProgramKind::executable;
    const auto options = parse_options(job.options, is_build ? abi::OptionsFor::build : abi::OptionsFor::compile);
    if (job.for_checks) context_.setDiscardValueNames(false);
    errors_.follow_warning_flags(options.language_flags);
    const std::optional<Bytes> spirv = spirv_input(job, answer_);
    std::unique_ptr<llvm::Module> module =
        spirv ? read_spirv(*spirv, options, job.for_checks || options.keeps_lines, context_)
              : run_clang(job, options, context_, answer_, sources_, errors_);
    if (!module) return false;
    if (!is_build) warn_of_recursion(*module, errors_);
    if (llvm::is_contained(options.macros, abi::kNonFiniteMacro)) report_non_finite(*module);
    for (llvm::Function& function : *module) {
      check_sub_group_size(function, job.target.name, errors_);
      if (options.keeps_calls && !function.isDeclaration() && !function.getName().starts_with(kKernelBodyPrefix))
        function.addFnAttr(kKeepAttribute);
      if (!options.optimizes && !function.isDeclaration()) function.addFnAttr(kUnoptimizedAttribute);
    }
    return errors_.empty() && finish(std::move(module), job.output, job.target, options);
  }

  bool run(const abi::LinkJob& job) {
    const auto options = parse_options(job.options, abi::OptionsFor::link);
    return finish(link_bitcode(job.inputs, job.output, context_, errors_), job.output, job.target, options);
  }

  bool run(const abi::CodeJob& job, bool with_remarks = false) {
    answer_.code.push_back({job.key, compile(job.bitcode, job.key, with_remarks, job.listing)});
    return true;
  }

 private:
  bool finish(std::unique_ptr<llvm::Module> module, abi::ProgramKind kind, const abi::Target& target,
              const abi::BuildOptions& options) {
    if (!module) return false;
    if (kind == abi::ProgramKind::executable) {
      make_executable(*module, abi::target_named(target.name).kind, errors_);
      answer_.info = describe_program(*module, errors_);
      for (const abi::KernelInfo& kernel : answer_.info.kernels) check_portable_kernel(*module, kernel, target.name);
    }
    if (!errors_.empty()) return false;
    if (options.flushes_subnormals)
      record_subnormals(*module, Subnormals::flushed);
    else if (options.create_library && !options.enables_link_options)
      record_subnormals(*module, Subnormals::kept);
    if (options.keeps_lines)
      set_debug_level(
          *module, std::max(debug_level(*module), is_for_stepping(options) ? DebugLevel::stepping : DebugLevel::lines));
    answer_.bitcode = write_bitcode(*module);
    if (options.remarks)
      for (const abi::KernelInfo& kernel : answer_.info.kernels)
        compile(answer_.bitcode, {target.name, kernel.name, backend_for(target.name).usual_variant()},
                /*with_remarks=*/true);
    // The context owns it now.
    std::ignore = module.release();
    return true;
  }

  /// A binary may come from another device. It stays good if it cannot tell the size of a sub-group.
  void check_portable_kernel(llvm::Module& module, const abi::KernelInfo& kernel, std::string_view target) {
    if (kernel.uses_sub_groups) check_sub_group_size(find_kernel(module, kernel.name), target, errors_);
  }

  Bytes compile(const Bytes& bitcode, const abi::CodeKey& key, bool with_remarks,
                abi::Listing listing = abi::Listing::none) {
    std::unique_ptr<llvm::Module> module = read_bitcode_lazily(bitcode, context_);
    const abi::KernelInfo kernel = describe_kernel(find_kernel(*module, key.kernel), errors_);
    check_portable_kernel(*module, kernel, key.target);
    NativeResult result = backend_for(key.target).compile(std::move(module), kernel, key, listing);
    answer_.listing = std::move(result.listing);
    if (with_remarks) answer_.log += result.remarks;
    return std::move(result.code);
  }

  abi::Answer answer_;
  SourceTexts sources_;
  ErrorLog errors_{answer_.log, sources_};
  llvm::LLVMContext& context_;
};

}  // namespace

abi::Answer run_job(const abi::Job& job, llvm::LLVMContext& context) {
  return Session(context).answer(
      [&](Session& session) { return std::visit([&](const auto& work) { return session.run(work); }, job.work); });
}

void warm_up(std::string_view target) { backend_for(target).warm_up(target); }

abi::Answer run_with_remarks(const abi::CodeJob& job) {
  llvm::LLVMContext context;
  return Session(context).answer([&](Session& session) { return session.run(job, /*with_remarks=*/true); });
}

}  // namespace claro::compiler
