#include "compiler/frontend/include_splicer.h"

#include <clang/Lex/Preprocessor.h>

#include <map>

#include "support/text.h"

namespace claro::compiler {
namespace {

using clang::SourceLocation;

class IncludeSplicer : public clang::PPCallbacks {
 public:
  explicit IncludeSplicer(const clang::SourceManager& sources) : sources_(sources) {}

  void InclusionDirective(SourceLocation hash, const clang::Token&, llvm::StringRef, bool, clang::CharSourceRange name,
                          clang::OptionalFileEntryRef, llvm::StringRef, llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    latest_ = &directives_[sources_.getFileID(hash)].emplace_back(hash, sources_.getExpansionLoc(name.getBegin()));
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                        clang::FileID, SourceLocation) override {
    if (latest_ != nullptr && reason == LexedFileChangeReason::EnterFile) latest_->entered = file;
    latest_ = nullptr;
  }

  [[nodiscard]] std::string text_of(clang::FileID file) const {
    const llvm::StringRef text = sources_.getBufferData(file);
    std::string result = line_marker(sources_.getLocForStartOfFile(file));
    size_t copied = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    if (const auto found = directives_.find(file); found != directives_.end()) {
      for (const Directive& directive : found->second) {
        result += text.slice(copied, sources_.getFileOffset(directive.hash));
        // A comment that starts on the directive's line may go on, so the rest of the line stays.
        copied = end_of_name(text, sources_.getFileOffset(directive.name));
        if (directive.entered.isValid()) result += cat('\n', text_of(directive.entered));
        result += cat("\n\n", line_marker(directive.name));
      }
    }
    return result += text.substr(copied);
  }

 private:
  static constexpr llvm::StringLiteral kByteOrderMark = "\xef\xbb\xbf";

  struct Directive {
    SourceLocation hash, name;
    clang::FileID entered;  ///< invalid if a guard kept the file out
  };

  static size_t end_of_name(llvm::StringRef text, size_t start) {
    if (text[start] == '"' || text[start] == '<') return text.find(text[start] == '<' ? '>' : '"', start + 1) + 1;
    return std::min(text.find('\n', start), text.size());
  }

  [[nodiscard]] std::string line_marker(SourceLocation where) const {
    const clang::PresumedLoc place = sources_.getPresumedLoc(where);
    std::string marker = cat("#line ", place.getLine(), " \"");
    llvm::raw_string_ostream(marker).write_escaped(place.getFilename()) << "\"\n";
    return marker;
  }

  const clang::SourceManager& sources_;
  std::map<clang::FileID, std::vector<Directive>> directives_;
  Directive* latest_ = nullptr;
};

}  // namespace

std::function<std::string()> splice_includes(clang::Preprocessor& preprocessor) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  auto owned = std::make_unique<IncludeSplicer>(sources);
  const IncludeSplicer& splicer = *owned;
  preprocessor.addPPCallbacks(std::move(owned));
  return [&splicer, &sources] { return splicer.text_of(sources.getMainFileID()); };
}

}  // namespace claro::compiler
