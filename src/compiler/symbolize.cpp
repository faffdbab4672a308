#include "compiler/symbolize.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Support/raw_ostream.h>

namespace claro::compiler {

int symbolize(const char* file, const char* address) {
  llvm::object::SectionedAddress place;
  if (llvm::StringRef(address).getAsInteger(0, place.Address)) return 2;
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.Demangle = false;
  llvm::symbolize::LLVMSymbolizer symbolizer(options);
  const auto frames = llvm::expectedToOptional(symbolizer.symbolizeInlinedCode(llvm::StringRef(file), place));
  if (!frames) return 1;
  const auto known = [](const std::string& text) { return text == llvm::DILineInfo::BadString ? "" : text.c_str(); };
  for (uint32_t index = 0; index < frames->getNumberOfFrames(); ++index) {
    const llvm::DILineInfo& frame = frames->getFrame(index);
    llvm::outs() << known(frame.FunctionName) << '\n' << known(frame.FileName) << ':' << frame.Line << '\n';
  }
  return 0;
}

}  // namespace claro::compiler
