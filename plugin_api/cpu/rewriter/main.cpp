// A compiler launcher, like ccache: it preprocesses a .cu file, rewrites it and compiles the
// result.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>
#include <vector>

#include "plugin_api/cpu/rewriter/rewrite.hpp"

namespace {

using Words = std::vector<std::string>;
namespace rewriter = gpuhost::rewriter;

constexpr const char* usage =
    "usage: cuda2cpp COMPILER [FLAG...] -c FILE.cu -o FILE.o   compile CUDA for the CPU\n"
    "       cuda2cpp --lint FILE                               print it without <<<>>>";

std::runtime_error failure(const std::string& action, int error) {
  return std::runtime_error("cannot " + action + ": " + std::strerror(error));
}

std::string read(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw failure("read " + path, errno);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void write(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush)) throw failure("write " + path, errno);
}

enum class Errors { shown, hidden };

// The child shares this process's streams and group, so colours and Ctrl-C reach it.
int run(Words command, Errors errors = Errors::shown) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (errors == Errors::hidden)
    posix_spawn_file_actions_addopen(&actions, 2, "/dev/null", O_WRONLY, 0);
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw failure("start " + command[0], error);
  int status = 0;
  if (waitpid(child, &status, 0) < 0) throw failure("wait for " + command[0], errno);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// Removes a flag and its value from the command, and returns the value.
std::string take(Words& command, const char* flag) {
  const auto at = std::find(command.begin(), command.end(), flag);
  if (command.end() - at < 2) return "";
  std::string value = at[1];
  command.erase(at, at + 2);
  return value;
}

// The compiler's "No such file" would suggest installing something, which does not help.
void explain_toolkit_headers(Words command, const std::string& source, const std::string& scratch) {
  command.insert(command.end(), {"-M", "-MG", "-w", "-x", "c++", source, "-MF", scratch});
  if (run(command, Errors::hidden) != 0) return;
  std::istringstream headers(read(scratch));
  for (std::string header; headers >> header;) {
    for (const std::string_view start :
         {"cub/", "thrust/", "cuda/", "cuda_", "cublas", "curand", "cufft", "cusparse", "cusolver",
          "cudnn", "cuComplex", "mma.h", "nvtx3/", "cooperative_groups/"}) {
      const std::string_view name =
          std::string_view(header).substr(header.starts_with("/usr/include/") ? 13 : 0);
      if (!name.starts_with(start)) continue;
      std::fprintf(stderr,
                   "error: <%s> is not available on the CPU back end; put it and its uses under "
                   "#ifndef GPUHOST_CPU\n",
                   name.data());
      return;
    }
  }
}

int compile(Words command) {
  const std::string source = take(command, "-c");
  const std::string object = take(command, "-o");
  if (source.empty() || object.empty() || command.empty()) throw std::runtime_error(usage);
  const bool check = std::count(command.begin(), command.end(), "-DGPUHOST_CHECK") > 0;
  const std::string rewritten = object + ".ii";

  Words preprocess = command;
  preprocess.insert(preprocess.end(), {"-E", "-x", "c++", source, "-o", rewritten});
  for (const char* flag : {"-MF", "-MT", "-MQ"}) take(command, flag);
  for (const char* flag : {"-MD", "-MMD", "-MP"}) std::erase(command, flag);
  const Words plain_command = command;

  int status = run(preprocess);
  if (status == 0) {
    const auto flavor = check ? rewriter::Flavor::check : rewriter::Flavor::cpu;
    write(rewritten, rewriter::rewrite(read(rewritten), flavor));
    take(command, "-include");
    command.insert(command.end(), {"-c", rewritten, "-o", object});
    status = run(command);
  }
  if (status == 1) explain_toolkit_headers(plain_command, source, rewritten);
  std::remove(rewritten.c_str());
  return status;
}

}  // namespace

int main(int count, char** values) {
  try {
    const Words arguments(values + 1, values + count);
    if (arguments.size() != 2 || arguments[0] != "--lint") return compile(arguments);
    const std::string text = rewriter::rewrite_for_linter(read(arguments[1]));
    return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cuda2cpp: %s\n", error.what());
    return 2;
  }
}
