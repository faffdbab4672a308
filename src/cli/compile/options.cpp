#include "cli/compile/options.h"

#include <algorithm>

#include "abi/build_options.h"
#include "abi/gpu_kernel.h"
#include "abi/targets.h"
#include "cli/command.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cli::compile {

const char* const kUsage = R"(Compile OpenCL C or SPIR-V ahead of time
Usage: claro compile [OPTIONS] FILE.cl|FILE.spv

Output:
  -o PATH           Where to write; - is standard output. The default is FILE.clbin, in the working directory
  --emit WHAT       binary (the default), llvm or asm
  --wrappers        Write PATH.h and PATH.c, with a C function for each kernel. The default PATH is FILE.cl
  --prefix TEXT     Start the wrappers' function and type names with TEXT
  --target NAME     x86-64, x86-64-v2, x86-64-v3 or x86-64-v4, by default this machine's best;
                    or a GPU's sm_70, sm_75, sm_80, sm_86, sm_89 or sm_90
  --for SELECTOR    Check the kernels against an installed device: P:D, best, gpu, cpu, claro or part of a name
  -claro-remarks    Say how each kernel was vectorised, and which lines are slow
  --json            List the kernels as JSON
  -q, --quiet       Do not list the kernels

As with any compiler:
  -I FOLDER, -D NAME[=VALUE], -U NAME, -O0 to -O3, -g, -w, -W..., -cl-std=VERSION (CL3.0), and the other -cl-... options
  -M, -MD, -MF FILE, -MT TARGET, -MP

As with CLOC:
  -ll, -s           Also write LLVM IR, or assembly, beside the output
  -opt LEVEL        The same as -OLEVEL
  -clopts OPTIONS   More build options, in one word
)";

namespace {

using Value = const std::string&;

/// One word of clBuildProgram's options.
std::string as_word(std::string_view word) {
  if (word.find_first_of(" \t\n\"'") == std::string_view::npos) return std::string(word);
  std::string text = "\"";
  for (const char character : word) text += character == '"' ? "\\\"" : std::string(1, character);
  // Within quotes, a last backslash would take the closing one.
  return text.insert(text.find_last_not_of('\\') + 1, 1, '"');
}

void pass_on(Options& options, std::string_view text) {
  options.build_options += cat(options.build_options.empty() ? "" : " ", text);
}

void set_level(Options& options, Value level) {
  if (level.size() > 1 || level.find_first_not_of("0123sgz") != std::string::npos)
    throw UsageError(cat("'", level, "' is not a level of optimisation; the levels are 0 to 3"));
  options.scalar_listings = level == "0";
}

void set_emit(Options& options, Value form) {
  if (form != "binary" && form != "llvm" && form != "asm")
    throw UsageError(cat("--emit takes binary, llvm or asm, not '", form, '\''));
  options.emit = form == "llvm" ? abi::Listing::llvm : form == "asm" ? abi::Listing::assembly : abi::Listing::none;
}

void set_target(Options& options, Value name) {
  try {
    options.target = abi::target_named(name).name;
  } catch (const std::runtime_error& error) {
    throw UsageError(error.what());
  }
}

void set_prefix(Options& options, Value prefix) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (!std::ranges::all_of(prefix, fits) || std::isdigit(static_cast<unsigned char>(prefix[0])) != 0)
    throw UsageError(cat("the prefix '", prefix, "' cannot start a name in C"));
  options.prefix = prefix;
}

enum class Takes {
  nothing,
  value,         ///< in the next word or after '='
  joined_value,  ///< in the next word or at once
  suffix,        ///< at once, and it may be empty
};

struct Flag {
  std::string_view name;
  Takes takes;
  void (*apply)(Options&, Value);
};

/// The first that fits counts, so -opt comes before -o.
constexpr Flag kFlags[] = {
    {"-h", Takes::nothing, [](Options& o, Value) { o.help = true; }},
    {"--help", Takes::nothing, [](Options& o, Value) { o.help = true; }},
    {"--emit", Takes::value, set_emit},
    {"--wrappers", Takes::nothing, [](Options& o, Value) { o.wrappers = true; }},
    {"--prefix", Takes::value, set_prefix},
    {"--target", Takes::value, set_target},
    {"--for", Takes::value, [](Options& o, Value selector) { o.device = selector; }},
    {"--json", Takes::nothing, [](Options& o, Value) { o.json = true; }},
    {"-q", Takes::nothing, [](Options& o, Value) { o.quiet = true; }},
    {"--quiet", Takes::nothing, [](Options& o, Value) { o.quiet = true; }},
    {"-ll", Takes::nothing, [](Options& o, Value) { o.extra_listings.push_back(abi::Listing::llvm); }},
    {"-s", Takes::nothing, [](Options& o, Value) { o.extra_listings.push_back(abi::Listing::assembly); }},
    {"-opt", Takes::value, set_level},
    {"-clopts", Takes::value, [](Options& o, Value text) { pass_on(o, text); }},
    {"-cl-std", Takes::value, [](Options& o, Value version) { o.language = version; }},
    {"-o", Takes::joined_value, [](Options& o, Value path) { o.output = path; }},
    {"-O", Takes::suffix, set_level},
    {"-I", Takes::joined_value, [](Options& o, Value folder) { o.include_folders.push_back(folder); }},
    {"-D", Takes::joined_value, [](Options& o, Value macro) { pass_on(o, "-D " + as_word(macro)); }},
    {"-U", Takes::joined_value, [](Options& o, Value macro) { pass_on(o, "-U " + as_word(macro)); }},
    {"-M", Takes::nothing, [](Options& o, Value) { o.dependencies.wanted = o.dependencies.only = true; }},
    {"-MM", Takes::nothing, [](Options& o, Value) { o.dependencies.wanted = o.dependencies.only = true; }},
    {"-MD", Takes::nothing, [](Options& o, Value) { o.dependencies.wanted = true; }},
    {"-MMD", Takes::nothing, [](Options& o, Value) { o.dependencies.wanted = true; }},
    {"-MP", Takes::nothing, [](Options& o, Value) { o.dependencies.phony_targets = true; }},
    {"-MF", Takes::joined_value, [](Options& o, Value path) { o.dependencies.file = path; }},
    {"-MT", Takes::joined_value, [](Options& o, Value target) { o.dependencies.targets.push_back(target); }},
};

/// Applies the flag at the front of `words`, and removes it and its value. False if `flag` is not the one.
bool take_flag(const Flag& flag, std::span<const std::string>& words, Options& options) {
  if (!words.front().starts_with(flag.name)) return false;
  std::string value = words.front().substr(flag.name.size());
  if (!value.empty() && (flag.takes == Takes::nothing || (flag.takes == Takes::value && value[0] != '='))) return false;
  words = words.subspan(1);
  if (value.empty() && (flag.takes == Takes::value || flag.takes == Takes::joined_value)) {
    if (words.empty()) throw UsageError(cat(flag.name, " needs a value after it"));
    value = words.front();
    words = words.subspan(1);
  } else if (flag.takes == Takes::value) {
    value.erase(0, 1);
  }
  flag.apply(options, value);
  return true;
}

void check(const Options& options) {
  const auto parsed = abi::parse_build_options(build_options(options), abi::OptionsFor::build);
  if (const auto* bad = std::get_if<abi::BadOption>(&parsed))
    throw UsageError(cat("option '", bad->option, "' ", bad->problem, "; see `claro compile --help`"));
  if (options.file.empty()) throw UsageError("name the file to compile; see `claro compile --help`");
  if (options.file == "-") throw UsageError("cannot compile standard input; name a file");
  if (!options.prefix.empty() && !options.wrappers) throw UsageError("--prefix needs --wrappers");
  if (options.wrappers && options.emit != abi::Listing::none)
    throw UsageError("--wrappers and --emit name different outputs; -ll and -s add a listing to either");
  if (options.output == "-" && (options.wrappers || options.json))
    throw UsageError(cat(options.wrappers ? "--wrappers" : "--json", " does not go with '-o -'"));
}

}  // namespace

Options parse_options(std::span<const std::string> words) {
  Options options{.target = std::string(abi::best_cpu_target().name)};
  while (!words.empty()) {
    if (std::ranges::any_of(kFlags, [&](const Flag& flag) { return take_flag(flag, words, options); })) continue;
    const std::string& word = words.front();
    if (word.starts_with('-') && word != "-")
      pass_on(options, as_word(word));
    else if (!std::exchange(options.file, word).empty())
      throw UsageError(cat("'", word, "' is a second file; compile one at a time"));
    words = words.subspan(1);
  }
  if (options.scalar_listings) pass_on(options, "-cl-opt-disable");
  options.dependencies.wanted |= !options.dependencies.file.empty();
  if (options.language.empty() && options.file.ends_with(".clcpp")) options.language = "CLC++2021";
  if (!options.help) check(options);
  return options;
}

std::string build_options(const Options& options, std::string_view language) {
  std::string text;
  if (!options.language.empty()) language = options.language;
  if (!language.empty() && !options.has_language_in_build_options()) text = as_word(cat("-cl-std=", language));
  for (const std::string& folder : options.include_folders) text += " -I " + as_word(folder);
  return options.build_options.empty() ? text : cat(text, ' ', options.build_options);
}

}  // namespace claro::cli::compile
