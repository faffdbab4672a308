#include "cli/compile/program.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "abi/compiler_process.h"
#include "abi/cpu_kernel.h"
#include "abi/gpu_kernel.h"
#include "abi/spirv_module.h"
#include "abi/targets.h"
#include "cli/compile/listing.h"
#include "cli/inspect/parallel.h"
#include "cli/progress.h"
#include "support/files.h"
#include "support/text.h"

namespace claro::cli::compile {
namespace {

/// Those for rows of any length and memory of any size, the likeliest first. The driver makes others on demand.
std::vector<Bytes> usual_variants(const abi::KernelInfo& kernel, const std::string& target, bool scalar = false) {
  if (abi::target_named(target).kind == abi::DeviceKind::gpu) return {encode(abi::GpuVariant{})};
  const uint32_t width = kernel.uses_sub_groups ? abi::CpuVariant().sub_group_size(kernel)
                         : scalar               ? 1
                                                : abi::kMaxVectorWidth;
  std::vector<Bytes> variants;
  for (const bool large : {false, true})
    for (const bool partial : {false, true})
      variants.push_back(encode(abi::CpuVariant{.max_width = partial ? std::min(width, abi::kUsualMaxWidth) : width,
                                                .partial_vectors = partial,
                                                .large_buffers = large}));
  return variants;
}

std::vector<abi::KernelInfo> kernels_and_blocks(const Program& program) {
  std::vector<abi::KernelInfo> all = program.answer.info.kernels;
  all.insert(all.end(), program.answer.info.blocks.begin(), program.answer.info.blocks.end());
  return all;
}

abi::Answer run_back_end(const Program& program, const abi::CodeKey& key, abi::Listing form) {
  abi::Answer answer = abi::ask_compiler(abi::CodeJob{program.answer.bitcode, key, form});
  if (!answer.succeeded)
    throw std::runtime_error(cat("native code for kernel '", key.kernel, "' could not be made:\n", answer.log));
  return answer;
}

std::string declaration_of(const abi::ArgumentInfo& argument) {
  using enum abi::ArgumentKind;
  const char* space = argument.kind == global_pointer     ? "global "
                      : argument.kind == constant_pointer ? "constant "
                      : argument.kind == local_pointer    ? "local "
                                                          : "";
  return cat(space, argument.type_name, argument.name.empty() ? "" : " ", argument.name);
}

/// SPIR-V has no syntax tree, so this is only what a list of its kernels shows.
abi::Interface interface_of_spirv(const abi::ProgramInfo& info) {
  abi::Interface interface;
  for (const abi::KernelInfo& kernel : info.kernels) {
    abi::KernelSignature signature{.name = kernel.name, .uses = {{.feature = "cl_khr_il_program"}}};
    for (const abi::ArgumentInfo& argument : kernel.arguments)
      signature.parameters.push_back({argument.name, declaration_of(argument)});
    interface.kernels.push_back(std::move(signature));
  }
  return interface;
}

}  // namespace

const abi::KernelInfo* Program::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(answer.info.kernels, name, &abi::KernelInfo::name);
  return answer.succeeded && found != answer.info.kernels.end() ? &*found : nullptr;
}

abi::Target claro_target(const std::string& name) {
  abi::Target target{name};
  for (const abi::Feature& feature : abi::target_named(name).features) target.features.emplace_back(feature.name);
  return target;
}

bool holds_spirv(const std::string& file) { return abi::is_spirv(read_file(file).value_or("")); }

Program run_front_end(const std::string& file, const abi::Target& target, const std::string& build_options,
                      abi::ProgramKind output) {
  Program program{build_options, abi::ask_compiler(abi::CompileJob{
                                     .target = target, .options = build_options, .output = output, .file = file})};
  program.interface =
      holds_spirv(file) ? interface_of_spirv(program.answer.info) : decode<abi::Interface>(program.answer.interface);
  return program;
}

std::vector<abi::NativeCode> make_native_code(const Program& program, const std::string& target) {
  std::vector<abi::NativeCode> code;
  const auto kernels = kernels_and_blocks(program);
  for (size_t done = 0; const abi::KernelInfo& kernel : kernels) {
    const Progress shown(cat("compiling kernel ", ++done, " of ", kernels.size(), ", ", kernel.name));
    const auto made = inspect::map_in_parallel(usual_variants(kernel, target), [&](const Bytes& variant) {
      return run_back_end(program, {target, kernel.name, variant}, abi::Listing::none).code.at(0);
    });
    code.insert(code.end(), made.begin(), made.end());
  }
  return code;
}

std::string make_listing(const Program& program, const Options& options, abi::Listing form) {
  std::vector<KernelListing> listings;
  const auto kernels = kernels_and_blocks(program);
  for (size_t done = 0; const abi::KernelInfo& kernel : kernels) {
    const Progress shown(cat("compiling kernel ", ++done, " of ", kernels.size(), ", ", kernel.name));
    const Bytes variant = usual_variants(kernel, options.target, options.scalar_listings).front();
    listings.push_back({kernel.name, run_back_end(program, {options.target, kernel.name, variant}, form).listing});
  }
  return join_listings(listings, form, options.target);
}

std::vector<std::string> needs_of(const abi::KernelSignature& kernel) {
  std::set<std::string> features;
  for (const abi::FeatureUse& use : kernel.uses) features.insert(use.feature);
  return {features.begin(), features.end()};
}

}  // namespace claro::cli::compile
