#include "devices/cpu/debug/debugger_entry.h"

#include <dlfcn.h>

#include <cstring>

#include "abi/debugging.h"
#include "runtime/device.h"
#include "runtime/source_paths.h"
#include "support/arithmetic.h"
#include "support/files.h"
#include "support/fork.h"

namespace claro::cpu {
namespace {

using Node = DebuggerEntry::Node;

enum class Action : uint32_t { none, added, removed };

struct Descriptor {
  uint32_t version;
  Action action;
  Node *changed, *first;
};

/// Both are null if the library is missing, and kernels then run unseen.
struct Interface {
  Descriptor* descriptor = nullptr;
  void (*breakpoint)() = nullptr;

  void tell(Action action, Node& node) const {
    descriptor->action = action;
    descriptor->changed = &node;
    breakpoint();
  }
};

const Interface& interface() {
  static const Interface found = [] {
    void* library = dlopen((install_prefix() + "/libexec/claro/debugger-interface.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library) return Interface();
    return Interface{static_cast<Descriptor*>(dlsym(library, "__jit_debug_descriptor")),
                     reinterpret_cast<void (*)()>(dlsym(library, "__jit_debug_register_code"))};
  }();
  return found;
}

constinit ForkSafeMutex list_mutex;

void rebase(Bytes& object, uint64_t at, const std::byte* image) {
  uint64_t address = 0;
  if (saturating_add(at, sizeof address) > object.size())
    throw runtime::DeviceError("the kernel's debug information refers to a place outside itself");
  std::memcpy(&address, &object[at], sizeof address);
  address += reinterpret_cast<uintptr_t>(image);
  std::memcpy(&object[at], &address, sizeof address);
}

void write_path(Bytes& object, const std::string& placeholder, std::string path) {
  path.resize(placeholder.size(), '\0');
  for (size_t at = 0; (at = object.find(placeholder, at)) != Bytes::npos; at += path.size())
    object.replace(at, path.size(), path);
}

}  // namespace

DebuggerEntry::DebuggerEntry(const abi::DebugTables& tables, const std::byte* image, std::string_view kernel)
    : object_(tables.object) {
  for (const uint64_t at : tables.rebases) rebase(object_, at, image);
  const std::vector<std::string> paths = runtime::source_paths(tables.lines.files, kernel);
  for (size_t file = 0; file < paths.size(); ++file) write_path(object_, abi::path_placeholder(file), paths[file]);

  const Interface& debugger = interface();
  if (!debugger.descriptor) return;
  const std::scoped_lock lock(list_mutex);
  node_ = {.next = debugger.descriptor->first, .object = object_.data(), .bytes = object_.size()};
  if (node_.next) node_.next->previous = &node_;
  debugger.descriptor->first = &node_;
  debugger.tell(Action::added, node_);
}

DebuggerEntry::~DebuggerEntry() {
  if (!node_.object) return;
  const Interface& debugger = interface();
  const std::scoped_lock lock(list_mutex);
  (node_.previous ? node_.previous->next : debugger.descriptor->first) = node_.next;
  if (node_.next) node_.next->previous = node_.previous;
  debugger.tell(Action::removed, node_);
}

}  // namespace claro::cpu
