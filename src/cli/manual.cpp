#include "cli/manual.h"

#include <CLI/CLI.hpp>

#include "cli/compile/options.h"
#include "cli/help.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cli {
namespace {

/// Text that starts a line, and that roff is not to take for requests.
std::string line(std::string_view text) {
  std::string out = "\\&";
  for (const char character : text) {
    switch (character) {
      case '\\':
        out += "\\e";
        break;
      case '-':
        out += "\\-";
        break;
      case '\n':
        out += "\n\\&";
        break;
      default:
        out += character;
    }
  }
  return out + '\n';
}

std::string item(std::string_view name, std::string_view meaning) { return cat(".TP\n.B ", line(name), line(meaning)); }

std::string section_on(const CLI::App& command) {
  std::string text = cat(".SS claro ", command.get_name(), '\n');
  if (command.get_prefix_command()) return cat(text, ".nf\n", line(compile::kUsage), ".fi\n");
  text +=
      line(cat(command.get_description(),
               command.get_option_no_throw("PROGRAM") ? ". The program and its arguments come last, after --." : "."));
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty() || option == command.get_help_ptr()) continue;
    text += item(option->nonpositional() ? spelling_of(*option) : option->get_name(true), option->get_description());
  }
  return text;
}

}  // namespace

std::string manual_page(const CLI::App& app) {
  std::string text = ".TH CLARO 1 \"\" \"Claro " CLARO_VERSION
                     "\"\n.SH NAME\nclaro \\- explain, check, trace and compile OpenCL programs\n"
                     ".SH SYNOPSIS\n.B claro\n.I COMMAND\n[OPTIONS]\n.SH DESCRIPTION\n" +
                     line(app.get_description()) + ".SH COMMANDS\n";
  for (const CLI::App* command : app.get_subcommands({})) text += section_on(*command);
  text += ".SH ENVIRONMENT\n";
  for (const settings::Text* setting : settings::kTexts)
    text +=
        item(setting->name, cat(setting->summary, setting->choices.empty() ? "" : ": ", join(setting->choices, ", ")));
  for (const settings::Number* setting : settings::kNumbers)
    text += item(setting->name, cat(setting->summary, " (default ", setting->fallback, ')'));
  return cat(text, ".SH EXIT STATUS\n",
             line("0 if all is well, 1 if a problem was found, and 2 for wrong usage. run and trace pass on the "
                  "program's own."),
             ".SH SEE ALSO\n", line("The whole manual is in share/doc/claro under Claro's prefix."));
}

}  // namespace claro::cli
