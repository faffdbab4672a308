#include "compiler/frontend/lenient/allowances.h"

#include <clang/Basic/SourceManager.h>

namespace claro::compiler {

bool Allowances::covers(const LooseForm& form) const {
  using enum Allowance;
  if (form.allowance == variable || form.allowance == size_parameter) return has(form.allowance, form.place);
  if (form.allowance == keyword_as_name || form.allowance == gnu_keyword) return has(form.allowance, form.word);
  return has(form.allowance);
}

void Allowances::add(const LooseForm& form) {
  forms_.insert(form);
  kinds_.insert(form.allowance);
  words_.emplace(form.allowance, form.word);
  places_.emplace(form.allowance, form.place);
}

void Allowances::report(ErrorLog& log) const {
  for (const LooseForm& form : forms_)
    if (!form.advice.empty()) log.unportable(form.place, form.advice);
}

SourcePlace place_of(clang::SourceLocation location, const clang::SourceManager& sources) {
  const clang::PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(location));
  return place.isValid() ? SourcePlace{place.getFilename(), place.getLine(), place.getColumn()} : SourcePlace();
}

}  // namespace claro::compiler
