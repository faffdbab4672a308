#include "compiler/frontend/shared_headers.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

#include <set>

#include "support/text.h"

namespace claro::compiler {
namespace {

using Names = std::set<std::string>;

/// They mean the same to a host's C and C++.
constexpr const char* kPlainWords =
    "__attribute__ aligned char const define double endif enum float ifndef int long once packed pragma short signed "
    "sizeof struct typedef union unsigned void";
constexpr const char* kLanguageMacros = "__OPENCL_VERSION__ __OPENCL_C_VERSION__ __cplusplus";

/// A tag within a struct is left out, since C and C++ give it different scopes.
void add_names(const clang::Decl& declaration, Names& names) {
  if (!llvm::isa<clang::TagDecl, clang::TypedefDecl, clang::FieldDecl, clang::EnumConstantDecl>(declaration)) return;
  const auto* tag = llvm::dyn_cast<clang::TagDecl>(&declaration);
  if (tag == nullptr || declaration.getLexicalDeclContext()->isTranslationUnit())
    names.insert(llvm::cast<clang::NamedDecl>(declaration).getNameAsString());
  if (tag != nullptr)
    for (const clang::Decl* member : tag->decls()) add_names(*member, names);
}

std::vector<std::string> words_of(clang::FileID file, const clang::Preprocessor& preprocessor) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, preprocessor.getLangOpts());
  std::vector<std::string> words;
  for (bool is_last = false; !is_last;) {
    clang::Token token;
    is_last = lexer.LexFromRawLexer(token);
    if (token.is(clang::tok::raw_identifier)) words.push_back(token.getRawIdentifier().str());
  }
  return words;
}

}  // namespace

std::optional<abi::SharedHeader> describe_header_of(const clang::Decl& declaration, clang::Preprocessor& preprocessor) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  const auto place_of = [&](const clang::Decl& each) { return sources.getExpansionLoc(each.getLocation()); };
  const clang::FileID file = sources.getFileID(place_of(declaration));
  const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry || file == sources.getMainFileID() || sources.isInSystemHeader(place_of(declaration))) return std::nullopt;

  abi::SharedHeader header{.path = entry->getName().str()};
  clang::HeaderFileInfo& info = preprocessor.getHeaderSearchInfo().getFileInfo(*entry);
  if (const clang::IdentifierInfo* guard = info.getControllingMacro(nullptr)) header.guard = guard->getName();
  header.is_read_once = info.isPragmaOnce || !header.guard.empty();

  Names declared;
  for (const clang::Decl* each : declaration.getTranslationUnitDecl()->decls())
    if (sources.getFileID(place_of(*each)) == file) add_names(*each, declared);
  bool is_plain = true;
  std::string previous;
  for (const std::string& word : words_of(file, preprocessor)) {
    if (previous == "define") declared.insert(word);
    // Any other condition may hold for the host and not for the kernels.
    is_plain &= previous == "ifndef" ? word == header.guard : declared.contains(word) || has_word(kPlainWords, word);
    header.tests_language |= has_word(kLanguageMacros, word);
    previous = word;
  }
  if (is_plain) header.plain_names.emplace(declared.begin(), declared.end());
  return header;
}

}  // namespace claro::compiler
