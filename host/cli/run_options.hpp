// The host's options for running an exercise.
#pragma once

#include "host/cli/options.hpp"
#include "host/model/settings.hpp"

namespace gpuhost {

OptionSpec plugin_dir_option();
OptionSpec backend_option();
OptionSpec order_option();

// Those that decide which library is loaded, and so must be read before a plugin's are known.
void add_selection_options(OptionSet& options);

void add_explaining_options(OptionSet& options);
void add_sweep_options(OptionSet& options);
bool asks_for_tuning(const GivenOptions& given);
// --host:NAME is the host's option even where a plugin has one of that name.
void add_host_spellings(OptionSet& options, const OptionSet& of_host);
// Once the plugin's options are out of `given`, puts those under their plain names.
void take_host_spellings(GivenOptions& given);

std::string sweep_syntax_help();

std::vector<std::uint64_t> read_orders(const GivenOptions& given, const std::string& backend);

inline std::uint64_t read_seed(const GivenOptions& given) {
  return given.integer("seed", 0, INT64_MAX).value_or(1);
}
int read_device_index(const GivenOptions& given);
std::string read_gpu(const GivenOptions& given, const std::string& backend);  // empty: the default
RunSettings read_run_settings(const GivenOptions& given, const std::string& backend,
                              const std::string& library);

// --host:timeout also holds while the plugin is loaded, when it is not yet known whose --timeout
// is. Otherwise 0.
double read_loading_timeout(const Arguments& arguments);

Shard read_shard(const GivenOptions& given);

}  // namespace gpuhost
