#include "cli/compile/compile.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "abi/compiler_process.h"
#include "cli/command.h"
#include "cli/compile/device_check.h"
#include "cli/compile/listing.h"
#include "cli/compile/report.h"
#include "cli/compile/wrappers/wrappers.h"
#include "cli/files/output.h"
#include "support/text.h"

namespace claro::cli::compile {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStandardOutput = "-";

struct Output {
  std::string path, contents;
  Recogniser is_own;
};

bool is_binary(std::string_view start) {
  const auto read = abi::read_program_binary(start, "");
  const auto* fault = std::get_if<abi::BinaryFault>(&read);
  return !fault || *fault != abi::BinaryFault::foreign;
}

/// Other compilers put the first prerequisite on the target's line, or indent it by one space.
bool is_rule(std::string_view start) {
  const size_t end = start.find('\n');
  return start.substr(0, end).ends_with(": \\") && start.substr(end + 1).starts_with("  ");
}

const char* extension_of(abi::Listing form) {
  return form == abi::Listing::llvm ? ".ll" : form == abi::Listing::assembly ? ".s" : ".clbin";
}

/// For wrappers, the path of the source.
fs::path main_output(const Options& options) {
  const fs::path given = options.output, name = fs::path(options.file).filename();
  if (!options.wrappers) return given.empty() ? fs::path(name).replace_extension(extension_of(options.emit)) : given;
  if (given.extension() == ".c" || given.extension() == ".h") return fs::path(given).replace_extension(".c");
  return fs::path(given.empty() ? name : given) += ".c";
}

fs::path beside_output(const Options& options, const char* extension) {
  return (is_stream(options.output) ? fs::path(options.file).filename() : main_output(options))
      .replace_extension(extension);
}

std::string make_word(std::string_view path) {
  std::string word;
  for (const char character : path)
    word += cat(character == ' ' || character == '#' ? "\\" : character == '$' ? "$" : "", character);
  return word;
}

Output dependency_file(const Options& options, const Program& program) {
  const DependencyOptions& wanted = options.dependencies;
  std::string rule = wanted.targets.empty() ? make_word(main_output(options).native()) : join(wanted.targets, " ");
  std::string phony_rules;
  rule += ':';
  for (const abi::FileDependency& file : program.answer.dependencies) {
    if (!file.contents) continue;
    rule += " \\\n  " + make_word(file.path);
    if (wanted.phony_targets && file.path != options.file) phony_rules += cat('\n', make_word(file.path), ":\n");
  }
  std::string path = wanted.file;
  if (path.empty() && wanted.only) path = options.output.empty() ? kStandardOutput : options.output;
  if (path.empty()) path = beside_output(options, ".d");
  return {path, cat(rule, '\n', phony_rules), is_rule};
}

std::vector<Output> code_files(const Options& options, const Program& program,
                               const std::vector<abi::NativeCode>& code) {
  const Bytes binary = abi::write_program_binary(
      {abi::ProgramKind::executable, program.build_options, program.answer.bitcode, {{program.answer.info, code}}},
      abi::compiler_identity());
  std::vector<Output> outputs;
  if (options.wrappers) {
    const fs::path header = beside_output(options, ".h");
    Wrappers wrappers = make_wrappers(options, program, binary, header);
    std::cerr << printable(wrappers.notes);
    outputs = {{header, std::move(wrappers.header), is_wrapper},
               {main_output(options), std::move(wrappers.source), is_wrapper}};
  } else if (options.emit == abi::Listing::none) {
    outputs = {{main_output(options), binary, is_binary}};
  } else {
    outputs = {{main_output(options), make_listing(program, options, options.emit), is_listing}};
  }
  for (const abi::Listing form : options.extra_listings)
    outputs.push_back({beside_output(options, extension_of(form)), make_listing(program, options, form), is_listing});
  return outputs;
}

void write(const Output& output) {
  if (output.path == kStandardOutput) {
    std::cout << output.contents;
    return;
  }
  std::ofstream file(output.path, std::ios::binary);
  if (!(file << output.contents).flush())
    throw std::system_error(errno, std::generic_category(), "cannot write " + output.path);
}

/// Returns the paths.
std::vector<std::string> write_all(const std::vector<Output>& outputs, const Options& options, const Program& program) {
  std::vector<std::string> paths, inputs{options.file};
  for (const abi::FileDependency& input : program.answer.dependencies) inputs.push_back(input.path);
  for (const Output& output : outputs) {
    const auto same = std::ranges::find(outputs, output.path, &Output::path);
    if (!is_stream(output.path) && same->contents != output.contents)
      throw UsageError(cat("two outputs would be written to ", output.path, "; name another with -o"));
    const bool is_named = output.path == options.output || output.path == options.dependencies.file;
    if (output.path != kStandardOutput)
      check_output(output.path, is_named ? NamedBy::user : NamedBy::claro, output.is_own, inputs);
    paths.push_back(output.path);
  }
  for (const Output& output : outputs) write(output);
  return paths;
}

void require_source(const std::string& file) {
  if (access(file.c_str(), R_OK) != 0) throw std::system_error(errno, std::generic_category(), "cannot read " + file);
  if (!fs::is_regular_file(file)) throw std::runtime_error(cat("cannot read ", file, ": it is not a regular file"));
}

int compile(const Options& options) {
  require_source(options.file);
  if ((options.wrappers || options.device) && holds_spirv(options.file))
    throw UsageError(
        cat(options.wrappers ? "--wrappers" : "--for", " needs OpenCL C, and ", options.file, " is SPIR-V"));
  const Program program =
      run_front_end(options.file, claro_target(options.target), build_options(options), abi::ProgramKind::executable);
  const std::optional<DeviceCheck> check =
      options.device ? std::optional(check_for_device(options, program)) : std::nullopt;
  if (check && !check->errors.empty()) {
    std::cerr << printable(check->errors);
    return kProblemFound;
  }
  const bool writes_code = options.writes_code() && !options.dependencies.only;
  // Another device may take what Claro does not.
  if (program.answer.succeeded || options.writes_code()) std::cerr << printable(program.answer.log);
  if (!program.answer.succeeded && options.writes_code()) return kProblemFound;

  std::vector<abi::NativeCode> code;
  std::vector<Output> outputs;
  if (writes_code) {
    code = make_native_code(program, options.target);
    outputs = code_files(options, program, code);
  }
  if (options.dependencies.wanted) outputs.push_back(dependency_file(options, program));
  const std::vector<std::string> written = write_all(outputs, options, program);
  if (options.quiet || std::ranges::count(written, kStandardOutput) != 0) return kFine;

  const abi::Interface interface =
      (writes_code || !check ? program.interface : check->interface).value_or(abi::Interface());
  const Report report{options, interface, program, code, check ? &*check : nullptr, written};
  std::cout << (options.json ? to_json(report) : to_text(report));
  return kFine;
}

}  // namespace

int run(std::span<const std::string> words) {
  const Options options = parse_options(words);
  if (!options.help) return compile(options);
  std::cout << kUsage;
  return kFine;
}

}  // namespace claro::cli::compile
