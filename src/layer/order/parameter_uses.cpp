#include "layer/order/parameter_uses.h"

#include <algorithm>
#include <optional>
#include <set>

#include "layer/explain/source_text.h"

namespace claro::layer {
namespace {

using Word = std::string_view;
using Words = std::initializer_list<Word>;

bool is_any(Word word, Words words) { return std::ranges::count(words, word) != 0; }
bool is_name(Word word) { return !word.empty() && is_word_character(word[0]); }

/// Tokens from `first` up to but without `last`.
struct Span {
  size_t first = 0, last = 0;
};

struct Function {
  std::vector<Span> parameters;
  Span body;
};

class Source {
 public:
  explicit Source(std::string_view spliced) {
    const std::vector<Word> all = tokens_of(spliced);
    for (auto token = all.begin(); token != all.end(); ++token) {
      if (*token == "#") {
        const auto end = std::find(token, all.end(), "\n");
        if (end - token > 3 && token[1] == "define") macros_.emplace_back(token + 2, end);
        tokens_.push_back(*token);
        token = end - 1;
      } else if (*token != "\n") {
        tokens_.push_back(*token);
      }
    }
  }

  /// Empty outside the source, at either end.
  Word operator[](size_t at) const { return at < tokens_.size() ? tokens_[at] : Word(); }

  [[nodiscard]] bool has(size_t at, Words words) const {
    return std::ranges::all_of(words, [&](Word word) { return (*this)[at++] == word; });
  }

  /// Whether an operator of several characters starts there.
  [[nodiscard]] bool spells(size_t at, Word text) const {
    for (size_t index = 0; index < text.size(); ++index)
      if ((*this)[at + index] != text.substr(index, 1) || (*this)[at + index].data() != (*this)[at].data() + index)
        return false;
    return true;
  }

  /// The place after the bracket that closes the one at `open`.
  [[nodiscard]] size_t past_brackets(size_t open) const {
    int depth = 0;
    do {
      depth += is_any((*this)[open], {"(", "[", "{"}) - is_any((*this)[open], {")", "]", "}"});
    } while (++open < tokens_.size() && depth > 0);
    return open;
  }

  [[nodiscard]] std::optional<Function> function(Word name) const {
    std::optional<Function> found;
    for (size_t at = 0; at < tokens_.size(); ++at) {
      if (tokens_[at] != name || (*this)[at + 1] != "(") continue;
      const size_t close = past_brackets(at + 1) - 1;
      size_t body = close + 1;
      while ((*this)[body] == "__attribute__") body = past_brackets(body + 1);
      if ((*this)[body] != "{") continue;
      if (found || std::count(&tokens_[at], &tokens_[close], "#") != 0) return std::nullopt;
      found = {split({at + 2, close}), {body + 1, past_brackets(body) - 1}};
    }
    return found;
  }

  [[nodiscard]] bool is_in_macro(Word name) const {
    // A macro's own parameter is another thing of that name.
    return std::ranges::any_of(macros_, [&](const std::vector<Word>& macro) {
      const bool has_parameters = macro[1] == "(" && macro[1].data() == macro[0].data() + macro[0].size();
      const auto body = has_parameters ? std::ranges::find(macro, ")") : macro.begin() + 1;
      return std::find(macro.begin(), body, name) == body && std::find(body, macro.end(), name) != macro.end();
    });
  }

  /// It looks through a typedef or macro that has one meaning.
  [[nodiscard]] uint32_t bytes_of(Word type) const {
    if (const uint32_t bytes = bytes_of_type(type)) return bytes;
    std::set<uint32_t> meanings;
    for (const std::vector<Word>& macro : macros_)
      if (macro[0] == type) meanings.insert(bytes_of_type(macro.back()));
    for (size_t at = 0; at < tokens_.size(); ++at)
      if (tokens_[at] == "typedef" && has(at + 2, {type, ";"})) meanings.insert(bytes_of_type(tokens_[at + 1]));
    return meanings.size() == 1 ? *meanings.begin() : 0;
  }

 private:
  [[nodiscard]] std::vector<Span> split(Span list) const {
    std::vector<Span> parts{{list.first, list.last}};
    for (size_t at = list.first; at < list.last; at = past_brackets(at)) {
      if (tokens_[at] != ",") continue;
      parts.back().last = at;
      parts.push_back({at + 1, list.last});
    }
    return parts;
  }

  std::vector<Word> tokens_;               ///< a directive leaves only its `#`
  std::vector<std::vector<Word>> macros_;  ///< each starts with its name
};

/// Gathers the uses of one pointer, through the variables and functions that it is handed to.
class UseFinder {
 public:
  UseFinder(const Source& source, ParameterUse& use) : source_(source), use_(use) {}

  void follow(Word name, Span body, int depth) {
    constexpr int kDeepest = 4;
    if (depth > kDeepest || !is_name(name) || source_.is_in_macro(name)) use_.escapes = true;
    if (depth > kDeepest || !is_name(name)) return;
    for (size_t at = body.first; at < body.last; ++at) {
      if (source_[at] != name || source_[at - 1] == "." || source_.spells(at - 2, "->")) continue;
      const bool is_subscripted = source_[at + 1] == "[";
      const bool is_dereferenced = is_subscripted || source_.spells(at + 1, "->") || source_[at - 1] == "*";
      const bool is_access = is_dereferenced && !takes_address(at);
      is_by_id_ &= is_access && is_subscripted && depth == 0 && is_global_id(at + 2, body);
      if (is_access)
        note_access(at);
      else
        note_pointer(at, body, depth);
    }
  }

  [[nodiscard]] ParameterUse::Index index(Span body) const {
    using enum ParameterUse::Index;
    if (has_members_) return part_of_elements;
    if (!is_by_id_ || use_.escapes) return any;
    for (size_t at = body.first; at < body.last; ++at)
      if (source_[at] == "if" && is_selective({at + 1, source_.past_brackets(at + 1)})) return some_global_ids;
    for (size_t at = body.first; at < body.last; ++at)
      if (is_any(source_[at], {"?", "for", "while", "switch", "else", "#"}) ||
          (source_[at] == "if" && !is_upper_bound(at)))
        return global_id;
    return every_global_id;
  }

 private:
  [[nodiscard]] bool takes_address(size_t at) const {
    return source_[at - 1] == "&" && !source_.spells(at - 2, "&&") && !is_name(source_[at - 2]) &&
           source_[at - 2] != "]";
  }

  [[nodiscard]] bool is_assigned_at(size_t at) const {
    if (source_[at] == "=") return !source_.spells(at, "==");
    return std::ranges::any_of(Words{"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"},
                               [&](Word operation) { return source_.spells(at, operation); });
  }

  [[nodiscard]] bool is_stepped_before(size_t at) const {
    return source_.spells(at - 2, "++") || source_.spells(at - 2, "--");
  }

  /// Of the subscript that starts at `at`.
  bool is_global_id(size_t at, Span body) {
    if (source_.has(at, {"get_global_id", "(", "0", ")", "]"})) return true;
    if (source_[at + 1] != "]") return false;
    id_ = source_[at];
    int assignments = 0;
    for (size_t place = body.first; place < body.last; ++place)
      if (source_[place] == id_ && (is_assigned_at(place + 1) || is_stepped_before(place)))
        assignments += source_.has(place + 1, {"=", "get_global_id", "(", "0", ")", ";"}) ? 1 : 2;
    return assignments == 1;
  }

  /// Whether it does more than compare with one bound.
  [[nodiscard]] bool is_selective(Span condition) const {
    for (size_t at = condition.first; at < condition.last; ++at)
      if (is_any(source_[at], {"%", "&", "|", "!", "["}) || source_.spells(at, "==")) return true;
    return false;
  }

  /// `if (i < n)`, or `if (i >= n) return`.
  [[nodiscard]] bool is_upper_bound(size_t at) const {
    if (!source_.has(at + 1, {"(", id_})) return false;
    return (source_[at + 3] == "<" && source_[at + 5] == ")" && source_[at + 6] != "return") ||
           (source_.spells(at + 3, ">=") && source_.has(at + 6, {")", "return"}));
  }

  void note_access(size_t at) {
    size_t after = at + 1;
    const bool is_starred = source_[after] != "[" && !source_.spells(after, "->");
    if (is_starred && (source_.spells(after, "++") || source_.spells(after, "--"))) after += 2;
    while (source_[after] == "[" || source_[after] == "." || source_.spells(after, "->")) {
      has_members_ |= source_[after] != "[";
      after = source_[after] == "[" ? source_.past_brackets(after) : after + (source_[after] == "." ? 2 : 3);
    }
    const bool writes = is_assigned_at(after) || is_stepped_before(is_starred ? at - 1 : at);
    (writes ? use_.writes : use_.reads) = true;
  }

  /// The pointer itself is used: as an argument, or in the first value of another.
  void note_pointer(size_t at, Span body, int depth) {
    if (is_assigned_at(at + 1) || is_stepped_before(at)) return;  // it only moves
    size_t argument = 0;
    int nesting = 0;
    for (--at; at >= body.first && !is_any(source_[at], {";", "{", "}"}); --at) {
      nesting += is_any(source_[at], {")", "]"}) - is_any(source_[at], {"(", "["});
      if (nesting > 0) continue;
      if (source_[at] == ",") ++argument;
      if (nesting < 0 && source_[at] == "(" && is_name(source_[at - 1]))
        return note_argument(source_[at - 1], argument, depth);
      if (source_[at] == "=" && argument == 0 && is_name(source_[at - 1]) && declares_pointer(at - 1))
        return follow(source_[at - 1], {at, body.last}, depth + 1);
      nesting = 0;
    }
    use_.escapes = true;
  }

  [[nodiscard]] bool declares_pointer(size_t name) const {
    size_t star = name - 1;
    while (is_any(source_[star], {"const", "restrict", "__restrict"})) --star;
    return source_[star] == "*" && is_name(source_[star - 1]);
  }

  void note_argument(Word callee, size_t argument, int depth) {
    if (callee.starts_with("vload") || callee.starts_with("read_image") || callee.starts_with("atomic_load")) {
      use_.reads = true;
    } else if (callee.starts_with("vstore") || callee.starts_with("write_image")) {
      use_.writes = true;
    } else if (callee.starts_with("atomic_") || callee.starts_with("atom_")) {
      use_.is_atomic = true;
    } else if (callee == "if" || callee == "prefetch" || callee.starts_with("get_image_")) {
      return;
    } else if (const auto function = source_.function(callee); function && argument < function->parameters.size()) {
      follow(source_[function->parameters[argument].last - 1], function->body, depth + 1);
    } else {
      use_.escapes = true;
    }
  }

  const Source& source_;
  ParameterUse& use_;
  Word id_;  ///< the variable that holds the global id
  bool is_by_id_ = true, has_members_ = false;
};

ParameterUse read_parameter(const Source& source, Span declaration, Span body) {
  const Word name = source[declaration.last - 1];
  ParameterUse use{.name = std::string(is_name(name) ? name : ""), .escapes = false};
  for (size_t at = declaration.first; at + 1 < declaration.last && source[at] != "*"; ++at) {
    use.is_const |= is_any(source[at], {"const", "constant", "__constant", "read_only", "__read_only"});
    if (const uint32_t bytes = source.bytes_of(source[at])) use.element_bytes = bytes;
  }
  UseFinder finder(source, use);
  finder.follow(name, body, 0);
  use.index = finder.index(body);
  return use;
}

}  // namespace

std::vector<ParameterUse> read_parameter_uses(std::string_view text, std::string_view kernel) {
  const std::string spliced = splice_lines(text);
  const Source source(spliced);
  std::vector<ParameterUse> uses;
  if (const std::optional<Function> function = source.function(kernel))
    for (const Span declaration : function->parameters)
      uses.push_back(read_parameter(source, declaration, function->body));
  return uses;
}

}  // namespace claro::layer
