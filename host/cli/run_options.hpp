// The host's options for running an exercise.
#pragma once

#include "host/cli/options.hpp"
#include "host/cli/request.hpp"

namespace gpuhost {

OptionSpec plugin_dir_option();

// Those that decide which library is loaded, and so must be read before a plugin's are known.
void add_selection_options(OptionSet& options);

void add_sweep_options(OptionSet& options);
std::string sweep_syntax_help();

int read_device_index(const GivenOptions& given);
RunSettings read_run_settings(const GivenOptions& given, const std::string& backend,
                              const std::string& library);

// Under `grade`, --timeout also holds for a submission's static initialisers. Otherwise 0, since
// the option may turn out to be the plugin's.
double read_loading_timeout(const Arguments& arguments);

struct Shard {
  int index = 0;
  int count = 1;
};

Shard read_shard(const GivenOptions& given);

}  // namespace gpuhost
