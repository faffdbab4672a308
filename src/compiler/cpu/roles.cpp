#include "compiler/cpu/roles.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/ConstantRange.h>

#include <stdexcept>

#include "abi/primitives.h"
#include "compiler/vectorizer/annotations.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Kind = Role::Kind;

constexpr StringLiteral kRoleAttribute = "claro-role";
constexpr auto kRoleNames = std::to_array<std::string_view>(
    {"argument",      "argument_address", "local_argument", "image_pixels",  "global_size",
     "global_offset", "group_count",      "enqueued_size",  "group_id",      "origin",
     "local_size",    "local_id",         "dimensions",     "printf_buffer", "program_variables",
     "outbox",        "local_bytes",      "sub_group_id",   "local_memory",  "private_memory",
     "lane",          "carried_in",       "carried_out",    "stack_limit",   "stack_start",
     "sums",          "sum_bytes"});

std::string text_of(Role role) { return cat(kRoleNames[static_cast<size_t>(role.kind)], '.', role.index); }

}  // namespace

SmallVector<RoleParameter, 48> launch_parameters(LLVMContext& context, const abi::CpuVariant& variant) {
  SmallVector<RoleParameter, 48> all;
  using namespace annotation;
  Type *word = Type::getInt32Ty(context), *size = Type::getInt64Ty(context);
  const auto pointer = [&](abi::AddressSpace space) { return PointerType::get(context, static_cast<unsigned>(space)); };
  const bool rows = variant.lanes == abi::Lanes::rows;
  for (unsigned d = 0; d < 3; ++d) {
    for (const Kind kind : {Kind::global_size, Kind::global_offset, Kind::group_count, Kind::group_id})
      all.push_back({{kind, d}, size});
    all.push_back({{Kind::enqueued_size, d}, word});
    SmallVector<StringRef, 3> whole_vectors, id{rows ? kPerVector : kVarying};
    if (rows && d == 0) id = {kConsecutive, kAligned};
    if (rows && d == 0 && !variant.partial_vectors) whole_vectors = {kAligned};
    all.push_back({{Kind::origin, d}, size, whole_vectors});
    all.push_back({{Kind::local_size, d}, word, whole_vectors});
    all.push_back({{Kind::local_id, d}, word, id});
  }
  Type* private_pointer = pointer(abi::AddressSpace::private_memory);
  all.append({{{Kind::dimensions}, word},
              {{Kind::printf_buffer}, pointer(abi::AddressSpace::global)},
              {{Kind::program_variables}, pointer(abi::AddressSpace::global), {kSmall}},
              {{Kind::outbox}, pointer(abi::AddressSpace::global)},
              {{Kind::local_bytes}, size},
              {{Kind::sub_group_id}, word, {kPerVector}},
              {{Kind::local_memory}, pointer(abi::AddressSpace::local), {kSmall, kScratch}},
              {{Kind::private_memory}, private_pointer, {kSmall, kScratch, kPerVector}},
              {{Kind::lane}, word, {kConsecutive, kAligned}},
              {{Kind::carried_in}, private_pointer},
              {{Kind::carried_out}, private_pointer},
              {{Kind::stack_limit}, size},
              {{Kind::stack_start}, size},
              {{Kind::sums}, pointer(abi::AddressSpace::local), {kSmall, kScratch}},
              {{Kind::sum_bytes}, word}});
  return all;
}

Function* move_body(Function& source, const Twine& name, ArrayRef<RoleParameter> roles, ArrayRef<Type*> others) {
  LLVMContext& context = source.getContext();
  auto types = map_to_vector(roles, [](const RoleParameter& parameter) { return parameter.type; });
  append_range(types, others);
  Function* function = Function::Create(FunctionType::get(source.getReturnType(), types, false),
                                        Function::InternalLinkage, name, source.getParent());
  function->addFnAttrs(AttrBuilder(context, source.getAttributes().getFnAttrs())
                           .removeAttribute(Attribute::Memory)
                           .removeAttribute(Attribute::Speculatable));
  function->splice(function->begin(), &source);
  function->setSubprogram(source.getSubprogram());
  for (auto [parameter, argument] : zip_first(roles, function->args())) {
    argument.setName(text_of(parameter.role));
    argument.addAttr(Attribute::get(context, kRoleAttribute, text_of(parameter.role)));
    for (const StringRef each : parameter.annotations) argument.addAttr(Attribute::get(context, each));
    const Kind kind = parameter.role.kind;
    if (kind != Kind::lane && kind != Kind::local_id && kind != Kind::local_size && kind != Kind::enqueued_size)
      continue;
    const bool is_size = kind == Kind::local_size || kind == Kind::enqueued_size;
    argument.addAttr(
        Attribute::get(context, Attribute::Range, ConstantRange(APInt(32, is_size), APInt(32, INT32_MAX))));
  }
  return function;
}

Role Role::of(const Argument& parameter) {
  const auto [name, index] = parameter.getAttributes().getAttribute(kRoleAttribute).getValueAsString().split('.');
  Role role{static_cast<Kind>(find(kRoleNames, std::string_view(name)) - kRoleNames.begin())};
  index.getAsInteger(10, role.index);
  return role;
}

bool has_role(const Argument& parameter) { return parameter.hasAttribute(kRoleAttribute); }

Argument* parameter_for(Function& function, Role role) {
  const std::string text = text_of(role);
  for (Argument& parameter : function.args())
    if (parameter.getAttributes().getAttribute(kRoleAttribute).getValueAsString() == text) return &parameter;
  throw std::runtime_error(cat("function '", function.getName().str(), "' has no parameter for ", text));
}

}  // namespace claro::compiler
