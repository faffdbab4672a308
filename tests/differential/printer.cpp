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
    {Op::any, "any"}, {Op::atomic_add, "atomic_add"}, {Op::atomic_sub, "atomic_sub"}, {Op::atomic_and, "atomic_and"},
    {Op::atomic_or, "atomic_or"}, {Op::atomic_xor, "atomic_xor"}, {Op::atomic_min, "atomic_min"},
    {Op::atomic_max, "atomic_max"}, {Op::atomic_inc, "atomic_inc"}, {Op::global_id, "get_global_id"},
    {Op::local_id, "get_local_id"}, {Op::group_id, "get_group_id"}, {Op::global_size, "get_global_size"},
    {Op::local_size, "get_local_size"}, {Op::num_groups, "get_num_groups"}, {Op::global_offset, "get_global_offset"}};
constexpr std::string_view kScalars[] = {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float",
                                         "double"};
// clang-format on
constexpr std::string_view kSpaces[] = {"", "", "local ", "global ", "constant "};

std::string spell(Type type, std::string_view prefix = "") {
  if (type.is_pointer())
    return cat(type.read_only ? "const " : "", kSpaces[static_cast<int>(type.space)], prefix, spell(type.pointee()),
               '*');
  if (type.layout) return "Record";
  return cat(kScalars[static_cast<int>(type.scalar)], type.lanes > 1 ? cat(type.lanes) : "");
}

std::string spell_literal(Type type, Lane lane) {
  if (type.lanes > 1) return cat("((", spell(type), ")(", spell_literal(type.with_lanes(1), lane), "))");
  if (type.is_float())
    return cat('(', std::to_string(std::bit_cast<double>(lane)), type.scalar == Scalar::f32 ? "f)" : ")");
  const auto value = static_cast<int64_t>(lane);
  if (type == kUint || type == kUlong) return cat(lane, type == kUint ? "u" : "ul");
  if (type == kInt && value >= 0) return cat(value);
  return cat("((", spell(type), ')', value == std::numeric_limits<int64_t>::min() ? cat(lane, "ul") : cat(value), ')');
}

class Printer {
 public:
  std::string program(const Program& program) {
    std::string functions = function(program.kernel);
    for (const Function& helper : program.helpers)
      if (called_.contains(&helper)) functions.insert(0, function(helper));

    const Range& range = program.range;
    const auto sizes = [&](const auto& values) { return join(std::span(values.data(), range.dimensions), " x "); };
    std::string text =
        cat("// global ", sizes(range.global), ", local ", range.driver_picks_local ? "NULL" : sizes(range.local),
            ", offset ", sizes(range.offset), "\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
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
      return cat(spell(variable.type.pointer(variable.space, variable.read_only)),
                 variable.restricted ? " restrict " : " ", variable.name, " /* [", variable.count, "] */");
    const bool shown = !variable.contents.empty() && variable.type.is_number() && variable.type.lanes == 1;
    return cat(
        spell(variable.type), ' ', variable.name,
        shown ? cat(" /* ", spell_literal(variable.type, read_lane(variable.type, variable.contents.data())), " */")
              : "");
  }

  std::string declaration(const Variable& variable) {
    std::string text = cat(kSpaces[static_cast<int>(variable.space)], spell(variable.type), ' ', variable.name);
    if (variable.count) text += cat('[', variable.count, ']');
    if (variable.count && variable.type.alignment() < 8) text += " __attribute__((aligned(8)))";
    if (!variable.initializer.empty())
      text += variable.count ? cat(" = {", list(variable.initializer), '}') : cat(" = ", list(variable.initializer));
    return text + ";\n";
  }

  std::string block(const Block& statements, const std::string& indent) {
    std::string text;
    for (const Stmt& each : statements)
      if (!each.removed) text += cat(indent, statement(each, indent), '\n');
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
      case Kind::barrier:
        return cat("barrier(CLK_LOCAL_MEM_FENCE", s.fences_global ? " | CLK_GLOBAL_MEM_FENCE);" : ");");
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
      default:
        return cat(kFunctions.at(e->op), '(', is_work_item_query(e->op) ? cat(e->immediate) : list(in), ')');
    }
  }

  std::set<const Variable*> used_;
  std::set<const Function*> called_;
  std::set<Scalar> aliased_;
};

}  // namespace

std::string print(const Program& program) { return Printer().program(program); }

}  // namespace claro::differential
