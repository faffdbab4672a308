#include "api/fault_wording.h"

#include <span>

#include "runtime/checking.h"
#include "support/text.h"

namespace claro::api {
namespace {

using abi::Act, abi::KernelFault;
using ObjectKind = abi::MemoryObject::Kind;

/// "7", or "(7, 2)".
std::string tuple_of(const auto& values, size_t count) {
  const std::string list = join(std::span(values).first(count), ", ");
  return count == 1 ? list : cat('(', list, ')');
}

std::string who(const KernelFault& fault, const abi::ItemAction& action) {
  return cat("work-item ", tuple_of(action.item, fault.dimensions), " of group ",
             tuple_of(action.group, fault.dimensions));
}

std::string_view verb(Act act) {
  constexpr std::string_view kVerbs[] = {"reads", "writes", "atomically reads", "atomically writes",
                                         "atomically updates"};
  return kVerbs[static_cast<size_t>(act)];
}

/// "buffer 'a'", or "a sub-buffer".
std::string name_of(const abi::MemoryObject& object) {
  constexpr std::pair<std::string_view, std::string_view> kNouns[] = {
      {"argument", "memory"},
      {"buffer", "a buffer"},
      {"sub-buffer", "a sub-buffer"},
      {"allocation", "an SVM or USM allocation"},
      {"image", "an image"},
      {"constant", "a constant"},
      {"program-scope variable", "the program-scope variables"},
      {"local memory", "local memory"},
      {"private variable", "a private variable"}};
  const auto& [named, unnamed] = kNouns[static_cast<size_t>(object.kind)];
  return object.name.empty() ? std::string(unnamed) : cat(named, " '", object.name, '\'');
}

std::string bytes_touched(const KernelFault& fault) {
  if (fault.access_bytes <= 1) return cat(fault.access_bytes == 0 ? "from " : "", "byte ", fault.offset);
  return cat("bytes ", fault.offset, " to ", static_cast<int64_t>(fault.offset + fault.access_bytes - 1));
}

rules::Failure word_divergence(const KernelFault& fault) {
  const abi::ItemAction& absent = *fault.other;
  const std::string instead = absent.act == Act::finish          ? "has returned"
                              : absent.line == fault.action.line ? "comes to it another way"
                                                                 : cat("waits at line ", absent.line.number);
  return {"kernel-barrier-divergence",
          cat("only ", fault.index, " of ", fault.size, " work-items reach this barrier together: ",
              who(fault, fault.action), " does, but work-item ", tuple_of(absent.item, fault.dimensions), ' ', instead),
          "take the barrier or work-group function out of the condition, and let idle work-items skip only their work"};
}

}  // namespace

rules::Failure word_fault(const KernelFault& fault) {
  using enum KernelFault::Kind;
  if (fault.kind == divergence) return word_divergence(fault);
  const std::string action = cat(who(fault, fault.action), ' ', verb(fault.action.act), ' '),
                    object = name_of(fault.object);
  const std::string element = cat(action, "index ", fault.index, " of ", object);
  const auto race = [&] {
    return cat(element, ", and ", who(fault, *fault.other), ' ', verb(fault.other->act), " it at line ",
               fault.other->line.number, ", with nothing to order the two");
  };
  switch (fault.kind) {
    case outside_object:
      if (runtime::is_freed_memory(fault.object, fault.bytes))
        return {"kernel-use-after-free", element + ", which has been freed",
                "free it only after the last kernel that uses it has ended"};
      return {"kernel-out-of-bounds",
              cat(element, ", which has ", counted(fault.size, "element"), " (", bytes_touched(fault), " of ",
                  fault.bytes, ')'),
              "test the index before the access, or make room for it"};
    case outside_array:
      return {"kernel-out-of-bounds",
              cat(action, "index ", fault.index, " of an array of ", fault.size, " within ", object),
              "test the index before the access: it reaches the next row or member"};
    case wild_pointer:
      return {"kernel-out-of-bounds", cat(action, "address ", hex(fault.offset), ", which no memory can have"),
              "find where the pointer comes from: it was never set, or was overwritten"};
    case huge_index:
      return {"kernel-out-of-bounds", cat(action, object, " at an index too large for any address"),
              "find where the index comes from: it was never set, or was converted from a NaN"};
    case null_pointer:
      return {"kernel-null-pointer",
              cat(action, "through a null pointer",
                  fault.object.name.empty() ? "" : cat(", argument '", fault.object.name, '\'')),
              "pass memory for it, or test the pointer before the access"};
    case read_only:
      return {"kernel-read-only", element + ", which is read-only",
              fault.object.kind == ObjectKind::constant ? "write to memory that is not constant"
                                                        : "create it without CL_MEM_READ_ONLY, or write elsewhere"};
    case outside_image:
      return {"kernel-image-range",
              cat(action, "pixel ", tuple_of(fault.pixel, fault.size), " outside ", object,
                  fault.image_size[0] == 0
                      ? ""
                      : ", whose size is " + join(std::span(fault.image_size).first(fault.size), " x ")),
              "test the coordinates against get_image_width and its kin"};
    case unwritten_local:
      return {"kernel-local-unwritten", element + ", which nothing in its group has written",
              "write it first and pass a barrier: local memory starts with any contents"};
    case local_race:
      return {"kernel-local-race", race(), "put barrier(CLK_LOCAL_MEM_FENCE) between them, or use atomics for both"};
    default:
      return {"kernel-global-race", race(),
              fault.action.group == fault.other->group
                  ? "put barrier(CLK_GLOBAL_MEM_FENCE) between them, or use atomics for both"
                  : "use atomics for both, or a second buffer or launch: no barrier spans groups"};
  }
}

}  // namespace claro::api
