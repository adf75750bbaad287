// One source file to one object, through the cache.
#pragma once

#include "host/modules/compile/jobs/supervise.hpp"
#include "host/modules/compile/tools/mistakes.hpp"
#include "host/modules/compile/tools/toolchain.hpp"

#include <functional>

namespace gpuhost {

struct ObjectRecipe {
  const SourceFile& source;
  std::vector<const SourceFile*> companions;  // are copied beside it, so that it can include them
  std::string prologue;                       // lines that go before its text
  std::vector<std::string> command;           // without the folders and the files
  bool is_nvcc = false;
  std::vector<std::string> quote_folders;  // for #include "..." alone
  std::vector<std::string> folders;
  BuildError (*explain)(const std::string& log, const SourceFile& source) = nullptr;

  // Is given each header that it has included, and throws a BuildError for one that it must not.
  std::function<void(const std::string& path)> admit_header;
};

HeldFile compile_object(const ObjectRecipe& recipe, const Toolchain& toolchain,
                        const BuildOptions& options);

// The tool took too long, or too much memory.
class LimitPassed : public BuildError {
 public:
  using BuildError::BuildError;
};

// Whether a tool's log speaks of a full disk or the like. A learner's #error could print the same.
bool looks_like_machines_fault(const std::string& log);

// Runs a compiler or linker in `folder`, with its messages in English. Throws LimitPassed.
Supervised run_tool(const std::vector<std::string>& command, const std::string& folder,
                    const Limits& limits);

// What a tool wrote to `path`, as a cache entry.
HeldFile store_product(const std::string& name, const std::string& path);

}  // namespace gpuhost
