#include "differential/printer.h"

#include <bit>
#include <limits>
#include <map>
#include <set>
#include <span>

#include "support/text.h"

namespace claro::differential {
namespace {

// clang-format off
const std::map<Op, std::string_view> kOperators = {
    {Op::advance, "+"}, {Op::assign, "="}, {Op::logical_and, "&&"}, {Op::logical_or, "||"}, {Op::logical_not, "!"},
    {Op::negate, "-"}, {Op::address, "&"}, {Op::add, "+"}, {Op::subtract, "-"}, {Op::multiply, "*"}, {Op::divide, "/"},
    {Op::remainder, "%"}, {Op::bit_and, "&"}, {Op::bit_or, "|"}, {Op::bit_xor, "^"}, {Op::shift_left, "<<"},
    {Op::shift_right, ">>"}, {Op::equal, "=="}, {Op::unequal, "!="}, {Op::less, "<"}, {Op::less_equal, "<="},
    {Op::greater, ">"}, {Op::greater_equal, ">="}};
const std::map<Op, std::string_view> kFunctions = {
    {Op::min, "min"}, {Op::max, "max"}, {Op::rotate, "rotate"}, {Op::mul_hi, "mul_hi"}, {Op::popcount, "popcount"},
    {Op::clz, "clz"}, {Op::fabs, "fabs"}, {Op::floor, "floor"}, {Op::fma, "fma"}, {Op::select, "select"},
    {Op::any, "any"}, {Op::global_id, "get_global_id"}, {Op::local_id, "get_local_id"}, {Op::group_id, "get_group_id"},
    {Op::global_size, "get_global_size"}, {Op::local_size, "get_local_size"}, {Op::num_groups, "get_num_groups"},
    {Op::global_offset, "get_global_offset"}, {Op::sub_group_local_id, "get_sub_group_local_id"},
    {Op::sub_group_id, "get_sub_group_id"}, {Op::sub_group_size, "get_sub_group_size"},
    {Op::num_sub_groups, "get_num_sub_groups"}};
const std::map<Op, std::string_view> kUpdates = {
    {Op::atomic_add, "add"}, {Op::atomic_sub, "sub"}, {Op::atomic_and, "and"}, {Op::atomic_or, "or"},
    {Op::atomic_xor, "xor"}, {Op::atomic_min, "min"}, {Op::atomic_max, "max"}, {Op::atomic_inc, "inc"},
    {Op::atomic_dec, "dec"}, {Op::atomic_cmpxchg, "cmpxchg"}};
/// $0 is the arguments, and $1 the prefix of the function's family.
const std::map<GroupOp, std::string_view> kGroupFunctions = {
    {GroupOp::all, "$1all($0) != 0"}, {GroupOp::any, "$1any($0) != 0"}, {GroupOp::all_equal, "$1all_equal($0) != 0"},
    {GroupOp::elect, "sub_group_elect()"}, {GroupOp::reduce, "$1reduce_$2($0)"},
    {GroupOp::scan_inclusive, "$1scan_inclusive_$2($0)"}, {GroupOp::scan_exclusive, "$1scan_exclusive_$2($0)"},
    {GroupOp::broadcast, "$1broadcast($0)"}, {GroupOp::broadcast_first, "sub_group_broadcast_first($0)"},
    {GroupOp::shuffle, "sub_group_shuffle($0)"}, {GroupOp::shuffle_xor, "sub_group_shuffle_xor($0)"},
    {GroupOp::shuffle_up, "sub_group_shuffle_up($0)"}, {GroupOp::shuffle_down, "sub_group_shuffle_down($0)"},
    {GroupOp::ballot, "sub_group_ballot($0).x"},
    {GroupOp::inverse_ballot, "sub_group_inverse_ballot(sub_group_ballot($0)) != 0"},
    {GroupOp::bit_extract, "sub_group_ballot_bit_extract(sub_group_ballot($0), 0) != 0"},
    {GroupOp::bit_count, "sub_group_ballot_bit_count(sub_group_ballot($0))"},
    {GroupOp::count_inclusive, "sub_group_ballot_inclusive_scan(sub_group_ballot($0))"},
    {GroupOp::count_exclusive, "sub_group_ballot_exclusive_scan(sub_group_ballot($0))"},
    {GroupOp::find_lsb, "sub_group_ballot_find_lsb(sub_group_ballot($0))"},
    {GroupOp::find_msb, "sub_group_ballot_find_msb(sub_group_ballot($0))"},
    {GroupOp::eq_mask, "get_sub_group_eq_mask().x & sub_group_ballot(1).x"},
    {GroupOp::ge_mask, "get_sub_group_ge_mask().x & sub_group_ballot(1).x"},
    {GroupOp::gt_mask, "get_sub_group_gt_mask().x & sub_group_ballot(1).x"},
    {GroupOp::le_mask, "get_sub_group_le_mask().x & sub_group_ballot(1).x"},
    {GroupOp::lt_mask, "get_sub_group_lt_mask().x & sub_group_ballot(1).x"}};
constexpr std::string_view kScalars[] = {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float",
                                         "double", "half"};
// clang-format on
constexpr std::string_view kSpaces[] = {"", "", "local ", "global ", "constant "};
constexpr std::string_view kFamilies[] = {"sub_group_non_uniform_", "sub_group_", "work_group_"};

std::string spell(Type type, std::string_view prefix = "") {
  if (type.is_pointer())
    return cat(type.read_only ? "const " : "", kSpaces[static_cast<int>(type.space)], prefix, spell(type.pointee()),
               '*');
  if (type.layout) return "Record";
  return cat(kScalars[static_cast<int>(type.scalar)], type.lanes > 1 ? cat(type.lanes) : "");
}

std::string spell_literal(Type type, Component lane) {
  if (type.lanes > 1) return cat("((", spell(type), ")(", spell_literal(type.with_lanes(1), lane), "))");
  if (type.is_float())
    return cat(type.scalar == Scalar::f16 ? "((half)" : "(", std::to_string(std::bit_cast<double>(lane)),
               type.scalar == Scalar::f64 ? ")" : "f)");
  const auto value = static_cast<int64_t>(lane);
  if (type == kUint || type == kUlong) return cat(lane, type == kUint ? "u" : "ul");
  if (type == kInt && value >= 0) return cat(value);
  return cat("((", spell(type), ')', value == std::numeric_limits<int64_t>::min() ? cat(lane, "ul") : cat(value), ')');
}

/// Replaces $0, $1 and so on by `parts`, and $T by `type`.
std::string expand(std::string_view pattern, const std::vector<std::string>& parts, Type type = {}) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$')
      text += pattern[i];
    else
      text += pattern[++i] == 'T' ? spell(type) : parts.at(pattern[i] - '0');
  }
  return text;
}

std::string fence_flags(const Stmt& s) {
  return cat("(CLK_LOCAL_MEM_FENCE", s.fences_global ? " | CLK_GLOBAL_MEM_FENCE);" : ");");
}

class Printer {
 public:
  std::string program(const Program& program) {
    c11_atomics_ = program.c11_atomics;
    std::string functions = function(program.kernel);
    for (const Function& helper : program.helpers)
      if (called_.contains(&helper)) functions.insert(0, function(helper));

    const Range& range = program.range;
    const auto sizes = [&](const auto& values) { return join(std::span(values.data(), range.dimensions), " x "); };
    std::string text =
        cat("// global ", sizes(range.global), ", local ", range.driver_picks_local ? "NULL" : sizes(range.local),
            ", offset ", sizes(range.offset), ", options ", program.options, '\n');
    for (const char* extension : {"fp64", "fp16", "int64_base_atomics", "int64_extended_atomics", "subgroups"})
      text += cat("#pragma OPENCL EXTENSION cl_khr_", extension, " : enable\n");
    for (const Scalar scalar : aliased_)
      text += cat("typedef ", spell({scalar}), " __attribute__((may_alias)) any_", spell({scalar}), ";\n");
    if (!program.layout.fields.empty()) text += record(program.layout);
    return text + functions;
  }

 private:
  static std::string record(const Struct& layout) {
    std::string text = "typedef struct {";
    for (int position = 0; const Field& field : layout.fields)
      text += cat(' ', spell(field.type), " f", position++, field.count ? cat('[', field.count, "];") : ";");
    return text + " } Record;\n";
  }

  std::string function(const Function& function) {
    std::vector<std::string> parameters;
    parameters.reserve(function.parameters.size());
    for (const Variable* variable : function.parameters) parameters.push_back(parameter(*variable));
    std::string body = block(function.body, "  ");
    if (function.result) body += cat("  return ", bare(function.result), ";\n");
    // Backwards, because an initializer can be the only use of an earlier variable.
    for (size_t i = function.variables.size(); i-- > 0;)
      if (used_.contains(function.variables[i])) body.insert(0, cat("  ", declaration(*function.variables[i])));
    return cat('\n', function.result ? spell(function.result->type) : "kernel void", ' ', function.name, "(\n    ",
               join(parameters, ",\n    "), ") {\n", body, "}\n");
  }

  static std::string parameter(const Variable& variable) {
    if (variable.count)
      return cat(variable.is_volatile ? "volatile " : "",
                 spell(variable.type.pointer(variable.space, variable.read_only)),
                 variable.restricted ? " restrict " : " ", variable.name, " /* [", variable.count, ']',
                 variable.part_of ? cat(", the end of ", variable.part_of->name) : "", " */");
    const bool shown = !variable.contents.empty() && variable.type.is_number() && variable.type.lanes == 1;
    return cat(
        spell(variable.type), ' ', variable.name,
        shown ? cat(" /* ", spell_literal(variable.type, read_lane(variable.type, variable.contents.data())), " */")
              : "");
  }

  std::string declaration(const Variable& variable) {
    std::string text = cat(variable.is_volatile ? "volatile " : "", kSpaces[static_cast<int>(variable.space)],
                           spell(variable.type), ' ', variable.name);
    if (variable.count) text += cat('[', variable.count, ']');
    if (variable.count && variable.type.alignment() < 8) text += " __attribute__((aligned(8)))";
    if (!variable.initializer.empty())
      text += variable.count ? cat(" = {", list(variable.initializer), '}') : cat(" = ", list(variable.initializer));
    return text + ";\n";
  }

  std::string block(const Block& statements, const std::string& indent) {
    std::string text;
    for (const Stmt& each : statements)
      if (!each.removed && each.function.op != GroupOp::converge) text += cat(indent, statement(each, indent), '\n');
    return text;
  }

  std::string statement(const Stmt& s, const std::string& indent) {
    const auto braced = [&](const Block& body) {
      const std::string inner = indent + "  ";
      return cat("{\n", s.declared ? inner + declaration(*s.declared) : "", block(body, inner), indent, '}');
    };
    const std::string value = s.value ? bare(s.value) : "";
    switch (s.kind) {
      case Kind::evaluate:
        return value + ';';
      case Kind::call:
        called_.insert(s.callee);
        return cat(value, " = ", s.callee->name, '(', list(s.arguments), ");");
      case Kind::block:
        return braced(s.body);
      case Kind::branch:
        return cat("if (", value, ") ", braced(s.body), s.otherwise.empty() ? "" : " else " + braced(s.otherwise));
      case Kind::multiway:
        return cat("switch (", value, ") ", braced(s.body));
      case Kind::for_loop:
        return cat("for (; ", value, "; ", bare(s.step), ") ", braced(s.body));
      case Kind::while_loop:
        return cat("while (", value, ") ", braced(s.body));
      case Kind::do_loop:
        return cat("do ", braced(s.body), " while (", value, ");");
      case Kind::group_call:
        if (s.function.op != GroupOp::barrier) return cat(value, " = ", group_function(s), ';');
        return cat(s.function.reach == Reach::work_group ? "barrier" : "sub_group_barrier", fence_flags(s));
      case Kind::fence:
        return cat("mem_fence", fence_flags(s));
      case Kind::label:
        return cat("label", s.number, ":;");
      case Kind::case_label:
        return cat("case ", s.number, ":;");
      case Kind::default_label:
        return "default:;";
      case Kind::go_to:
        return cat("goto label", s.number, ';');
      case Kind::break_out:
        return "break;";
      case Kind::continue_loop:
        return "continue;";
      case Kind::return_now:
        return s.value ? cat("return ", value, ';') : "return;";
    }
    return {};
  }

  std::string group_function(const Stmt& call) {
    const auto [reach, op, combine] = call.function;
    return expand(kGroupFunctions.at(op), {list(call.arguments), std::string(kFamilies[static_cast<int>(reach)]),
                                           std::string(combine == Op::add ? "add" : kFunctions.at(combine))});
  }

  std::string atomic(const Node& e) {
    const std::vector<Expr>& in = e.operands;
    if (c11_atomics_ && e.op != Op::atomic_cmpxchg) return c11_atomic(e);
    if (e.op == Op::try_lock) return cat("atomic_cmpxchg(", list(in), ", 0, 1)");
    if (e.op == Op::unlock) return cat("atomic_xchg(", list(in), ", 0)");
    return cat(e.type.bits() == 64 ? "atom_" : "atomic_", kUpdates.at(e.op), '(', list(in), ')');
  }

  std::string c11_atomic(const Node& e) {
    const Expr& cell = e.operands[0];
    const auto call = [&](std::string_view name, std::string_view value, std::string_view order) {
      return cat("atomic_", name, "_explicit((volatile ", spell(cell->type, "atomic_"), ')', operand(cell), ", ", value,
                 ", memory_order_", order, ", memory_scope_",
                 cell->type.space == Space::in_local ? "work_group)" : "device)");
    };
    if (e.op == Op::try_lock) return call("exchange", "1", "acquire");
    if (e.op == Op::unlock) return call("store", "0", "release");
    if (e.operands.size() == 1)
      return call(e.op == Op::atomic_inc ? "fetch_add" : "fetch_sub", spell_literal(e.type, 1), "relaxed");
    return call(cat("fetch_", kUpdates.at(e.op)), bare(e.operands[1]), "relaxed");
  }

  std::string list(const std::vector<Expr>& values) {
    std::string text;
    for (const Expr& value : values) text += cat(text.empty() ? "" : ", ", bare(value));
    return text;
  }

  /// Safe beside any operator.
  std::string operand(const Expr& e) {
    const bool is_cast = e->op == Op::vector || (e->op == Op::convert && e->type.lanes == 1);
    return is_cast || e->op == Op::choose || kOperators.contains(e->op) ? cat('(', bare(e), ')') : bare(e);
  }

  std::string bare(const Expr& e) {
    const std::vector<Expr>& in = e->operands;
    if (const auto found = kOperators.find(e->op); found != kOperators.end())
      return in.size() == 1
                 ? cat(found->second, operand(in[0]))
                 : cat(operand(in[0]), ' ', found->second, ' ', e->op == Op::assign ? bare(in[1]) : operand(in[1]));
    switch (e->op) {
      case Op::literal:
        return spell_literal(e->type, e->immediate);
      case Op::variable:
        used_.insert(e->variable);
        return e->variable->name;
      case Op::element:
        return cat(operand(in[0]), '[', bare(in[1]), ']');
      case Op::member:
        return cat(operand(in[0]), ".f", e->immediate);
      case Op::swizzle: {
        std::string text = operand(in[0]) + ".s";
        for (const int component : e->components) text += "0123456789abcdef"[component];
        return text;
      }
      case Op::convert:
        if (e->type.lanes > 1) return cat("convert_", spell(e->type), '(', list(in), ')');
        if (e->type.is_pointer()) aliased_.insert(e->type.scalar);
        return cat('(', spell(e->type, "any_"), ')', operand(in[0]));
      case Op::reinterpret:
        return cat("as_", spell(e->type), '(', list(in), ')');
      case Op::vector:
        return cat('(', spell(e->type), ")(", list(in), ')');
      case Op::choose:
        return cat(operand(in[0]), " ? ", operand(in[1]), " : ", operand(in[2]));
      case Op::vload:
        return cat("vload", e->type.lanes, '(', list(in), ')');
      case Op::vstore:
        return cat("vstore", e->type.lanes, '(', list(in), ')');
      case Op::volatile_load:
      case Op::atomic_peek:
        return cat("(*(volatile ", spell(in[0]->type), ')', operand(in[0]), ')');
      case Op::formula: {
        std::vector<std::string> parts;
        parts.reserve(in.size());
        for (const Expr& each : in) parts.push_back(operand(each));
        return cat('(', expand(e->text, parts, e->type), ')');
      }
      default:
        if (is_atomic(e->op)) return atomic(*e);
        if (is_sub_group_query(e->op)) return cat(kFunctions.at(e->op), "()");
        return cat(kFunctions.at(e->op), '(', is_work_item_query(e->op) ? cat(e->immediate) : list(in), ')');
    }
  }

  bool c11_atomics_ = false;
  std::set<const Variable*> used_;
  std::set<const Function*> called_;
  std::set<Scalar> aliased_;
};

}  // namespace

std::string print(const Program& program) { return Printer().program(program); }

}  // namespace claro::differential
