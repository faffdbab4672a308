#include "cli/compile/wrappers/header_use.h"

#include <algorithm>

#include "cli/compile/wrappers/host_names.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

namespace claro::cli::compile {

HeaderUse plan_header_use(const abi::SharedHeader& header, bool keeps_names, const std::filesystem::path& folder) {
  const std::string mark = "CLARO_INCLUDED_" + digest_of(read_file(header.path).value_or("")).hex();
  const bool is_plain = header.plain_names && std::ranges::all_of(*header.plain_names, HostNames::is_safe);
  const std::string path = std::filesystem::proximate(header.path, folder);
  const bool includes =
      is_plain && keeps_names && header.is_read_once && path.find_first_of("\"\n") == std::string::npos;

  std::vector<std::string> signs{"defined(CLARO_HOST_TYPES)"};
  if (!header.guard.empty())
    signs.push_back(cat("defined(", header.guard, ')'));
  else if (includes)
    signs.push_back(cat("defined(", mark, ')'));
  HeaderUse use{.condition = cat("!defined(CLARO_OWN_TYPES) && (", join(signs, " || "), ')'),
                .is_undetectable = keeps_names && signs.size() == 1 && (is_plain || header.tests_language)};
  if (includes)
    use.inclusion = cat("\n#if !defined(CLARO_OWN_TYPES) && __has_include(\"", path, "\")\n#include \"", path, "\"\n",
                        header.guard.empty() ? cat("#define ", mark, '\n') : "", "#endif\n");
  return use;
}

}  // namespace claro::cli::compile
