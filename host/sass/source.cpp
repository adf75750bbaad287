#include "source.hpp"

#include "host/common/installation.hpp"

#include <fmt/core.h>

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <filesystem>
#include <fstream>

namespace gpuhost::sass {
namespace {

namespace fs = std::filesystem;

// A cubin, object file, library or executable; an archive; a fatbin. A pipe cannot be looked into.
bool is_machine_code(const std::string& path) {
  std::error_code unreadable;
  if (!fs::is_regular_file(path, unreadable)) return false;
  std::string start(8, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start.starts_with("\177ELF") || start == "!<arch>\n" ||
         start.starts_with("\x50\xed\x55\xba");
}

std::string require_tool(const std::string& name) {
  std::string path = find_cuda_tool(name);
  if (!path.empty()) return path;
  throw MachineError(fmt::format(
      "reading machine code needs {}, which is not on PATH or under CUDA_HOME; install the CUDA "
      "Toolkit's packages cuda-cuobjdump and cuda-nvdisasm, which need no GPU",
      name));
}

void require_within_limit(std::size_t bytes, const std::string& what) {
  if (bytes <= largest_listing) return;
  throw InputError(
      fmt::format("{} is larger than the limit of 256 MiB; take out one kernel with `cuobjdump "
                  "-sass -fun NAME`",
                  what));
}

std::string disassemble(const std::string& path) {
  require_within_limit(fs::file_size(path), "'" + path + "'");
  const std::string cuobjdump = require_tool("cuobjdump");
  const std::string helpers = fs::path(require_tool("nvdisasm")).parent_path();

  // An absolute path cannot be taken for an option.
  Finished run = run_program({.arguments = {cuobjdump, "-sass", fs::absolute(path)},
                              .environment = {{"NVDISASM_PATH", helpers}}});
  require_within_limit(run.out.size(), "the listing of '" + path + "'");
  if (run.status != 0) {
    const std::string_view said = trim(run.err.empty() ? run.out : run.err);
    throw InputError(fmt::format("cuobjdump cannot read '{}': {:.300}", path,
                                 said.empty() ? "it " + run.to_string() : std::string(said)));
  }
  if (run.out.find("Function") == std::string::npos) {
    throw InputError(fmt::format(
        "'{}' holds no machine code for a GPU; if it has only PTX, build it with -arch=sm_90 or "
        "another real architecture",
        path));
  }
  return std::move(run.out);
}

// A dump with both kinds of code has addresses too.
bool is_only_ptx(const std::string& text) {
  const bool has_version = text.starts_with(".version ") || text.find("\n.version ") != text.npos;
  return has_version && text.find("/*00") == text.npos;
}

}  // namespace

std::string listing_of(const std::string& path) {
  if (is_machine_code(path)) return disassemble(path);
  std::string text = read_text_file(path, largest_listing);
  if (is_only_ptx(text)) {
    throw InputError("'" + path +
                     "' is PTX, which is not yet machine code; compile it with "
                     "`ptxas -arch=sm_90`, and give the cubin");
  }
  return text;
}

}  // namespace gpuhost::sass
