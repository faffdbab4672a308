#include "cli/replay/program_builder.h"

#include "cli/replay/option_text.h"
#include "rules/ask.h"

namespace claro::cli::replay {
namespace {

using capture::Held, capture::Unit, rules::create;

Held<cl_program> create_unit(const OpenDevice& device, const Unit& unit) {
  const rules::Dispatch& api = device.api;
  const char* text = unit.text.c_str();
  const auto* bytes = reinterpret_cast<const unsigned char*>(text);
  const size_t size = unit.text.size();
  Held<cl_program> program(nullptr, api.clReleaseProgram);
  if (unit.form == Unit::Form::source)
    program.reset(create("clCreateProgramWithSource", api.clCreateProgramWithSource, device.context, 1, &text, &size));
  else if (unit.form == Unit::Form::binary)
    program.reset(create("clCreateProgramWithBinary", api.clCreateProgramWithBinary, device.context, 1, &device.id,
                         &size, &bytes, nullptr));
  else if (rules::ask_text(api.clGetDeviceInfo, device.id, CL_DEVICE_IL_VERSION).empty())
    throw std::runtime_error("the program is SPIR-V, which the device does not take");
  else
    program.reset(create("clCreateProgramWithIL", api.clCreateProgramWithIL, device.context, bytes, size));
  for (const auto& [id, value] : unit.constants)
    rules::require_success("clSetProgramSpecializationConstant",
                           api.clSetProgramSpecializationConstant(program.get(), id, value.size(), value.data()));
  return program;
}

Held<cl_program> build_as_given(const OpenDevice& device, const capture::Program& program) {
  const rules::Dispatch& api = device.api;
  const auto require = [&](std::string_view call, cl_int status, cl_program subject) {
    if (status == CL_SUCCESS) return;
    throw BuildFailed(
        rules::CallFailed(call, status).what(),
        subject ? rules::ask_text(api.clGetProgramBuildInfo, subject, device.id, CL_PROGRAM_BUILD_LOG) : "");
  };
  std::vector<Held<cl_program>> units;
  std::vector<cl_program> inputs;
  for (const Unit& unit : program.units) {
    cl_program made = inputs.emplace_back(units.emplace_back(create_unit(device, unit)).get());
    const char* options = unit.options.c_str();
    if (!program.link_options)
      require("clBuildProgram", api.clBuildProgram(made, 1, &device.id, options, nullptr, nullptr), made);
    else if (unit.form != Unit::Form::binary)
      require("clCompileProgram",
              api.clCompileProgram(made, 1, &device.id, options, 0, nullptr, nullptr, nullptr, nullptr), made);
  }
  if (!program.link_options) return std::move(units.front());
  cl_int status = CL_SUCCESS;
  Held<cl_program> linked(api.clLinkProgram(device.context, 1, &device.id, program.link_options->c_str(), inputs.size(),
                                            inputs.data(), nullptr, nullptr, &status),
                          api.clReleaseProgram);
  require("clLinkProgram", status, linked.get());
  return linked;
}

}  // namespace

Held<cl_program> build_program(const OpenDevice& device, const capture::Program& program) try {
  return build_as_given(device, program);
} catch (const BuildFailed&) {
  capture::Program portable = program;
  for (Unit& unit : portable.units) unit.options = portable_options(unit.options);
  if (portable.link_options) portable.link_options = portable_options(*portable.link_options);
  if (encode(portable) == encode(program)) throw;
  return build_as_given(device, portable);
}

}  // namespace claro::cli::replay
