#include "cli/compile/wrappers/wrappers.h"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "cli/compile/wrappers/host_types.h"
#include "support/text.h"

namespace claro::cli::compile {
namespace {

// The files of embedded/.
constexpr std::string_view kPublicDeclarations =
#include "calls.h.inc"
    ;
constexpr std::string_view kLaunchDeclarations =
#include "launch.h.inc"
    ;
constexpr std::string_view kLaunchCode =
#include "devices.c.inc"
    "\n"
#include "launch.c.inc"
    "\n"
#include "objects.c.inc"
    ;

constexpr std::string_view kOrigin = "Made by `claro compile --wrappers` from ";

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\' || byte == '?')
      literal += cat('\\', byte >> 6, byte >> 3 & 7, byte & 7);
    else
      literal += static_cast<char>(byte);
  }
  return literal + '"';
}

std::string comment(std::string_view text) {
  std::string safe;
  for (const char character : printable(text)) {
    if ((character == '/' && safe.ends_with('*')) || (character == '*' && safe.ends_with('/'))) safe += ' ';
    safe += character == '\n' ? ' ' : character;
  }
  return cat("/* ", safe, " */\n");
}

/// Numbers, since C limits the length of a string. A zero follows the bytes.
std::string byte_array(std::string_view name, std::string_view bytes) {
  constexpr size_t kBytesPerLine = 32;
  std::string text = cat("static const unsigned char ", name, "[] = {");
  for (size_t index = 0; index < bytes.size(); ++index)
    text += cat(index % kBytesPerLine == 0 ? "\n" : "", unsigned{static_cast<unsigned char>(bytes[index])}, ',');
  return text + "0};\n";
}

struct Function {
  std::string prototype, definition;
};

Function wrap(const abi::KernelSignature& kernel, const std::string& function_name, size_t index,
              const HostTypes& types) {
  HostNames names(HostNames::Scope::inner);
  std::vector<std::string> parameters, arguments;
  for (const abi::Parameter& parameter : kernel.parameters) {
    const auto pass = [&](const char* kind, const std::string& address, const std::string& size) {
      arguments.push_back(
          cat("      {", kind, ", ", string_literal(parameter.name), ", ", address, ", ", size, "},\n"));
    };
    const bool is_local = parameter.kind == abi::ParameterKind::local_pointer;
    const bool is_sized = parameter.type.bytes != 0;
    const std::string name =
        names.take(cat(parameter.name.empty() ? "argument" : parameter.name, !is_local  ? ""
                                                                             : is_sized ? "_count"
                                                                                        : "_bytes"));
    const auto pass_handle = [&](const char* type) {
      parameters.push_back(cat(type, ' ', name));
      pass("claro_by_value", '&' + name, cat("sizeof(", type, ')'));
    };
    switch (parameter.kind) {
      case abi::ParameterKind::value:
        parameters.push_back(types.declare(parameter.type, name));
        pass("claro_by_value", '&' + name, "sizeof " + name);
        break;
      case abi::ParameterKind::pointer:
        parameters.push_back(types.declare(parameter.type, name));
        pass("claro_by_pointer", name, "0");
        break;
      case abi::ParameterKind::local_pointer:
        parameters.push_back("size_t " + name);
        pass("claro_by_value", "NULL", cat("claro_array_bytes(", name, ", ", is_sized ? parameter.type.bytes : 1, ')'));
        break;
      case abi::ParameterKind::pipe:
        pass_handle("claro_pipe");
        break;
      case abi::ParameterKind::image:
        pass_handle("claro_image");
        break;
      case abi::ParameterKind::sampler:
        pass_handle("claro_sampler");
        break;
      case abi::ParameterKind::queue:
        pass("claro_device_queue", "NULL", "0");
        break;
      case abi::ParameterKind::other:
        throw std::runtime_error(
            cat("kernel '", kernel.name, "' takes ", parameter.declaration, ", which has no type in C"));
    }
  }
  const std::string range = names.take("range");
  parameters.insert(parameters.begin(), "claro_range " + range);
  const std::string prototype = cat("int ", function_name, '(', join(parameters, ", "), ')');
  const std::string list = cat("  const claro_argument claro_arguments[] = {\n", join(arguments, ""), "  };\n");
  return {prototype,
          cat('\n', prototype, " {\n", arguments.empty() ? "" : list, "  return claro_launch_v1(&claro_kernels[", index,
              "], &", range, ", ", arguments.empty() ? "NULL" : "claro_arguments", ", ", arguments.size(), ");\n}\n")};
}

std::string traits_of(const abi::KernelSignature& kernel) {
  const bool takes_objects = std::ranges::any_of(kernel.parameters, [](const abi::Parameter& parameter) {
    using enum abi::ParameterKind;
    return parameter.kind == pipe || parameter.kind == image || parameter.kind == sampler;
  });
  std::vector<std::string_view> traits;
  if (!kernel.follows_pointers) traits.emplace_back("claro_keeps_to_arguments");
  if (!takes_objects) traits.emplace_back("claro_takes_no_objects");
  if (std::ranges::count(needs_of(kernel), "__opencl_c_program_scope_global_variables") == 0)
    traits.emplace_back("claro_uses_no_variables");
  return traits.empty() ? "0" : join(traits, " | ");
}

std::string embedded_program(Options options, const Program& program, const Bytes& binary) {
  options.include_folders.clear();
  std::string text =
      cat(byte_array("claro_binary", binary), byte_array("claro_source", program.interface->whole_source),
          "\nstatic claro_program claro_this_program = {\n    ",
          string_literal(std::filesystem::path(options.file).filename().native()),
          ", claro_binary, sizeof claro_binary - 1, claro_source, sizeof claro_source - 1,\n    {",
          string_literal(build_options(options, "CL2.0")), ", ", string_literal(build_options(options, "CL3.0")),
          "}, NULL, 0};\n\nstatic claro_kernel claro_kernels[] = {\n");
  for (const abi::KernelSignature& kernel : program.interface->kernels)
    text += cat("    {&claro_this_program, ", string_literal(kernel.name), ", ",
                std::ranges::count(needs_of(kernel), "__opencl_c_device_enqueue"), ", ", traits_of(kernel), ", ",
                braced(program.find_kernel(kernel.name)->required_group_size), ", NULL, 0},\n");
  return text + "};\n";
}

bool uses_vectors(const abi::Interface& interface) {
  const auto is_vector = [](const auto& holder) { return holder.type.lanes > 1; };
  return std::ranges::any_of(interface.kernels,
                             [&](const auto& kernel) { return std::ranges::any_of(kernel.parameters, is_vector); }) ||
         std::ranges::any_of(interface.records,
                             [&](const auto& record) { return std::ranges::any_of(record.members, is_vector); });
}

std::string declaration_of(const abi::KernelSignature& kernel) {
  std::vector<std::string> parameters(kernel.parameters.size());
  std::ranges::transform(kernel.parameters, parameters.begin(), &abi::Parameter::declaration);
  return cat("kernel void ", kernel.name, '(', join(parameters, ", "), ')');
}

}  // namespace

Wrappers make_wrappers(const Options& options, const Program& program, const Bytes& binary,
                       const std::filesystem::path& header) {
  const std::string header_name = header.filename();
  const abi::Interface& interface = program.interface.value();
  if (interface.kernels.empty()) throw std::runtime_error(cat(options.file, " has no kernel to wrap"));
  if (header_name.find_first_of("\"\n") != std::string::npos)
    throw std::runtime_error(cat("C cannot include a file called ", printable(header_name), "; name another with -o"));

  Wrappers result;
  HostNames file_names(HostNames::Scope::file);
  std::vector<std::string> function_names;
  for (const abi::KernelSignature& kernel : interface.kernels) {
    if (!program.find_kernel(kernel.name))
      throw std::runtime_error(cat("kernel '", kernel.name, "' is not in the program under that name"));
    const std::string& name = function_names.emplace_back(file_names.take(options.prefix + kernel.name));
    if (name != options.prefix + kernel.name)
      result.notes += cat(kernel.place, ": note: the function for kernel '", kernel.name, "' is called '", name,
                          "', since the host has another use for that name\n");
  }
  const HostTypes types(interface.records, options.prefix, file_names, absolute(header).parent_path());
  std::string prototypes, definitions;
  for (size_t index = 0; index < interface.kernels.size(); ++index) {
    const Function function = wrap(interface.kernels[index], function_names[index], index, types);
    prototypes += cat('\n', comment(declaration_of(interface.kernels[index])), function.prototype, ";\n");
    definitions += function.definition;
  }

  const std::string origin =
      comment(cat(kOrigin, std::filesystem::path(options.file).filename().native(), ". Do not edit."));
  result.header =
      cat(origin, "#pragma once\n\n", kPublicDeclarations,
          uses_vectors(interface) ? "\n#ifndef CL_TARGET_OPENCL_VERSION\n#define CL_TARGET_OPENCL_VERSION 300\n"
                                    "#endif\n#include <CL/cl_platform.h>\n"
                                  : "",
          types.definitions(), "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n", prototypes,
          "\n#ifdef __cplusplus\n}\n#endif\n");
  // The system's headers come last, so that their macros cannot touch the program's names.
  result.source =
      cat(origin,
          "#undef CL_TARGET_OPENCL_VERSION\n#define CL_TARGET_OPENCL_VERSION 300\n#define CLARO_OWN_TYPES\n#include \"",
          header_name, "\"\n\n", kLaunchDeclarations, '\n', embedded_program(options, program, binary), definitions,
          '\n', kLaunchCode);
  return result;
}

bool is_wrapper(std::string_view start) { return start.starts_with(cat("/* ", kOrigin)); }

}  // namespace claro::cli::compile
