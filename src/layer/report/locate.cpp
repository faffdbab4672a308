#include "layer/report/locate.h"

#include <dlfcn.h>
#include <link.h>

#include "layer/report/python_frames.h"

namespace claro::layer {
namespace {

const link_map* file_holding(const void* address) {
  Dl_info info;
  void* file = nullptr;
  return dladdr1(address, &info, &file, RTLD_DL_LINKMAP) ? static_cast<const link_map*>(file) : nullptr;
}

}  // namespace

Stack locate(CallSite site) {
  const std::vector<const ScriptFrame*> script = site.script_frames();
  const link_map* own = file_holding(reinterpret_cast<const void*>(&locate));
  const link_map* interpreter = script.empty() ? nullptr : file_holding(python_code());
  Stack stack;
  for (const uintptr_t address : site.return_addresses()) {
    const link_map* file = file_holding(reinterpret_cast<const void*>(address - 1));
    if (!file || file == own) continue;
    if (file == interpreter) break;
    const std::string path = real_path(*file->l_name ? file->l_name : "/proc/self/exe");
    stack.push_back({path.empty() ? file->l_name : path, address - file->l_addr});
  }
  for (const ScriptFrame* frame : script) stack.push_back({frame->file, 0, ScriptLine{frame->function, frame->line}});
  return stack;
}

}  // namespace claro::layer
