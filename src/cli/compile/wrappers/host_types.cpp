#include "cli/compile/wrappers/host_types.h"

#include <algorithm>
#include <bit>
#include <map>

#include "support/arithmetic.h"
#include "support/encoding.h"
#include "support/hash.h"
#include "support/text.h"

namespace claro::cli::compile {
namespace {

std::string scalar_type(const abi::DataType& type) {
  static const std::map<std::string, std::string> renamed{
      {"uchar", "uint8_t"}, {"short", "int16_t"}, {"ushort", "uint16_t"}, {"int", "int32_t"},
      {"uint", "uint32_t"}, {"long", "int64_t"},  {"ulong", "uint64_t"},  {"half", "uint16_t"}};
  if (type.lanes > 1) return cat("cl_", type.scalar, type.lanes);
  return renamed.contains(type.scalar) ? renamed.at(type.scalar) : type.scalar;
}

std::string aligned(uint64_t alignment) { return cat(" __attribute__((aligned(", alignment, ")))"); }

/// Two files may share a header, and then each has the same `code`.
std::string once(const std::string& code) {
  const std::string guard = cat("CLARO_TYPE_", digest_of(code).hex());
  return cat("\n#ifndef ", guard, "\n#define ", guard, '\n', code, "#endif\n");
}

bool is_packed(const abi::RecordType& record) {
  return std::ranges::any_of(record.members, [&](const abi::Field& field) {
    return field.offset % field.type.alignment != 0 || field.type.alignment > record.alignment;
  });
}

}  // namespace

HostTypes::HostTypes(const std::vector<abi::RecordType>& records, const std::string& prefix, HostNames& file_names)
    : records_(records) {
  for (uint32_t index = 0; const abi::RecordType& record : records) {
    // The digest keeps the unnamed types of two files apart.
    const std::string name =
        record.name.empty() ? "unnamed_" + digest_of(encode(record)).hex().substr(0, 8) : record.name;
    names_.push_back(file_names.take(prefix + name));
    if (!record.is_anonymous_member) definitions_ += once(cat("typedef ", tag(index), ' ', names_[index], ";\n"));
    ++index;
  }
  for (uint32_t index = 0; index < records.size(); ++index) define(index);
}

std::string HostTypes::tag(uint32_t record) const {
  return cat(records_[record].is_union ? "union " : "struct ", names_[record]);
}

std::string HostTypes::declare(const abi::DataType& type, std::string name) const {
  bool is_const = false;
  for (const abi::TypeLayer& layer : type.layers) {
    if (layer.extent) {
      name = cat(name.starts_with('*') ? cat('(', name, ')') : name, '[', *layer.extent, ']');
    } else {
      name.insert(0, is_const ? "*const " : "*");
      is_const = layer.points_to_const;
    }
  }
  return cat(is_const ? "const " : "", type.record ? tag(*type.record) : scalar_type(type), name.empty() ? "" : " ",
             name);
}

void HostTypes::define(uint32_t index) {
  const abi::RecordType& record = records_[index];
  if (!record.is_defined || record.is_anonymous_member || !defined_.insert(index).second) return;
  Members members{tag(index)};
  const std::string definition = cat(members.owner, ' ', body(record, 0, "", members), ";\n");
  definitions_ +=
      once(cat(definition, "CLARO_LAYOUT(sizeof(", members.owner, ") == ", record.bytes,
               ");\nCLARO_LAYOUT(__alignof__(", members.owner, ") == ", record.alignment, ");\n", members.assertions));
}

std::string HostTypes::body(const abi::RecordType& record, uint64_t offset, const std::string& indent,
                            Members& members) {
  const bool packed = is_packed(record);
  std::string text = "{\n";
  uint64_t end = 0, alignment = 1;
  for (const abi::Field& field : record.members) {
    const abi::DataType& type = field.type;
    const uint64_t natural = packed ? 1 : type.alignment;
    std::string member;
    if (field.name.empty()) {
      const abi::RecordType& inner = records_[type.record.value()];
      member = cat("__extension__ ", inner.is_union ? "union " : "struct ",
                   body(inner, offset + field.offset, indent + "  ", members));
    } else {
      if (type.record && std::ranges::all_of(type.layers, [](const auto& layer) { return layer.extent.has_value(); }))
        define(*type.record);
      const std::string name = members.names.take(field.name);
      member = declare(type, name);
      members.assertions +=
          cat("CLARO_LAYOUT(offsetof(", members.owner, ", ", name, ") == ", offset + field.offset, ");\n");
    }
    if (!record.is_union && field.offset != round_up(end, natural))
      member += aligned(std::min(uint64_t{1} << std::countr_zero(field.offset), record.alignment));
    text += cat(indent, "  ", member, ";\n");
    end = field.offset + type.bytes;
    alignment = std::max(alignment, natural);
  }
  return cat(text, indent, '}', packed ? " __attribute__((packed))" : "",
             record.alignment > alignment ? aligned(record.alignment) : "");
}

}  // namespace claro::cli::compile
