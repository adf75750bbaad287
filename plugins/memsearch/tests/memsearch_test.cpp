#include <gpuhost/files.hpp>
#include <gpuhost/random.hpp>
#include <gpuhost/testing.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>
#include <set>
#include <thread>

using namespace gpuhost;
using namespace gpuhost::testing;

namespace {

// The folder in which the grader runs the program and looks for output.csv.
class Desk : public TemporaryFolder {
 public:
  Outcome run(Arguments arguments) const {
    arguments.insert(arguments.begin(),
                     {"--plugin", "memsearch", "--backend", "cpu", "--samples", "1"});
    return run_gpuhost(arguments, {path(), {}});
  }

  bool has_rows() const { return std::filesystem::exists(*this / "output.csv"); }
  std::string text(const std::string& name = "output.csv") const {
    return read_file(*this / name, 1 << 20);
  }

  // Without their last cell, the time.
  std::vector<std::string> rows(const std::string& name = "output.csv") const {
    const std::string all = text(name);
    std::vector<std::string> rows;
    for (const std::string_view row : split(trim(all), '\n')) {
      rows.emplace_back(row.substr(0, row.rfind(',')));
    }
    return rows;
  }
};

std::string kernels_with(const std::vector<std::pair<std::string, std::string>>& faults) {
  std::string source = read_file(source_folder() + "/plugins/memsearch/kernels.cu", 1 << 20);
  for (const auto& fault : faults) {
    const std::size_t at = source.find(fault.first);
    REQUIRE_MESSAGE(at != std::string::npos, fault.first);
    source.replace(at, fault.first.size(), fault.second);
  }
  return source;
}

}  // namespace

TEST_CASE("every space finds no match and one and many") {
  for (const Outcome& outcome :
       check_exercise("memsearch", {"-m", "67", "-t", "45", "--matches", "none,one,many,all"},
                      all_backends())) {
    CHECK(outcome.cases.size() == 16);
    for (const CaseResult& result : outcome.cases) {
      const std::string matches = result.problem.text("matches");
      const double found = result.metrics.number("found");
      if (matches == "none") CHECK(found == 0);
      if (matches == "one") CHECK(found == 1);
      if (matches == "many") CHECK((found > 1000 && found < 2000));
      if (matches == "all") CHECK(found == 67 * 45);
    }
  }
}

TEST_CASE("every space is right at the limits and at random shapes") {
  Arguments arguments{"-m", "1:33:32", "-m", "32", "-m", "512", "-t", "32:33:1", "-t", "1024"};
  Random random(7);
  for (int round = 0; round < 2; ++round) {
    arguments.insert(arguments.end(), {"-m", std::to_string(1 + random.below(100)), "-t",
                                       std::to_string(32 + random.below(993))});
  }
  check_exercise("memsearch", arguments, all_backends());
}

TEST_CASE("standard output ends with the grader's line and the case gets its row") {
  const Desk desk;
  const Outcome outcome =
      desk.run({"-m", "4", "-p", "RUsi7", "-t", "128", "-k", "global", "--json", "results.json"});
  CHECK(outcome.out.ends_with("\npartId: RUsi7 elements: 4 threads: 128 kernel: global\n"));
  CHECK(desk.rows() == Arguments{"RUsi7,global,128,4"});
  CHECK(outcome.err == Containing("output.csv are emulated"));

  const double seconds = read_results_file(desk / "results.json").cases.at(0).seconds.median;
  CHECK(std::stod(desk.text().substr(19)) / seconds == doctest::Approx(1).epsilon(0.01));
}

TEST_CASE("the defaults are 256 elements and 64 threads and all four kernels") {
  const Desk desk;
  CHECK(
      desk.run({}).out.ends_with("partId: test elements: 256 threads: 64 kernel: global\n"
                                 "partId: test elements: 256 threads: 64 kernel: constant\n"
                                 "partId: test elements: 256 threads: 64 kernel: shared\n"
                                 "partId: test elements: 256 threads: 64 kernel: register\n"));
  CHECK(desk.rows().size() == 4);
}

TEST_CASE("too many values keep the threads and cut the elements") {
  const Desk desk;
  const Outcome outcome = desk.run({"--elements", "2^62", "--threads", "100", "--kernel", "shared",
                                    "--part-id", "p", "--output", "other.csv"});
  CHECK(outcome.err == Containing("using 163 elements"));
  CHECK(outcome.out.ends_with("partId: p elements: 163 threads: 100 kernel: shared\n"));
  CHECK(desk.rows("other.csv") == Arguments{"p,shared,100,163"});
  CHECK(!desk.has_rows());
}

TEST_CASE("bad options are refused before any row is written") {
  const Desk desk;
  const std::vector<Arguments> faults{
      {"-t", "31"},   {"-t", "1025"},    {"-m", "0"},       {"-k", "local"},
      {"-p", "a\nb"}, {"--output", "-"}, {"--output", "."}, {"--output", "no/such/folder.csv"}};
  for (const Arguments& fault : faults) {
    CAPTURE(fault[1]);
    const Outcome outcome = desk.run(fault);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
  }
  CHECK(!desk.has_rows());
}

TEST_CASE("a table of results may not replace the earlier rows") {
  const Desk desk;
  desk.write("output.csv", "old,global,64,256,0.5\n");
  CHECK(desk.run({"--csv", "output.csv"}).status == 2);
  CHECK(desk.text() == "old,global,64,256,0.5\n");
}

TEST_CASE("earlier rows survive a missing line end and runs that append at once") {
  const Desk desk;
  desk.write("output.csv", "old,global,64,256,0.5");
  {
    std::vector<std::jthread> runs;
    for (const char* id : {"a", "b", "c", "d", "e", "f"}) {
      runs.emplace_back([&desk, id] { desk.run({"-p", id, "-m", "1:5:1"}); });
    }
  }
  const std::vector<std::string> rows = desk.rows();
  CHECK(desk.text().starts_with("old,global,64,256,0.5\n"));
  CHECK(rows.size() == 1 + 6 * 5 * 4);
  CHECK(std::set(rows.begin(), rows.end()).size() == rows.size());
  for (const std::string& row : rows) CHECK(std::ranges::count(row, ',') == 3);
}

TEST_CASE("a file that a spreadsheet saved keeps its form") {
  const Desk desk;
  desk.write("output.csv", "old,global,64,256,0.5\r\n");
  desk.run({"-k", "global"});
  CHECK(desk.rows().size() == 2);
  CHECK(desk.text().ends_with("\r\n"));

  const std::string wide("\xFF\xFEx\0\n\0", 6);
  desk.write("output.csv", wide);
  CHECK(desk.run({}).err == Containing("UTF-16"));
  CHECK(desk.text() == wide);
}

TEST_CASE("a part id stays one text cell") {
  const Desk desk;
  desk.run({"-k", "global", "-p", "a,\"b\""});
  const Outcome formula = desk.run({"-k", "global", "-p", "=1+1"});
  CHECK(formula.out == Containing("partId: =1+1 elements"));
  CHECK(desk.rows().at(0) == "\"a,\"\"b\"\"\",global,64,256");
  CHECK(desk.rows().at(1) == Containing("'=1+1"));
}

TEST_CASE("the grader's line gives way where standard output holds the results") {
  const Outcome outcome = Desk().run({"-k", "global", "--json", "-"});
  CHECK(parse_results(outcome.out, "standard output").cases.size() == 1);
  CHECK(outcome.err == Containing("partId: test elements: 256 threads: 64 kernel: global\n"));
}

TEST_CASE("--check raises no alarm on memsearch and writes no row") {
  const Desk desk;
  const Outcome outcome = run_exercise("memsearch", "cpu", {"--check"}, {desk.path(), {}});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
  for (const CaseResult& result : outcome.cases) CHECK(result.findings.empty());
  CHECK(!desk.has_rows());
}

TEST_CASE("stopping early or not wrapping or dropping a value is wrong and gets no row") {
  const Desk desk;
  const std::string kernels = desk.write(
      "kernels.cu", kernels_with({{"target) found[i] = 1;", "target) { found[i] = 1; break; }"},
                                  {"std::uint16_t copy", "unsigned copy"},
                                  {"k < shared_search.span", "k + 1 < shared_search.span"},
                                  {"++chunk[k];", ""}}));
  const Outcome outcome = run_exercise("memsearch", "cpu", {"--with", kernels}, {desk.path(), {}});
  CHECK(outcome.cases.size() == 4);
  for (const CaseResult& result : outcome.cases) CHECK(result.status == Status::wrong);
  CHECK(outcome.of("constant").message == Containing("wraps"));
  CHECK(!desk.has_rows());
}

TEST_CASE("a learner's file from the starter of release 0.1 still builds and passes") {
  const std::string file = source_folder() + "/plugins/memsearch/tests/starter_0_1/kernels.cu";
  for (const Outcome& outcome : check_exercise("memsearch", {"--with", file})) {
    CHECK(outcome.run.learner_files.size() == 1);
    CHECK(std::ranges::count(outcome.cases, Status::ok, &CaseResult::status) == 4);
  }
}

TEST_CASE("a sweep of the threads has one chart, whether or not the elements are cut to fit") {
  if (!has_sim()) return skip("only times that mean something are charted, so it needs nvcc");
  for (const char* elements : {"4", "512"}) {
    const Outcome outcome =
        run_exercise("memsearch", "sim", {"-m", elements, "-t", "32:128:x2", "--samples", "1"});
    std::vector<std::size_t> points;
    for (const Section::Block& block : outcome.document.sections.at(0).blocks) {
      const Chart* const chart = std::get_if<Chart>(&block);
      if (chart != nullptr && chart->x.label == "threads") {
        points.push_back(chart->series.at(3).points.size());
      }
    }
    CHECK(points == std::vector<std::size_t>{3});
  }
}

TEST_CASE("on a GPU register has no local memory and a version that has is wrong") {
  if (std::ranges::count(backends(), "cuda") == 0) return skip("needs a GPU");
  const Outcome own = run_exercise("memsearch", "cuda", {"-k", "register", "-t", "1024"});
  CHECK(own.of("register").metrics.number("local_bytes") == 0);

  const Desk desk;
  const std::pair<std::string, std::string> rolled{"#pragma unroll\n", "#pragma unroll 1\n"};
  const std::string kernels = desk.write("kernels.cu", kernels_with({rolled, rolled}));
  const Outcome spilled = run_exercise("memsearch", "cuda", {"-k", "register", "--with", kernels});
  CHECK(spilled.of("register").message == Containing("local memory"));
}

TEST_CASE("the report ranks the spaces, and names no bank conflict that was not counted") {
  const Desk desk;
  desk.run({"--json", "results.json"});
  Results results = read_results_file(desk / "results.json");
  results.run.device.emulated = false;
  results.run.device.clock_hz = 1e9;
  for (CaseResult& result : results.cases) {
    const double seconds = result.variant == "shared" ? 25.6e-6 : 76.8e-6;
    result.emulated = false;
    result.seconds = {seconds, seconds, seconds, {seconds}};
  }
  const std::string path = desk.write("gpu.json", to_json_text(results));
  REQUIRE(run_gpuhost({"report", path, "--plugin", "memsearch", "--report", desk / "report.md"})
              .status == 0);
  const std::string report = desk.text("report.md");
  CHECK(report == Containing("shared: the fastest, at 100 cycles"));
  CHECK(report == Containing("constant: 3.00x the time of shared, at 300 cycles"));
  CHECK(report != Containing("bank"));
}

TEST_CASE("the report takes the bank conflicts from the counts") {
  if (!has_sim()) return skip("it needs nvcc");
  const Desk desk;
  const auto report = [&](const char* elements) {
    run_exercise("memsearch", "sim", {"-m", elements, "--report", desk / "report.md"});
    return desk.text("report.md");
  };
  CHECK(report("256") == Containing("It has bank conflicts in shared memory"));
  CHECK(report("254") == Containing("without conflict"));
}
