// Debian's Clang refers to the Polly optimiser from code that Claro never runs. Linking the real one would add its
// static initialisers to the start of every build.

#include <llvm/Plugins/PassPlugin.h>

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "none", "0", [](llvm::PassBuilder&) {}};
}
