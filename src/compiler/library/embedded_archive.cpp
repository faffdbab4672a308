#include "compiler/library/archive.h"

asm(".pushsection .rodata.claro_builtin_archive, \"a\"\n"
    ".balign 16\n"
    "claro_builtin_archive:\n"
    ".incbin \"" CLARO_BUILTIN_ARCHIVE
    "\"\n"
    ".popsection");

extern "C" __attribute__((visibility("hidden"))) const char claro_builtin_archive[];

namespace claro::compiler {

const char* embedded_archive() { return claro_builtin_archive; }

}  // namespace claro::compiler
