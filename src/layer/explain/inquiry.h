#pragma once

// The search for the cause of one failed call.

#include "layer/explain/objects.h"
#include "layer/explain/vendor.h"

namespace claro::layer {

struct Explanation {
  rules::Failure failure;
  FindingId cause = kNoFinding;
  Kind kind = Kind::error;
  std::string build_log;
  bool beats_driver = false;  ///< it says more than Claro's driver can
};

/// For a clGet*Info call: repeats it for the size of its answer alone.
using SizeQuery = cl_int (*)(const Call&, size_t* size);

class Inquiry : public Call {
 public:
  Inquiry(const Call& call, cl_int code, SizeQuery size_query) : Call(call), status(code), ask_size(size_query) {}

  /// Notes a rule that the facts show to be broken. True if the verdict is empty.
  bool check(rules::Verdict verdict, FindingId cause = kNoFinding);
  void note(Explanation explanation) { proven_.push_back(std::move(explanation)); }

  /// Notes what the status must mean, if it is that rule's code and no rule is shown to be broken.
  void presume(rules::Failure failure, FindingId cause = kNoFinding);
  void presume(Explanation explanation);

  /// The first broken rule that has the driver's code; or else the first at all, since drivers differ in their codes.
  [[nodiscard]] std::optional<Explanation> conclusion() const;

  /// The call's first handle of that type.
  template <Handle H>
  [[nodiscard]] H handle() const {
    for (const Argument& argument : arguments)
      if (argument.shape == Argument::Shape::handle && argument.type == kHandleType<H>) return argument.as<H>();
    return nullptr;
  }

  /// The call's first list of handles of that type.
  template <Handle H>
  [[nodiscard]] std::span<const H> handles() const {
    for (size_t index = 1; index < arguments.size(); ++index)
      if (const Argument& list = arguments[index];
          list.shape == Argument::Shape::handle_list && list.type == kHandleType<H> && list.bits)
        return {list.as<const H*>(), arguments[index - 1].as<size_t>()};
    return {};
  }

  [[nodiscard]] rules::ListFacts list(std::string_view count, std::string_view elements) const {
    return {count, get(count), elements, get<const void*>(elements)};
  }

  bool require_pointer(std::string_view parameter) {
    return check(rules::pointer_given(parameter, !find(parameter) || get(parameter) != 0));
  }

  /// Those that the call names, or else those of its first handle.
  [[nodiscard]] std::vector<cl_device_id> devices() const;

  /// The largest answer of those devices.
  template <class T>
  [[nodiscard]] std::optional<T> most(cl_device_info name) const {
    std::optional<T> largest;
    for (cl_device_id device : devices()) largest = std::max(largest, ask_device<T>(device, name));
    return largest;
  }

  const cl_int status;
  const SizeQuery ask_size;
  cl_program returned_program = nullptr;  ///< by a link that failed

 private:
  std::vector<Explanation> proven_, presumed_;
};

/// The names and values of a list that ends with 0.
template <class Property>
std::span<const Property> property_list(const Property* list) {
  size_t length = 0;
  while (list && list[length] != 0) length += 2;
  return {list, length};
}

/// False if a handle is not known to be live, so that the driver must not be asked about it.
bool examine_handles(Inquiry& call);

// Each of these looks at the calls of its topic, whose handles are live, and ignores the rest.
void examine_features(Inquiry& call);
void examine_query(Inquiry& call);
void examine_platform_call(Inquiry& call);
void examine_buffer_call(Inquiry& call);
void examine_image_call(Inquiry& call);
void examine_program_call(Inquiry& call);
void examine_kernel_call(Inquiry& call);
void examine_event_call(Inquiry& call);

struct Examiner {
  std::string_view prefix;  ///< of the names of the calls that it is for
  void (*examine)(Inquiry&);
};
void examine_with(std::span<const Examiner> examiners, Inquiry& call);

}  // namespace claro::layer
