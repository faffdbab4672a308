#include "compiler/cpu/checks/async_copies.h"

#include "compiler/lowering/marks.h"

namespace claro::compiler {

using namespace llvm;

void check_async_copies(Function& function, CheckBuilder& builder, Tables& tables) {
  for (const auto& [kind, hook, act] : {std::tuple{mark::kAsyncCopy, abi::hook::kAsyncCopy, abi::Act::copy},
                                        {mark::kWait, abi::hook::kWait, abi::Act::wait}}) {
    for (CallInst* call : marks_in(function, kind)) {
      builder.SetInsertPoint(call);
      SmallVector<Value*> arguments{builder.getInt32(tables.add_site(*call, {.act = act}))};
      for (Value* each : call->args())
        arguments.push_back(builder.CreateBitOrPointerCast(builder.CreateFreeze(each), builder.getInt64Ty()));
      if (act == abi::Act::wait)
        builder.call_hook(hook, arguments);
      else
        call->replaceAllUsesWith(
            builder.CreateIntToPtr(builder.call_hook(hook, arguments, builder.getInt64Ty()), call->getType()));
      call->eraseFromParent();
    }
  }
  for (CallInst* call : marks_in(function, mark::kEnd)) {
    tables.add_site(*call, {.act = abi::Act::finish});
    call->eraseFromParent();
  }
}

}  // namespace claro::compiler
