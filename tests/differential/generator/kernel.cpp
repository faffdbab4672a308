// The kernel's frame: its range, its arguments, and the code that makes every value show in the result.

#include <algorithm>
#include <numeric>

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

constexpr int kConstantBufferBytes = 4096;

/// x + width * (y + height * z), in the type of x.
Expr flatten(const std::vector<Expr>& ids, const std::vector<Expr>& sizes) {
  Expr flat = ids.back();
  for (size_t d = ids.size() - 1; d-- > 0;) flat = binary(Op::add, ids[d], binary(Op::multiply, flat, sizes[d]));
  return flat;
}

}  // namespace

void Generator::write_kernel() {
  choose_features();
  choose_options();
  choose_types();
  choose_range();
  Function& kernel = program_.kernel;
  kernel.name = "test";
  Scope scope{.function = &kernel, .together = features_.barriers || program_.sub_group_size != 0};
  declare_ids(scope);
  declare_inputs(scope);
  declare_atomics(scope);
  result_ = element(name(argument("result", kUint, static_cast<int>(id_limit_), Space::in_global)), scope.global_id);
  if (features_.is_small) {
    kernel.body = small_kernel(scope);
    return;
  }
  for (int outputs = random_.between(1, 3); outputs > 0; --outputs) declare_output(scope);
  kernel.body = declare_variables(scope, random_.between(2, 5));
  if (features_.aliases) declare_alias(scope);
  const Block rounded_results = features_.rounding ? declare_rounded(scope) : Block{};
  const Scope declared = scope;

  const Stmt early_return{Kind::return_now};
  if (features_.jumps) scope.allow(early_return);
  if (!scope.together && random_.percent(25)) {
    const Expr count = size_argument("count", id_limit_ - random_.below(std::min<int64_t>(id_limit_, 20)));
    kernel.body.insert(kernel.body.begin(), when(binary(Op::greater_equal, scope.global_id, count), {early_return}));
  }
  std::vector<Writer> due = rare_statements(scope);
  random_.shuffle(due);
  while (budget_ > 0 || !due.empty()) {
    if (budget_ > 0 && (due.empty() || random_.percent(60))) {
      kernel.body.push_back(statement(scope));
    } else {
      budget_ -= 2;
      kernel.body.push_back((this->*due.back())(scope));
      due.pop_back();
    }
  }
  if (scope.together) {
    // Past the last barrier, work-items are free to return one by one.
    scope.together = false;
    budget_ = 3;
    append(kernel.body, block(scope, 2));
  }
  append(kernel.body, fold_into_trail(declared));
  append(kernel.body, rounded_results);
  kernel.body.push_back(store(result_, scope.trail));
}

/// One statement for each rare feature, so that a kernel that drew the feature has it.
std::vector<Generator::Writer> Generator::rare_statements(const Scope& scope) const {
  const Features& f = features_;
  std::vector<Writer> writers;
  if (program_.sub_group_size) writers.push_back(&Generator::group_function);
  if (f.retries) writers.push_back(&Generator::atomic);
  if (f.locks) writers.push_back(scope.locks ? &Generator::global_lock : &Generator::local_lock);
  if (f.overwrites) writers.push_back(f.barriers ? &Generator::overwrite_in_group : &Generator::overwrite_alone);
  if (f.histograms) writers.push_back(&Generator::histogram);
  if (f.many_sums) writers.push_back(&Generator::many_sums);
  if (f.runs) writers.push_back(&Generator::run_of_positions);
  if (f.aliases) writers.push_back(&Generator::through_alias);
  if (f.rounding) writers.insert(writers.end(), 2, &Generator::rounded_assignment);
  return writers;
}

void Generator::declare_ids(Scope& scope) {
  const Range& range = program_.range;
  const Type type = index_type();
  const auto declare_id = [&](std::string_view stem, Op op, int d, size_t limit) {
    const Expr id = declare(scope, stem, convert(type, query(op, d)));
    const bool uniform = op != Op::global_id && op != Op::local_id;
    scope.bounded.push_back({random_.percent(80) ? id : query(op, d), static_cast<int64_t>(limit), uniform});
    return id;
  };
  std::vector<Expr> global, extents, local, local_sizes, group, group_counts;
  for (int d = 0; d < range.dimensions; ++d) {
    const size_t extent = range.offset[d] + range.global[d];
    id_limit_ *= static_cast<int64_t>(extent);
    global.push_back(declare_id("global", Op::global_id, d, extent));
    extents.push_back(random_.percent(50) ? size_argument("extent", static_cast<int64_t>(extent))
                                          : binary(Op::add, query(Op::global_size, d), query(Op::global_offset, d)));
    if (!features_.groups) continue;
    local.push_back(declare_id("local", Op::local_id, d, range.local[d]));
    group.push_back(declare_id("group", Op::group_id, d, range.global[d] / range.local[d]));
    local_sizes.push_back(random_.percent(50) ? query(Op::local_size, d)
                                              : integer(type, static_cast<int64_t>(range.local[d])));
    group_counts.push_back(query(Op::num_groups, d));
  }
  scope.global_id = declare(scope, "id", flatten(global, extents));
  scope.bounded.insert(scope.bounded.end(), 2, {scope.global_id, id_limit_});
  if (!features_.groups) return;
  scope.local_id = declare(scope, "lid", flatten(local, local_sizes));
  scope.bounded.push_back({scope.local_id, range.group_size()});
  group_id_ = declare(scope, "group", flatten(group, group_counts));
  if (features_.sub_group_functions) scope.bounded.push_back({query(Op::sub_group_local_id), program_.sub_group_size});
  if (!scope.together) return;

  std::vector<int> table(id_limit_);
  const int salt = random_.below(64);
  for (size_t id = 0; id < table.size(); ++id) {
    size_t rest = id, hash = salt;
    for (int d = 0; d < range.dimensions; ++d) {
      const size_t extent = range.offset[d] + range.global[d];
      hash = hash * 3 + (rest % extent - range.offset[d]) / range.local[d];
      rest /= extent;
    }
    table[id] = static_cast<int>(hash % 4);
  }
  group_constant_ = table_argument("per_group", table);
}

void Generator::declare_inputs(Scope& scope) {
  for (const int limit : {4, kMostTrips + 1, random_.pick({3, 40, 300})})
    scope.bounded.push_back({size_argument("n", random_.below(limit)), limit, true});
  scope.uniforms.push_back(name(argument("u", number_type())));
  if (features_.structs)
    scope.arrays.push_back({address(name(argument("record", {.layout = &program_.layout}))), 1, true});

  for (int inputs = random_.between(1, 3); inputs > 0; --inputs) {
    const Type type = element_type();
    const int count = static_cast<int>(id_limit_) * random_.pick({1, 1, 2, 4}) + random_.pick({0, 7, 300});
    const bool is_constant = count * type.size() <= kConstantBufferBytes && random_.percent(20);
    Variable& input = argument("in", type, count, is_constant ? Space::in_constant : Space::in_global);
    input.read_only = random_.percent(70);
    scope.arrays.push_back({name(input), count, false, true});
  }
}

void Generator::declare_output(Scope& scope) {
  enum Layout { rows, rows_by_argument, columns, reversed, shifted, swapped, permuted, one_writer, layout_count };
  const Expr& id = scope.global_id;
  const int ids = static_cast<int>(id_limit_);
  Slots own{.first = id, .step = integer(kInt, 1)};
  int size = ids;
  switch (random_.percent(20) ? rows : random_.below(layout_count)) {
    case rows:
      own.count = random_.pick({1, 1, 1, 2, 3, 4, 8});
      own.first = binary(Op::multiply, id, own.count);
      size = ids * own.count;
      break;
    case rows_by_argument:
      own.count = random_.between(1, 4);
      own.first = binary(Op::multiply, id, size_argument("stride", own.count));
      size = ids * own.count;
      break;
    case columns:
      own.count = random_.between(2, 4);
      own.step = size_argument("pitch", ids);
      size = ids * own.count;
      break;
    case reversed:
      own.first = binary(Op::subtract, size_argument("last", ids - 1), id);
      break;
    case shifted: {
      const int shift = random_.between(1, 3);
      own.guard = binary(Op::greater_equal, convert(kUint, id), shift);
      own.first = binary(Op::subtract, convert(kUint, id), shift);
      break;
    }
    case swapped:
      own.first = binary(Op::bit_xor, id, random_.between(1, 31));
      size = ids + 32;
      break;
    case permuted: {
      std::vector<int> order(ids);
      std::iota(order.begin(), order.end(), 0);
      random_.shuffle(order);
      own.first = element(table_argument("order", order), id);
      break;
    }
    default:
      own.guard = binary(Op::equal, id, size_argument("writer", ids - 1 - random_.below(std::min(ids, 40))));
      own.first = integer(kInt, 0);
      size = own.count = 2;
  }
  own.base = name(argument("out", element_type(), size, Space::in_global));
  scope.add(own);
}

Block Generator::declare_variables(Scope& scope, int count) {
  Block setup;
  scope.trail = declare(scope, "trail", integer(kUint, 1));
  for (int i = 0; i < count; ++i) {
    const Expr variable = declare(scope, "v", constant(number_type()));
    if (random_.percent(75)) setup.push_back(store(variable, expression(scope, variable->type, 1)));
    scope.variables.push_back(variable);
  }
  for (int arrays = features_.private_arrays ? random_.between(1, count / 2 + 1) : 0; arrays > 0; --arrays) {
    const Type type = element_type();
    Variable& storage = new_variable("array", type, type.size() > 8 ? random_.between(1, 4) : random_.between(1, 20));
    const Array array{name(storage), storage.count, true};
    if (type.layout || random_.percent(40)) {
      setup.push_back(for_each_element(scope, array, [&](const Expr& place) {
        Scope filling = scope;
        filling.bounded.assign(2, {place->operands[1], array.count});
        filling.bounded.push_back(random_.pick(scope.bounded));
        return store(place, whole_value(filling, type, 1));
      }));
    } else if (random_.percent(25)) {
      storage.initializer = {integer(type, 0)};
    } else {
      for (int i = random_.between(1, array.count); i > 0; --i) storage.initializer.push_back(constant(type));
    }
    scope.function->variables.push_back(&storage);
    scope.arrays.push_back(array);
  }
  return setup;
}

Block Generator::fold_into_trail(const Scope& scope) {
  Block folds;
  for (const auto* list : {&scope.variables, &scope.uniforms})
    for (const Expr& variable : *list) folds.push_back(fold(scope.trail, variable));
  for (const Array& array : scope.arrays)
    if (array.base->type.space == Space::in_private)
      folds.push_back(for_each_element(scope, array, [&](const Expr& place) { return fold(scope.trail, place); }));
  return folds;
}

}  // namespace claro::differential
