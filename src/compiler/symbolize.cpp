#include "compiler/symbolize.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Support/raw_ostream.h>

namespace claro::compiler {

int symbolize(const char* file, std::span<char* const> addresses) {
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.Demangle = false;
  llvm::symbolize::LLVMSymbolizer symbolizer(options);
  const auto known = [](const std::string& text) { return text == llvm::DILineInfo::BadString ? "" : text.c_str(); };
  for (const llvm::StringRef address : addresses) {
    llvm::object::SectionedAddress place;
    if (address.getAsInteger(0, place.Address)) return 2;
    const auto frames = llvm::expectedToOptional(symbolizer.symbolizeInlinedCode(llvm::StringRef(file), place));
    if (!frames) return 1;
    for (uint32_t index = 0; index < frames->getNumberOfFrames(); ++index) {
      const llvm::DILineInfo& frame = frames->getFrame(index);
      llvm::outs() << known(frame.FunctionName) << '\n' << known(frame.FileName) << ':' << frame.Line << '\n';
    }
    llvm::outs() << "\n\n";
  }
  return 0;
}

}  // namespace claro::compiler
