#include "cli/compile/wrappers/host_names.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <algorithm>

#include "support/text.h"

namespace claro::cli::compile {
namespace {

/// Keywords and common macros of the host's languages that are plain names in OpenCL C, and types that wrappers use.
constexpr const char* kReservedEverywhere =
    "alignas alignof and and_eq asm bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield "
    "compl concept const_cast consteval constexpr constinit contract_assert decltype delete dynamic_cast explicit "
    "export friend mutable namespace new noexcept not not_eq nullptr operator or or_eq protected public "
    "reinterpret_cast requires static_assert static_cast template this thread_local throw try typeid typename typeof "
    "typeof_unqual using virtual wchar_t xor xor_eq "
    "BUFSIZ EOF I SIZE_MAX complex errno imaginary linux noreturn stderr stdin stdout unix "
    "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";

/// What the C library's headers declare, besides the symbols that it exports.
constexpr const char* kReservedInFile =
    "FILE alloca assert at_quick_exit atexit clock_t claro div_t fd_set gid_t id_t itimerspec key_t ldiv_t lldiv_t "
    "locale_t "
    "main max_align_t mode_t off_t offsetof pid_t random_data register_t sched_param ssize_t std time_t timer_t "
    "timespec timeval timex tm uid_t va_arg va_copy va_end va_list va_start";

constexpr std::string_view kReservedPrefixes[] = {"claro_", "CLARO_", "cl_", "CL_"};

/// A kernel called `read` must not become the function that the whole process reads files with.
bool is_library_symbol(const std::string& name) {
  static void* const maths_and_c = dlopen(LIBM_SO, RTLD_LAZY);
  const bool is_opencl_call = name.size() > 2 && name.starts_with("cl") && name[2] >= 'A' && name[2] <= 'Z';
  return is_opencl_call || name.starts_with("pthread_") || dlsym(maths_and_c, name.c_str()) != nullptr;
}

bool is_reserved(const std::string& name, HostNames::Scope scope) {
  if (name.ends_with('_')) return false;
  return has_word(kReservedEverywhere, name) ||
         std::ranges::any_of(kReservedPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
         (scope == HostNames::Scope::file && (has_word(kReservedInFile, name) || is_library_symbol(name)));
}

}  // namespace

bool HostNames::is_safe(const std::string& name) { return !is_reserved(name, Scope::inner); }

std::string HostNames::take(std::string wanted) {
  while (is_reserved(wanted, scope_) || !taken_.insert(wanted).second) wanted += '_';
  return wanted;
}

}  // namespace claro::cli::compile
