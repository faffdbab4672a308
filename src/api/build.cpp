// Building, compiling and linking. Each is finished by the time its call returns.

#include "abi/build_options.h"
#include "api/entry.h"
#include "api/program.h"
#include "rules/program.h"
#include "support/text.h"

namespace claro::api {
namespace {

using rules::BuildStep;
using runtime::Device;
using runtime::Program;
using runtime::Ref;

/// One call's build: what it was asked, and the callback that is owed once it has begun.
class BuildCall {
 public:
  using Notify = void(CL_CALLBACK*)(cl_program, void*);

  BuildCall(BuildStep step, const char* options, Notify callback, void* user_data)
      : step_(step), options_(options ? options : ""), callback_(callback), user_data_(user_data) {}

  [[nodiscard]] abi::BuildOptions parse_options() const {
    using enum abi::OptionsFor;
    const auto call = step_ == BuildStep::build ? build : (step_ == BuildStep::compile ? compile : link);
    auto parsed = abi::parse_build_options(options_, call);
    if (const auto* bad = std::get_if<abi::BadOption>(&parsed))
      throw rules::bad_option(step_, bad->option, bad->problem);
    return std::get<abi::BuildOptions>(std::move(parsed));
  }

  /// Calls `step(device, options)` for each device, and then throws for the first that failed.
  void run(Program& program, std::span<Device* const> devices, const auto& step) {
    begun_ = Ref(program);
    const Device* failed = nullptr;
    for (Device* device : devices)
      if (!step(*device, std::string(options_)) && !failed) failed = device;
    if (failed) throw rules::build_failed(step_, failed->description().name, program.build_for(*failed).log, options_);
  }

  /// As `run`, for a program that exists already.
  void rebuild(Program& program, cl_uint count, const cl_device_id* list, const auto& step) {
    const std::vector<Device*> devices = select_devices(count, list, program.devices());
    const Program::BuildLock lock = program.try_lock_for_build();
    if (!lock) throw rules::program_busy();
    try {
      static_cast<void>(parse_options());
    } catch (const rules::Failure& failure) {  // applications print the log, whatever the status
      for (const Device* device : devices) program.reject(*device, options_, cat("error: ", failure.what, "\n"));
      throw;
    }
    run(program, devices, step);
  }

  /// Call it outside the guard.
  void notify() const noexcept {
    if (begun_ && callback_) callback_(begun_->handle(), user_data_);
  }

 private:
  BuildStep step_;
  const char* options_;
  Notify callback_;
  void* user_data_;
  Ref<Program> begun_;
};

cl_int build_program(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                     BuildCall::Notify notify, void* user_data) noexcept {
  BuildCall build(BuildStep::build, options, notify, user_data);
  const auto act = [&] {
    auto& program = unwrap<Program>(handle);
    build.rebuild(program, count, devices,
                  [&](Device& device, const std::string& text) { return program.build(device, text); });
  };
  const cl_int status = checked<call::clBuildProgram>(handle, act, handle, count, devices, options, notify, user_data);
  build.notify();
  return status;
}

std::vector<abi::Header> collect_headers(cl_uint count, const cl_program* programs, const char** names) {
  std::vector<abi::Header> headers;
  for (cl_uint index = 0; index < count; ++index)
    if (std::ranges::count(headers, names[index], &abi::Header::name) == 0)  // the first of a name counts
      headers.push_back({names[index], unwrap<Program>(programs[index]).source()});
  return headers;
}

cl_int compile_program(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint header_count, const cl_program* header_programs, const char** header_names,
                       BuildCall::Notify notify, void* user_data) noexcept {
  BuildCall build(BuildStep::compile, options, notify, user_data);
  const auto act = [&] {
    auto& program = unwrap<Program>(handle);
    const std::vector<abi::Header> headers = collect_headers(header_count, header_programs, header_names);
    build.rebuild(program, count, devices,
                  [&](Device& device, const std::string& text) { return program.compile(device, text, headers); });
  };
  const cl_int status = checked<call::clCompileProgram>(handle, act, handle, count, devices, options, header_count,
                                                        header_programs, header_names, notify, user_data);
  build.notify();
  return status;
}

/// Empty for a device that the inputs are not compiled for.
std::vector<Bytes> collect_inputs(std::span<const cl_program> programs, const Device& device) {
  std::vector<Bytes> bitcode;
  for (cl_program program : programs)
    if (const runtime::Build build = unwrap<Program>(program).build_for(device);
        build.module && build.module->kind() != abi::ProgramKind::executable)
      bitcode.push_back(build.module->bitcode());
  return bitcode;
}

cl_program link_program(cl_context handle, cl_uint count, const cl_device_id* list, const char* options,
                        cl_uint input_count, const cl_program* programs, BuildCall::Notify notify, void* user_data,
                        cl_int* status_out) noexcept {
  BuildCall build(BuildStep::link, options, notify, user_data);
  cl_program result = nullptr;  // it is returned even if the link fails, for the sake of its log
  const auto act = [&] {
    auto& context = unwrap<runtime::Context>(handle);
    const std::vector<Device*> devices = select_devices(count, list, context.devices());
    const auto output = build.parse_options().create_library ? abi::ProgramKind::library : abi::ProgramKind::executable;

    std::vector<Device*> linked;
    std::vector<std::vector<Bytes>> bitcode;
    for (Device* device : devices) {
      std::vector<Bytes> inputs = collect_inputs({programs, input_count}, *device);
      if (inputs.empty()) continue;
      linked.push_back(device);
      bitcode.push_back(std::move(inputs));
    }

    const Ref<Program> program = runtime::make<Program>(context, devices);
    result = hand_out(program);
    build.run(*program, linked, [&](Device& device, const std::string& text) {
      return program->link(device, text, std::move(bitcode[position_of(device, linked)]), output);
    });
  };
  const cl_int status = checked<call::clLinkProgram>(handle, act, handle, count, list, options, input_count, programs,
                                                     notify, user_data, status_out);
  if (status_out) *status_out = status;
  build.notify();
  return result;
}

}  // namespace

void add_build_calls(rules::Dispatch& table) {
  table.clBuildProgram = build_program;
  table.clCompileProgram = compile_program;
  table.clLinkProgram = link_program;
}

}  // namespace claro::api
