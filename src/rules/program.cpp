#include "rules/program.h"

#include "rules/build_advice.h"
#include "support/text.h"

namespace claro::rules {
namespace {

struct StepRow {
  RuleId bad_option, failed;
  std::string_view noun;
};

/// In the order of BuildStep.
constexpr StepRow kSteps[] = {
    {"build-options", "build-failed", "build"},
    {"compile-options", "compile-failed", "compilation"},
    {"link-options", "link-failed", "link"},
};

constexpr std::string_view kVendorOptions = "pass one vendor's options only to that vendor's devices";

const StepRow& row(BuildStep step) { return kSteps[static_cast<size_t>(step)]; }

}  // namespace

Failure invalid_binary(size_t index, size_t length, BinaryProblem problem) {
  constexpr std::string_view kProblems[] = {"was not made by this driver", "was made by a later release of this driver",
                                            "is cut short or damaged",
                                            "is damaged, or was made for another device or driver"};
  return {"binary-invalid", cat("binaries[", index, "] (", length, " bytes) ", kProblems[static_cast<size_t>(problem)]),
          "build the program from source again, and store all of the binary that this device then returns"};
}

Failure unknown_built_in_kernels(std::string_view names) {
  return {"built-in-kernel-unknown", cat("the devices do not have the built-in kernels '", names, "'"),
          "use only names from CL_DEVICE_BUILT_IN_KERNELS"};
}

Failure invalid_il(size_t length, std::string_view problem) {
  return {"il-invalid", cat("il (", length, " bytes) ", problem),
          "pass a whole binary module, made for the target spirv64, of a version in CL_DEVICE_IL_VERSION"};
}

Failure program_without_il() {
  return {"program-without-il", "the program was not created from SPIR-V, so it has no specialization constants",
          "set them on the program that clCreateProgramWithIL returned, before it is built"};
}

Failure unknown_specialization_constant(cl_uint id) {
  return {"specialization-id", cat("the module has no specialization constant whose SpecId is ", id),
          "pass the number of a SpecId decoration; optimisers remove the constants that nothing uses"};
}

Failure wrong_specialization_size(cl_uint id, size_t given, std::optional<size_t> expected) {
  return {"specialization-size",
          cat("spec_size is ", given, ", but specialization constant ", id, " has ",
              expected ? counted(*expected, "byte") : "another size"),
          "pass the size of the constant's type, or 1 for a Boolean"};
}

Failure program_busy() {
  return {"program-busy", "another build of this program is still running", "wait until it has finished"};
}

Verdict program_can_build(const RebuildFacts& program) {
  if (program.in_progress) return program_busy();
  if (program.kernel_count > 0)
    return Failure{"program-has-kernels", cat(program.kernel_count, " kernel object(s) of this program still exist"),
                   "release them first, or create a second program"};
  if (program.has_source || (program.has_binary && program.step == BuildStep::build)) return std::nullopt;
  if (program.has_binary)
    return Failure{"program-without-source", "the program was created from a binary, so there is no source to compile",
                   "pass it to clBuildProgram or clLinkProgram as it is"};
  return Failure{"program-without-source", "the program came from clLinkProgram, and is already built",
                 "create its kernels, or link it further, without this call"};
}

Failure bad_option(BuildStep step, std::string_view option, std::string_view problem) {
  return {row(step).bad_option, cat("option '", option, "' ", problem), cat("correct or remove it; ", kVendorOptions)};
}

Failure options_refused(BuildStep step, std::string_view options) {
  return {row(step).bad_option, cat("the driver does not accept the options '", options, "'"),
          cat("remove them one at a time to find which; ", kVendorOptions)};
}

Failure build_failed(BuildStep step, std::string_view device_name, std::string_view log, std::string_view options) {
  return {row(step).failed,
          cat("the ", row(step).noun, " for device '", device_name, "' failed:", log.empty() ? "" : "\n", log),
          build_advice(log, options)};
}

Failure link_input_not_compiled(size_t index, cl_program_binary_type type, std::string_view device_name) {
  return {"link-input-not-compiled",
          cat("input_programs[", index, "] ",
              type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE ? "is already an executable" : "has not been compiled",
              " for device '", device_name, "'"),
          "compile every input with clCompileProgram, and not with clBuildProgram"};
}

Failure program_not_built(cl_build_status status) {
  switch (status) {
    case CL_BUILD_ERROR:
      return {"program-not-built", "the program's last build failed",
              "check the status of clBuildProgram, and read CL_PROGRAM_BUILD_LOG"};
    case CL_BUILD_IN_PROGRESS:
      return {"program-not-built", "the program is still being built", "wait until the build has finished"};
    case CL_BUILD_SUCCESS:
      return {"program-not-built", "the program is a compiled object or a library",
              "link it into an executable with clLinkProgram, and use the program that this returns"};
    default:
      return {"program-not-built", "the program has not been built for the device",
              "call clBuildProgram first, even for a program that was created from a binary"};
  }
}

Failure unknown_variable(std::string_view name) {
  return {"variable-unknown", cat("the program has no variable '", name, "' that the host may reach"),
          "name a global variable that is not static and that a kernel uses, or one that the SPIR-V module exports"};
}

Failure outside_variable(std::string_view name, size_t offset, size_t size, std::optional<size_t> variable_size) {
  return {"range-out-of-bounds",
          cat(size, " bytes at offset ", offset, " reach past the end of variable '", name, '\'',
              variable_size ? cat(", which has ", *variable_size) : ""),
          "count in bytes, and pass the size before the offset"};
}

}  // namespace claro::rules
