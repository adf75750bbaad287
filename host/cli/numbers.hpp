// Numbers and sweeps as people type them.
#pragma once

#include "plugin_api/src/facts.hpp"

namespace gpuhost {

// The most values that one option, and the most cases that one sweep, may have.
inline constexpr std::size_t most_cases = 100'000;

// 1024, 2^25, 32Mi, 1e6 or 33_554_432, as the option's type and within its limits. These throw an
// InputError that names the option, the value and the limit.
Value parse_number(const OptionFacts& option, std::string_view text);

// Also lists (32,64), ranges with a step (32:1024:32) and ranges with a factor (32:512:x2).
std::vector<Value> parse_sweep(const OptionFacts& option, std::string_view text);

// A value from a plugin's code, held to the same rules as a typed one.
Value conform(const OptionFacts& option, const Value& value);

// Throws unless `text` is among the choices.
void require_choice(const std::string& option, const std::string& text,
                    const std::vector<std::string>& choices);

}  // namespace gpuhost
