#pragma once

// A rule is a pure function of facts that any driver's public API can supply. It allocates only when it is broken.
// Functions that return a plain Failure are for a breach that the caller has already seen.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "claro/error.hpp"
#include "rules/catalogue.h"

namespace claro::rules {

/// Names a row of the catalogue. An id that is not there does not compile.
class RuleId {
 public:
  consteval RuleId(const char* id) : rule_(kCatalogue.at(index_of(id))) {}

  [[nodiscard]] constexpr const Rule& rule() const { return rule_; }

 private:
  static consteval size_t index_of(std::string_view id) {
    return std::ranges::find(kCatalogue, id, &Rule::id) - kCatalogue.begin();
  }

  const Rule& rule_;
};

struct Failure {
  Failure(RuleId id, std::string cause, std::string remedy) : Failure(id.rule(), std::move(cause), std::move(remedy)) {}
  Failure(const Rule& broken, std::string cause, std::string remedy)
      : code(broken.code), rule(broken.id), what(std::move(cause)), fix(std::move(remedy)) {}

  [[nodiscard]] bool is(std::initializer_list<RuleId> ids) const {
    return std::ranges::any_of(ids, [&](const RuleId& id) { return id.rule().id == rule; });
  }

  cl_int code;
  std::string_view rule;
  std::string what, fix;
};

/// Empty if the rule holds.
using Verdict = std::optional<Failure>;

/// Throws the failure, if there is one.
inline void require(Verdict&& verdict) {
  if (verdict) [[unlikely]]
    throw std::move(*verdict);
}

using claro::code_name;

/// What the code says in general, as in "a value is not valid".
std::string_view code_meaning(cl_int code);

/// Whether programs break the rule on purpose, with a query, to learn what is there.
bool may_be_probe(const Failure& failure);

/// The whole message for the user.
std::string explain(std::string_view call, const Failure& failure);

}  // namespace claro::rules
