// Runs the scenes on the simulator, and on a GPU where there is one, which shows that their checks
// are a GPU's.
#include <gpuhost/files.hpp>
#include <gpuhost/testing.hpp>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

using namespace gpuhost::testing;

namespace {

std::string scenes_program() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("scenes");
}

// Empty if the test must be skipped.
std::vector<std::string> devices(bool gpu_too = true) {
  std::vector<std::string> names = all_backends();
  std::erase_if(names, [&](auto& name) { return name == "cpu" || (name == "cuda" && !gpu_too); });
  if (!std::filesystem::exists(scenes_program())) names.clear();
  if (names.empty()) skip("the scenes need nvcc and the simulator");
  return names;
}

Outcome play(const std::string& scene, const std::string& backend, const Arguments& options = {}) {
  Arguments words{"run", scenes_program(), "--backend", backend};
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {"--", scene});
  return run_gpuhost(words);
}

void check_passes(const std::vector<std::string>& scenes) {
  for (const std::string& backend : devices()) {
    for (const std::string& scene : scenes) {
      const Outcome outcome = play(scene, backend);
      INFO(scene, " on ", backend, ": ", outcome.err);
      CHECK(outcome.status == 0);
    }
  }
}

// "faults.cuh:12", for the line that has this comment.
std::string line_with(const std::string& file, const std::string& comment) {
  const std::string text =
      gpuhost::read_file(source_folder() + "/tests/simulator/scenes/" + file, 1 << 20);
  const std::size_t at = text.find("// " + comment);
  REQUIRE(at != std::string::npos);
  return file + ":" + std::to_string(1 + std::count(text.begin(), text.begin() + at, '\n'));
}

// What --check says of a scene in which it must find this kind of defect.
std::string finding_in(const std::string& scene, const std::string& kind, int status) {
  const Outcome outcome = play(scene, "sim", {"--check"});
  INFO(scene, ": ", outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.err == Containing(kind + ": "));
  return outcome.err;
}

}  // namespace

TEST_CASE("calls, recursion, virtual calls and jump tables give each lane its own result") {
  check_passes({"recursion", "arrays_on_the_stack", "pointers_to_functions", "jump_table"});
}

TEST_CASE("a shuffle gives 0 from a lane that has left") {
  check_passes({"shuffle_from_lanes_that_have_left"});
}

TEST_CASE("one pointer can lead into any address space") { check_passes({"address_spaces"}); }

TEST_CASE("a kernel's heap has a GPU's size, and freed memory is used again") {
  check_passes({"heap"});
}

TEST_CASE("a kernel's launches run in order, and its tail launches last") {
  check_passes({"nested_launches"});
}

TEST_CASE("printf formats as the C library does") {
  for (const std::string& backend : devices()) {
    const Outcome outcome = play("printing", backend);
    CHECK(outcome.out == "-1| 0.13|w0  |10000000000|z|%|  7\n-2| 0.13|w1  |10000000000|z|%|  7\n");
    CHECK(outcome.status == 0);
  }
}

TEST_CASE("lanes and warps can wait for each other") {
  check_passes({"lock_within_warps", "relay_within_a_block", "collective_across_branches",
                "named_barriers"});
}

TEST_CASE("lanes meet again after a loop and after an unlikely branch") {
  check_passes({"lanes_meet_again"});
}

TEST_CASE("blocks that the GPU holds at once can wait for each other") {
  check_passes({"barrier_among_resident_blocks", "polling_with_barriers", "waiting_with_pauses",
                "cooperative_launch"});
}

TEST_CASE("a cluster's blocks share their memory, and copies report to a barrier") {
  check_passes({"clusters", "asynchronous_copies"});
}

TEST_CASE("tensor cores multiply matrices whose fragments a kernel changes") {
  check_passes({"tensor_cores"});
}

TEST_CASE("a kernel reads as a texture what another wrote as a surface") {
  check_passes({"surface_to_texture", "array_copy_in_a_graph", "arrays_after_a_reset"});
}

TEST_CASE("a bad access to a texture or a surface gives a GPU's error, and says why") {
  const auto check_faults = [](const std::string& scene, const char* cause) {
    for (const std::string& backend : devices()) {
      const Outcome outcome = play(scene, backend);
      INFO(scene, " on ", backend, ": ", outcome.out, outcome.err);
      CHECK(outcome.status == 1);
      if (backend == "sim") CHECK(outcome.err == Containing(cause));
    }
  };
  check_faults("surface_overrun", "outside its array");
  check_faults("surface_x_in_texels", "x counts bytes");
  check_faults("texture_of_host_memory", "is it a host pointer?");
}

TEST_CASE("--check follows fetches into their memory") {
  if (devices(false).empty()) return;
  CHECK(play("surface_to_texture", "sim", {"--check"}).status == 0);
  CHECK(play("tensor_cores", "sim", {"--check"}).status == 0);
  const Outcome outcome = play("texture_larger_than_its_memory", "sim", {"--check"});
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing("past the end"));
}

TEST_CASE("a long wait that will end is no deadlock") { check_passes({"timeout_is_no_deadlock"}); }

TEST_CASE("warps that only wait for the clock do not wait one after the other") {
  check_passes({"many_warps_pause"});
}

TEST_CASE("a kernel can wait for a flag that the host sets after the launch") {
  check_passes({"host_opens_gate", "host_opens_gate_of_graph"});
  if (devices(false).empty()) return;
  CHECK(play("host_opens_gate", "sim", {"--check"}).status == 0);
  CHECK(play("host_opens_gate_and_exits", "sim").out == "the queued kernel ran\n");
  const Outcome outcome = play("host_waits_at_closed_gate", "sim");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing("wait_at_gate is deadlocked"));
}

TEST_CASE("a deadlock is reported with who waits where") {
  if (devices(false).empty()) return;
  const auto at = [](const char* comment) { return "at " + line_with("progress.cuh", comment); };

  Outcome outcome = play("deadlock_of_too_many_blocks", "sim");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing("meet_all_blocks is deadlocked"));
  CHECK(outcome.err == Containing("thread 0 polls memory that nothing will change, " +
                                  at("waits for all blocks")));
  CHECK(outcome.err == Containing("thread 1 waits at __syncthreads() " + at("waits for thread 0")));
  CHECK(outcome.err == Containing("holds 264 of its 265 blocks at once"));

  outcome = play("deadlock_of_barrier_and_shuffle", "sim");
  CHECK(outcome.status == 1);
  CHECK(outcome.err ==
        Containing("thread 0 waits at __syncthreads() " + at("waits for the other lanes")));
  CHECK(outcome.err == Containing("thread 16 waits in __shfl_sync " +
                                  at("waits for the first lanes") + " for lanes 0-15"));

  outcome = play("deadlock_on_a_lock", "sim");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing(at("waits for the lock")));
}

TEST_CASE("a kernel that faults gives the program a GPU's error") {
  for (const std::string& backend : devices()) {
    for (const char* scene : {"far_overrun", "null_pointer", "host_pointer", "misaligned",
                              "shared_overrun", "assertion", "trap", "endless_recursion"}) {
      const Outcome outcome = play(scene, backend);
      INFO(std::string(scene), " on ", backend, ": ", outcome.out, outcome.err);
      CHECK(outcome.status == 1);  // the scene exits with 7 if the error is another
    }
  }
}

TEST_CASE("a fault names its thread and its line") {
  if (devices(false).empty()) return;
  CHECK(play("null_pointer", "sim").err ==
        Containing("store_at, block 0, thread 0: " +
                   line_with("faults.cuh", "the store that faults")));
  CHECK(play("assertion", "sim").err ==
        Containing("block: [0,0,0], thread: [7,0,0] Assertion `threadIdx.x < limit` failed."));
}

TEST_CASE("a small overrun does not fault, but --check finds it") {
  check_passes({"small_overrun"});
  if (devices(false).empty()) return;
  const Outcome outcome = play("small_overrun", "sim", {"--check"});
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing("past the end"));
  CHECK(outcome.err == Containing(line_with("faults.cuh", "the store that faults")));
}

TEST_CASE("--check follows every way in which threads wait for each other") {
  if (devices(false).empty()) return;
  for (const char* scene :
       {"cooperative_launch", "clusters", "named_barriers", "asynchronous_copies",
        "lock_within_warps", "barrier_among_resident_blocks", "nested_launches",
        "pointers_to_functions"}) {
    const Outcome outcome = play(scene, "sim", {"--check"});
    INFO(std::string(scene), ": ", outcome.err);
    CHECK(outcome.status == 0);
  }
}

TEST_CASE("--check wants the reader's fence where a cache may hold an old value") {
  if (devices(false).empty()) return;
  const std::string stale = finding_in("chain_without_readers_fence", "missing-fence", 1);
  CHECK(stale == Containing("read at " + line_with("races.cuh", "the read of the chain")));
  CHECK(stale == Containing("after it has read the flag"));
  CHECK(finding_in("unfenced_lock", "missing-fence", 1) ==
        Containing("after it has taken the lock"));
  finding_in("last_block_without_readers_fence", "formal-race", 0);
}

TEST_CASE("--check does not take a fence that acquires for one that releases") {
  if (!devices(false).empty()) finding_in("writer_only_acquires", "global-race", 1);
}

TEST_CASE("--check finds a race between two phases of a cluster's barrier") {
  if (!devices(false).empty()) finding_in("race_within_a_phase", "shared-race", 1);
}

TEST_CASE("--check does not advise a barrier where none would help") {
  if (devices(false).empty()) return;
  for (const char* scene :
       {"chain_without_fences", "race_within_and_between_blocks", "volatile_data"}) {
    CHECK_FALSE(finding_in(scene, "global-race", 1) == Containing("__syncthreads"));
  }
  CHECK(finding_in("chain_without_fences", "global-race", 1) ==
        Containing("before setting the flag"));
}

TEST_CASE("--check finds a read-only load of what the kernel writes") {
  if (devices(false).empty()) return;
  finding_in("restricted_pointers_alias", "read-only-written", 1);
  finding_in("ldg_of_what_was_written", "read-only-written", 1);
}

TEST_CASE("a plain read beside atomicMax is only a note while it only decides") {
  if (devices(false).empty()) return;
  finding_in("peek_before_maximum", "peek-before-atomic", 0);
  finding_in("read_beside_maximum", "atomic-race", 1);
}

TEST_CASE("--check has nothing to say of hand-overs and promises that are right") {
  if (devices(false).empty()) return;
  for (const char* scene :
       {"chain_with_fences", "writer_releases", "chain_with_acquire_and_release",
        "restricted_pointers_apart", "swap_loop_in_all_lanes"}) {
    const Outcome outcome = play(scene, "sim", {"--check"});
    INFO(std::string(scene), ": ", outcome.err);
    CHECK(outcome.status == 0);
    CHECK_FALSE(outcome.err == Containing("in kernel"));
  }
}

TEST_CASE("a missing instruction fails only the launch that reaches it") {
  if (devices(false).empty()) return;
  const Outcome outcome = play("missing_instruction", "sim");
  CHECK(outcome.status == 3);
  CHECK(outcome.out == "the next launch ran\n");
  CHECK(outcome.err == Containing("lacks %pm0, which maybe_read_counter reaches at " +
                                  line_with("faults.cuh", "what is missing")));
}
