// Holds our declarations and the stand-ins for libcudart to NVIDIA's, where a toolkit is installed.
// GPUHOST_TEST_CUDA_HEADERS and GPUHOST_TEST_CUDA_RUNTIME name those of another version.
#include <dlfcn.h>
#include <fmt/core.h>
#include <gpuhost/files.hpp>
#include <gpuhost/testing.hpp>
#include <gpuhost/text.hpp>
#include <gpuhost_cpu/runtime_types.hpp>

#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#ifndef TOOLKIT_HEADERS
#define TOOLKIT_HEADERS ""
#define TOOLKIT_RUNTIME ""
#endif

using namespace gpuhost;
using namespace gpuhost::testing;

namespace {

std::string setting(const char* variable, const char* usual) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : usual;
}

std::string library_folder() {
  return std::filesystem::path(executable()).parent_path().parent_path() / "lib/gpuhost";
}
std::string stand_in(int major) {
  return fmt::format("{}/sim/libcudart.so.{}", library_folder(), major);
}
std::string our_headers() { return source_folder() + "/plugin_api/cpu/include"; }
std::string our_header(const std::string& name) {
  return read_file(our_headers() + "/gpuhost_cpu/" + name + ".hpp", 1 << 20);
}

// As a program that was linked to that version of NVIDIA's library finds it.
template <class... Arguments>
int call(int major, const char* name, Arguments... arguments) {
  void* const library = dlopen(stand_in(major).c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);
  void* function = dlvsym(library, name, fmt::format("libcudart.so.{}", major).c_str());
  if (function == nullptr) {
    function = dlsym(library, name);
  }  // the loader takes one with no version too
  REQUIRE_MESSAGE(function != nullptr, name);
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words{""};
  for (const char letter : text) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

// Statements that print the value of each of our constants and the layout of each of our structs,
// as far as the toolkit has them too. This relies on how clang-format lays out the headers.
std::string statements_for(const std::set<std::string>& theirs) {
  std::string text;
  for (const char* name :
       {"error_codes", "device_types", "memory_types", "launch_types", "graph_types"}) {
    const std::string header = our_header(name);
    std::string type;  // empty in a struct that the toolkit lacks
    bool is_in_struct = false;
    for (const std::string_view line : split(header, '\n')) {
      const std::vector<std::string> words = words_of(line.substr(0, line.find_first_of("[;")));
      if (line.starts_with("struct ") || line.starts_with("union ")) {
        is_in_struct = line.ends_with('{');
        type = is_in_struct && theirs.contains(words[1]) ? words[1] : "";
        if (!type.empty()) text += "SIZE(" + type + ");\n";
      } else if (line.starts_with('}')) {
        type.clear();
        is_in_struct = false;
      } else if (!type.empty() && line.ends_with(';') && !words.back().starts_with("reserved") &&
                 !words.back().empty()) {
        text += fmt::format("FIELD({}, {});\n", type, words.back());
      } else if (!is_in_struct && !line.starts_with("using") && !line.starts_with("#")) {
        for (std::size_t i = line.starts_with("enum") ? 2 : 0; i < words.size(); ++i) {
          if (words[i].starts_with("cuda") && theirs.contains(words[i])) {
            text += "VALUE(" + words[i] + ");\n";
          }
        }
      }
    }
  }
  return text;
}

// CUDA 12 lays out cudaDeviceProp in its own way, so for that the values of the fields are
// compared.
constexpr const char* describing_program = R"(
#include <cuda_runtime_api.h>
#include <cstddef>
#include <cstdio>
#include <type_traits>
#define VALUE(name) std::printf(#name " %lld\n", static_cast<long long>(name))
#define SIZE(T) std::printf(#T " size %zu\n", sizeof(T))
#define FIELD(T, name) [&]<class S>(S*) { \
  if constexpr (!requires(S s) { s.name; }) return; \
  else if constexpr (!std::is_same_v<S, cudaDeviceProp>) std::printf(#T "." #name " %zu %zu\n", offsetof(S, name), sizeof(S::name)); \
  else show(#name, &static_cast<S&>(device).name, sizeof(S::name)); }(static_cast<T*>(nullptr))
void show(const char* name, const void* bytes, std::size_t count) {
  std::printf("%s", name);
  for (std::size_t i = 0; i < count; ++i) std::printf(" %d", static_cast<const char*>(bytes)[i]);
  std::puts("");
}
int main() {
  cudaDeviceProp device;
  if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) return 1;
)";

std::string output_of(const Arguments& command) {
  const Outcome outcome = run_command(command);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.out;
}

struct Toolkit {
  std::string headers = setting("GPUHOST_TEST_CUDA_HEADERS", TOOLKIT_HEADERS);
  std::string runtime = setting("GPUHOST_TEST_CUDA_RUNTIME", TOOLKIT_RUNTIME);
  TemporaryFolder folder;

  bool is_missing() const {
    if (!headers.empty() && has_command("c++") && has_command("nm")) return false;
    skip("this needs the CUDA Toolkit, c++ and nm");
    return true;
  }
  int major() const {
    return read_file(headers + "/cuda_runtime_api.h", 1 << 24).find("CUDART_VERSION  12") !=
                   std::string::npos
               ? 12
               : 13;
  }
  std::string write(const std::string& text) const {
    replace_file(folder.path() + "/a.cpp", text);
    return folder.path() + "/a.cpp";
  }
};

}  // namespace

TEST_CASE(
    "constants, layouts and the device's properties are the same through the toolkit's headers") {
  const Toolkit toolkit;
  if (toolkit.is_missing()) return;
  const std::vector<std::string> words =
      words_of(output_of({"c++", "-E", "-dD", "-P", "-I" + toolkit.headers,
                          toolkit.write("#include <cuda_runtime_api.h>\n")}));
  const std::string source =
      toolkit.write(describing_program + statements_for({words.begin(), words.end()}) + "}\n");
  const std::string program = toolkit.folder.path() + "/a";
  const auto described_with = [&](const std::string& headers) {
    output_of({"c++", "-std=c++20", "-w", "-I" + headers, source, "-o", program,
               library_folder() + "/libgpuhost_sim.so", "-Wl,-rpath," + library_folder()});
    return "\n" + output_of({program});
  };
  const std::string theirs = described_with(toolkit.headers);
  const std::string ours = described_with(our_headers());
  CHECK(split(theirs, '\n').size() > 600);
  for (const std::string_view line : split(theirs, '\n')) {
    // CUDA 13 has lengthened three structs, and 12.0 has fewer flags. Each release adds types of
    // nodes.
    const bool may_differ =
        line.starts_with("cudaDeviceProp size") || line.starts_with("cudaPointerAttributes size") ||
        line.starts_with("cudaChildGraphNodeParams size") ||
        line.starts_with("cudaGraphNodeParams.graph ") ||
        line.starts_with("cudaGraphNodeTypeCount") || line.starts_with("cudaDeviceMask ");
    if (line.empty() || (may_differ && toolkit.major() == 12)) continue;
    CHECK_MESSAGE(ours.find(fmt::format("\n{}\n", line)) != std::string::npos, line);
  }
}

// A second declaration of a C function must agree with the first.
TEST_CASE("the functions have the parameters that CUDA 13 gives them") {
  const Toolkit toolkit;
  if (toolkit.is_missing()) return;
  if (toolkit.major() != 13) return skip("the toolkit is CUDA 12");
  std::string text = "#include <cuda_runtime_api.h>\n#include <cstddef>\n";
  for (const char* name : {"runtime_api", "graph_api"}) {
    const std::string header = our_header(name);
    text += header.substr(header.find("#pragma GCC visibility push"));
  }
  for (std::size_t at = 0; (at = text.find(" =", at)) != std::string::npos;) {
    text.erase(at, text.find_first_of(",)", at) - at);
  }
  const Outcome outcome =
      run_command({"c++", "-fsyntax-only", "-w", "-I" + toolkit.headers, toolkit.write(text)});
  CHECK(outcome.err == "");
}

TEST_CASE("the stand-in has every function of the toolkit's runtime") {
  const Toolkit toolkit;
  if (toolkit.is_missing()) return;
  void* const library = dlopen(stand_in(toolkit.major()).c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);
  int count = 0;
  for (const std::string& name :
       words_of(output_of({"nm", "-D", "--defined-only", toolkit.runtime}))) {
    if (!name.starts_with("cuda") && !name.starts_with("__cuda")) continue;
    ++count;
    CHECK_MESSAGE(dlsym(library, name.c_str()) != nullptr, name);
  }
  CHECK(count > 300);
}

TEST_CASE("a function that is missing fails, and later calls work") {
  CHECK(call(13, "cudaIpcGetMemHandle", nullptr, nullptr) == cudaErrorNotSupported);
  CHECK(call(13, "cudaGetLastError") == cudaErrorNotSupported);
  CHECK(call(13, "cudaDeviceSynchronize") == cudaSuccess);
}

TEST_CASE(
    "a function that CUDA 13 has changed takes the parameters of the version that is asked for") {
  int version = 0;
  void* memory = nullptr;
  CHECK((call(12, "cudaRuntimeGetVersion", &version) == cudaSuccess && version / 1000 == 12));
  CHECK((call(13, "cudaRuntimeGetVersion", &version) == cudaSuccess && version / 1000 == 13));
  const std::size_t bytes = 4096;
  REQUIRE(call(12, "cudaMallocManaged", &memory, bytes, cudaMemAttachGlobal) == cudaSuccess);
  CHECK(call(12, "cudaMemPrefetchAsync", memory, bytes, 0, nullptr) == cudaSuccess);
  CHECK(call(12, "cudaMemPrefetchAsync", memory, bytes, 1, nullptr) == cudaErrorInvalidDevice);
  CHECK(call(13, "cudaMemPrefetchAsync", memory, bytes,
             cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0U, nullptr) == cudaSuccess);
  call(13, "cudaGetLastError");
}

TEST_CASE("under --default-stream per-thread the null stream can be captured") {
  cudaGraph_t graph = nullptr;
  std::size_t nodes = 0;
  CHECK(call(13, "cudaStreamBeginCapture", nullptr, cudaStreamCaptureModeGlobal) ==
        cudaErrorStreamCaptureUnsupported);
  REQUIRE(call(13, "cudaStreamBeginCapture_ptsz", nullptr, cudaStreamCaptureModeGlobal) ==
          cudaSuccess);
  CHECK(call(13, "cudaLaunchHostFunc_ptsz", nullptr, cudaHostFn_t([](void*) {}), nullptr) ==
        cudaSuccess);
  CHECK(call(13, "cudaStreamEndCapture", cudaStreamPerThread, &graph) == cudaSuccess);
  CHECK((call(13, "cudaGraphGetNodes", graph, nullptr, &nodes) == cudaSuccess && nodes == 1));
  call(13, "cudaGetLastError");
}
