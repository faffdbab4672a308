// The reader's fuzz target on a fixed series of mutations, which keep instructions whole so that they get far.

#include <gtest/gtest.h>

#include <cstdlib>

#include "abi/spirv_module.h"
#include "differential/generator/random.h"
#include "fuzz/spirv/parser.h"

namespace claro::test {
namespace {

using differential::Random;
/// An opcode and its operands.
using Words = std::vector<uint32_t>;

constexpr size_t kHeaderBytes = 20;

std::vector<Words> split(const abi::SpirvModule& module) {
  std::vector<Words> instructions;
  for (const abi::SpirvInstruction& each : module.instructions()) {
    Words& words = instructions.emplace_back(1, static_cast<uint32_t>(each.opcode));
    words.insert(words.end(), each.operands.begin(), each.operands.end());
  }
  return instructions;
}

void mutate(std::vector<Words>& module, uint32_t bound, Random& random) {
  // The interesting instructions are near the end.
  const int at = std::max(random.below(std::ssize(module)), random.below(std::ssize(module)));
  Words& words = module[at];
  uint32_t& word = words[std::max(random.below(std::ssize(words)), random.below(std::ssize(words)))];
  switch (random.below(10)) {
    case 0:
      module.erase(module.begin() + at);
      break;
    case 1:
      std::swap(words, module[random.below(std::ssize(module))]);
      break;
    case 2:
      words.resize(std::max<int64_t>(1, std::ssize(words) + random.pick({-1, 1})), random.below(bound));
      break;
    case 3:
      words.front() = random.percent(50) ? random.pick(module).front() : random.below(404);
      break;
    case 4:
      word = random.pick({0U, 1U, 3U, 64U, 0x10000U, 0x7fffffffU, 0xfffffffeU, 0xffffffffU});
      break;
    case 5:
      word += random.between(-2, 2);
      break;
    default:
      word = random.below(bound);
  }
}

std::string mutation_of(const std::string& seed, Random& random) {
  const auto module = std::get<abi::SpirvModule>(abi::SpirvModule::parse(seed));
  std::vector<Words> instructions = split(module);
  for (int left = random.pick({1, 1, 2, 3}); left > 0; --left) mutate(instructions, module.id_bound(), random);
  std::string bytes = seed.substr(0, kHeaderBytes);
  for (Words& words : instructions) {
    words.front() = words.size() << spv::WordCountShift | (words.front() & spv::OpCodeMask);
    bytes.append(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
  }
  return bytes;
}

TEST(SpirvReader, KeepsItsPropertiesUnderMutation) {
  const Parser& parser = spirv_parser();
  for (const std::string& seed : parser.seeds) EXPECT_TRUE(parser.check(seed));
  const char* wanted = std::getenv("MUTATIONS");
  const int inputs = wanted ? std::stoi(wanted) : 5000;
  Random random(1);
  int accepted = 0;
  for (int made = 0; made < inputs; ++made) {
    const std::string input = mutation_of(random.pick(parser.seeds), random);
    EXPECT_NO_THROW(accepted += parser.check(input)) << "mutation " << made;
  }
  EXPECT_GT(accepted, inputs / 20) << "the mutations do not get far";
  EXPECT_LT(accepted, inputs / 2);
}

}  // namespace
}  // namespace claro::test
