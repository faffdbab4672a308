#include "layer/record/call_record.h"

#include <bit>
#include <cstring>

namespace claro::layer {
namespace {

constexpr size_t kLongestText = 1024, kLongestList = 256, kLongestValue = 128;

size_t property_list_bytes(const uint64_t* list) {
  size_t words = 0;
  while (words * sizeof *list <= kLongestList && list[words] != 0) words += 2;
  return words * sizeof *list;
}

}  // namespace

CallRecorder::CallRecorder(const CallSchema& schema, uint16_t number, std::span<const uint64_t> arguments) noexcept
    : record{{0, RecordKind::call, number}}, used_(arguments.size()), schema_(schema) {
  std::ranges::copy(arguments, words_.begin());
  if (schema.read_before != 0 && !session->skipped_calls[number]) add_pointees(schema.read_before, 0);
}

/// It reads no more than the driver has. Of a call that failed, only what helps to see why is read.
size_t CallRecorder::readable_bytes(unsigned index, size_t answer_bytes) const {
  const ParameterSchema& parameter = schema_.parameters[index];
  const uint64_t pointer = words_[index], count = parameter.count == kNoParameter ? 1 : words_[parameter.count];
  const size_t bytes = saturating_multiply(count, parameter.bytes);
  if (parameter.form == Form::handles) return bytes;
  if (parameter.form == Form::text) return strnlen(reinterpret_cast<const char*>(pointer), kLongestText + 1);
  if (parameter.form == Form::sizes && parameter.name.find("_work_") != std::string_view::npos)
    return count <= 3 ? bytes : 0;
  if (record.status != CL_SUCCESS) return 0;
  if (parameter.form == Form::properties) return property_list_bytes(reinterpret_cast<const uint64_t*>(pointer));
  if (parameter.form == Form::out_value) return std::min(bytes, answer_bytes);
  if (parameter.form != Form::out_handles) return bytes;
  const auto* found = reinterpret_cast<const cl_uint*>(words_[index + 1]);
  return std::min<uint64_t>(count, found ? *found : 1) * parameter.bytes;
}

void CallRecorder::add_pointees(unsigned parameters, size_t answer_bytes) {
  for (; parameters != 0; parameters &= parameters - 1) {
    const auto index = static_cast<uint8_t>(std::countr_zero(parameters));
    if (words_[index] == 0) continue;
    const Form form = schema_.parameters[index].form;
    const size_t longest = form == Form::text                               ? kLongestText
                           : form == Form::value || form == Form::out_value ? kLongestValue
                                                                            : kLongestList;
    const size_t whole = readable_bytes(index, answer_bytes), bytes = std::min(whole, longest);
    const size_t words = 1 + divide_up(bytes, sizeof(uint64_t));
    if ((bytes == 0 && form != Form::text) || used_ + words > words_.size()) continue;
    const Pointee pointee{index, whole > bytes, static_cast<uint32_t>(bytes)};
    std::memcpy(&words_[used_], &pointee, sizeof pointee);
    std::memcpy(&words_[used_] + 1, reinterpret_cast<const void*>(words_[index]), bytes);
    used_ += words;
  }
}

void CallRecorder::write(size_t answer_bytes) noexcept {
  if (session->skipped_calls[record.header.call]) return;
  add_pointees(schema_.read_after, answer_bytes);
  record.header.bytes = sizeof record + used_ * sizeof(uint64_t);
  write_record(record.header);
}

}  // namespace claro::layer
