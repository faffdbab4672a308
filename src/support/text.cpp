#include "support/text.h"

namespace claro::detail {

void append_number(std::string& out, long long number) { out += std::to_string(number); }
void append_number(std::string& out, unsigned long long number) { out += std::to_string(number); }

}  // namespace claro::detail
