#include "runtime/program.h"

#include "abi/build_options.h"
#include "abi/checks.h"
#include "support/text.h"

namespace claro::runtime {
namespace {

abi::CompileJob compile_job(const Device& device, std::string source, std::vector<abi::Header> headers,
                            const std::string& options, abi::ProgramKind output) {
  return {device.target(),
          std::move(source),
          std::move(headers),
          options,
          output,
          {},
          abi::checks_in_force() != abi::Checks::none};
}

std::string resource_report(const Module& module, const std::string& options) {
  const auto parsed = abi::parse_build_options(options, abi::OptionsFor::build);
  std::string report;
  if (const auto* valid = std::get_if<abi::BuildOptions>(&parsed); valid && valid->reports_resources)
    for (const abi::KernelInfo& kernel : module.kernels()) report += module.device_kernel(kernel).resource_report();
  return report;
}

/// Stands for memory that a module owns. The host cannot touch it on a GPU.
class VariablesView final : public Allocation {
 public:
  VariablesView(uint64_t address, const Device& device) : is_on_gpu_(!device.uses_host_memory()) { address_ = address; }

  [[nodiscard]] std::byte* host_view() override { return reinterpret_cast<std::byte*>(address_); }
  [[nodiscard]] bool is_mirrored() const override { return is_on_gpu_; }

 private:
  bool is_on_gpu_;
};

}  // namespace

Program::Program(Context& context, Origin origin, std::vector<Device*> devices)
    : context_(context), origin_(origin), devices_(std::move(devices)), builds_(devices_.size()) {}

Program::Program(Context& context, std::string source)
    : Program(context, Origin::source, {context.devices().begin(), context.devices().end()}) {
  source_ = std::move(source);
}

Program::Program(Context& context, SpirvSource spirv)
    : Program(context, Origin::spirv, {context.devices().begin(), context.devices().end()}) {
  spirv_ = std::make_unique<SpirvSource>(std::move(spirv));
}

Program::Program(Context& context, std::vector<Device*> devices, std::span<const std::shared_ptr<Module>> modules)
    : Program(context, Origin::binary, std::move(devices)) {
  for (size_t index = 0; index < modules.size(); ++index) builds_[index].module = modules[index];
}

Program::Program(Context& context, std::vector<Device*> devices) : Program(context, Origin::link, std::move(devices)) {}

Program::~Program() {
  for (const auto& [start, module] : shared_variables_) context_->shared_memory.disown(start);
}

std::byte* Program::share_variables(const std::shared_ptr<Module>& module, Device& device) {
  auto view = std::make_unique<VariablesView>(module->variables_address(), device);
  std::byte* start = view->host_view();
  if (!start) return nullptr;
  {
    const std::scoped_lock lock(state_mutex_);
    shared_variables_.emplace(start, module);
  }
  context_->shared_memory.adopt(std::move(view),
                                {SharedMemory::Label::Type::device, &device, 0, module->variable_bytes()});
  return start;
}

Build Program::build_for(const Device& device) const {
  const std::scoped_lock lock(state_mutex_);
  for (const Device* whole = &device; whole; whole = whole->parent()) {
    const size_t index = position_of(*whole, devices_);
    if (index >= builds_.size() || (builds_[index].status == CL_BUILD_NONE && !builds_[index].module)) continue;
    Build build = builds_[index];
    if (build.status == CL_BUILD_IN_PROGRESS && build.recorded_at_depth != fork_depth()) {
      build.status = CL_BUILD_ERROR;
      build.log = "error: the build was still in progress in the parent process when this process was forked\n";
    }
    return build;
  }
  return {};
}

std::vector<std::shared_ptr<Module>> Program::executables() const {
  const std::scoped_lock lock(state_mutex_);
  std::vector<std::shared_ptr<Module>> modules;
  modules.reserve(builds_.size());
  for (const Build& build : builds_) modules.push_back(build.is_executable() ? build.module : nullptr);
  return modules;
}

void Program::set_specialization_constant(uint32_t id, const void* value) {
  const std::scoped_lock lock(state_mutex_);
  spirv_->set_constant(id, value);
}

std::string Program::compiler_input() const {
  if (!spirv_) return source_;
  const std::scoped_lock lock(state_mutex_);
  return spirv_->specialized();
}

bool Program::build(Device& device, const std::string& options) {
  constexpr auto kOutput = abi::ProgramKind::executable;
  if (origin_ == Origin::source || origin_ == Origin::spirv)
    return run(device, options, kOutput, compile_job(device, compiler_input(), {}, options, kOutput));

  std::shared_ptr<Module> loaded = build_for(device).module;
  // The options that shaped a binary are already in its bitcode. So are its lines, which native code may lack.
  const std::string added(has_word(options, abi::kLinesOption) ? abi::kLinesOption : "");
  if (!loaded->is_runnable() || !added.empty())
    return run(device, options, kOutput, abi::LinkJob{device.target(), {loaded->bitcode()}, added, kOutput});
  return accept(device, options, "", std::move(loaded));
}

bool Program::compile(Device& device, const std::string& options, std::vector<abi::Header> headers) {
  constexpr auto kOutput = abi::ProgramKind::object;
  return run(device, options, kOutput, compile_job(device, compiler_input(), std::move(headers), options, kOutput));
}

bool Program::link(Device& device, const std::string& options, std::vector<Bytes> inputs, abi::ProgramKind output) {
  return run(device, options, output, abi::LinkJob{device.target(), std::move(inputs), options, output});
}

void Program::reject(const Device& device, const std::string& options, std::string log) {
  record(device, {CL_BUILD_ERROR, options, std::move(log)});
}

bool Program::accept(const Device& device, const std::string& options, const std::string& log,
                     std::shared_ptr<Module> module) {
  try {
    for (const abi::KernelInfo& kernel : module->kernels()) module->device_kernel(kernel).verify();
    for (size_t block = 0; block < module->blocks().size(); ++block) module->block_kernel(block).verify();
    std::string report = resource_report(*module, options);
    record(device, {CL_BUILD_SUCCESS, options, log + report, std::move(module)});
    return true;
  } catch (const BuildError& error) {
    reject(device, options, log + error.what());
    return false;
  }
}

bool Program::run(Device& device, const std::string& options, abi::ProgramKind output, CompilerWork work) {
  record(device, {CL_BUILD_IN_PROGRESS, options});
  try {
    auto [answer, is_new] = run_front_end(std::move(work));
    if (!answer.succeeded) {
      reject(device, options, std::move(answer.log));
      return false;
    }
    abi::ProgramBinary binary{output, options, std::move(answer.bitcode),
                              abi::Derived{std::move(answer.info), std::move(answer.code)}};
    return accept(device, options, answer.log, std::make_shared<Module>(device, std::move(binary), is_new));
  } catch (...) {
    record(device, {CL_BUILD_ERROR});
    throw;
  }
}

void Program::record(const Device& device, Build build) {
  const std::scoped_lock lock(state_mutex_);
  Build& current = builds_[position_of(device, devices_)];
  if (!build.module && origin_ == Origin::binary) build.module = current.module;  // it is all there is to build from
  current = std::move(build);
}

}  // namespace claro::runtime
