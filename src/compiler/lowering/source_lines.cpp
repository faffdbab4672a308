#include "compiler/lowering/source_lines.h"

#include <llvm/ADT/StringExtras.h>

namespace claro::compiler {

using namespace llvm;

bool for_each_numbered_line(StringRef source, StringRef file, function_ref<void(unsigned, StringRef)> visit) {
  bool in_file = true, has_directives = false;
  unsigned number = 1;
  for (const StringRef line : split(source, '\n')) {
    StringRef directive = line.ltrim();
    if (directive.consume_front("#")) {
      directive = directive.ltrim();
      directive.consume_front("line");
      directive = directive.ltrim();
      if (!directive.consumeInteger(10, number)) {
        has_directives = true;
        if (const StringRef name = directive.split('"').second.split('"').first; !name.empty())
          in_file = name.ends_with(file);
        continue;
      }
    }
    if (in_file) visit(number, line);
    ++number;
  }
  return has_directives;
}

}  // namespace claro::compiler
