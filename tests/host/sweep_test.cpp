#include "tests/host/probe.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/support/process.hpp>

#include <unistd.h>
#include <csignal>
#include <fstream>
#include <set>
#include <thread>

using namespace gpuhost;
using namespace gpuhost::testing;
using namespace std::chrono_literals;

namespace {

// gpuhost in a sweep whose last case never ends.
struct Stuck {
  explicit Stuck(const std::string& modes = "calm,hang")
      : host({{executable(), "--plugin", "probe", "--backend", "cpu", "--variant", "kernel",
               "--mode", modes, "--json", folder / "results.json", "--plugin-dir",
               executable().substr(0, executable().rfind("bin/")) + "tests/plugins"}}) {
    const std::string mark = "hanging in process ";
    std::string said;
    while (said.find(mark) == std::string::npos || !said.ends_with('\n')) {
      REQUIRE_MESSAGE(read_available(host.err_descriptor(), said), said);
      std::this_thread::sleep_for(5ms);
    }
    worker = std::stoi(said.substr(said.find(mark) + mark.size()));
  }

  bool worker_ends() const {
    for (int waits = 0; waits < 1000; ++waits) {
      std::string line;
      std::getline(std::ifstream("/proc/" + std::to_string(worker) + "/stat"), line);
      if (line.empty() || line.find(") Z") != std::string::npos) return true;
      std::this_thread::sleep_for(10ms);
    }
    return false;
  }

  TemporaryFolder folder;
  Process host;
  int worker = 0;
};

}  // namespace

TEST_CASE("a variant is swept only over the launch parameters that it takes") {
  const Outcome outcome = probe({"--variant", "serial,kernel,tuned", "--cuda-block", "32,64",
                                 "--unroll", "2", "--unroll", "4"});
  CHECK(cases_of(outcome, {"cuda-block", "unroll"}) ==
        "serial, kernel cuda-block=32 unroll=2, kernel cuda-block=32 unroll=4, "
        "kernel cuda-block=64 unroll=2, kernel cuda-block=64 unroll=4, "
        "tuned unroll=2, tuned unroll=4");
}

TEST_CASE("setup runs once for a problem and allocate once for a variant") {
  const Outcome outcome = probe({"--variant", "serial,kernel", "10,20", "--cuda-block", "32,64"});
  std::string counts;
  for (const CaseResult& result : outcome.cases) {
    counts += result.metrics.text("setups") + "/" + result.metrics.text("allocations") + " ";
  }
  CHECK(counts == "1/1 1/2 1/2 2/3 2/4 2/4 ");
}

TEST_CASE("results hold adjusted values and cases that become alike run once") {
  const Outcome outcome = probe({"--variant", "kernel", "--factor", "6:8"});
  CHECK(cases_of(outcome, {"factor"}) == "kernel factor=6, kernel factor=7");
  CHECK(outcome.err == Containing("8 becomes 7"));
}

TEST_CASE("inputs follow the seed and are the same on every back end") {
  const auto first = [](const std::string& backend, const std::string& seed) {
    return run_exercise("probe", backend, {"--seed", seed}).of("kernel").metrics.number("first");
  };
  for (const std::string& backend : backends()) CHECK(first(backend, "5") == first("cpu", "5"));
  CHECK(first("cpu", "5") != first("cpu", "6"));
}

TEST_CASE("shards hold each case exactly once") {
  std::multiset<std::size_t> indices;
  std::set<std::string> sweeps;
  for (const std::string shard : {"0/3", "1/3", "2/3"}) {
    const Outcome outcome =
        probe({"1:7", "--variant", "kernel", "--samples", "1", "--shard", shard});
    for (const CaseResult& result : outcome.cases) indices.insert(result.problem.size("n"));
    sweeps.insert(outcome.run.sweep);
  }
  CHECK(indices == std::multiset<std::size_t>{1, 2, 3, 4, 5, 6, 7});
  CHECK(sweeps.size() == 1);
  CHECK_FALSE(sweeps.contains(probe({"2:8", "--variant", "kernel", "--samples", "1"}).run.sweep));
}

TEST_CASE("the sweep goes on after a crash and a hang") {
  const Outcome outcome =
      probe({"--variant", "kernel", "--mode", "crash,hang,calm", "--timeout", "2"});
  REQUIRE(outcome.cases.size() == 3);
  CHECK(outcome.status == 1);
  CHECK(outcome.cases[0].status == Status::fault);
  CHECK(outcome.cases[1].status == Status::timeout);
  CHECK(outcome.cases[2].status == Status::ok);
  CHECK(outcome.cases[0].seconds.samples.empty());
}

TEST_CASE("bad input late in a sweep keeps the finished cases") {
  const Outcome outcome = probe({"--variant", "kernel", "--mode", "calm,bad-input"});
  CHECK(outcome.status == 2);
  CHECK(cases_of(outcome, {"mode"}) == "kernel mode=calm");
  CHECK(outcome.run.partial);
}

TEST_CASE("Ctrl-C keeps the finished cases and leaves no process") {
  Stuck stuck;
  kill(stuck.host.id(), SIGINT);
  CHECK(finish(stuck.host, 30).status == 130);
  CHECK(stuck.worker_ends());
  const Results results = read_results_file(stuck.folder / "results.json");
  CHECK(results.run.partial);
  REQUIRE(results.cases.size() == 1);
  CHECK(results.cases[0].status == Status::ok);
}

TEST_CASE("Ctrl-C during the first case spares the older file") {
  Stuck stuck("hang");
  const std::string older = stuck.folder.write("results.json", "older");
  kill(stuck.host.id(), SIGINT);
  CHECK(finish(stuck.host, 30).status == 130);
  CHECK(read_file(older, 1 << 20) == "older");
}

TEST_CASE("a killed host takes its worker along and spares the older file") {
  Stuck stuck;
  const std::string older = stuck.folder.write("results.json", "older");
  kill(stuck.host.id(), SIGKILL);
  CHECK(stuck.worker_ends());
  CHECK(read_file(older, 100) == "older");
}

TEST_CASE("the plugin runs in a second process unless --in-process is given") {
  CHECK(probe({}).of("kernel").metrics.number("parent") != getpid());
  CHECK(probe({"--in-process"}).of("kernel").metrics.number("parent") == getpid());
}

TEST_CASE("a slow kernel that is right only once fails") {
  const Outcome outcome = probe({"--variant", "kernel", "--mode", "tires"});
  CHECK(outcome.of("kernel").message == Containing("passed at first, but not in run 2"));
}
