#include "cli/compile/wrappers/host_types.h"

#include <algorithm>
#include <bit>
#include <climits>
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
    if (field.type.alignment > record.alignment) return true;
    const uint64_t into_unit = field.offset % field.type.alignment;
    const std::optional<abi::BitField>& bits = field.bits;
    return bits ? into_unit * CHAR_BIT + bits->first_bit + bits->width > field.type.bytes * CHAR_BIT : into_unit != 0;
  });
}

/// Bit-fields without names that fill a struct from bit `start` to bit `end`. Each stays in a byte, so none is moved.
std::string padding(uint64_t start, uint64_t end, const std::string& indent) {
  std::vector<uint64_t> widths;
  for (; start < end; start += widths.back()) widths.push_back(std::min(CHAR_BIT - start % CHAR_BIT, end - start));
  return widths.empty() ? "" : cat(indent, "  __extension__ uint8_t : ", join(widths, ", : "), ";\n");
}

}  // namespace

HostTypes::HostTypes(const std::vector<abi::RecordType>& records, const std::string& prefix, HostNames& file_names,
                     const std::filesystem::path& folder)
    : records_(records) {
  std::set<std::string> renamed_in;
  for (const abi::RecordType& record : records) {
    // The digest keeps the unnamed types of two files apart.
    const std::string name =
        record.name.empty() ? "unnamed_" + digest_of(encode(record)).hex().substr(0, 8) : record.name;
    names_.push_back(file_names.take(prefix + name));
    if (record.header && names_.back() != name) renamed_in.insert(record.header->path);
  }
  for (const abi::RecordType& record : records) {
    std::optional<HeaderUse>& use = headers_.emplace_back();
    if (record.header) use = plan_header_use(*record.header, !renamed_in.contains(record.header->path), folder);
    if (use && definitions_.find(use->inclusion) == std::string::npos) definitions_ += use->inclusion;
  }
  for (uint32_t index = 0; index < records.size(); ++index)
    if (!records[index].is_anonymous_member) definitions_ += once(forward_declaration(index));
  for (uint32_t index = 0; index < records.size(); ++index) define(index);
}

std::string HostTypes::tag(uint32_t record) const {
  const bool is_hidden = headers_[record] && headers_[record]->is_undetectable;
  return cat(records_[record].is_union ? "union " : "struct ", is_hidden ? "claro_own_" : "", names_[record]);
}

/// Not the plain name, which a parameter or a member may hide.
std::string HostTypes::spelling(uint32_t record) const {
  return headers_[record] ? "claro_type_" + names_[record] : tag(record);
}

std::string HostTypes::forward_declaration(uint32_t record) const {
  const std::string &name = names_[record], &theirs = records_[record].name_in_header;
  const auto alias = [](const std::string& type, const std::string& as) {
    return cat("typedef ", type, ' ', as, ";\n");
  };
  const std::optional<HeaderUse>& use = headers_[record];
  if (!use) return alias(tag(record), name);
  // A macro is the one way to give a name that may be taken already.
  std::string own = alias(tag(record), name);
  if (use->is_undetectable)
    own = cat("#ifdef CLARO_OWN_TYPES\n", own, "#else\n", alias(tag(record), "claro_own_" + name), "#define ", name,
              " claro_own_", name, "\n#endif\n");
  return cat("#if ", use->condition, '\n', alias(theirs, spelling(record)), theirs == name ? "" : alias(theirs, name),
             "#else\n", alias(tag(record), spelling(record)), own, "#endif\n");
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
  return cat(is_const ? "const " : "", type.record ? spelling(*type.record) : scalar_type(type),
             name.empty() ? "" : " ", name);
}

void HostTypes::define(uint32_t index) {
  const abi::RecordType& record = records_[index];
  if (!record.is_defined || record.is_anonymous_member || !defined_.insert(index).second) return;
  Members members{spelling(index)};
  const std::string definition = cat(tag(index), ' ', body(record, 0, "", members), ";\n");
  std::string code = definition + members.assertions;
  if (headers_[index])
    code = cat("#if ", headers_[index]->condition, '\n', members.host_assertions, "#else\n", code, "#endif\n");
  definitions_ += once(cat(code, "CLARO_LAYOUT(sizeof(", members.owner, ") == ", record.bytes,
                           ");\nCLARO_LAYOUT(__alignof__(", members.owner, ") == ", record.alignment, ");\n"));
}

std::string HostTypes::body(const abi::RecordType& record, uint64_t offset, const std::string& indent,
                            Members& members) {
  const bool packed = is_packed(record);
  std::string text = "{\n";
  uint64_t end_bit = 0, alignment = 1;
  // Pads up to `byte`, unless an alignment of `step` gets there.
  const auto reach = [&](uint64_t byte, uint64_t step) {
    if (!record.is_union && round_up(end_bit, step * CHAR_BIT) != byte * CHAR_BIT)
      text += padding(end_bit, byte * CHAR_BIT, indent);
  };
  for (const abi::Field& field : record.members) {
    const abi::DataType& type = field.type;
    const uint64_t natural = packed ? 1 : type.alignment;
    alignment = std::max(alignment, natural);
    if (const std::optional<abi::BitField>& bits = field.bits) {
      const uint64_t start = field.offset * CHAR_BIT + bits->first_bit;
      text += cat(padding(end_bit, start, indent), indent, "  __extension__ ",
                  declare({.scalar = type.scalar}, members.names.take(field.name)), " : ", bits->width, ";\n");
      end_bit = start + bits->width;
      continue;
    }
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
      const auto assertion = [&](const std::string& of) {
        return cat("CLARO_LAYOUT(offsetof(", members.owner, ", ", of, ") == ", offset + field.offset, ");\n");
      };
      members.assertions += assertion(name);
      members.host_assertions += assertion(field.name);
    }
    if (!record.is_union && field.offset * CHAR_BIT != round_up(end_bit, natural * CHAR_BIT)) {
      const uint64_t step = std::min(uint64_t{1} << std::countr_zero(field.offset), record.alignment);
      reach(field.offset, step);
      member += aligned(step);
    }
    text += cat(indent, "  ", member, ";\n");
    end_bit = (field.offset + type.bytes) * CHAR_BIT;
  }
  reach(record.bytes, record.alignment);
  return cat(text, indent, '}', packed ? " __attribute__((packed))" : "",
             record.alignment > alignment ? aligned(record.alignment) : "");
}

}  // namespace claro::cli::compile
