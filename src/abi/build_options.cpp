#include "abi/build_options.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "abi/foreign_options.h"
#include "support/text.h"
#include "support/words.h"

namespace claro::abi {
namespace {

using Words = std::vector<std::string>;

enum class Stage { compiling, linking, both };
enum class Effect {
  none,
  language_flag,
  kernel_argument_info,
  debug,
  lines,
  create_library,
  remarks,
  keep_calls,
  resources,
  flush,
  link_options,
  no_optimization
};

struct Flag {
  std::string_view name;
  Stage stage;
  Effect effect;
};

constexpr std::string_view kEnableLinkOptions = "-enable-link-options";

// Options without effect only permit something, or choose among levels of optimisation, of which there is one.
constexpr Flag kFlags[] = {
    {"-cl-single-precision-constant", Stage::compiling, Effect::language_flag},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Stage::compiling, Effect::language_flag},
    {"-cl-uniform-work-group-size", Stage::compiling, Effect::language_flag},
    {"-cl-mad-enable", Stage::compiling, Effect::language_flag},
    {"-w", Stage::compiling, Effect::language_flag},
    {"-cl-opt-disable", Stage::compiling, Effect::no_optimization},
    {"-cl-strict-aliasing", Stage::compiling, Effect::none},
    {"-cl-no-signed-zeros", Stage::both, Effect::language_flag},
    {"-cl-unsafe-math-optimizations", Stage::both, Effect::language_flag},
    {"-cl-finite-math-only", Stage::both, Effect::language_flag},
    {"-cl-fast-relaxed-math", Stage::both, Effect::language_flag},
    {"-cl-denorms-are-zero", Stage::both, Effect::flush},
    {"-cl-no-subgroup-ifp", Stage::both, Effect::none},
    {"-cl-kernel-arg-info", Stage::both, Effect::kernel_argument_info},
    {"-claro-remarks", Stage::both, Effect::remarks},
    {kLinesOption, Stage::both, Effect::lines},
    {"-claro-keep-calls", Stage::compiling, Effect::keep_calls},
    {"-cl-nv-verbose", Stage::both, Effect::resources},
    {"-nv-verbose", Stage::both, Effect::resources},
    {"-cl-nv-allow-expensive-optimizations", Stage::both, Effect::none},
    {"-nv-line-info", Stage::both, Effect::lines},
    {"-nv-m64", Stage::both, Effect::none},
    {"-g", Stage::both, Effect::debug},
    {"-O0", Stage::both, Effect::no_optimization},
    {"-O1", Stage::both, Effect::none},
    {"-O2", Stage::both, Effect::none},
    {"-O3", Stage::both, Effect::none},
    {"-create-library", Stage::linking, Effect::create_library},
    {kEnableLinkOptions, Stage::linking, Effect::link_options},
};

constexpr std::pair<std::string_view, int> kLanguageVersions[] = {
    {"cl1.0", 100}, {"cl1.1", 110}, {"cl1.2", 120},    {"cl2.0", 200},    {"cl3.0", 300},
    {"cl3.1", 310}, {"clc++", 200}, {"clc++1.0", 200}, {"clc++2021", 300}};

constexpr std::string_view kLanguageOption = "-cl-std=";

/// What is wrong with an option, if anything.
using Problem = std::optional<std::string>;

Problem check_stage(Stage stage, OptionsFor call) {
  if (stage == Stage::compiling && call == OptionsFor::link) return "is a compiler option, not a linker option";
  if (stage == Stage::linking && call != OptionsFor::link) return "is an option of clLinkProgram only";
  return std::nullopt;
}

void apply_flag(const Flag& flag, BuildOptions& options) {
  if (flag.effect == Effect::language_flag) options.language_flags.emplace_back(flag.name);
  options.kernel_argument_info |= flag.effect == Effect::kernel_argument_info;
  options.debug |= flag.effect == Effect::debug;
  options.keeps_lines |= flag.effect == Effect::debug || flag.effect == Effect::lines;
  options.create_library |= flag.effect == Effect::create_library;
  options.enables_link_options |= flag.effect == Effect::link_options;
  options.flushes_subnormals |= flag.effect == Effect::flush;
  options.optimizes &= flag.effect != Effect::no_optimization;
  options.remarks |= flag.effect == Effect::remarks;
  options.keeps_calls |= flag.effect == Effect::keep_calls;
  options.reports_resources |= flag.effect == Effect::resources;
}

Problem apply_language_version(std::string_view value, BuildOptions& options) {
  const std::string name = lower_case(value);
  const auto* known = std::ranges::find(kLanguageVersions, name, &std::pair<std::string_view, int>::first);
  if (known == std::end(kLanguageVersions)) return "names no language version, such as CL1.2, CL3.0 or CLC++2021";
  options.language_version = known->second;
  options.is_cxx = name.starts_with("clc++");
  return std::nullopt;
}

std::string_view macro_name(std::string_view definition) {
  return definition.substr(0, definition.find_first_of("=("));
}

bool is_identifier(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0; };
  return !name.empty() && !is_digit(name[0]) &&
         std::ranges::all_of(name, [&](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; });
}

/// -D, -U and -I.
Problem apply_preprocessor_option(char letter, const std::string& value, BuildOptions& options) {
  if (letter == 'I') {
    if (!value.empty()) options.include_folders.push_back(value);
    return std::nullopt;
  }
  if (!is_identifier(macro_name(value))) return cat("needs a macro name, and '", value, "' does not start with one");
  if (letter == 'D') {
    options.macros.push_back(value);
  } else {
    std::erase_if(options.macros, [&](const std::string& macro) { return macro_name(macro) == value; });
    options.language_flags.push_back("-U" + value);
  }
  return std::nullopt;
}

constexpr std::string_view kRegisterOption = "-cl-nv-maxrregcount";
/// NVIDIA's options with a value, which follows an equals sign or a space.
constexpr std::string_view kNvidiaOptions[] = {kRegisterOption, "-cl-nv-opt-level", "-cl-nv-arch", "-cl-nv-cstd"};

Problem apply_nvidia_option(std::string_view name, std::string_view value, BuildOptions& options) {
  if (name != kRegisterOption) return std::nullopt;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), options.max_registers);
  return error == std::errc() && end == value.end() ? Problem() : "needs a whole number of registers";
}

Problem apply_foreign_option(const ForeignOption& option, const Words& words, size_t& index, BuildOptions& options) {
  options.foreign_options.push_back(words[index]);
  if (!option.for_clang.empty()) options.language_flags.emplace_back(option.for_clang);
  if (option.form == ForeignOption::Form::with_value && ++index == words.size()) return "needs a value after it";
  return std::nullopt;
}

/// Applies the option at `words[index]`, and moves `index` to its value if that is the next word.
Problem apply_option(const Words& words, size_t& index, OptionsFor call, BuildOptions& options) {
  const std::string& word = words[index];
  if (const auto* flag = std::ranges::find(kFlags, word, &Flag::name); flag != std::end(kFlags)) {
    apply_flag(*flag, options);
    return check_stage(flag->stage, call);
  }
  if (const ForeignOption* foreign = find_foreign_option(word))
    return apply_foreign_option(*foreign, words, index, options);
  const std::string name = word.substr(0, word.find('='));
  if (std::ranges::count(kNvidiaOptions, name) > 0) {
    if (name == word && index + 1 == words.size()) return "needs a value after it";
    return apply_nvidia_option(name, name == word ? words[++index] : word.substr(name.size() + 1), options);
  }
  const bool takes_value = word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I");
  const bool is_warning = word.starts_with("-W") && word.size() > 2 && word.find(',') == std::string::npos;
  if (!takes_value && !is_warning && !word.starts_with(kLanguageOption)) return "is not a known option";
  if (Problem problem = check_stage(Stage::compiling, call)) return problem;
  if (is_warning) {
    options.language_flags.push_back(word);
    return std::nullopt;
  }
  if (!takes_value) return apply_language_version(std::string_view(word).substr(kLanguageOption.size()), options);
  if (word.size() > 2) return apply_preprocessor_option(word[1], word.substr(2), options);
  if (index + 1 == words.size()) return "needs a value after it";
  return apply_preprocessor_option(word[1], words[++index], options);
}

}  // namespace

std::variant<BuildOptions, BadOption> parse_build_options(std::string_view text, OptionsFor call) {
  const auto [words, unclosed] = split_words(text);
  if (!unclosed.empty()) return BadOption{unclosed, "has no closing quote"};

  BuildOptions options;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string& option = words[index];
    if (option.empty()) continue;
    if (Problem problem = apply_option(words, index, call, options)) return BadOption{option, std::move(*problem)};
  }
  if (options.enables_link_options && !options.create_library)
    return BadOption{std::string(kEnableLinkOptions), "needs -create-library"};
  return options;
}

}  // namespace claro::abi
