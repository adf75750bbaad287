// What `describe` has declared. The host owns and reads it; a plugin only holds handles to it.
#pragma once

#include <gpuhost/variant.hpp>

#include <deque>
#include <functional>
#include <limits>

namespace gpuhost {
namespace detail {

struct OptionFacts {
  enum class Type { integer, real, choice, text, input_file, output_file, flag };
  enum class Scope {
    problem,  // `setup` runs again for each value
    launch,   // only variants that take it run again
    setting   // no part of a case's identity
  };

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
  std::vector<std::string> partners;  // options that are given with it, or not at all
  bool is_macro = false;              // --define sets it, and it has no option of its own
  std::vector<Value> tuning_values;   // of a macro: those that --search tries

  bool is_file() const { return type == Type::input_file || type == Type::output_file; }
};

// Bytes for each unit of the product of some parameters, or a function of them all.
struct MemoryRule {
  Variant::MemoryEstimate estimate = nullptr;
  MemoryNeed each;
  std::vector<std::string> parameters;

  explicit operator bool() const { return estimate != nullptr || each.setup + each.buffers > 0; }
  MemoryNeed operator()(const Parameters& values) const;
};

// What a variant does its own way. A part that is empty is left to the exercise.
struct VariantCode {
  std::vector<StageCode<Device>> allocate;
  StageCode<const Launch> launch;
  StageCode<Verdict> verify;
  StageCode<Trial> cross_check;
  std::function<std::string()> skip_reason;
};

struct VariantFacts {
  std::string name;
  std::string help;
  VariantKind kind = VariantKind::teaching;
  bool on_host = false;
  bool needs_nvcc = false;
  bool needs_gpu = false;
  bool takes_all = true;
  std::vector<std::string> taken;  // launch parameters, unless it takes all
  std::string skip_reason;
  bool loop_figures = false;
  bool requires_kernels = false;
  MemoryRule memory;  // these two are code, so they do not leave the worker
  VariantCode code;

  bool takes(const std::string& launch_parameter) const;
  std::string why_skipped(const DeviceInfo& device) const;  // empty if it can run

  // The stages, by the variant's code where it has some, and by the exercise's otherwise.
  void allocate(Exercise& exercise, Device& device) const;
  void launch(Exercise& exercise, const Launch& launch) const;
  void verify(Exercise& exercise, Verdict& verdict) const;
  void cross_check(Exercise& exercise, Trial& trial) const;
};

struct PluginFacts {
  std::string name;
  std::string summary;
  std::deque<OptionFacts> options;  // a deque keeps the handles valid; the first is cuda-block
  std::deque<VariantFacts> variants;
  std::string variant_option;
  char variant_letter = 0;
  std::vector<Parameters> check_cases;
  std::vector<Parameters> grading_cases;
  bool requires_kernels = false;  // of its teaching variants
  MemoryRule memory;              // of the variants that have none of their own

  const OptionFacts* find_option(const std::string& wanted) const;  // null if there is none
  bool is_launch_parameter(const std::string& wanted) const;
  const VariantFacts& variant(const std::string& wanted) const;  // throws MachineError
};

// Whether a C++ macro can have this name.
bool is_macro_name(const std::string& name);

struct PluginEntry;

// Call it after `describe`. It hands the variants what was declared for all of them, and throws
// MachineError unless each has code to run, of the exercise's class.
void complete_variants(PluginFacts& plugin, const PluginEntry& entry);

}  // namespace detail

using detail::OptionFacts;
using detail::PluginFacts;
using detail::VariantFacts;

}  // namespace gpuhost
