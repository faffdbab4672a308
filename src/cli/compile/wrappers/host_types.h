#pragma once

#include "abi/interface.h"
#include "cli/compile/wrappers/host_names.h"

namespace claro::cli::compile {

/// A program's types in C, laid out as the device has them.
class HostTypes {
 public:
  HostTypes(const std::vector<abi::RecordType>& records, const std::string& prefix, HostNames& file_names);

  /// "const float *name". With no name, it is the type alone.
  [[nodiscard]] std::string declare(const abi::DataType& type, std::string name) const;

  /// Every struct and union, each followed by assertions of its layout.
  [[nodiscard]] const std::string& definitions() const { return definitions_; }

 private:
  /// The state of one struct, which its anonymous members share.
  struct Members {
    std::string owner;
    HostNames names{HostNames::Scope::inner};
    std::string assertions;
  };

  [[nodiscard]] std::string tag(uint32_t record) const;
  void define(uint32_t record);
  std::string body(const abi::RecordType& record, uint64_t offset, const std::string& indent, Members& members);

  const std::vector<abi::RecordType>& records_;
  std::vector<std::string> names_;
  std::set<uint32_t> defined_;
  std::string definitions_;
};

}  // namespace claro::cli::compile
