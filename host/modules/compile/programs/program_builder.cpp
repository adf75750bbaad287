#include "host/modules/compile/programs/program_builder.hpp"

#include "host/modules/compile/jobs/parallel.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/modules/compile/tools/link.hpp"
#include "host/system/console.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/support/temporary_folder.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The copy gets a plain name, since nvcc hands that to a shell.
SourceFile read_program_source(const std::string& path, bool is_cuda) {
  std::string stem = fs::path(path).stem();
  std::ranges::replace_if(
      stem, [](char c) { return !is_name_letter(c); }, '_');
  const std::string extension = is_cuda ? ".cu" : fs::path(path).extension().string();
  return {stem + extension, path, read_source(path)};
}

// Whether the compiler has asked for device code to be linked across files.
bool asks_for_relocatable_code(const std::string& log) {
  return std::ranges::any_of(
      std::array{"requires separate compilation mode", "Unresolved extern", "-rdc=true"},
      [&](const char* sign) { return contains(log, sign); });
}

// Where ptxas makes no machine code, nothing complains of a device function that another file
// defines. The PTX declares it in a line such as `.extern .func (.param .b32 result) _Z6triplef`.
bool calls_into_another_file(const HeldFile& object) {
  const std::string bytes = cache::contents_of(object);
  for (std::size_t at = 0; (at = bytes.find(".extern .func", at)) != std::string::npos; ++at) {
    // Machine code carries a copy of the PTX for debuggers, whose lines end in a zero byte.
    const std::size_t end = bytes.find_first_of(std::string_view("\n\0", 2), at);
    const std::string line = bytes.substr(at, end - at);
    const std::string name = line.substr(line.find_last_of(" )") + 1);
    const bool is_cudas_own = name == "vprintf" || name == "malloc" || name == "free" ||
                              name.starts_with("__") || name.starts_with("cuda");
    if (!is_cudas_own) return true;
  }
  return false;
}

// As in "undefined reference to `cuInit'". A user's own C++ function has its parameters there too.
bool names_cudas_function(const std::string& link_error) {
  const std::string name = link_error.substr(link_error.find('`') + 1);
  const bool is_drivers = name.size() > 2 && name.starts_with("cu") && is_upper(name[2]);
  return !contains(name, "(") && (is_drivers || name.starts_with("cuda") ||
                                  name.starts_with("cublas") || name.starts_with("curand"));
}

class ProgramBuilder {
 public:
  ProgramBuilder(ProgramRecipe recipe, Target target, const BuildOptions& options)
      : recipe_(std::move(recipe)), toolchain_(target), options_(options) {
    for (const std::string& path : recipe_.sources) {
      sources_.push_back(read_program_source(path, recipe_.all_are_cuda));
    }
  }

  HeldFile build() {
    if (!compile_unless_relocatable_code_is_needed()) {
      console::detail("building again with -rdc=true");
      recipe_.relocatable = true;
      compile_all();
    }
    Words inputs;
    for (const HeldFile& object : objects_) inputs.push_back(object.path);
    append(inputs, recipe_.link_inputs);
    HeldFile device_code;
    if (uses_nvcc() && (recipe_.relocatable || has_relocatable_input())) {
      device_code = link_device_code(inputs);
      inputs.insert(inputs.begin(), device_code.path);
      if (!toolchain_.is_simulated()) inputs.emplace_back("-lcudadevrt");
    }
    return link(inputs);
  }

 private:
  bool uses_nvcc() const { return toolchain_.flavor() == Flavor::cuda; }

  bool compile_unless_relocatable_code_is_needed() {
    const bool could_be_needed = uses_nvcc() && !recipe_.relocatable;
    try {
      compile_all();
    } catch (const BuildError& error) {
      if (could_be_needed && asks_for_relocatable_code(error.log)) return false;
      throw;
    }
    return !could_be_needed || std::ranges::none_of(objects_, calls_into_another_file);
  }

  void compile_all() {
    objects_.assign(sources_.size(), {});
    for_each_in_parallel(sources_.size(), options_.jobs, [&](std::size_t i) {
      const SourceFile& source = sources_[i];
      ObjectRecipe object{.source = source,
                          .is_nvcc = uses_nvcc(),
                          .quote_folders = {fs::path(source.path).parent_path()},
                          .folders = recipe_.include_folders,
                          .explain = first_compile_error};
      uses_nvcc() ? prepare_for_nvcc(object) : prepare_for_emulator(object);
      for (const std::string& folder : recipe_.system_folders) {
        append(object.command, {"-isystem", folder});
      }
      for (const std::string& header : recipe_.pre_includes) {
        object.prologue += "#include \"" + header + "\"\n";
      }
      objects_[i] = compile_object(object, toolchain_, options_);
    });
  }

  // The simulator runs the PTX, and takes only the number of registers from the machine code. To
  // link machine code of several files would need NVIDIA's device runtime, so it does without
  // there.
  Words architecture_flags() const {
    if (!toolchain_.is_simulated()) {
      return recipe_.architectures.empty() ? toolchain_.architecture_flags()
                                           : recipe_.architectures;
    }
    const bool is_specific = std::ranges::any_of(
        recipe_.architectures, [](const std::string& flag) { return contains(flag, "_90a"); });
    const std::string number = is_specific ? "90a" : "90";
    const std::string machine_code = recipe_.relocatable ? "" : ",sm_" + number;
    return {"-arch=compute_" + number, "-code=compute_" + number + machine_code, "-no-compress"};
  }

  // nvcc compiles the plain C and C++ files too, which gives them the toolkit's headers.
  void prepare_for_nvcc(ObjectRecipe& object) const {
    Words& command = object.command;
    command = toolchain_.nvcc_command();
    append(command, architecture_flags());
    command.emplace_back(recipe_.debugs_kernels ? "-G" : "-lineinfo");  // -G includes the other
    command.emplace_back("-Xcompiler=-g1,-gdwarf-4");  // --check names the host's lines too
    if (recipe_.relocatable) command.emplace_back("-rdc=true");
    if (!recipe_.standard.empty() && !object.source.name.ends_with(".c")) {
      command.push_back("-std=" + recipe_.standard);
    }
    for (const std::string& macro : recipe_.macros) {
      command.push_back(replace_all(macro, ",", "\\,"));
    }
    append(command, recipe_.device_flags);
    append(command, toolchain_.optimiser_flags());
    if (!recipe_.optimisation.empty()) command.push_back("-Xcompiler=" + recipe_.optimisation);
    for (const std::string& flag : recipe_.host_flags) {
      command.push_back("-Xcompiler=" + replace_all(flag, ",", "\\,"));
    }
    append(command, words_of(environment_variable("GPUHOST_NVCCFLAGS")));
  }

  // The emulator's headers are C++20, whatever standard the user named.
  void prepare_for_emulator(ObjectRecipe& object) const {
    // Makefiles often name the toolkit's own folder, whose headers would hide the emulator's.
    std::erase_if(object.folders, [](const std::string& folder) {
      std::error_code ignored;
      return fs::exists(folder + "/crt/host_config.h", ignored);
    });
    Words& command = object.command;
    const bool has_kernels = object.source.name.ends_with(".cu");
    if (has_kernels) {
      command = toolchain_.compile_command(object.source.name);
      // Here the kernels are host code, which nvcc's -O has no say over. --check needs its own.
      if (recipe_.debugs_kernels && toolchain_.flavor() == Flavor::cpu) {
        append(command, {"-O0", "-g"});
      }
    } else {
      command = {toolchain_.cxx()};
      append(command, object.source.name.ends_with(".c") ? Words{"-x", "c"}
                                                         : Words{"-std=c++20", "-DGPUHOST_CPU"});
      append(command, toolchain_.emulator_flags());
      append(command, {"-g1", "-gdwarf-4"});
      if (!recipe_.optimisation.empty()) command.push_back(recipe_.optimisation);
    }
    append(command, recipe_.host_flags);
    if (std::ranges::count(recipe_.device_flags, "-w") > 0) command.emplace_back("-w");

    // -DN=1024 would rename every N in the emulator's headers, so it takes effect after them. The
    // names that steer the system's headers must come before.
    const bool has_headers = has_kernels || (contains(object.source.text, "<cuda_runtime") &&
                                             !object.source.name.ends_with(".c"));
    if (has_headers) object.prologue = "#include <cuda_runtime.h>\n";
    for (const std::string& macro : recipe_.macros) {
      const std::size_t equals = std::min(macro.find('='), macro.size());
      const std::string name = macro.substr(2, equals - 2);
      if (!has_headers || name.starts_with('_') || name == "NDEBUG") {
        command.push_back(macro);
      } else if (macro.starts_with("-U")) {
        object.prologue += fmt::format("#undef {}\n", name);
      } else {
        object.prologue += fmt::format("#define {} {}\n", name,
                                       equals == macro.size() ? "1" : macro.substr(equals + 1));
      }
    }
  }

  bool has_relocatable_input() const {
    return std::ranges::any_of(recipe_.link_inputs, [](const std::string& input) {
      return (input.ends_with(".o") || input.ends_with(".a")) && !input.starts_with('-') &&
             contains(read_file(input, SIZE_MAX), "__nv_relfatbin");
    });
  }

  // The object that registers the device code of all the files as one.
  HeldFile link_device_code(const Words& inputs) const {
    Words command = toolchain_.nvcc_command();
    append(command, architecture_flags());
    append(command, {"-dlink", "-o", "device.o"});
    // The simulator starts nested launches itself.
    if (toolchain_.is_simulated()) command.emplace_back("-cudadevrt=none");

    Fingerprint identity = toolchain_.compiler_identity(true).add_all(command);
    const TemporaryFolder work;
    for (const std::string& input : inputs) {
      if (input.starts_with('-') || !(input.ends_with(".o") || input.ends_with(".a"))) continue;
      identity.add_file(input);
      // Under a plain name, since nvcc hands it to a shell.
      command.push_back(std::to_string(command.size()) + fs::path(input).extension().string());
      fs::create_symlink(input, work / command.back());
    }
    const std::string name = identity.hex() + ".o";
    if (const auto object = cache::find(name)) return *object;
    const Supervised run = run_tool(command, work.path(), options_.limits);
    if (run.status != 0) throw first_compile_error(run.output, {.path = "nvlink"});
    return store_product(name, work / "device.o");
  }

  HeldFile link(const Words& inputs) const {
    // With lazy binding, a call that the simulator lacks stops only a program that makes it.
    // conda's linker cannot find the libraries that the emulator needs, though the loader can.
    Words command{toolchain_.cxx(), "-pthread", "-Wl,--as-needed,-z,lazy,--allow-shlib-undefined"};
    append(command, recipe_.host_flags);
    for (const std::string& folder : recipe_.library_folders) {
      append(command, library_folder_words(folder));
    }
    for (const std::string& input : inputs) {
      if (!is_left_out(input)) command.push_back(toolchain_.library_word(input));
    }
    append(command, recipe_.link_flags);
    append(command, toolchain_.runtime_link_words());
    const auto check = [this](bool succeeded, const std::string& log) {
      if (!succeeded) refuse_link(log);
    };
    return link_objects({command, ".program", check}, toolchain_, options_.limits);
  }

  // The runtime is always the shared one. Makefiles often name libraries that they do not use, and
  // where there is no driver or no toolkit these would not be found.
  bool is_left_out(const std::string& input) const {
    if (input == "-lcudart" || input == "-lcudart_static") return true;
    if (uses_nvcc()) {
      return toolchain_.is_simulated() && (input == "-lcuda" || input == "-lcudadevrt");
    }
    return std::ranges::any_of(std::array{"-lcuda", "-lcublas", "-lcurand", "-lcufft", "-lcusparse",
                                          "-lcusolver", "-lculibos", "-lnvToolsExt"},
                               [&](const char* start) { return input.starts_with(start); });
  }

  [[noreturn]] void refuse_link(const std::string& log) const {
    if (contains(log, "undefined reference to `main'")) {
      throw BuildError("none of its files has a `main`; name the one that has it too");
    }
    const std::string error = first_link_error(log);
    if (error.empty()) throw BuildError("the linker failed", log);
    const bool is_emulated = !uses_nvcc() || toolchain_.is_simulated();
    if (is_emulated && error.starts_with("undefined") && names_cudas_function(error)) {
      throw BuildError(error + ", a function of CUDA's that this back end does not have", log);
    }
    throw BuildError(error + (error.starts_with("undefined")
                                  ? "; name the file or the library (-l) that defines it"
                                  : "; name only the files of one program"),
                     log);
  }

  ProgramRecipe recipe_;
  Toolchain toolchain_;
  const BuildOptions& options_;
  std::vector<SourceFile> sources_;
  std::vector<HeldFile> objects_;
};

}  // namespace

HeldFile build_program(const ProgramRecipe& recipe, Target target, const BuildOptions& options) {
  try {
    return ProgramBuilder(recipe, target, options).build();
  } catch (const BuildError&) {
    cache::trim();
    throw;
  }
}

}  // namespace gpuhost
