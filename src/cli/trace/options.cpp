// The options of `claro trace` and `claro report`.

#include "cli/run/options.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/report/report.h"
#include "cli/trace/trace.h"

namespace claro::cli {

Action define_trace(CLI::App& command) {
  const auto options = std::make_shared<TraceOptions>();
  const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* type, const char* what) {
    return command.add_option(name, list, what)->type_name(type)->allow_extra_args(false);
  };
  command.add_option("-o,--output,--outputfile", options->output, "Write the trace to this file")
      ->type_name("FILE")
      ->default_str(kDefaultTraceFile);
  command.add_flag("-T,--summary,--tracesummary", options->summary, "Print the report to standard error at the end");
  command.add_flag("--lines", options->lines,
                   "Run on Claro's CPU device, and record the time of each line of its kernels");
  add_list("--call", options->calls, "PATTERN", "Record only these calls")->delimiter(',');
  add_list("--skip-call", options->skipped_calls, "PATTERN", "Leave out these calls")->delimiter(',');
  add_list("--kernel", options->kernels, "PATTERN", "Record only the launches of these kernels")->delimiter(',');
  add_list("-F,--apifilterfile", options->call_lists, "FILE", "Leave out the calls in this file, one on each line");
  add_list("-K,--kernellistfile", options->kernel_lists, "FILE",
           "Record only the launches of the kernels in this file");
  command.add_option("-w,--directory,--workingdirectory", options->directory, "Run the program in this folder")
      ->type_name("FOLDER");
  add_list("-e,--env,--envvar", options->variables, "NAME=VALUE", "Set a variable for the program");
  command.add_flag_callback(
      "--no-occupancy", [options] { options->occupancy = false; },
      "Do not examine or rebuild GPU binaries for their register counts");
  command.add_flag("-O,--occupancy")->description("Accepted for rcprof's sake: occupancy is the default");
  command.add_flag("-t,--apitrace")->description("Accepted for rcprof's sake: calls are always recorded");
  return [options, words = define_program(command, options->attachment)] {
    options->command = words();
    return run_traced(*options);
  };
}

Action define_report(CLI::App& command) {
  const auto options = std::make_shared<report::Options>();
  command.add_option("FILE", options->files, "Traces, which are merged")->required();
  CLI::Option* json = command.add_flag("--json", options->json, "Print JSON");
  command.add_flag("--csv", options->csv, "Print CSV")->excludes(json);
  command.add_flag("--diff", options->diff, "Show what changed from the first of two traces to the second");
  command.add_option("--table", options->table, "Print only this table, in full")->type_name("NAME");
  command.add_option("--html", options->html_file, "Write a page with a timeline")->type_name("FILE");
  command.add_option("--atp", options->atp_file, "Write CodeXL's .atp file, and its .occupancy file beside it")
      ->type_name("FILE");
  return [options] { return report::run(*options); };
}

}  // namespace claro::cli
