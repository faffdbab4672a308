// Creating programs, and their queries.

#include "api/program.h"

#include "abi/spirv_module.h"
#include "api/entry.h"
#include "api/query.h"
#include "rules/program.h"
#include "support/text.h"

namespace claro::api {
namespace {

using runtime::Build;
using runtime::Context;
using runtime::Device;
using runtime::Module;
using runtime::Program;

std::vector<size_t> binary_sizes(const Program& program) {
  std::vector<size_t> sizes;
  for (const Device* device : program.devices()) {
    const std::shared_ptr<Module> module = program.build_for(*device).module;
    sizes.push_back(module ? module->serialized().size() : 0);
  }
  return sizes;
}

/// The value is an array of the application's own buffers, and they receive the answer.
void copy_binaries(const Program& program, Reply& reply) {
  auto* const* targets = static_cast<char* const*>(reply.reserve(program.devices().size() * sizeof(char*)));
  if (!targets) return;
  for (const Device* device : program.devices()) {
    char* target = *targets++;
    const std::shared_ptr<Module> module = program.build_for(*device).module;
    if (target && module) std::ranges::copy(module->serialized(), target);
  }
}

constexpr QueryRow<Program> kProgramQueries[] = {
    CLARO_ROW(CL_PROGRAM_REFERENCE_COUNT, cl_uint, self.api_references()),
    CLARO_ROW(CL_PROGRAM_CONTEXT, cl_context, self.context().handle()),
    CLARO_ROW(CL_PROGRAM_NUM_DEVICES, cl_uint, self.devices().size()),
    CLARO_ROW(CL_PROGRAM_DEVICES, ArrayOf<cl_device_id>, handles_of(self.devices())),
    CLARO_ROW(CL_PROGRAM_SOURCE, Text, self.source()),
    CLARO_ROW(CL_PROGRAM_IL, ArrayOf<char>, self.spirv() ? self.spirv()->module() : std::span<const char>()),
    CLARO_ROW(CL_PROGRAM_BINARY_SIZES, ArrayOf<size_t>, binary_sizes(self)),
    {CL_PROGRAM_BINARIES, "CL_PROGRAM_BINARIES", copy_binaries},
    CLARO_ROW(CL_PROGRAM_NUM_KERNELS, size_t, first_of(require_executables(self)).kernels().size()),
    CLARO_ROW(CL_PROGRAM_KERNEL_NAMES, Text, kernel_names(first_of(require_executables(self)))),
    CLARO_ROW(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, cl_bool, CL_FALSE),
    CLARO_ROW(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, cl_bool, CL_FALSE),
};

constexpr QueryRow<Build> kBuildQueries[] = {
    CLARO_ROW(CL_PROGRAM_BUILD_STATUS, cl_build_status, self.status),
    CLARO_ROW(CL_PROGRAM_BUILD_OPTIONS, Text, self.options),
    CLARO_ROW(CL_PROGRAM_BUILD_LOG, Text, self.log),
    CLARO_ROW(CL_PROGRAM_BINARY_TYPE, cl_program_binary_type, binary_type(self)),
    CLARO_ROW(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, size_t, self.module ? self.module->variable_bytes() : 0),
};

cl_program create_with_source(cl_context handle, cl_uint count, const char** strings, const size_t* lengths) {
  auto& context = unwrap<Context>(handle);
  std::string source;
  for (cl_uint index = 0; index < count; ++index)
    source += lengths && lengths[index] ? std::string_view(strings[index], lengths[index]) : strings[index];
  std::erase(source, '\0');  // lengths often count the terminator
  return hand_out(runtime::make<Program>(context, std::move(source)));
}

cl_program create_with_il(cl_context handle, const void* code, size_t length) {
  Bytes bytes(static_cast<const char*>(code), length);
  const auto parsed = abi::SpirvModule::parse(bytes);
  if (const auto* problem = std::get_if<std::string>(&parsed)) throw rules::invalid_il(length, *problem);
  runtime::SpirvSource source(std::move(bytes), std::get<abi::SpirvModule>(parsed).constant_sizes());
  return hand_out(runtime::make<Program>(unwrap<Context>(handle), std::move(source)));
}

void set_specialization_constant(cl_program handle, cl_uint id, size_t size, const void* value) {
  auto& program = unwrap<Program>(handle);
  if (!program.spirv()) throw rules::program_without_il();
  const std::optional<size_t> expected = program.spirv()->constant_size(id);
  if (!expected) throw rules::unknown_specialization_constant(id);
  rules::require(rules::pointer_given("spec_value", value));
  if (size != *expected) throw rules::wrong_specialization_size(id, size, expected);
  program.set_specialization_constant(id, value);
}

std::variant<std::shared_ptr<Module>, rules::Failure> open_binary(Device& device, size_t index,
                                                                  const unsigned char* bytes, size_t length) {
  if (auto failure = rules::element_given("binaries", index, bytes && length > 0)) return std::move(*failure);
  auto opened = abi::read_program_binary({reinterpret_cast<const char*>(bytes), length}, runtime::compiler_identity());
  if (auto* binary = std::get_if<abi::ProgramBinary>(&opened))
    return std::make_shared<Module>(device, std::move(*binary));
  using enum rules::BinaryProblem;
  const abi::BinaryFault fault = std::get<abi::BinaryFault>(opened);
  if (fault == abi::BinaryFault::foreign) return rules::invalid_binary(index, length, foreign);
  return rules::invalid_binary(index, length, fault == abi::BinaryFault::damaged ? damaged : newer_version);
}

cl_program create_with_binary(cl_context handle, cl_uint count, const cl_device_id* list, const size_t* lengths,
                              const unsigned char** binaries, cl_int* binary_status) {
  auto& context = unwrap<Context>(handle);
  std::vector<Device*> devices = select_devices(count, list);

  std::vector<std::shared_ptr<Module>> modules(devices.size());
  rules::Verdict first_failure;
  for (cl_uint index = 0; index < count; ++index) {
    auto& device = unwrap<Device>(list[index]);
    auto opened = open_binary(device, index, binaries[index], lengths[index]);
    const auto* failure = std::get_if<rules::Failure>(&opened);
    if (binary_status) binary_status[index] = failure ? failure->code : CL_SUCCESS;
    if (!failure)
      modules[position_of(device, devices)] = std::get<std::shared_ptr<Module>>(opened);
    else if (!first_failure)
      first_failure = *failure;
  }
  rules::require(std::move(first_failure));
  return hand_out(runtime::make<Program>(context, std::move(devices), modules));
}

cl_program create_with_built_in_kernels(cl_context, cl_uint, const cl_device_id*, const char* names) {
  throw rules::unknown_built_in_kernels(names);
}

void get_program_info(cl_program program, cl_program_info id, size_t size, void* value, size_t* size_out) {
  answer(kProgramQueries, unwrap<Program>(program), id, {size, value, size_out});
}

void get_build_info(cl_program handle, cl_device_id device_handle, cl_program_build_info id, size_t size, void* value,
                    size_t* size_out) {
  answer(kBuildQueries, unwrap<Program>(handle).build_for(unwrap<Device>(device_handle)), id, {size, value, size_out});
}

}  // namespace

std::vector<std::shared_ptr<Module>> require_executables(const Program& program) {
  std::vector<std::shared_ptr<Module>> modules = program.executables();
  if (std::ranges::count(modules, nullptr) == std::ssize(modules))
    throw rules::program_not_built(program.build_for(*program.devices().front()).status);
  return modules;
}

const Module& first_of(const std::vector<std::shared_ptr<Module>>& executables) {
  return **std::ranges::find_if(executables, [](const auto& module) { return module != nullptr; });
}

std::string kernel_names(const Module& module) {
  std::vector<std::string_view> names;
  for (const abi::KernelInfo& kernel : module.kernels()) names.emplace_back(kernel.name);
  return join(names, ";");
}

cl_program_binary_type binary_type(const Build& build) {
  if (!build.module) return CL_PROGRAM_BINARY_TYPE_NONE;
  if (build.module->kind() == abi::ProgramKind::object) return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  return build.module->kind() == abi::ProgramKind::library ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                                           : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

clCreateProgramWithILKHR_fn create_with_il_extension() {
  return Entry<call::clCreateProgramWithILKHR, create_with_il>::run;
}

void add_program_calls(rules::Dispatch& table) {
  serve<call::clCreateProgramWithSource, create_with_source>(table);
  serve<call::clCreateProgramWithIL, create_with_il>(table);
  serve<call::clSetProgramSpecializationConstant, set_specialization_constant>(table);
  serve<call::clCreateProgramWithBinary, create_with_binary>(table);
  serve<call::clCreateProgramWithBuiltInKernels, create_with_built_in_kernels>(table);
  serve<call::clRetainProgram, retain<Program>>(table);
  serve<call::clReleaseProgram, release<Program>>(table);
  serve<call::clGetProgramInfo, get_program_info>(table);
  serve<call::clGetProgramBuildInfo, get_build_info>(table);
}

}  // namespace claro::api
