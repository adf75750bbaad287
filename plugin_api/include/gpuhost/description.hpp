#pragma once

#include <gpuhost/option.hpp>
#include <gpuhost/variant.hpp>

namespace gpuhost {

namespace detail {
struct PluginFacts;
}

// What an exercise declares: its options and its variants. Without variants it has one, "kernel".
class Description {
 public:
  explicit Description(detail::PluginFacts& facts);  // for the host

  // One line for `gpuhost list`.
  void summary(std::string text);

  // These sweep, and belong to the problem unless marked otherwise. A size is at least 1, and the
  // first choice is the default.
  Option size(std::string name, std::int64_t by_default, std::string help);
  Option integer(std::string name, std::int64_t by_default, std::string help);
  Option number(std::string name, double by_default, std::string help);
  Option choice(std::string name, std::vector<std::string> choices, std::string help);

  // These take one value. A flag is false unless it is given.
  Option text(std::string name, std::string by_default, std::string help);
  Option flag(std::string name, std::string help);

  // A path, which is absent unless the user names one. An input belongs to the problem, and cannot
  // be a pipe.
  //
  // An output is a setting, for `conclude` to write. The host refuses one that cannot be written or
  // would replace another of the run's files, and leaves it absent under --check. Its value `-`
  // asks for Conclusion::print instead, and then standard output holds nothing else.
  Option input_file(std::string name, std::string help);
  Option output_file(std::string name, std::string help);

  // Every exercise has the launch parameter "cuda-block". This sets its default, which is 256.
  Option cuda_block(std::int64_t by_default);

  // A macro that `--define NAME=...` sets, by compiling the exercise again. It is a launch
  // parameter, and --search tries these values. The source must work without the option, so write
  //
  //   #ifndef TILE
  //   #define TILE 32
  //   #endif
  //
  // and give the same default here: d.define("TILE", 32, {16, 32, 64}, "the side of a tile").
  Option define(std::string name, Value by_default, std::vector<Value> values, std::string help);

  Variant variant(std::string name, std::string help);

  // Lets the host refuse a problem that is too large before anything is allocated. The estimate
  // gets the case's parameters and the settings.
  void needs_memory(Variant::MemoryEstimate estimate);
  // The same where the need is `each` times the product of some parameters. Two float matrices on
  // the host and on the device are needs_memory({.setup = 8, .buffers = 8}, {"rows", "columns"}).
  void needs_memory(MemoryNeed each, std::vector<std::string> parameters);

  // Another name for --variant, where a course prescribes one.
  void variant_option(std::string name, char letter = 0);

  // Adds a small, awkward case that spans several blocks, for --check. What it leaves out has its
  // default, and what the user gives wins. Without any, the host shrinks each size by itself.
  void check_case(Parameters values);

  // Adds a case on which `gpuhost grade` judges submissions, filled in likewise.
  void grading_case(Parameters values);

  // Makes a teaching variant wrong if it launches no kernel, or if the host's code works out one of
  // its outputs. For an exercise in which the learner writes the launches too.
  void require_kernels();

 private:
  Option add(detail::OptionFacts option);

  detail::PluginFacts& facts_;
};

}  // namespace gpuhost
