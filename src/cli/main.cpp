#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "cli/command.h"
#include "cli/compile/compile.h"
#include "cli/help.h"
#include "cli/manual.h"
#include "support/text.h"

namespace claro::cli {
namespace {

struct Subcommand {
  const char *name, *summary;
  Action (*define)(CLI::App&);
};

/// A compiler's options, such as -cl-std and -opt, are not of a form that CLI11 reads.
Action define_compile(CLI::App& command) {
  command.prefix_command()->set_help_flag();
  return [&command] { return compile::run(command.remaining()); };
}

constexpr Subcommand kSubcommands[] = {
    {"run", "Run a program and explain each OpenCL call that fails", define_run},
    {"trace", "Run a program and record its OpenCL calls and commands", define_trace},
    {"report", "Summarize traces, in the terminal or as a page", define_report},
    {"capture", "Run a program and keep one of its launches in a file", define_capture},
    {"replay", "Run a captured launch on any device: check it, time it, tune it", define_replay},
    {"doctor", "Find what is wrong with this machine's OpenCL, and how to fix it", define_doctor},
    {"info", "Describe every OpenCL platform and device", define_info},
    {"compile", "Compile OpenCL C or SPIR-V ahead of time, to a binary or to C functions", define_compile},
    {"bench", "Compare the speed of every OpenCL platform on this machine", define_bench},
};

int run(int argc, char** argv) {
  CLI::App app("Tools for OpenCL, on Claro and on any other driver.", "claro");
  app.set_version_flag("--version", "claro " CLARO_VERSION " (LLVM " CLARO_LLVM_VERSION ")");
  const CLI::Option* manual = app.add_flag("--manual")->group("");  // the build makes claro(1) with it
  use_plain_help(app);
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, Action> actions;
  for (const Subcommand& subcommand : kSubcommands) {
    CLI::App* command = app.add_subcommand(subcommand.name, subcommand.summary);
    actions[command] = subcommand.define(*command);
  }
  std::vector<std::string> words(argv + 1, argv + argc);
  check_subcommand(app, words);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> command = app.get_subcommands();
    std::vector<std::string> unknown = app.remaining(true);
    std::erase(unknown, "--");
    const bool has_extras = dynamic_cast<const CLI::ExtrasError*>(&error) && !unknown.empty();
    throw UsageError(cat(printable(has_extras ? cat('\'', unknown.front(), "' was not expected") : error.what()),
                         "; see `claro ", command.empty() ? "" : command.front()->get_name() + ' ', "--help`"));
  }
  if (!app.get_subcommands().empty()) return actions.at(app.get_subcommands().front())();
  if (*manual) {
    std::cout << manual_page(app);
    return kFine;
  }
  std::cerr << app.help();
  return kWrongUsage;
}

}  // namespace
}  // namespace claro::cli

int main(int argc, char** argv) {
  using namespace claro::cli;
  try {
    const int status = run(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "claro: " << error.what() << '\n';
    return dynamic_cast<const UsageError*>(&error) ? kWrongUsage : kProblemFound;
  }
}
