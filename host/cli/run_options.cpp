#include "host/cli/run_options.hpp"

#include "host/model/backend_kind.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <charconv>

namespace gpuhost {
namespace {

double read_timeout(const GivenOptions& given, double otherwise) {
  return given.number("timeout", 0.001, 1e7).value_or(otherwise);
}

}  // namespace

OptionSpec plugin_dir_option() {
  return {"plugin-dir", "DIR", "look for plugins here first, then in GPUHOST_PLUGIN_PATH", true};
}

OptionSpec backend_option() {
  return {"backend", join(backend_choices(), "|"), "auto tries a GPU, then sim, then cpu"};
}

OptionSpec order_option() {
  return {"order", "N", "under --check on sim, try only this order of threads; 0 is ascending"};
}

void add_explaining_options(OptionSet& options) {
  options.add("Why it is slow",
              {{"explain", "", "say what bounds each kernel, and which lines cost most"},
               {"gpu", "NAME|FILE",
                "on sim, estimate for h100 (default), h200, a100, t4, rtx4090, or the GPU of a "
                "results file. Only the first two have been checked against real times"}});
}

void add_selection_options(OptionSet& options) {
  options.add(
      "What to run, and where",
      {{"plugin", "NAME|FILE|DIR", "the exercise: a name, a library, a .cu file or its folder"},
       {"with", "FILE|DIR", "a learner's kernels, in place of the exercise's own"},
       plugin_dir_option(),
       backend_option(),
       {"device", "N", "which GPU, counted from 0"},
       {"check", "", "find races and bad accesses instead of timing"},
       {"in-process", "", "start no worker process; for debuggers and profilers"},
       {"version", "", "show the version"}});
}

void add_sweep_options(OptionSet& options) {
  options.add("The sweep",
              {{"variant", "A,B", "the variants to run (default: all)", true},
               {"cuda-block", "N", "threads in a block (default: the plugin's)", true},
               {"seed", "N", "the seed of the random inputs (default: 1)"},
               order_option(),
               {"memory", "device|managed", "how buffers are allocated"},
               {"samples", "N", "timed runs of a case (default: until the median is within 1%)"},
               {"cache", "cold|warm", "whether L2 is evicted before each sample"},
               {"timeout", "SECONDS",
                "the limit for a case (default: 60; 180 without a GPU or under --check)"},
               {"shard", "I/N", "run part I of N, counted from 0"}});
  add_explaining_options(options);
  options.add(
      "Tuning",
      {{"define", "NAME=A,B", "compile with each value of a macro; may be repeated", true},
       {"search", "N", "try at most N cases of each variant and problem, and name the best"},
       {"minimize", "METRIC", "search for the lowest METRIC, not the lowest time"},
       {"maximize", "METRIC", "search for the highest METRIC"},
       {"resume", "FILE", "go on with the search whose results are in this file"}});
}

bool asks_for_tuning(const GivenOptions& given) {
  return given.has("define") || given.has("search") || given.has("minimize") ||
         given.has("maximize") || given.has("resume");
}

void add_host_spellings(OptionSet& options, const OptionSet& of_host) {
  std::vector<OptionSpec> hidden{{"host:grading"}, {"host:leave-out", "A", "", true}};  // for grade
  for (const OptionSpec& option : of_host.all()) {
    if (option.name == "cuda-block") continue;  // every plugin's own
    hidden.push_back({"host:" + option.name, option.value, "", option.repeats});
  }
  options.add("", hidden);
}

void take_host_spellings(GivenOptions& given) {
  for (const auto& [spelled, values] : std::map(given.named)) {
    if (!spelled.starts_with("host:")) continue;
    const std::string name = spelled.substr(spelled.find(':') + 1);
    if (given.named.try_emplace(name, values).first->second != values) {
      throw InputError("--" + name + " is given twice, once as --" + spelled);
    }
    given.named.erase(spelled);
  }
}

std::string sweep_syntax_help() {
  return "A numeric parameter sweeps: 32,64,128 or 32:1024:32 or 32:512:x2, or repeat the option.\n"
         "Numbers may be written 2^25, 32Mi, 1e6 or 33_554_432.\n"
         "Exit status: 0 verified, 1 a case failed, 2 bad usage or input, 3 cannot run here.\n";
}

int read_device_index(const GivenOptions& given) {
  return static_cast<int>(given.integer("device", 0, 1023).value_or(0));
}

std::vector<std::uint64_t> read_orders(const GivenOptions& given, const std::string& backend) {
  const bool has_choice = given.has("check") && backend_kind(backend).is_simulator();
  if (const auto order = given.integer("order", 0, INT32_MAX)) {
    if (!has_choice && *order != 0) throw InputError("--order needs --check and --backend sim");
    return {static_cast<std::uint64_t>(*order)};
  }
  if (!has_choice) return {0};
  const std::uint64_t seed = read_seed(given) % 1'000'000'000;
  return {0, 1, 2 * seed + 2, 2 * seed + 3};
}

std::string read_gpu(const GivenOptions& given, const std::string& backend) {
  if (given.has("explain") && given.has("check")) {
    throw InputError("--explain and --check cannot be combined; check first, and then explain");
  }
  if (given.has("gpu") && (backend != "sim" || given.text("gpu").empty())) {
    throw InputError(
        "--gpu names the GPU that the simulator estimates times for, as in `--backend sim --gpu "
        "h200`");
  }
  return given.text("gpu");
}

RunSettings read_run_settings(const GivenOptions& given, const std::string& backend,
                              const std::string& library) {
  const bool is_slow = backend_kind(backend).emulated || given.has("check");
  return {.library = library,
          .backend = backend,
          .device = {.device = read_device_index(given),
                     .managed = given.choice("memory", {"device", "managed"}) == "managed",
                     .cold_cache = given.choice("cache", {"cold", "warm"}) == "cold",
                     .checking = given.has("check"),
                     .explaining = given.has("explain"),
                     .gpu = read_gpu(given, backend)},
          .seed = read_seed(given),
          .samples = static_cast<std::size_t>(given.integer("samples", 1, 1'000'000).value_or(0)),
          .timeout = read_timeout(given, is_slow ? 180 : 60),
          .concludes = !given.has("grading"),
          .orders = read_orders(given, backend)};
}

double read_loading_timeout(const Arguments& arguments) {
  GivenOptions given = OptionSet().add("", {{"host:timeout", "SECONDS"}}).parse_known(arguments);
  take_host_spellings(given);
  return read_timeout(given, 0);
}

Shard read_shard(const GivenOptions& given) {
  const std::string text = given.text("shard", "0/1");
  const auto read = [](std::string_view digits, int& number) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end();
  };
  const std::vector<std::string_view> parts = split(text, '/');
  Shard shard;
  if (parts.size() != 2 || !read(parts[0], shard.index) || !read(parts[1], shard.count) ||
      shard.count < 1) {
    throw InputError("--shard " + text + " is not of the form I/N, such as 0/4");
  }
  if (shard.index < 0 || shard.index >= shard.count) {
    throw InputError("--shard " + text + " does not exist: the parts are counted from 0 to " +
                     std::to_string(shard.count - 1));
  }
  return shard;
}

}  // namespace gpuhost
