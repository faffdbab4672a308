#include "rules/build_advice.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/split.h"
#include "support/text.h"

namespace claro::rules {
namespace {

/// The builds that a cause can apply to.
enum class Language : uint8_t { any, before_2_0, from_2_0, c };

struct Cause {
  Language language;
  /// An error's line must have one of each. Bars part the choices.
  std::string_view sign, detail;
  std::string_view advice;
};

constexpr std::string_view kUnknownName = "undeclared|implicit declaration|unknown type name|is undefined";
constexpr std::string_view kNewerVersion =
    "the source needs OpenCL C 2.0 or later, and a driver takes 1.2 unless it is told; add -cl-std=CL3.0 to the "
    "options, or -cl-std=CL2.0 on an OpenCL 2 device";

constexpr Cause kCauses[] = {
    {Language::any, "[-Wportability]", "",
     "-Werror refuses what only some drivers take; write it as the errors say, or add -Wno-error=portability"},
    {Language::c, kUnknownName, "'template'|'class'|'namespace'|'using'|'constexpr'",
     "the source is C++; add -cl-std=CLC++ to the options, on a device with cl_ext_cxx_for_opencl"},
    {Language::before_2_0, kUnknownName,
     "'work_group_|'sub_group_|'atomic_load|'atomic_store|'atomic_fetch_|'atomic_exchange|'atomic_compare_|"
     "'atomic_int'|'atomic_uint'|'atomic_flag|'memory_order|'memory_scope|_linear_id'|'get_enqueued_|'ctz'|"
     "'to_global'|'to_local'|'to_private'|'enqueue_kernel'|'queue_t'|'pipe'",
     kNewerVersion},
    {Language::before_2_0, "must reside in constant address space|cannot be declared static", "",
     "OpenCL C 1.2 has only 'constant' variables at file scope; declare tables so, or add -cl-std=CL3.0 to the "
     "options"},
    {Language::before_2_0, "changes address space", "__private|'int *|'float *|'const |'char *|'uint *|'void *",
     "in OpenCL C 1.2 a pointer or array parameter without an address space is private; declare it 'global', 'local' "
     "or 'constant' as what it points to, or add -cl-std=CL3.0 to the options"},
    {Language::from_2_0, "changes address space",
     "to parameter of type '__private|to parameter of type 'const __private",
     "a parameter that is declared as an array, such as 'float a[4]', points to private memory; declare it as a "
     "pointer, 'float *a'"},
    {Language::any, "non-kernel function variable cannot be declared|only be declared in the outermost scope", "",
     "declare 'local' and 'constant' variables in the outermost scope of the kernel, and pass pointers to its helpers"},
    {Language::any, "pointer arguments to kernel functions must reside", "",
     "declare each pointer parameter of a kernel 'global', 'constant' or 'local'"},
    {Language::any, "is ambiguous|greater rank than the type of the vector", "",
     "a built-in or a vector needs operands of one type; write 0.5f for 0.5, and cast the others"},
};

bool has_one_of(std::string_view text, std::string_view choices) {
  return std::ranges::any_of(split_at(choices, '|'),
                             [&](std::string_view choice) { return text.find(choice) != std::string_view::npos; });
}

bool applies_to(Language language, std::string_view options) {
  const std::string lowered = lower_case(options);
  const bool is_cxx = has_one_of(lowered, "-cl-std=clc++");
  if (language == Language::any || language == Language::c) return language == Language::any || !is_cxx;
  return (language == Language::from_2_0) == (is_cxx || has_one_of(lowered, "-cl-std=cl2|-cl-std=cl3"));
}

bool shows(std::string_view log, const Cause& cause) {
  return std::ranges::any_of(split_at(log, '\n'), [&](std::string_view line) {
    // Some compilers only warn of an unknown function, and fail when they link.
    return has_one_of(line, "error|implicit declaration") && has_one_of(line, cause.sign) &&
           has_one_of(line, cause.detail);
  });
}

}  // namespace

std::string build_advice(std::string_view log, std::string_view options) {
  std::vector<std::string_view> advice;
  for (const Cause& cause : kCauses)
    if (applies_to(cause.language, options) && shows(log, cause)) advice.push_back(cause.advice);
  if (advice.empty()) return "correct the errors above; clGetProgramBuildInfo returns them as CL_PROGRAM_BUILD_LOG";
  return join(advice, ". Also, ");
}

}  // namespace claro::rules
