#include "compiler/frontend/lenient/form_finder.h"

#include <clang/AST/Type.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Lexer.h>

#include "compiler/frontend/optional_builtins.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

namespace diag = clang::diag;
namespace tok = clang::tok;
using clang::LangAS, clang::QualType;
using llvm::is_contained;
using enum Allowance;

constexpr std::string_view kOrNewer = ", or build with -cl-std=CL3.0";

/// Errors that by themselves tell the form.
struct KnownError {
  unsigned id;
  Allowance allowance;
  std::string_view advice;
};

constexpr std::string_view kOutermostScope =
    "'local' and 'constant' variables belong in the outermost scope of a kernel; declare this one there, and pass a "
    "pointer to the functions that use it";
constexpr std::string_view kEnableHalf = "'half' values need '#pragma OPENCL EXTENSION cl_khr_fp16 : enable'";

constexpr KnownError kKnownErrors[] = {
    {diag::err_opencl_function_variable, variable, kOutermostScope},
    {diag::err_opencl_addrspace_scope, variable, kOutermostScope},
    {diag::err_opencl_nonconst_global_sampler, const_samplers, "a sampler at file scope must be declared 'const'"},
    {diag::err_opencl_bitfields, bit_fields, "OpenCL C has no bit-fields; use shifts and masks"},
    {diag::err_opencl_half_declaration, half_arithmetic, kEnableHalf},
    {diag::err_opencl_half_load_store, half_arithmetic, kEnableHalf},
    {diag::err_opencl_cast_to_half, half_arithmetic, kEnableHalf},
    {diag::err_half_const_requires_fp16, half_arithmetic, kEnableHalf},
};

/// What later versions add, besides the names of their optional features.
constexpr std::string_view kNewerNames =
    "ctz popcount printf work_group_barrier get_global_linear_id get_local_linear_id get_enqueued_local_size "
    "atomic_init atomic_work_item_fence atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double "
    "atomic_flag atomic_size_t atomic_intptr_t atomic_uintptr_t atomic_ptrdiff_t ATOMIC_VAR_INIT ATOMIC_FLAG_INIT "
    "CLK_IMAGE_MEM_FENCE generic __generic pipe queue_t clk_event_t";

bool is_newer_name(std::string_view name) {
  const auto is_newer = [](std::string_view feature) {
    return feature.starts_with("__opencl_c_") && feature != "__opencl_c_images";
  };
  const bool is_c11_atomic = name.starts_with("atomic_") && name.ends_with("_explicit");
  return has_word(kNewerNames, name) || name.starts_with("memory_order") || name.starts_with("memory_scope") ||
         is_c11_atomic || llvm::any_of(features_of_builtin(name), is_newer);
}

llvm::SmallVector<QualType> types_in(const clang::Diagnostic& diagnostic) {
  llvm::SmallVector<QualType> types;
  for (unsigned index = 0; index < diagnostic.getNumArgs(); ++index) {
    if (diagnostic.getArgKind(index) != clang::DiagnosticsEngine::ak_qualtype) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): this is how a diagnostic holds a type.
    types.push_back(QualType::getFromOpaquePtr(reinterpret_cast<void*>(diagnostic.getRawArg(index))));
  }
  return types;
}

}  // namespace

void FormFinder::see(const clang::Token& token) {
  if (token.isAnnotation()) return;
  const clang::Token previous = std::exchange(previous_, token);
  names_long_double_ |= (previous.is(tok::kw_long) && token.is(tok::kw_double)) ||
                        (previous.is(tok::kw_double) && token.is(tok::kw_long));
  // A qualifier would be followed by a type or a name.
  if (version_ < 200 && previous.isOneOf(tok::kw_pipe, tok::kw___generic) &&
      token.isOneOf(tok::equal, tok::semi, tok::comma, tok::r_paren, tok::l_paren, tok::l_square, tok::l_brace))
    add(keyword_as_name, previous.getLocation(), "");
  if (!previous.isOneOf(tok::identifier, tok::kw_double, tok::kw___int128)) return;

  const llvm::StringRef word = previous.getIdentifierInfo()->getName();
  if (has_word("double double2 double3 double4 double8 double16", word))
    names_double_ = names_double_ || !clang_.getSourceManager().isInSystemHeader(previous.getLocation());
  else if (word == "typeof" && token.is(tok::l_paren))
    add(gnu_keyword, previous.getLocation(), "OpenCL C has no 'typeof'; name the type");
  else if (word == "asm" && token.isOneOf(tok::l_paren, tok::kw_volatile))
    add(gnu_keyword, previous.getLocation(), "");
  else if (word == "__int128" || word == "__int128_t" || word == "__uint128_t")
    add(int128, previous.getLocation(),
        "OpenCL C has no 128-bit integers; keep two 'ulong' halves, and get the upper half of a product from 'mul_hi'");
}

void FormFinder::see_error(const clang::Diagnostic& error) {
  const unsigned id = error.getID();
  const clang::SourceLocation where = error.getLocation();
  unmatched_call_ = id == diag::err_ovl_no_viable_function_in_call ? where : clang::SourceLocation();
  if (where.isInvalid()) return;
  errors_.push_back(place_of(where, clang_.getSourceManager()));
  const std::string word = word_at(where);
  const auto is_about_half = [&] {
    return llvm::any_of(types_in(error), [](auto type) { return type->isHalfType(); });
  };

  if (const auto* known = std::ranges::find(kKnownErrors, id, &KnownError::id); known != std::end(kKnownErrors)) {
    add(known->allowance, where, std::string(known->advice));
  } else if (is_contained({diag::err_opencl_invalid_param, diag::err_opencl_invalid_return}, id) && is_about_half()) {
    add(half_arithmetic, where, std::string(kEnableHalf));
  } else if (id == diag::err_bad_kernel_param_type) {
    add(size_parameter, where, "a kernel cannot take a type whose size depends on the device; use 'ulong' or 'long'");
  } else if (id == diag::err_opencl_global_invalid_addr_space && version_ < 200) {
    add(variable, where,
        cat(language(), " has only 'constant' variables at file scope; declare this one so", kOrNewer));
  } else if (id == diag::err_static_function_scope) {
    add(variable, where,
        cat(language(),
            " has no 'static' variables in functions; move this one to file scope and declare it 'constant'",
            kOrNewer));
  } else if (id == diag::err_opencl_unknown_type_specifier && has_word("static extern register auto", word)) {
    add(storage_classes, where, cat(language(), " has no '", word, "'; leave it out"));
  } else if (id == diag::err_typecheck_incompatible_address_space ||
             id == diag::err_typecheck_op_on_nonoverlapping_address_space_pointers) {
    see_pointer_mismatch(error);
  } else if (names_long_double_ &&
             is_contained<unsigned>({diag::err_redefinition, diag::err_conflicting_types, diag::err_member_redeclared,
                                     diag::err_ovl_diff_return_type, diag::err_assoc_compatible_types},
                                    id)) {
    add(own_long_double, where, "OpenCL C reserves 'long double'; keep only the form for 'double'");
  } else if (id == diag::err_opencl_scalar_type_rank_greater_than_vector_type ||
             (id == diag::err_ovl_ambiguous_call && !allowed_.has(own_long_double))) {
    add(float_literals, where,
        "on a device with double precision a literal such as 0.5 is a 'double', which does not fit here; write 0.5f");
  } else if (word.starts_with("amd_")) {
    add(amd_media, where,
        cat('\'', word, "' is AMD's own; call it only under '#ifdef cl_amd_media_ops', and otherwise use shifts"));
  } else {
    see_newer_form(error);
  }
}

void FormFinder::see_note(const clang::Diagnostic& note) {
  if (note.getID() != diag::note_ovl_candidate_bad_addrspace || unmatched_call_.isInvalid()) return;
  if (version_ < 200 && allowed_.has(generic_pointers)) return add(named_pointers, unmatched_call_, "");
  add(generic_pointers, unmatched_call_,
      cat("no form of '", word_at(unmatched_call_),
          "' takes a pointer in this address space; declare argument and parameter in the same one, such as 'global'"));
}

void FormFinder::see_pointer_mismatch(const clang::Diagnostic& error) {
  std::set<LangAS> spaces;
  for (const QualType type : types_in(error))
    spaces.insert((type->isPointerType() ? type->getPointeeType() : type).getAddressSpace());
  const clang::SourceLocation where = error.getLocation();
  if (spaces == std::set{LangAS::opencl_global, LangAS::opencl_constant})
    return add(constant_tables, where, "a table that is passed as 'constant' must be declared 'constant'");

  const bool is_constant = spaces.contains(LangAS::opencl_constant);
  const std::string_view space = is_constant ? "constant" : spaces.contains(LangAS::opencl_local) ? "local" : "global";
  const std::string advice =
      cat("a pointer without an address space cannot point to ", space, " memory", is_constant ? "" : " in ",
          is_constant ? "" : language(), "; declare it '", space, '\'', is_constant ? "" : kOrNewer);
  const bool has_private = spaces.contains(LangAS::opencl_private);
  if (has_private && version_ >= 200 && clang_.getLangOpts().OpenCLGenericAddressSpace)
    add(generic_pointers, where, "an array parameter points to private memory; declare it as a pointer");
  else if ((has_private && version_ < 200) || (is_constant && spaces.contains(LangAS::opencl_generic)))
    add(generic_pointers, where, advice);
  else if (version_ < 200 && spaces.contains(LangAS::opencl_generic))
    add(named_pointers, where, "");
}

void FormFinder::see_newer_form(const clang::Diagnostic& error) {
  if (version_ >= 200) return;
  const unsigned id = error.getID();
  const std::string word = word_at(error.getLocation());
  std::string form;
  if (id == diag::err_opencl_invalid_read_write) form = "'read_write' images";
  if (id == diag::err_blocks_disable) form = "blocks";
  if (id == diag::err_opencl_ptrptr_kernel_param || id == diag::err_record_with_pointers_kernel_param)
    form = "pointers within a kernel's arguments";
  if (form.empty() && is_newer_name(word)) form = cat('\'', word, '\'');
  if (!form.empty())
    add(newer_language, error.getLocation(), cat(language(), " has no ", form, "; build with -cl-std=CL3.0"));
}

bool FormFinder::extend(Allowances& allowances) {
  // A program that computes in double precision means its literals as they are.
  if (names_double_) std::erase_if(found_, [](const LooseForm& form) { return form.allowance == float_literals; });
  const auto is_new = [&](const LooseForm& form) { return !allowances.covers(form); };
  // With such a name the program may be valid, and all else that was found may follow from misreading it.
  const auto is_new_name = [&](const LooseForm& form) { return form.allowance == keyword_as_name && is_new(form); };
  if (llvm::any_of(found_, is_new_name)) std::erase_if(found_, std::not_fn(is_new_name));
  if (llvm::none_of(found_, is_new)) return false;
  for (const LooseForm& form : found_) allowances.add(form);
  return true;
}

void FormFinder::add(Allowance allowance, clang::SourceLocation where, std::string advice) {
  found_.push_back({place_of(where, clang_.getSourceManager()), allowance, word_at(where), std::move(advice)});
  // If this parse fails there will be another, so it only serves to find the other forms.
  if (allowance != float_literals && !allowed_.covers(found_.back())) clang_.getDiagnostics().setErrorLimit(0);
}

std::string FormFinder::word_at(clang::SourceLocation where) const {
  const clang::SourceManager& sources = clang_.getSourceManager();
  llvm::SmallString<32> buffer;
  return clang::Lexer::getSpelling(sources.getSpellingLoc(where), buffer, sources, clang_.getLangOpts()).str();
}

std::string FormFinder::language() const {
  if (clang_.getLangOpts().CPlusPlus) return "C++ for OpenCL";
  return cat("OpenCL C ", version_ / 100, '.', version_ / 10 % 10);
}

LooseForm wide_atomic_form(const SourcePlace& call, std::string_view name) {
  return {call, wide_atomics, std::string(name),
          cat('\'', name, "' is for 32 bits; for 64 call 'atom", name.substr(name.find('_')), '\'')};
}

}  // namespace claro::compiler
