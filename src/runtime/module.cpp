#include "runtime/module.h"

#include <algorithm>
#include <cstring>

#include "support/pages.h"
#include "support/settings.h"

namespace claro::runtime {

Module::Module(Device& device, abi::ProgramBinary binary, bool was_just_compiled)
    : is_new(was_just_compiled),
      logs_tuning(settings::kLogTuning.get() != 0),
      device_(device),
      portable_(std::make_shared<PortableCode>(std::move(binary.bitcode))),
      binary_(std::move(binary)) {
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

const abi::VariableBlock::Named* Module::find_variable(std::string_view name) const {
  const auto& all = binary_.derived->info.variables.named;
  const auto found = std::ranges::find(all, name, &abi::VariableBlock::Named::name);
  return found == all.end() ? nullptr : &*found;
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

void Module::expect_kernels_after(const abi::KernelInfo& kernel, const Launch* launch) const {
  const std::span<const abi::KernelInfo> all = kernels();
  const size_t place = std::ranges::find(all, kernel.name, &abi::KernelInfo::name) - all.begin();
  for (size_t ahead = 1; place < all.size() && ahead < all.size() && ahead <= 2 * size_t{compiler_count()}; ++ahead)
    device_kernels_[(place + ahead) % all.size()]->expect(launch);
}

std::vector<Bytes> Module::variants_in_binary(const abi::KernelInfo& kernel) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Bytes> found;
  for (const abi::NativeCode& native : binary_.derived->code)
    if (native.key.kernel == kernel.name && native.key.specialization == kernel.specialization &&
        native.key.target == target())
      found.push_back(native.key.variant);
  return found;
}

std::optional<Bytes> Module::code_in_binary(const abi::CodeKey& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(binary_.derived->code, key, &abi::NativeCode::key);
  return found != binary_.derived->code.end() ? std::optional(found->code) : std::nullopt;
}

void Module::add_to_binary(const abi::CodeKey& key, const Bytes& code) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(binary_.derived->code, key, &abi::NativeCode::key) == 0)
    binary_.derived->code.push_back({key, code});
}

const Bytes& Module::serialized() {
  const std::scoped_lock lock(mutex_);
  if (serialized_) return *serialized_;
  abi::ProgramBinary whole = binary_;
  whole.bitcode = bitcode();
  return serialized_.emplace(abi::write_program_binary(whole, compiler_identity()));
}

}  // namespace claro::runtime
