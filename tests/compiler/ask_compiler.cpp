#include "compiler/ask_compiler.h"

#include "support/channel.h"
#include "support/child_process.h"

namespace claro::compiler {

abi::Answer ask(const abi::Job& job) {
  const ChildProcess compiler(CLARO_COMPILER);
  send_message(compiler.socket(), encode(job));
  return decode<abi::Answer>(receive_message(compiler.socket()).value()).value();
}

}  // namespace claro::compiler
