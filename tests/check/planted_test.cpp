// --check without a GPU, against the bugs in planted/.
#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>
#include <map>

#include "advised.hpp"

namespace gpuhost::testing {
namespace {

// The element and the threads are the first that break the rule, with threads in ascending order.
// Of a race, they are the first of its widest kind: between blocks, or else between warps.
// The parts are in the words of `cpu` if that finds the bug, since only it knows the arrays' types.
struct Bug {
  std::string name;
  std::string kind;
  std::vector<std::string> parts;
};

const std::vector<Bug> shared_races{
    {"shared-read-after-write", "shared-race", {"write and read of tile[0]", "thread 32"}},
    {"shared-write-after-read", "shared-race", {"read and write of tile[0]", "thread 32"}},
    {"shared-write-after-write", "shared-race", {"write and write of base", "thread 40"}},
    {"shared-within-warp", "shared-race", {"tile[1]", "__syncwarp()"}},
    {"volatile-warp-reduction", "shared-race", {"partial[1]", "__syncwarp()"}},
    {"tree-without-barrier", "shared-race", {"sums[1]", "__syncthreads()"}},
    {"tile-reloaded-early", "shared-race", {"tile[0]", "__syncthreads()"}},
    {"histogram-without-atomics", "shared-race", {"bins[1]", "thread 32", "atomicAdd"}},
    {"transpose-with-syncwarp", "shared-race", {"tile[4][0]", "thread 4", "thread 32"}},
    {"scan-in-place", "shared-race", {"prefix[31]", "thread 32"}},
    {"byte-within-word", "shared-race", {"word", "block 2, thread 4", "block 2, thread 63"}}};

const std::vector<Bug> global_races{
    {"global-within-block", "global-race", {"write and read of scratch[31]", "__syncthreads()"}},
    {"barrier-across-blocks", "global-race", {"scratch[63]", "block 1, thread 0", "later kernel"}},
    {"lost-update", "global-race", {"y[0]", "block 1, thread 0", "atomicAdd"}},
    {"index-without-block", "global-race", {"write and write of y[0]", "block 1, thread 0"}},
    {"device-variable-race", "global-race", {"write and write of latest", "block 1"}},
    {"last-block-without-fence",
     "global-race",
     {"scratch[1]", "block 2", "before setting the flag"}},
    {"look-back-with-block-fence", "global-race", {"y[0]", "block 1", "__threadfence()"}}};

const std::vector<Bug> atomic_races{
    {"shared-atomic-then-read", "atomic-race", {"sum", "thread 63"}},
    {"cleared-beside-atomics", "atomic-race", {"y[0]", "block 0, thread 0", "block 1, thread 0"}},
    {"block-atomic-across-blocks", "atomic-race", {"y[0]", "drop the suffix"}}};

const std::vector<Bug> bad_addresses{
    {"read-past-buffer", "out-of-bounds", {"read of x[192]", "block 2, thread 63"}},
    {"read-before-buffer", "out-of-bounds", {"read of x[-1]", "block 0, thread 0"}},
    {"write-past-buffer", "out-of-bounds", {"write of y[192]", "past the end"}},
    {"write-before-buffer", "out-of-bounds", {"write of scratch[-1]", "before the start"}},
    {"past-shared-array", "out-of-bounds", {"write of halo[64]", "thread 63"}},
    {"before-shared-array", "out-of-bounds", {"read of right[-1]", "thread 0"}},
    {"dynamic-shared-too-small", "out-of-bounds", {"write of staged[16]", "size in bytes"}},
    {"past-device-array", "out-of-bounds", {"write of table[64]", "block 1, thread 0"}},
    {"before-device-array", "out-of-bounds", {"read of table[-1]"}},
    {"past-constant-array", "out-of-bounds", {"read of weights[4]", "thread 4"}},
    {"before-constant-array", "out-of-bounds", {"read of weights[-1]"}},
    {"memcpy-past-buffer", "out-of-bounds", {"[192]"}},
    {"vector-over-the-end", "out-of-bounds", {"write of", "past the end", "thread 47"}},
    {"use-after-free", "out-of-bounds", {"write of", "freed"}},
    {"misaligned-load", "misaligned", {"x[1]", "16-byte alignment"}},
    {"misaligned-shared-store", "misaligned", {"rows[1]", "8-byte alignment"}}};

const std::vector<Bug> unwritten_reads{
    {"shared-tail-unwritten", "uninitialized-read", {"tile[50]", "thread 18"}},
    {"shared-sum-not-cleared", "uninitialized-read", {"sum", "block 0, thread 0"}},
    {"shared-from-other-block", "uninitialized-read", {"one", "block 1, thread 0"}},
    {"scratch-not-cleared", "uninitialized-read", {"scratch[0]", "zeroed"}},
    {"memset-too-short", "uninitialized-read", {"scratch[48]", "thread 48"}}};

const std::vector<Bug> divergences{
    {"barrier-in-each-branch", "barrier-divergence", {"thread 0", "thread 32"}},
    {"barrier-in-shrinking-loop", "barrier-divergence", {"thread 0", "thread 32"}},
    {"shuffle-inside-guard", "warp-mask", {"__shfl_xor_sync", "0xffffffff", "18", "thread 32"}},
    {"shuffle-from-returned-lane", "warp-mask", {"__shfl_down_sync", "lane 16", "thread 32"}},
    {"lane-outside-own-mask", "warp-mask", {"__syncwarp", "thread 16"}},
    {"ballot-against-barrier", "warp-mask", {"__ballot_sync", "16"}}};

const std::vector<Bug> stray_pointers{
    {"host-heap-pointer", "host-pointer", {"read of host memory", "block 0, thread 0"}},
    {"host-stack-pointer", "host-pointer", {"write of host memory", "block 0, thread 0"}},
    {"host-reads-device", "device-pointer", {"read of x[191]", "by the host"}},
    {"host-writes-device", "device-pointer", {"write of flags[1]", "by the host"}}};

const std::vector<Bug> own_values{
    {"past-local-array", "out-of-bounds", {"past the end of a local array"}},
    {"local-array-unset", "uninitialized-read", {"before it is set"}},
    {"local-of-other-thread", "local-memory", {"another thread's"}},
    {"atomic-on-local", "local-memory", {"atomic on"}},
    {"shuffle-from-outside-mask", "warp-mask", {"outside the mask", "is stored"}},
    {"shuffle-of-odd-width", "warp-mask", {"width of 12"}}};

const std::vector<Bug> stale_reads{
    {"restrict-alias", "read-only-written", {"y[0]", "__restrict__"}},
    {"ldg-of-written", "read-only-written", {"scratch[", "__ldg"}},
    {"reader-without-fence", "missing-fence", {"y[0]", "after it has read the flag"}}};

const std::vector<Bug> host_mistakes{
    {"copy-of-unwritten", "uninitialized-copy", {"scratch[128]", "128 threads"}},
    {"race-between-streams", "stream-race", {"scratch[0]", "cudaStreamWaitEvent"}},
    {"non-blocking-stream", "stream-race", {"y[0]", "a memset", "non-blocking"}},
    {"managed-read-early", "host-race", {"by the host", "cudaDeviceSynchronize"}},
    {"pinned-reused-early", "host-race", {"write of", "may still read"}},
    {"variable-address-on-host", "host-pointer", {"on_device", "cudaGetSymbolAddress"}},
    {"reference-parameter", "host-pointer", {"host", "scale_by_reference"}},
    {"host-function-pointer", "host-pointer", {"a function of the host's"}}};

const std::vector<Bug> failed_calls{
    {"copy-in-wrong-direction", "failed-call", {"cudaMemcpy failed"}},
    {"address-of-symbol-copied", "failed-call", {"cudaErrorInvalidSymbol"}},
    {"launch-too-large", "failed-launch", {"2048"}},
    {"second-free", "failed-call", {"cudaFree failed", "freed before"}}};

// These have no finding, only a wrong result in some order; see orders_test.cpp.
const Arguments lucky_orders{"read-then-atomic-write", "flag-not-waited-for", "order-of-atomics"};

// What an engine cannot see. The docs say why.
const std::map<std::string, Arguments> unseen{
    {"sim", {}},
    {"cpu",
     {"read-then-atomic-write", "flag-not-waited-for", "order-of-atomics", "past-local-array",
      "local-array-unset", "shuffle-from-outside-mask", "restrict-alias",
      "host-function-pointer"}}};

// The specimens that pass with a note, and its kind.
const std::map<std::string, std::map<std::string, std::string>> noted{
    {"sim",
     {{"barrier-inside-guard", "skipped-barrier"},
      {"shuffle-inside-guard", "absent-lanes"},
      {"idiom-early-return", "skipped-barrier"},
      {"idiom-same-value", "same-value"},
      {"idiom-peek-before-atomic", "peek-before-atomic"}}},
    {"cpu",
     {{"barrier-inside-guard", "skipped-barrier"},
      {"reader-without-fence", "formal-race"},
      {"idiom-same-value", "same-value"},
      {"idiom-peek-before-atomic", "peek-before-atomic"}}}};

bool passes(const std::string& variant, const std::string& backend) {
  return variant.ends_with("-fixed") || variant.starts_with("idiom-") ||
         std::ranges::count(unseen.at(backend), variant) > 0 || noted.at(backend).contains(variant);
}

// "file:line" of each mark in the function that is named like the bug.
std::vector<std::string> marked_lines(std::string name) {
  std::ranges::replace(name, '-', '_');
  std::vector<std::string> places;
  for (const auto& file :
       std::filesystem::directory_iterator(source_folder() + "/tests/check/planted")) {
    const std::string source = read_file(file.path(), SIZE_MAX);
    bool is_inside = false;
    int number = 0;
    for (const std::string_view line : split(source, '\n')) {
      ++number;
      is_inside = line != "}" && (is_inside || line.find("void " + name + "(") != line.npos);
      if (is_inside && line.ends_with("// <-")) {
        places.push_back(file.path().filename().string() + ":" + std::to_string(number) + " ");
      }
    }
  }
  return places;
}

Outcome check_on_cpu(const std::string& variants) {
  return run_exercise("planted-bugs", "cpu", {"--check", "--variant", variants});
}

void expect_found_on(const std::string& backend, const std::vector<Bug>& bugs) {
  std::vector<std::string> variants;
  for (const Bug& bug : bugs) variants.insert(variants.end(), {bug.name, bug.name + "-fixed"});
  const Outcome outcome =
      run_exercise("planted-bugs", backend, {"--check", "--variant", join(variants, ",")});
  CHECK(outcome.status == 1);
  for (const Bug& bug : bugs) {
    INFO(bug.name, " on ", backend);
    const CaseResult& twin = outcome.of(bug.name + "-fixed");
    CHECK_MESSAGE(twin.status == Status::ok, twin.message);
    CHECK(twin.findings.empty());
    if (passes(bug.name, backend)) continue;

    const CaseResult& result = outcome.of(bug.name);
    CHECK(result.status != Status::ok);
    CHECK_MESSAGE(!result.findings.empty(), result.message);
    if (result.findings.empty()) continue;
    CHECK(result.findings[0].kind == bug.kind);
    CHECK(result.message == result.findings[0].message);
    const bool may_lack_advice = bug.kind == "out-of-bounds" || bug.kind.starts_with("failed-");
    if (!may_lack_advice) CHECK(result.message == Containing("fix: "));
    if (backend == "cpu" || passes(bug.name, "cpu")) {
      for (const std::string& part : bug.parts) CHECK(result.message == Containing(part));
    }
    // `cpu` does not know a parameter's type, so it names the access and not the launch.
    if (backend == "cpu" && bug.name == "reference-parameter") continue;

    std::string words = result.message;
    std::ranges::replace_if(
        words, [](char c) { return c == '\n' || c == ','; }, ' ');
    const std::vector<std::string> places = marked_lines(bug.name);
    CHECK_FALSE(places.empty());
    for (const std::string& place : places) CHECK(words == Containing(place));
  }
}

void expect_found(const std::vector<Bug>& bugs) {
  for (const std::string& backend : emulators()) expect_found_on(backend, bugs);
}

TEST_CASE("--check finds races in shared memory") { expect_found(shared_races); }
TEST_CASE("--check finds races in global memory") { expect_found(global_races); }
TEST_CASE("--check finds an atomic beside a plain access") { expect_found(atomic_races); }
TEST_CASE("--check finds stray and misaligned accesses") { expect_found(bad_addresses); }
TEST_CASE("--check finds reads of what nothing wrote") { expect_found(unwritten_reads); }
TEST_CASE("--check finds barriers and masks that do not match") { expect_found(divergences); }
TEST_CASE("--check finds pointers used on the wrong side") { expect_found(stray_pointers); }
TEST_CASE("--check finds misuse of a thread's own values") { expect_found(own_values); }
TEST_CASE("--check finds reads that a cache may answer") { expect_found(stale_reads); }
TEST_CASE("--check finds mistakes in the host's code") { expect_found(host_mistakes); }
TEST_CASE("--check finds calls and launches that fail") { expect_found(failed_calls); }

TEST_CASE("in one sweep of all specimens --check fails the bugs that it claims and nothing else") {
  std::size_t listed = lucky_orders.size() + 1;  // and barrier-inside-guard
  for (const auto* family :
       {&shared_races, &global_races, &atomic_races, &bad_addresses, &unwritten_reads, &divergences,
        &stray_pointers, &own_values, &stale_reads, &host_mistakes, &failed_calls}) {
    listed += family->size();
  }
  for (const std::string& backend : emulators()) {
    std::size_t twins = 0;
    for (const CaseResult& result : run_exercise("planted-bugs", backend, {"--check"}).cases) {
      INFO(result.variant, " on ", backend, ": ", result.message);
      if (result.variant.ends_with("-fixed")) ++twins;
      CHECK((result.status == Status::ok) == passes(result.variant, backend));
      if (result.status != Status::ok) continue;
      const auto note = noted.at(backend).find(result.variant);
      CHECK((result.findings.empty() ? "" : result.findings[0].kind) ==
            (note == noted.at(backend).end() ? "" : note->second));
    }
    CHECK(twins == listed);
  }
}

TEST_CASE("a host pointer that a kernel's argument explains is reported once") {
  if (!has_sim()) return skip("needs the simulator");
  const Outcome outcome =
      run_exercise("planted-bugs", "sim", {"--check", "--variant", "variable-address-on-host"});
  CHECK(outcome.cases.at(0).findings.size() == 1);
}

TEST_CASE("threads that store the same value get a note and no failure") {
  const Outcome outcome = check_on_cpu("idiom-same-value");
  CHECK(outcome.status == 0);
  const Finding finding = outcome.of("idiom-same-value").findings.at(0);
  CHECK(finding.kind == "same-value");
  CHECK_FALSE(finding.is_failure);
  CHECK(outcome.out == Containing("flags[0]"));
}

TEST_CASE("repeats of a finding are folded and counted") {
  const Outcome outcome = check_on_cpu("shared-read-after-write");
  const std::vector<Finding>& findings = outcome.of("shared-read-after-write").findings;
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].count == 3 * 32);  // a warp in each block
  CHECK(outcome.out == Containing("tile[0]"));
}

TEST_CASE("--check works under a limit on address space") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("a sanitizer needs unlimited address space");
#else
  const auto check_with = [](const std::string& kib) {
    const char* const script =
        "ulimit -v $1; exec \"$0\" --plugin dot --backend cpu --check --variant serial --n 1500000";
    return run_command({"bash", "-c", script, executable(), kib});
  };
  for (const char* kib : {"900000", "3000000"}) {  // each 6 MB vector takes several slots
    const Outcome outcome = check_with(kib);
    INFO(outcome.err);
    CHECK(outcome.status == 0);
  }
#endif
}

TEST_CASE("an ordinary run on the CPU passes a race and says that it did not look for one") {
  const Outcome outcome =
      run_exercise("planted-bugs", "cpu", {"--variant", "shared-read-after-write"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == Containing("--check"));
}

}  // namespace
}  // namespace gpuhost::testing
