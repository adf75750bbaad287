#pragma once

#include <gpuhost/parameters.hpp>

namespace gpuhost {

namespace detail {
struct OptionFacts;
}

// A handle to one of a plugin's options, good until `describe` returns. Description makes them; the
// methods refine one and can be chained.
class Option {
 public:
  Option at_least(double minimum);
  Option at_most(double maximum);
  Option multiple_of(std::int64_t multiple);
  // The user gives both options, or neither.
  Option together_with(std::string other_option);

  Option short_name(char letter);
  Option positional();  // also taken without its name, in the order of declaration

  Option on_cpu(Value smaller);  // the default where kernels are emulated
  // What --help gives as the default, where `plan` fills it in.
  Option default_text(std::string text);

  // It changes how the problem is solved, not the problem: `setup` does not see it.
  Option for_launch();
  // It is no part of a case's identity, like a label: it takes one value, and is not in the
  // results.
  Option as_setting();

 private:
  friend class Description;
  explicit Option(detail::OptionFacts& facts) : facts_(&facts) {}

  detail::OptionFacts* facts_;
};

}  // namespace gpuhost
