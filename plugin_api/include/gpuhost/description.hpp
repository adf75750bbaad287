#pragma once

#include <gpuhost/option.hpp>
#include <gpuhost/variant.hpp>

#include <deque>

namespace gpuhost {

// What an exercise declares: its options and its variants. Without variants it has one, "kernel".
class Description {
 public:
  // For the host. Not part of the API.
  struct Facts {
    std::string summary;
    std::deque<Option> options;  // a deque keeps the references that were handed out valid
    std::deque<Variant> variants;
    std::string variant_option;
    char variant_letter = 0;
    std::vector<Parameters> check_cases;
    std::vector<Parameters> grading_cases;
  };

  Description();

  // One line for `gpuhost list`.
  void summary(std::string text);

  // These sweep, and belong to the problem unless marked otherwise. A size is at least 1, and the
  // first choice is the default.
  Option& size(std::string name, std::int64_t by_default, std::string help);
  Option& integer(std::string name, std::int64_t by_default, std::string help);
  Option& number(std::string name, double by_default, std::string help);
  Option& choice(std::string name, std::vector<std::string> choices, std::string help);

  // These take one value. A file is absent unless the user names one; a flag is false.
  Option& text(std::string name, std::string by_default, std::string help);
  Option& file(std::string name, std::string help);
  Option& flag(std::string name, std::string help);

  // Every exercise has the launch parameter "cuda-block". This sets its default, which is 256.
  Option& cuda_block(std::int64_t by_default);

  Variant& variant(std::string name, std::string help);

  // Another name for --variant, where a course prescribes one.
  void variant_option(std::string name, char letter = 0);

  // Adds a small, awkward case that spans several blocks, for --check. What it leaves out has its
  // default, and what the user gives wins. Without any, the host shrinks each size by itself.
  void check_case(Parameters values);

  // Adds a case on which `gpuhost grade` judges submissions, filled in likewise.
  void grading_case(Parameters values);

  const Facts& facts() const { return facts_; }

 private:
  Option& add(Option::Facts facts);

  Facts facts_;
};

}  // namespace gpuhost
