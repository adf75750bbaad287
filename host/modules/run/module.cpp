// `gpuhost run`: the whole way from a program's files to the list of its kernels.
#include "host/cli/run_options.hpp"
#include "host/driver/backend_choice.hpp"
#include "host/driver/queries.hpp"
#include "host/model/backend_kind.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/modules/compile/programs/program_builder.hpp"
#include "host/modules/compile/tools/toolchain.hpp"
#include "host/modules/emulator/gpus/gpu.hpp"
#include "host/modules/explain/sources/sources.hpp"
#include "host/modules/run/executable.hpp"
#include "host/modules/run/on_gpu.hpp"
#include "host/modules/run/other_orders.hpp"
#include "host/modules/run/request.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"
#include "host/system/interrupt.hpp"
#include "host/system/machine.hpp"
#include "host/system/stopwatch.hpp"

#include <gpuhost/support/kernel_records.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iterator>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

// A program that is ready to start on one back end.
struct ReadyProgram {
  std::unique_ptr<TemporaryFolder> scratch = std::make_unique<TemporaryFolder>();
  ProgramStart start;
  SimulatedStart simulated;
  DeviceInfo device;

  void play(const Gpu& gpu, bool by_line) {
    start.environment[journal::gpu_variable] = to_text(gpu);
    start.environment[journal::explain_variable] = by_line ? "1" : "";
    device = played_by(device, gpu);
  }
};

std::string why_not_for(const ProgramRequest& request, Target target) {
  return request.executable.empty() ? Toolchain::why_not(target)
                                    : why_not_runnable(request.executable, target);
}

HeldFile build(const ProgramRequest& request, Target target) {
  try {
    const DeferredSignals signals;
    return build_program(request.recipe, target, {.jobs = usable_cores(), .announce = true});
  } catch (const BuildError& error) {
    throw BuildError("'" + request.name + "' does not build: " + error.what(), error.log);
  } catch (const StoppedBySignal&) {
    throw MachineError("interrupted");
  }
}

// The cache's files are not executable, so the program is copied out under its own name.
std::string copy_out(const HeldFile& built, const std::string& name,
                     const TemporaryFolder& scratch) {
  std::string path = scratch.write("bin/" + name, cache::contents_of(built));
  fs::permissions(path, fs::perms::owner_all);
  return path;
}

ReadyProgram make_ready(const ProgramRequest& request, Target target) {
  const bool is_executable = !request.executable.empty();
  // Ctrl-C ends the process from within the build, so the scratch folder is made only afterwards.
  const HeldFile built = is_executable ? HeldFile{} : build(request, target);
  ReadyProgram program;
  ProgramStart& start = program.start;
  start.path = is_executable ? fs::absolute(request.executable).string()
                             : copy_out(built, request.name, *program.scratch);
  start.arguments = {is_executable ? request.executable : "./" + request.name};
  append(start.arguments, request.arguments);
  if (target.simulated) program.simulated = lead_to_simulator(start, *program.scratch);
  return program;
}

ReadyProgram prepare(const ProgramRequest& request, const BackendChoice& choice, Worker& worker) {
  // The other back ends have been asked by now, and `cpu` is what is left when they refuse.
  if (choice.backend == "cpu") {
    const std::string reason = why_not_for(request, choice.target);
    if (!reason.empty() && choice.reason.empty()) throw MachineError(reason);
    if (!reason.empty()) throw MachineError("cannot run " + request.name + choice.reason);
  }
  const std::string named = read_gpu(request.given, choice.backend);
  std::optional<Gpu> gpu;
  if (choice.target.simulated) gpu = find_gpu(named.empty() ? default_gpu : named, gpu_folder());
  ReadyProgram program = make_ready(request, choice.target);
  const DeviceList list = list_devices(worker, choice.backend);
  worker.stop();
  if (list.devices.empty()) throw MachineError(list.why_none);
  program.device = list.devices.front();
  if (gpu) program.play(*gpu, request.given.has("explain"));
  return program;
}

void add_note(ProgramOutcome& outcome, const std::string& text) {
  outcome.journal.notices.push_back({.text = text, .count = 1});
}

// The loader ends a program with this status when it calls a function that no library has.
void blame_missing_calls(const SimulatedStart& simulated, ProgramOutcome& outcome) {
  if (outcome.ending.status != 127 || simulated.missing_calls.empty()) return;
  outcome.journal.notices.push_back(
      {.topic = journal::Topic::lack,
       .text = "the simulator does not have " + list_of(simulated.missing_calls, "or"),
       .count = 1});
}

// `output` is empty for the user's own run, and otherwise the file that takes a quiet one's.
ProgramOutcome run_to_its_end(const ReadyProgram& program, bool checking, std::uint64_t order,
                              const std::string& output = "") {
  ProgramOutcome outcome{.orders = {order}};
  ProgramStart start = program.start;
  if (!output.empty()) {
    start.is_silent = true;
    start.output = output;
  }
  const bool is_on_gpu = !program.device.emulated;
  const bool is_sanitized = is_on_gpu && checking;
  if (is_sanitized) {
    console::inform(
        "--check on a GPU runs the program five times, and shows the first run's output");
    run_under_sanitizer(start, outcome);
    if (outcome.ending.signal != 0) return outcome;
    start.is_silent = true;  // CUPTI cannot work beside the sanitizer, so it gets a run of its own
  }
  const std::string folder = *program.scratch / "journal";
  fs::remove_all(folder);
  fs::create_directory(folder);
  start.environment[journal::folder_variable] = fs::absolute(folder);
  start.environment[journal::check_variable] = checking ? "1" : "";
  start.environment[journal::order_variable] = std::to_string(order);
  if (const std::string reason = is_on_gpu ? inject_witness(start) : ""; !reason.empty()) {
    add_note(outcome, "kernels and their faults went unrecorded, since " + reason);
  }

  const Stopwatch stopwatch;
  const Ending ending = run_in_foreground(start);
  outcome.seconds = stopwatch.seconds();
  if (!is_sanitized) outcome.ending = ending;
  journal::Contents written = journal::read(folder);
  outcome.journal.kernels = std::move(written.kernels);
  std::ranges::move(written.notices, std::back_inserter(outcome.journal.notices));
  blame_missing_calls(program.simulated, outcome);
  return outcome;
}

ProgramOutcome run_in_all_orders(const ReadyProgram& program, const ProgramRequest& request) {
  const GivenOptions& given = request.given;
  const std::vector<std::uint64_t> orders = read_orders(given, program.device.backend);
  const int input = waiting_input();
  ProgramOutcome outcome = run_to_its_end(program, given.has("check"), orders.front());
  const auto run_again = [&](std::uint64_t order, const std::string& output) {
    return run_to_its_end(program, true, order, output);
  };
  try_other_orders(std::span(orders).subspan(1), run_again, input, outcome);
  if (orders.size() == 1 || !request.executable.empty()) return outcome;

  const auto run_unoptimised = [&](const std::string& output) {
    ReadyProgram literal =
        make_ready(request, {.flavor = Flavor::cuda, .simulated = true, .literal = true});
    literal.device = program.device;
    literal.start.environment[journal::gpu_variable] =
        program.start.environment.at(journal::gpu_variable);
    return run_to_its_end(literal, true, 0, output);
  };
  try {
    try_unoptimised(run_unoptimised, input, outcome);
  } catch (const BuildError&) {
    console::warn(no_literal_build);
  }
  return outcome;
}

// A GPU gives times but no counts, so the program runs once more on the simulator, which plays that
// GPU.
void count_on_simulator(const ReadyProgram& on_gpu, const ProgramRequest& request,
                        int input_at_start, ProgramOutcome& outcome) {
  std::vector<KernelRecord>& kernels = outcome.journal.kernels;
  std::string reason = "the simulator saw no launch like it; it may be a library's";
  try {
    if (has_used_up_input(outcome, input_at_start)) {
      throw MachineError(
          "counting takes a second run, and the program read a pipe; give it a file with <");
    }
    const Target target{.flavor = Flavor::cuda, .simulated = true};
    if (const std::string lack = why_not_for(request, target); !lack.empty()) {
      throw MachineError(lack);
    }
    ReadyProgram program = make_ready(request, target);
    program.play(gpu_like(on_gpu.device, gpu_folder()), true);
    std::uint64_t launches = 0;
    for (const KernelRecord& kernel : kernels) launches += kernel.launches;
    program.start.environment[journal::launches_variable] = std::to_string(launches);
    program.start.environment[journal::shapes_variable] = std::to_string(kernels.size());
    console::inform(
        "running it twice more, quietly: on the simulator for the counts, and then on the GPU, so "
        "that any file it writes is the GPU's. Ctrl-C keeps what is counted by then");
    const ProgramOutcome counted = run_to_its_end(program, false, 0, "/dev/null");
    for (KernelRecord& kernel : kernels) {
      const auto same =
          std::ranges::find_if(counted.journal.kernels, [&](const KernelRecord& other) {
            return have_same_shape(kernel, other) && kernel.shared_bytes == other.shared_bytes;
          });
      if (same != counted.journal.kernels.end()) take_counts(kernel, *same);
    }
    if (counted.ending.status != 0) {
      reason = "on the simulator the program " + counted.ending.to_string();
    }
    for (const journal::Notice& notice : counted.journal.notices) {
      if (notice.topic == journal::Topic::lack || notice.topic == journal::Topic::fault) {
        reason = notice.text;
      }
    }
    run_to_its_end(on_gpu, false, 0, "/dev/null");
  } catch (const std::runtime_error& error) {
    reason = error.what();
  }
  for (KernelRecord& kernel : kernels) {
    if (!kernel.counts) kernel.why_not_counted = reason;
  }
}

Parameters compiler_flags_of(const ProgramRequest& request, const DeviceInfo& device) {
  if (!request.executable.empty()) return {};
  Parameters flags = load_module<Compiler>().extra_flags(
      {.sources = request.recipe.sources}, backend_kind(device.backend).target(false).flavor);
  const Arguments& typed = request.compiler_options;
  if (!typed.empty()) flags.set("options", shell_words(typed));
  return flags;
}

RunInfo describe_run(const ProgramRequest& request, const DeviceInfo& device, Arguments arguments) {
  const bool checking = request.given.has("check");
  RunInfo run{.plugin = request.name,
              .timing_method = checking ? "not timed, since --check slows every access"
                               : device.backend == "sim"
                                   ? "estimated from what the kernels did on the simulator"
                               : device.emulated ? "steady clock around each emulated launch"
                                                 : "CUPTI's record of each launch, in one run",
              .checked = checking,
              .device = device,
              .processor = processor_name(),
              .sweep_cases = 1,
              .explained = request.given.has("explain")};
  run.seed = read_seed(request.given);
  run.compiler_flags = compiler_flags_of(request, device);
  arguments.insert(arguments.begin(), "run");
  stamp_run(run, arguments);
  return run;
}

// Returns the exit status, and the signal that ended the program if one did.
Ending run_and_report(const ProgramRequest& request, const Arguments& arguments) {
  const auto outputs = load_module<Reporter>().prepare(request.given, request.given.operands);
  Worker worker;
  std::optional<ReadyProgram> program;
  with_backend(
      worker, [&](Target target) { return why_not_for(request, target); }, request.given,
      [&](const BackendChoice& choice) {
        if (choice.backend == "cpu" && request.given.has("explain")) {
          console::warn(
              "--explain has no counts on the back end cpu; use --backend sim, which needs nvcc "
              "but no GPU");
        }
        program = prepare(request, choice, worker);
        console::inform(choice.announcement(program->device));
      });
  if (const auto& libraries = program.value().simulated.gpu_libraries; !libraries.empty()) {
    console::warn("the simulator has no stand-in for " + list_of(libraries, "or") +
                  ", so calls to that will fail");
  }

  Results results{.run = describe_run(request, program->device, arguments)};
  const int input = waiting_input();
  ProgramOutcome outcome = run_in_all_orders(*program, request);
  if (results.run.explained && !program->device.emulated && outcome.ending.signal == 0 &&
      !outcome.journal.kernels.empty()) {
    count_on_simulator(*program, request, input, outcome);
  }
  add_program_results(results, outcome, request.arguments);
  attach_sources(results);
  show_program_results(results);
  outputs->write(results, /*only_files=*/true);
  return {exit_status_of(outcome), outcome.ending.signal};
}

int run_whole_program(const Arguments& arguments) {
  const std::optional<ProgramRequest> request = read_program_request(arguments);
  if (!request) return exit_verified;
  const Ending ending = run_and_report(*request, arguments);
  // A shell stops its loop or script only if its child died of the Ctrl-C.
  if (ending.signal == SIGINT) {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
  return ending.status;
}

class RunModule final : public Module {
 public:
  std::vector<Command> commands() const override {
    return {{"run", "FILE...", "build and run a whole CUDA program, with or without a GPU",
             run_whole_program}};
  }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::RunModule)
