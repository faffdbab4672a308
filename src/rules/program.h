#pragma once

// Rules for creating and building programs.

#include "rules/failure.h"

namespace claro::rules {

enum class BinaryProblem { foreign, newer_version, damaged, unreadable };
Failure invalid_binary(size_t index, size_t length, BinaryProblem problem);
Failure unknown_built_in_kernels(std::string_view names);

/// `problem` continues a sentence that starts with the code: "is cut short".
Failure invalid_il(size_t length, std::string_view problem);
Failure program_without_il();
Failure unknown_specialization_constant(cl_uint id);
Failure wrong_specialization_size(cl_uint id, size_t given, std::optional<size_t> expected);

enum class BuildStep { build, compile, link };

struct RebuildFacts {
  BuildStep step;
  bool has_source, has_binary;  ///< what the program was created from
  bool in_progress;
  size_t kernel_count;
};
Failure program_busy();
Verdict program_can_build(const RebuildFacts& program);

Failure bad_option(BuildStep step, std::string_view option, std::string_view problem);
/// For a driver that does not say which option it is.
Failure options_refused(BuildStep step, std::string_view options);
Failure build_failed(BuildStep step, std::string_view device_name, std::string_view log, std::string_view options = {});
Failure link_input_not_compiled(size_t index, cl_program_binary_type type, std::string_view device_name);

/// For a call that needs an executable.
Failure program_not_built(cl_build_status status);

Failure unknown_variable(std::string_view name);
Failure outside_variable(std::string_view name, size_t offset, size_t size, std::optional<size_t> variable_size);

}  // namespace claro::rules
