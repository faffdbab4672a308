#include "compiler/jobs.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

#include "abi/build_options.h"
#include "compiler/cpu/backend.h"
#include "compiler/frontend/bitcode.h"
#include "compiler/frontend/executable.h"
#include "compiler/frontend/kernel_info.h"
#include "compiler/frontend/run_clang.h"
#include "compiler/lowering/isolate_kernel.h"
#include "compiler/nvptx/backend.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

// Up to this size, code that may never be launched costs less than starting the compiler a second time is likely to.
constexpr size_t kMaxEagerKernels = 2;
constexpr size_t kMaxEagerInstructions = 4000;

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

/// Its code depends on what its first launch passes.
bool awaits_specialization(const abi::KernelInfo& kernel) {
  return llvm::any_of(kernel.arguments, [](const abi::ArgumentInfo& argument) {
    return argument.kind == abi::ArgumentKind::image || argument.kind == abi::ArgumentKind::sampler;
  });
}

template <class Variant>
Variant variant_of(const abi::CodeKey& key) {
  std::optional<Variant> variant = decode<Variant>(key.variant);
  if (!variant) throw std::runtime_error("the job names no valid variant of kernel '" + key.kernel + "'");
  return std::move(*variant);
}

/// The state of one job.
class Session {
 public:
  explicit Session(EagerCode eager) : eager_(eager) {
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
    if (job.for_checks) {
      context_.setDiscardValueNames(false);
      eager_ = EagerCode::none;
    }
    std::unique_ptr<llvm::Module> module = run_clang(job, options, context_, answer_, sources_);
    if (module)
      for (const llvm::Function& function : *module) check_sub_group_size(function, job.target.name, errors_);
    return errors_.empty() && finish(std::move(module), job.output, job.target, options);
  }

  bool run(const abi::LinkJob& job) {
    const auto options = parse_options(job.options, abi::OptionsFor::link);
    return finish(link_bitcode(job.inputs, job.output, context_, errors_), job.output, job.target, options);
  }

  bool run(const abi::CodeJob& job, bool with_remarks = false) {
    add_native_code(job.bitcode, job.key, with_remarks, job.listing);
    return true;
  }

 private:
  bool finish(std::unique_ptr<llvm::Module> module, abi::ProgramKind kind, const abi::Target& target,
              const abi::BuildOptions& options) {
    if (!module) return false;
    const bool for_gpu = abi::is_gpu_target(target.name);
    if (kind == abi::ProgramKind::executable) {
      make_executable(*module, for_gpu ? DeviceKind::gpu : DeviceKind::cpu, errors_);
      answer_.info = describe_program(*module, errors_);
      for (const abi::KernelInfo& kernel : answer_.info.kernels) check_portable_kernel(*module, kernel, target.name);
    }
    if (!errors_.empty()) return false;
    answer_.bitcode = write_bitcode(*module);

    const std::vector<abi::KernelInfo>& kernels = answer_.info.kernels;
    const bool is_small = !kernels.empty() && kernels.size() <= kMaxEagerKernels &&
                          module->getInstructionCount() <= kMaxEagerInstructions;
    if (eager_ == EagerCode::if_worthwhile && (is_small || options.remarks))
      for (const abi::KernelInfo& kernel : kernels)
        if (for_gpu || options.remarks || !awaits_specialization(kernel))
          add_native_code(answer_.bitcode,
                          {target.name, kernel.name, for_gpu ? encode(abi::GpuVariant{}) : encode(abi::CpuVariant{})},
                          options.remarks);
    // The context owns it now.
    std::ignore = module.release();
    return true;
  }

  /// A binary may come from another device. It stays good if it cannot tell the size of a sub-group.
  void check_portable_kernel(llvm::Module& module, const abi::KernelInfo& kernel, std::string_view target) {
    if (kernel.uses_sub_groups) check_sub_group_size(find_kernel(module, kernel.name), target, errors_);
  }

  void add_native_code(const Bytes& bitcode, const abi::CodeKey& key, bool with_remarks,
                       abi::Listing listing = abi::Listing::none) {
    std::unique_ptr<llvm::Module> module = read_bitcode_lazily(bitcode, context_);
    const abi::KernelInfo kernel = describe_kernel(find_kernel(*module, key.kernel), errors_);
    check_portable_kernel(*module, kernel, key.target);
    if (abi::is_gpu_target(key.target)) {
      const GpuCompilation compiled =
          compile_for_gpu(std::move(module), kernel, key, variant_of<abi::GpuVariant>(key), listing);
      answer_.listing = compiled.listing;
      answer_.code.push_back({key, encode(compiled.code)});
      return;
    }
    const auto variant = variant_of<abi::CpuVariant>(key);
    isolate_kernel(*module, key.kernel, key.specialization, {.adds_marks = variant.checks != abi::Checks::none});
    const CpuCompilation compiled = compile_for_cpu(std::move(module), kernel, key.target, variant, listing);
    answer_.listing = compiled.listing;
    if (with_remarks) answer_.log += compiled.remarks;
    answer_.code.push_back({key, encode(compiled.code)});
  }

  EagerCode eager_;
  abi::Answer answer_;
  SourceTexts sources_;
  ErrorLog errors_{answer_.log, sources_};
  llvm::LLVMContext& context_ = *new llvm::LLVMContext;  // never freed: the process ends with its job
};

}  // namespace

abi::Answer run_job(const abi::Job& job, EagerCode eager) {
  return Session(eager).answer(
      [&](Session& session) { return std::visit([&](const auto& work) { return session.run(work); }, job.work); });
}

abi::Answer run_with_remarks(const abi::CodeJob& job) {
  return Session(EagerCode::none).answer([&](Session& session) { return session.run(job, /*with_remarks=*/true); });
}

}  // namespace claro::compiler
