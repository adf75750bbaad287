#pragma once

#include <gpuhost/parameters.hpp>

#include <limits>

namespace gpuhost {

// One of a plugin's options. Description makes them; the methods refine one and can be chained.
class Option {
 public:
  enum class Type { integer, real, choice, text, file, flag };
  enum class Scope {
    problem,  // `setup` runs again for each value
    launch,   // only variants that take it run again
    setting   // no part of a case's identity, like the name of an output file
  };

  // For the host. Not part of the API.
  struct Facts {
    std::string name;
    std::string help;
    Type type = Type::integer;
    Scope scope = Scope::problem;
    std::vector<Value> defaults;      // empty: absent unless the user or `plan` gives it
    std::vector<Value> cpu_defaults;  // empty: as on a GPU
    std::vector<std::string> choices;
    double minimum = std::numeric_limits<double>::lowest();
    double maximum = std::numeric_limits<double>::max();
    std::int64_t multiple = 1;
    char letter = 0;
    bool positional = false;
    std::string default_text;
  };

  explicit Option(Facts facts) : facts_(std::move(facts)) {}

  Option& at_least(double minimum);
  Option& at_most(double maximum);
  Option& multiple_of(std::int64_t multiple);
  Option& short_name(char letter);
  Option& positional();           // also taken without its name, in the order of declaration
  Option& on_cpu(Value smaller);  // the default where kernels are emulated
  Option& for_launch();           // it changes how the problem is solved, not the problem
  Option& as_setting();

  // What --help gives as the default, where `plan` fills it in.
  Option& default_text(std::string text);

  const Facts& facts() const { return facts_; }

 private:
  Facts facts_;
};

}  // namespace gpuhost
