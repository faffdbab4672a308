#include "cli/trace/arguments.h"

#include <claro/error.hpp>

#include "support/text.h"
#include "trace/constants.h"

namespace claro::cli {
namespace {

using layer::Form;
using trace::JsonWriter;

struct Target {
  std::string_view bytes;
  bool recorded = false, cut_short = false;
};

/// The first eight bytes at most, as a number.
uint64_t word_of(std::string_view bytes) {
  uint64_t word = 0;
  if (bytes.size() >= sizeof word) [[likely]]
    std::memcpy(&word, bytes.data(), sizeof word);
  else
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word);
  return word;
}

void write_status(JsonWriter& json, cl_int status) {
  status == CL_SUCCESS ? json.raw(R"("CL_SUCCESS")") : json.text(code_name(status));
}

void write_constant(JsonWriter& json, uint64_t value) {
  const std::string_view name = trace::constant_name(value);
  name.empty() ? json.value(value) : json.text(name);
}

/// Bytes whose type only the driver knows: text if they read as text, or else a number if they fit one.
void write_untyped(JsonWriter& json, const Target& target, bool may_be_text) {
  const std::string_view bytes = target.bytes, text = bytes.substr(0, bytes.size() - !target.cut_short);
  const auto readable = [](unsigned char byte) { return byte >= ' ' || byte == '\n' || byte == '\t'; };
  const bool is_word = bytes.size() == sizeof(uint32_t) || bytes.size() == sizeof(uint64_t);
  if (may_be_text && (target.cut_short || bytes.ends_with('\0')) && std::ranges::all_of(text, readable) &&
      (!is_word || std::ranges::all_of(text, [](char letter) { return letter > 0; }))) {
    json.text(target.cut_short ? cat(text, "...") : text);
  } else if (bytes.size() <= sizeof(uint64_t)) {
    word_of(bytes) > UINT32_MAX ? json.address(word_of(bytes)) : json.value(word_of(bytes));
  } else {
    json.raw("\"");
    for (const unsigned char byte : bytes) json.raw(hex(0x100 + byte).substr(3));
    json.raw(target.cut_short ? "...\"" : "\"");
  }
}

void write_list(JsonWriter& json, const Target& target, size_t element_bytes, const auto& write) {
  json.raw("[");
  for (size_t at = 0; at < target.bytes.size(); at += element_bytes) {
    json.separate();
    write(word_of(target.bytes.substr(at, element_bytes)), at / element_bytes);
  }
  if (target.cut_short) json.separate().text("...");
  json.raw("]");
}

void write_target(JsonWriter& json, Form form, const Target& target) {
  switch (form) {
    case Form::handles:
    case Form::out_handles:
      return write_list(json, target, sizeof(void*), [&](uint64_t handle, size_t) { json.address(handle); });
    case Form::sizes:
      return write_list(json, target, sizeof(size_t), [&](uint64_t size, size_t) { json.value(size); });
    case Form::sync_points:
      return write_list(json, target, sizeof(cl_uint), [&](uint64_t point, size_t) { json.value(point); });
    case Form::image_format:
      return write_list(json, target, sizeof(cl_uint), [&](uint64_t value, size_t) { write_constant(json, value); });
    case Form::properties:
      return write_list(json, target, sizeof(cl_properties), [&](uint64_t value, size_t index) {
        if (index % 2 == 0) return write_constant(json, value);
        value > UINT32_MAX ? json.address(value) : json.value(value);
      });
    case Form::text:
      json.text(cat(target.bytes, target.cut_short ? "..." : ""));
      return;
    case Form::out_handle:
      json.address(word_of(target.bytes));
      return;
    case Form::out_number:
      json.value(word_of(target.bytes));
      return;
    default:
      return write_untyped(json, target, form == Form::out_value);
  }
}

void write_word(JsonWriter& json, const layer::ParameterSchema& parameter, uint64_t word, cl_int status) {
  if (parameter.form == Form::number)
    json.value(word);
  else if (parameter.form == Form::signed_number)
    json.value(static_cast<int64_t>(word));
  else if (parameter.form == Form::boolean)
    json.value(word != 0);
  else if (parameter.form == Form::constant)
    write_constant(json, word);
  else if (parameter.form == Form::flags)
    json.text(trace::flag_names(word, parameter.flag_prefix));
  else if (parameter.form == Form::status)
    write_status(json, status);
  else
    json.address(word);
}

}  // namespace

void write_arguments(JsonWriter& json, const layer::CallSchema& schema, const layer::CallRecord& call,
                     std::string_view tail) {
  const size_t word_bytes = schema.size * sizeof(uint64_t);
  if (tail.size() < word_bytes) return;
  std::array<Target, layer::CallSchema::kMostParameters> targets;
  for (std::string_view rest = tail.substr(word_bytes); rest.size() >= sizeof(layer::Pointee);) {
    layer::Pointee pointee{};
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&pointee), sizeof pointee));
    if (pointee.parameter < schema.size)
      targets[pointee.parameter] = {rest.substr(0, pointee.bytes), true, pointee.cut_short};
    rest.remove_prefix(std::min(rest.size(), round_up(pointee.bytes, 8)));
  }
  for (size_t index = 0; index < schema.size; ++index) {
    const layer::ParameterSchema& parameter = schema.parameters[index];
    json.key(parameter.name);
    if (targets[index].recorded)
      write_target(json, parameter.form, targets[index]);
    else
      write_word(json, parameter, word_of(tail.substr(index * sizeof(uint64_t))), call.status);
  }
  if (schema.result != Form::nothing) write_word(json.key("result"), {.form = schema.result}, call.result, call.status);
}

}  // namespace claro::cli
