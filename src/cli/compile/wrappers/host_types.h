#pragma once

#include <filesystem>

#include "abi/interface.h"
#include "cli/compile/wrappers/header_use.h"
#include "cli/compile/wrappers/host_names.h"

namespace claro::cli::compile {

/// A program's types in C, laid out as the device has them. Where the host has the header that declares one, the
/// host's own type is used, and its layout is asserted.
class HostTypes {
 public:
  /// `folder` is the one that the definitions are written into.
  HostTypes(const std::vector<abi::RecordType>& records, const std::string& prefix, HostNames& file_names,
            const std::filesystem::path& folder);

  /// "const float *name". With no name, it is the type alone.
  [[nodiscard]] std::string declare(const abi::DataType& type, std::string name) const;

  /// Every struct and union, each followed by assertions of its layout.
  [[nodiscard]] const std::string& definitions() const { return definitions_; }

 private:
  /// The state of one struct, which its anonymous members share.
  struct Members {
    std::string owner;
    HostNames names{HostNames::Scope::inner};
    std::string assertions, host_assertions;
  };

  [[nodiscard]] std::string tag(uint32_t record) const;
  [[nodiscard]] std::string spelling(uint32_t record) const;
  [[nodiscard]] std::string forward_declaration(uint32_t record) const;
  void define(uint32_t record);
  std::string body(const abi::RecordType& record, uint64_t offset, const std::string& indent, Members& members);

  const std::vector<abi::RecordType>& records_;
  std::vector<std::string> names_;
  std::vector<std::optional<HeaderUse>> headers_;
  std::set<uint32_t> defined_;
  std::string definitions_;
};

}  // namespace claro::cli::compile
