#pragma once

// What the runtime asks of claro-compiler, and what it gets back. The compiler reads an encoded Job from the socket
// on its standard input, and writes an encoded Answer to the same socket.

#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "abi/program_info.h"
#include "support/encoding.h"
#include "support/hash.h"

namespace claro::abi {

enum class ProgramKind : uint8_t { object, library, executable };

/// What a device offers to OpenCL C. The compiler defines these and nothing else.
struct Target {
  std::string name;                   ///< one of abi/targets.h
  std::vector<std::string> features;  ///< extensions ("cl_khr_fp64") and optional features ("__opencl_c_fp64")

  static auto fields(auto& self) { return std::tie(self.name, self.features); }
};

struct Header {
  std::string name, text;

  static auto fields(auto& self) { return std::tie(self.name, self.text); }
};

/// Source to portable bitcode: clCompileProgram (an object) or clBuildProgram (an executable).
struct CompileJob {
  Target target;
  std::string source;
  std::vector<Header> headers;
  std::string options;
  ProgramKind output = ProgramKind::executable;
  std::string file;  ///< if not empty, this file is compiled in place of `source`, and the answer has its interface
  bool for_checks = false;  ///< the bitcode keeps the source and the names of variables

  static auto fields(auto& self) {
    return std::tie(self.target, self.source, self.headers, self.options, self.output, self.file, self.for_checks);
  }
};

/// Portable bitcode to portable bitcode: clLinkProgram, and rebuilding a binary that another release wrote.
struct LinkJob {
  Target target;
  std::vector<Bytes> inputs;
  std::string options;
  ProgramKind output = ProgramKind::executable;

  static auto fields(auto& self) { return std::tie(self.target, self.inputs, self.options, self.output); }
};

/// Names one piece of native code of a program.
struct CodeKey {
  std::string target, kernel;
  Bytes variant;  ///< for a CPU target, an encoded CpuVariant
  Specialization specialization;

  bool operator==(const CodeKey&) const = default;
  static auto fields(auto& self) { return std::tie(self.target, self.kernel, self.variant, self.specialization); }
};

/// A form of native code that people can read.
enum class Listing : uint8_t { none, llvm, assembly };

/// An executable's portable bitcode to native code for one kernel.
struct CodeJob {
  Bytes bitcode;
  CodeKey key;
  Listing listing = Listing::none;

  static auto fields(auto& self) { return std::tie(self.bitcode, self.key, self.listing); }
};

struct JobLimits {
  uint64_t memory_bytes = 0;  ///< 0 for no limit
  uint64_t seconds = 0;       ///< 0 for no limit

  static auto fields(auto& self) { return std::tie(self.memory_bytes, self.seconds); }
};

struct Job {
  std::variant<CompileJob, LinkJob, CodeJob> work;
  JobLimits limits;

  static auto fields(auto& self) { return std::tie(self.work, self.limits); }
};

struct NativeCode {
  CodeKey key;
  Bytes code;  ///< for a CPU target, an encoded CpuCode

  static auto fields(auto& self) { return std::tie(self.key, self.code); }
};

/// A file that the preprocessor looked for. A cached answer holds only while each is still as it was.
struct FileDependency {
  std::string path;
  std::optional<Digest> contents;  ///< empty if there was no such file

  static auto fields(auto& self) { return std::tie(self.path, self.contents); }
};

struct Answer {
  bool succeeded = false;
  std::string log;
  Bytes bitcode;                 ///< from a CompileJob or LinkJob
  ProgramInfo info;              ///< for an executable
  std::vector<NativeCode> code;  ///< from a CodeJob
  std::vector<FileDependency> dependencies;
  bool cacheable = true;    ///< false when the source uses __TIME__ or its kin
  Bytes interface;          ///< an encoded Interface, from a CompileJob that names a file
  std::string listing;      ///< from a CodeJob that asks for one
  bool takes_more = false;  ///< the compiler now waits for a CodeJob
  bool is_missing = false;  ///< the compiler ended without a word

  static auto fields(auto& self) {
    return std::tie(self.succeeded, self.log, self.bitcode, self.info, self.code, self.dependencies, self.cacheable,
                    self.interface, self.listing, self.takes_more);
  }
};

}  // namespace claro::abi
