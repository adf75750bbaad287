#include <gpuhost/files.hpp>
#include <gpuhost/testing.hpp>
#include <gpuhost/text.hpp>

namespace {

using namespace gpuhost;
using namespace gpuhost::testing;

void check_has_each(const std::string& text, std::string_view words, const std::string& before,
                    const std::string& after) {
  for (const std::string_view word : split(words, ' ')) {
    CHECK(text == Containing(before + std::string(word) + after));
  }
}

std::string output_of(const std::string& option) {
  return run_gpuhost({"--plugin", "release_0_1", "--backend", "cpu", "--samples", "1", "--memory",
                      "managed", option, "-"})
      .out;
}

}  // namespace

TEST_CASE("an exercise for release 0.1 runs as it did") {
  const TemporaryFolder folder;
  const Arguments arguments{"7",       "--loud",
                            "--label", "=x",
                            "--bytes", folder.write("a", "1\r\n"),
                            "--words", folder.write("b", "2\r\n"),
                            "--copy",  folder / "c"};
  for (const Outcome& outcome : check_exercise("release_0_1", arguments)) {
    const CaseResult& kernel = outcome.of("kernel");
    CHECK(kernel.problem.size("n") == 8);
    CHECK(kernel.launch == Parameters{{"cuda-block", 64}, {"shift", 0}});
    CHECK(kernel.bytes == 64);
    CHECK(kernel.metrics.number("weight") == 0.25);
    CHECK(outcome.of("best").launch == Parameters{{"cuda-block", 64}});
    CHECK(outcome.of("bound").kind == VariantKind::limit);
    CHECK(outcome.of("vendor").message == (kernel.emulated ? "needs a GPU" : ""));
    CHECK(outcome.of("absent").message == "not installed");
    CHECK(outcome.of("declined").status == Status::skipped);
    CHECK(outcome.document.sections.back().blocks.size() == 7);
    CHECK(outcome.out.ends_with("\n'=x\n"));
    CHECK(outcome.err == Containing("7 variants on " + outcome.run.device.backend));
    CHECK(outcome.err == Containing("first is serial"));
    CHECK(read_file(folder / "c", 99) == "1\r\n2\n");
  }
  CHECK(run_exercise("release_0_1", "cpu", {"-w", "best", "--host:seed", "2", "--mode", "refuse"})
            .status == 2);
}

TEST_CASE("each command has the options of release 0.1") {
  const std::pair<const char*, const char*> commands[] = {
      {"--help",
       "plugin with plugin-dir backend device check in-process version variant cuda-block seed "
       "memory "
       "samples cache timeout shard json csv junit report title author notes paper quiet verbose"},
      {"list", "plugin-dir"},
      {"devices", "backend"},
      {"new", "from plugin-dir"},
      {"grade",
       "plugin plugin-dir no-check shard jobs timeout build-timeout memory-limit csv json junit "
       "feedback"},
      {"report", "json csv junit report title author notes paper plugin plugin-dir"},
      {"compare", "threshold variant json csv junit"},
      {"sass",
       "kernel arch with plugin-dir brief save json model device results memory-latency "
       "shared-latency "
       "arithmetic-latency issue-interval cores multiprocessors bandwidth clock"}};
  for (const auto& [command, options] : commands) {
    check_has_each(run_gpuhost({command, "--help"}).out, options, "\n  --", " ");
  }
}

TEST_CASE("the results have the fields and columns of release 0.1") {
  check_has_each(output_of("--json"),
                 "format run report results gpuhost_version plugin summary command started seed "
                 "memory cache timing_method checked "
                 "device processor cycle_counter cycle_counter_hz learner_files "
                 "why_no_loop_figures sweep sweep_cases shard shards partial "
                 "backend name index emulated driver toolkit compute_capability multiprocessors "
                 "cores_per_multiprocessor clock_hz "
                 "memory_bytes free_bytes l2_bytes peak_bytes_per_second load_latency_cycles "
                 "max_threads_per_block "
                 "max_threads_per_multiprocessor max_blocks_per_multiprocessor "
                 "registers_per_multiprocessor shared_bytes_per_block "
                 "shared_bytes_per_multiprocessor reserved_shared_bytes_per_block variant kind "
                 "on_host parameters launch_parameters "
                 "status message notes findings seconds median low high samples bytes host_seconds "
                 "host_cycles upload_seconds "
                 "download_seconds first_run_seconds metrics kernels grid block registers "
                 "shared_bytes local_bytes title sections "
                 "heading rank blocks type text items numbered caption header rows x y label unit "
                 "logarithmic categories series points levels",
                 "\"", "\":");
  const std::string csv = output_of("--csv");
  check_has_each("," + csv.substr(0, csv.find('\n')) + ",",
                 "plugin variant kind backend device on_host emulated status message "
                 "median_seconds low_seconds high_seconds samples "
                 "bytes bytes_per_second fraction_of_peak host_seconds host_cycles upload_seconds "
                 "download_seconds first_run_seconds "
                 "partial n weight cuda-block metric_weight",
                 ",", ",");
}
