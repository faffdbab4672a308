#pragma once

// Reading OpenCL C without a compiler.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace claro::layer {

bool is_word_character(char c);

/// Removes each backslash that ends a line, as compilers do even if blanks follow it.
std::string splice_lines(std::string_view text);

/// Words, single characters and the ends of lines, without comments, literals and blanks.
std::vector<std::string_view> tokens_of(std::string_view rest);

/// The length of the quoted literal that `text` starts with; npos if its line ends first.
size_t literal_length(std::string_view text);

/// 0 unless it names one of OpenCL C's scalars or vectors.
uint32_t bytes_of_type(std::string_view name);

// These two pass over comments and literals. They read every branch of an #if, and no included file.
bool mentions(std::string_view source, std::string_view word);
/// Whether `function` mentions `word`, by itself or through the functions, blocks and macros that it mentions.
bool leads_to(std::string_view source, std::string_view function, std::string_view word);

/// A quick guess at whether a parameter of `function` is declared with a `*`. It expands no macro.
bool seems_to_take_pointer(std::string_view source, std::string_view function, size_t parameter);

}  // namespace claro::layer
