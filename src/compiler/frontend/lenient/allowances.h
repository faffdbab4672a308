#pragma once

// A source is first parsed as it asks to be. If that fails for forms that other drivers take, it is parsed again with
// an allowance for each kind of form. So a valid program never meets any of this.

#include <compare>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "compiler/frontend/error_log.h"

namespace clang {
class SourceLocation;
class SourceManager;
}  // namespace clang

namespace claro::compiler {

enum class Allowance : uint8_t {
  keyword_as_name,   ///< `pipe` or `generic`, which Clang reserves even where the language does not
  gnu_keyword,       ///< `asm` or `typeof`
  newer_language,    ///< OpenCL C 3.0, under the macros of the version that was asked for
  generic_pointers,  ///< a pointer or array parameter without an address space points anywhere
  named_pointers,    ///< and may then be given to one that says `global` or `local`
  variable,          ///< this one may be in any address space that has a meaning where it is
  constant_tables,   ///< a `const` table without an address space is `constant`
  const_samplers,    ///< a sampler at file scope is `const`
  size_parameter,    ///< this parameter of a kernel may be a size_t
  storage_classes,
  bit_fields,
  half_arithmetic,
  int128,
  own_long_double,  ///< `long double` is a type of its own, and not a name for `double`
  float_literals,   ///< as on a device without double precision
  amd_media,
  wide_atomics,  ///< every parse has it, since Clang would take a 32-bit function with only a warning
};

/// One use of such a form.
struct LooseForm {
  SourcePlace place;
  Allowance allowance{};
  std::string word;    ///< the token there
  std::string advice;  ///< empty if the form is valid, or is reported later

  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is the compiler's own.
  auto operator<=>(const LooseForm&) const = default;
};

class Allowances {
 public:
  [[nodiscard]] bool empty() const { return forms_.empty(); }
  [[nodiscard]] bool has(Allowance allowance) const { return kinds_.contains(allowance); }
  /// Whether a form with this word needed it.
  [[nodiscard]] bool has(Allowance allowance, std::string_view word) const {
    return has(allowance) && words_.contains({allowance, std::string(word)});
  }
  [[nodiscard]] bool has(Allowance allowance, const SourcePlace& place) const {
    return places_.contains({allowance, place});
  }
  [[nodiscard]] bool widens_pointers() const {
    return has(Allowance::generic_pointers) || has(Allowance::newer_language);
  }
  /// Whether a parse with these allowances already lets `form` through, if anything can.
  [[nodiscard]] bool covers(const LooseForm& form) const;

  void add(const LooseForm& form);
  /// Gives each form's advice, in the order of the source.
  void report(ErrorLog& log) const;

 private:
  std::set<LooseForm> forms_;
  std::set<Allowance> kinds_;
  std::set<std::pair<Allowance, std::string>> words_;
  std::set<std::pair<Allowance, SourcePlace>> places_;
};

/// Unlike a location, it stays the same when the parse has other predefined macros.
SourcePlace place_of(clang::SourceLocation location, const clang::SourceManager& sources);

}  // namespace claro::compiler
