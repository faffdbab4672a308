#include "cli/lazy_loader.h"

#include <dlfcn.h>

#include <stdexcept>

#include "cli/drivers.h"
#include "rules/api_calls.h"
#include "support/arch/jump.h"
#include "support/text.h"

namespace claro::cli {
namespace {

void* find_function(const char* name) {
  void* function = dlsym(open_loader(), name);
  if (!function) throw std::runtime_error(cat("the OpenCL loader lacks ", name));
  return function;
}

template <const char* Name, class Result, class... Arguments>
Result forward(Arguments... arguments) {
  static const auto function = reinterpret_cast<Result (*)(Arguments...)>(find_function(Name));
  return function(arguments...);
}

}  // namespace

void* open_loader() {
  void* loader = dlopen(kLoaderName, RTLD_LAZY | RTLD_GLOBAL);
  if (!loader) throw std::runtime_error(cat("cannot load the OpenCL loader: ", dlerror()));
  return loader;
}

#define CLARO_CALL(name, parameters)       \
  constexpr char name_of_##name[] = #name; \
  CLARO_DEFINE_JUMP(name, decltype(rules::Dispatch::name), forward<name_of_##name>)
#include "rules/api_calls.def"
#undef CLARO_CALL

}  // namespace claro::cli
