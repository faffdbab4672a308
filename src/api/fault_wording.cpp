#include "api/fault_wording.h"

#include <algorithm>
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
  if (!action.is_item_known) return "another work-item";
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

rules::Failure word_copy(const KernelFault& fault) {
  const std::string item = who(fault, fault.action);
  if (fault.kind == KernelFault::Kind::unknown_event)
    return {"kernel-async-copy", item + " waits for an event that no unfinished copy of its group has",
            "pass the event that async_work_group_copy returned, and wait for it once"};
  if (fault.kind == KernelFault::Kind::unwaited_copy)
    return {"kernel-async-copy",
            cat("group ", tuple_of(fault.action.group, fault.dimensions), " ends",
                fault.other ? cat(" at line ", fault.other->line.number) : "", " without waiting for this copy"),
            "pass its event to wait_group_events before the kernel returns"};
  const std::string what =
      fault.other
          ? cat(item, " starts another copy than ", who(fault, *fault.other), " does at line ",
                fault.other->line.number)
          : cat("only ", fault.index, " of ", fault.size, " work-items ",
                fault.action.act == Act::wait ? "wait for the same event" : "start this copy", ", among them ", item);
  return {"kernel-async-copy", what, "let all of the group make the call, with the same arguments"};
}

std::string_view use_of(Act act) {
  if (act == Act::branch) return "branches on";
  if (act == Act::address) return "takes as an address or index";
  return act == Act::write || act == Act::atomic_write ? "writes out" : "atomically combines";
}

rules::Failure word_unwritten_global(const KernelFault& fault, const std::string& use) {
  const auto [begin, end] = fault.range;
  const bool is_shared = fault.object.kind == ObjectKind::svm;
  if (begin <= fault.offset && fault.offset < end)
    return {"kernel-global-unwritten",
            use + ", which the host's writes have left out, or have copied from unwritten memory",
            "write all that the kernel uses, and likewise the source of any copy to it"};
  const std::string what = cat(use, ", which nothing has written: it was made without contents, and ");
  if (begin == end)
    return {"kernel-global-unwritten", what + "the host has put none there",
            is_shared ? "fill it first, or write it while it is mapped: it starts with any contents"
                      : "fill or write it first, or create it with CL_MEM_COPY_HOST_PTR: it starts with any contents"};
  const uint64_t element = fault.bytes / std::max<uint64_t>(fault.size, 1);
  const bool counts_elements =
      fault.object.kind != ObjectKind::image && begin == 0 && element > 1 && end * element <= fault.bytes;
  return {"kernel-global-unwritten",
          cat(what, "the host has written no more than bytes ", begin, " to ", end - 1, " of its ", fault.bytes),
          counts_elements ? cat("if ", end, " was a count of elements, give the size in bytes: ", end, " * ", element)
                          : "write all that the kernel uses"};
}

rules::Failure word_unwritten(const KernelFault& fault) {
  const abi::ItemAction& source = *fault.other;
  const std::string start = cat(who(fault, fault.action), ' ', use_of(fault.action.act), " a value from ");
  if (fault.kind == KernelFault::Kind::unwritten_private)
    return {
        "kernel-private-unwritten",
        cat(start, name_of(fault.object), source.line.number == 0 ? "" : cat(", declared at line ", source.line.number),
            ", which it has not set"),
        "give the variable a value on every path: it starts with any contents"};
  const std::string use = cat(start, "index ", fault.index, " of ", name_of(fault.object),
                              source.line == fault.action.line ? "" : cat(", read at line ", source.line.number));
  if (fault.kind == KernelFault::Kind::unwritten_global) return word_unwritten_global(fault, use);
  return {"kernel-local-unwritten", use + ", which nothing in its group has written",
          "write it first and pass a barrier: local memory starts with any contents"};
}

/// The faults of one access.
rules::Failure word_access(const KernelFault& fault) {
  using enum KernelFault::Kind;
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
    case write_only:
      return {"kernel-write-only", element + ", which is write-only", "create it without CL_MEM_WRITE_ONLY"};
    case mapped:
      return {"kernel-mapped",
              cat(element, " while the host has its bytes ", fault.range[0], " to ", fault.range[1] - 1, " mapped"),
              "unmap it before the launch: a device with memory of its own has another copy until then"};
    case misaligned:
      return {
          "kernel-misaligned",
          cat(action, fault.bytes == 0 ? "address " + hex(fault.offset) : cat(bytes_touched(fault), " of ", object),
              " as a type that must be aligned to ", fault.alignment, " bytes"),
          "use vload and vstore, or a packed type, in place of the cast: a GPU faults or drops the address's low bits"};
    case local_race:
      return {"kernel-local-race", race(), "put barrier(CLK_LOCAL_MEM_FENCE) between them, or use atomics for both"};
    default:
      if (fault.object.kind == ObjectKind::image)
        return {
            "kernel-global-race", race(),
            "give each work-item pixels of its own, or within a group put barrier(CLK_IMAGE_MEM_FENCE) between them"};
      return {"kernel-global-race", race(),
              fault.other->is_item_known && fault.action.group == fault.other->group
                  ? "put barrier(CLK_GLOBAL_MEM_FENCE) between them, or use atomics for both"
                  : "use atomics for both, or a second buffer or launch: no barrier spans groups"};
  }
}

}  // namespace

rules::Failure word_fault(const KernelFault& fault) {
  using enum KernelFault::Kind;
  switch (fault.kind) {
    case divergence:
      return word_divergence(fault);
    case unwritten_local:
    case unwritten_global:
    case unwritten_private:
      return word_unwritten(fault);
    case copy_divergence:
    case unknown_event:
    case unwaited_copy:
      return word_copy(fault);
    case printf_overflow:
      return {"kernel-printf-overflow",
              cat("the launch prints ", fault.offset, " bytes, and another device may drop all past ", fault.bytes),
              "print less in one launch, as from one work-item only"};
    default: {
      rules::Failure failure = word_access(fault);
      if (fault.other && fault.other->act == Act::wait && fault.other->line != fault.action.line)
        failure.what += cat(", in the copy that line ", fault.other->line.number, " waits for");
      return failure;
    }
  }
}

}  // namespace claro::api
