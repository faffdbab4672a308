#include "runtime/module.h"

#include <algorithm>
#include <cstring>

#include "runtime/compiler.h"
#include "support/pages.h"
#include "support/text.h"

namespace claro::runtime {

Module::Module(Device& device, abi::ProgramBinary binary) : device_(device), binary_(std::move(binary)) {
  for (const abi::KernelInfo& info : kernels()) device_kernels_.push_back(device.make_kernel(*this, info));
  for (const abi::KernelInfo& info : blocks()) device_kernels_.push_back(device.make_kernel(*this, info));
}

std::span<const abi::KernelInfo> Module::blocks() const {
  if (!is_runnable()) return {};
  return binary_.derived->info.blocks;
}

std::span<const abi::KernelInfo> Module::kernels() const {
  if (!is_runnable()) return {};
  return binary_.derived->info.kernels;
}

const abi::KernelInfo* Module::find_kernel(std::string_view name) const {
  const auto all = kernels();
  const auto found = std::ranges::find(all, name, &abi::KernelInfo::name);
  return found == all.end() ? nullptr : &*found;
}

DeviceKernel& Module::specialized_kernel(const abi::KernelInfo& info, abi::Specialization specialization) {
  // Each form costs a compilation, and a kernel with several images could meet thousands of combinations.
  constexpr size_t kMaxForms = 16;
  const std::scoped_lock lock(specialized_mutex_);
  std::list<Specialized>& forms = specialized_[&info];
  for (const Specialized& form : forms)
    if (form.info.specialization == specialization) return *form.kernel;
  if (forms.size() == kMaxForms) return device_kernel(info);

  std::list<Specialized> added(1);
  Specialized& form = added.front();
  form.info = info;
  form.info.specialization = std::move(specialization);
  form.kernel = device_.make_kernel(*this, form.info);
  forms.splice(forms.end(), added);
  return *form.kernel;
}

uint64_t Module::variables_address() {
  const abi::VariableBlock& block = binary_.derived->info.variables;
  if (block.bytes == 0) return 0;
  const std::scoped_lock lock(mutex_);
  if (variables_) return variables_->address();
  std::unique_ptr<Allocation> made = device_.allocate_or_throw({block.bytes});
  const Pages image(block.bytes);
  for (const auto& run : block.contents) std::memcpy(image.data() + run.offset, run.bytes.data(), run.bytes.size());
  for (const auto& pointer : block.pointers) {
    const uint64_t address = made->address() + pointer.target;
    std::memcpy(image.data() + pointer.offset, &address, sizeof address);
  }
  made->write(0, {image.data(), block.bytes});
  variables_ = std::move(made);
  return variables_->address();
}

std::vector<abi::NativeCode> Module::code_at_hand(const abi::KernelInfo& kernel) const {
  const std::scoped_lock lock(mutex_);
  std::vector<abi::NativeCode> found;
  for (const abi::NativeCode& native : binary_.derived->code)
    if (native.key.kernel == kernel.name && native.key.specialization == kernel.specialization &&
        native.key.target == device_.target_name())
      found.push_back(native);
  return found;
}

Bytes Module::make_code(const abi::KernelInfo& kernel, Bytes variant) {
  const abi::CodeKey key{device_.target_name(), kernel.name, std::move(variant), kernel.specialization};
  abi::Answer answer = run_compiler(abi::CodeJob{binary_.bitcode, key});
  const auto made = std::ranges::find(answer.code, key, &abi::NativeCode::key);
  if (!answer.succeeded || made == answer.code.end())
    throw DeviceError(cat("native code for kernel '", kernel.name, "' could not be made:\n", answer.log));
  const std::scoped_lock lock(mutex_);
  binary_.derived->code.push_back(*made);
  return std::move(made->code);
}

const Bytes& Module::serialized() {
  const std::scoped_lock lock(mutex_);
  if (!serialized_) serialized_ = abi::write_program_binary(binary_, compiler_identity());
  return *serialized_;
}

}  // namespace claro::runtime
