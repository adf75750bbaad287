// `gpuhost report` and `gpuhost compare`.
#include "sample_results.hpp"

#include "host/modules/report/merge/merge.hpp"

#include <gpuhost/support/process.hpp>

#include <algorithm>
#include <filesystem>
#include <random>

using namespace gpuhost;
using namespace gpuhost::samples;
using testing::Containing;
using testing::Outcome;

namespace {

Results ladder(int cases) {
  std::vector<CaseResult> rungs;
  for (int i = 1; i <= cases; ++i) {
    rungs.push_back(timed("a", 1e-6 * i, {{"n", 1000}}, {{"cuda-block", 32 * i}}));
  }
  return sweep(rungs);
}

Outcome compared(std::vector<CaseResult> before, std::vector<CaseResult> after,
                 testing::Arguments options = {}) {
  const Workspace space;
  options.insert(options.begin(), {"compare", space.save("old.json", sweep(std::move(before))),
                                   space.save("new.json", sweep(std::move(after)))});
  return space.run(options);
}

}  // namespace

// The file is a real run on a GPU. Every later release must open it, so never write it anew.
TEST_CASE("a file of format 1 is read and shown with its stored findings") {
  const std::string path = testing::source_folder() + "/tests/reports/format-1.json";
  const Results results = read_results_file(path);
  const CaseResult& packed = results.cases.at(7);
  CHECK(packed.kind == VariantKind::tuned);
  CHECK(packed.bytes == 3 * (1 << 25) / 8);
  CHECK(packed.kernels.at(0).registers > 0);
  CHECK(results.cases.at(2).launch.to_string() == "cuda-block=32");
  CHECK(results.cases.at(2).kernels.size() == 11);
  CHECK(results.run.device.multiprocessors == 132);

  const Workspace space;
  const Outcome outcome = space.run({"report", path, "--report", "r.html"});
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK(line_with(outcome.out, "packed") ==
        Containing("packed - ok 6.69 us GPU +/-0.5% 1,881 39.1%"));
  CHECK(outcome.out == Containing("The best block size for stepwise is 256, at 410 us."));
  CHECK(space.read("r.html") == Containing("<figcaption>stepwise by block size"));
}

TEST_CASE("shards in any order merge into the sweep that they came from") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 40; ++trial) {
    Results whole = ladder(1 + static_cast<int>(random() % 30));
    const int shards = 2 + static_cast<int>(random() % 12);
    std::vector<ResultsFile> files;
    files.reserve(shards);
    for (int i = 0; i < shards; ++i) files.push_back({"f", shard_of(whole, i, shards)});
    std::ranges::shuffle(files, random);
    const Merged merged = merge_results(files);
    whole.document = {};
    CHECK(to_json_text(merged.results) == to_json_text(whole));
    CHECK(merged.warnings.empty());
  }
}

TEST_CASE("the plugin works out its findings for the merged sweep") {
  const Workspace space;
  for (const std::string shard : {"0", "1"}) {
    REQUIRE(
        space
            .run({"--plugin", "cla", "--backend", "cpu", "--bits", "999", "--variant", "stepwise",
                  "--cuda-block", "32,64", "--shard", shard + "/2", "--json", shard})
            .status == 0);
  }
  const Outcome outcome = space.run({"report", "1", "0", "--report", "-"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == Containing("stepwise 32"));
  CHECK(outcome.out == Containing("stepwise 64"));
  CHECK(occurrences(outcome.out, "shard") + occurrences(outcome.out, "partial") == 0);
}

TEST_CASE("missing and repeated shards are named and a late one can be added") {
  const Workspace space;
  const Results whole = ladder(8);
  for (int i = 0; i < 4; ++i) space.save(std::to_string(i), shard_of(whole, i, 4));
  space.save("again", shard_of(whole, 2, 4));

  const Outcome outcome =
      space.run({"report", "0", "2", "again", "--json", "half", "--report", "r.md"});
  CHECK(outcome.err == Containing("shards 1 and 3 of 4 are missing"));
  CHECK(outcome.err == Containing("shard 2/4 is repeated, in 2 and again"));
  CHECK(outcome.err == Containing("no plugin 'demo' here"));
  CHECK(space.read("r.md") == Containing("shards 1 and 3 of 4 are missing"));
  CHECK(space.read("r.md") == Containing("partial: they hold 4 of the sweep's 8 cases"));

  space.run({"report", "half", "1", "3", "--json", "all"});
  CHECK(space.read("all") == to_json_text(whole));
}

TEST_CASE("a repeated shard cannot hide a failure") {
  const Workspace space;
  Results whole = ladder(2);
  space.save("good", shard_of(whole, 0, 2));
  space.save("other", shard_of(whole, 1, 2));
  whole.cases[0] = failed("a", Status::wrong, "now and then", {{"cuda-block", 32}});
  space.save("bad", shard_of(whole, 0, 2));
  CHECK(space.run({"report", "good", "other"}).status == 0);
  CHECK(space.run({"report", "good", "bad", "other"}).status == 1);
  CHECK(space.run({"report", "bad", "good", "other"}).status == 1);
}

TEST_CASE("shards of different sweeps are refused and separate runs are joined") {
  const Workspace space;
  Results other = ladder(3);
  other.run.sweep = "beef";
  other.run.command.emplace_back("--more");
  const Outcome refused = space.run({"report", space.save("a", shard_of(ladder(2), 0, 2)),
                                     space.save("b", shard_of(other, 1, 2))});
  CHECK(refused.status == 2);
  CHECK(refused.err == Containing("'gpuhost --plugin demo' and 'gpuhost --plugin demo --more'"));

  const Outcome joined = space.run({"report", space.save("a", ladder(2)), space.save("b", other)});
  CHECK(joined.out == Containing("3 cases: 3 ok"));
  CHECK(joined.err == Containing("2 repeated cases"));
}

TEST_CASE("a merge of checked runs claims only the checks that all have had") {
  Results thorough = sweep({timed("a", 1e-6)});
  thorough.run.orders = {0, 1, 4, 5};
  thorough.run.checked_unoptimised = true;
  Results quick = sweep({timed("b", 1e-6)});
  quick.run.orders = {0};
  const RunInfo merged = merge_results({{"a", thorough}, {"b", quick}}).results.run;
  CHECK(merged.orders.size() == 1);
  CHECK_FALSE(merged.checked_unoptimised);
}

TEST_CASE("runs of different people's kernels are compared but never merged") {
  const Workspace space;
  const auto save = [&](const std::string& name, const std::string& file, const std::string& code) {
    Results results = ladder(2);
    if (!file.empty()) results.run.learner_files = {file};
    results.run.learner_code = code;
    space.save(name, results);
  };
  save("solution", "", "");
  save("old", "./k.cu", "");
  save("one", "./k.cu", "1");
  save("moved", "elsewhere/k.cu", "1");
  save("two", "./k.cu", "2");

  const Outcome refused = space.run({"report", "old", "solution"});
  CHECK(refused.status == 2);
  CHECK(refused.err == Containing("the first ran ./k.cu, and the second the exercise's own"));
  CHECK(space.run({"report", "solution", "one"}).status == 2);
  CHECK(space.run({"report", "old", "one", "two"}).err == Containing("another version of ./k.cu"));
  CHECK(space.run({"report", "one", "moved", "old"}).status == 0);

  const Outcome comparison = space.run({"compare", "solution", "one"});
  CHECK(comparison.status == 0);
  CHECK(comparison.err == Containing("the exercise's own kernels, then ./k.cu"));
}

TEST_CASE("two versions of a plugin are refused as shards and named as separate runs") {
  Results before = ladder(2);
  Results after = before;
  before.run.plugin_code = "1";
  after.run.plugin_code = "2";
  CHECK_THROWS_WITH(merge_results({{"a", shard_of(before, 0, 2)}, {"b", shard_of(after, 1, 2)}}),
                    doctest::Contains("a and b ran different versions of 'demo'"));
  const Merged merged = merge_results({{"a", before}, {"b", after}});
  CHECK(merged.warnings.at(0) == Containing("a and b ran different versions of 'demo'"));
  CHECK(merged.results.run.plugin_code.empty());
}

TEST_CASE("outputs that cannot work are refused before anything is written") {
  const Workspace space;
  const auto refusal = [&](testing::Arguments options) {
    options.insert(options.end(), {"--junit", "early.xml"});
    const Outcome outcome = space.report(ladder(1), options);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK(!std::filesystem::exists(space.folder / "early.xml"));
    return outcome.err;
  };
  CHECK(refusal({"--report", "absent/r.md"}) == Containing("absent/r.md"));
  CHECK(refusal({"--report", "r.docx"}) == Containing("use .pdf, .html or .md"));
  CHECK(refusal({"--json", "-", "--csv", "-"}) == Containing("both write to standard output"));
  CHECK(refusal({"--json", "x", "--csv", "./x"}) == Containing("both write to ./x"));
  CHECK(refusal({"--csv", "input.json"}) == Containing("would overwrite an input"));
  CHECK(refusal({"--report", "r.md", "--paper", "a3"}) == Containing("a3"));
  CHECK(refusal({"--report", "r.md", "--notes", "absent.txt"}) == Containing("absent.txt"));
}

TEST_CASE("a write that runs out of room keeps the older file and the other outputs") {
  const Workspace space;
  space.save("input.json", ladder(20));
  space.folder.write("r.json", "older");
  const Finished finished = run_program(
      {{"bash", "-c", "ulimit -f 4; exec \"$0\" report input.json --json r.json --report r.md",
        testing::executable()},
       space.folder.path()});
  CHECK(finished.status >= 2);
  CHECK(finished.err == Containing("r.json"));
  CHECK(space.read("r.json") == "older");
  CHECK(space.read("r.md") == Containing("20 cases"));
}

TEST_CASE("a full standard output is named as such and costs no file") {
  const Workspace space;
  space.save("input.json", ladder(200));
  space.folder.write("a.sass", "EXIT;");
  for (const std::string words : {"report input.json --csv new.csv", "sass a.sass", "sass --help",
                                  "--help", "compare input.json input.json --json new.json"}) {
    CAPTURE(words);
    const Finished finished =
        run_program({{"bash", "-c", "exec \"$0\" " + words + " >/dev/full", testing::executable()},
                     space.folder.path()});
    CHECK(finished.status == 3);
    CHECK(finished.err == Containing("standard output: No space left on device"));
  }
  CHECK(occurrences(space.read("new.csv"), "\n") == 201);
}

TEST_CASE("standard output holds only the file that takes it") {
  const Results results = sweep({timed("a", 1e-6), failed("b", Status::wrong, "differs")});
  const Outcome outcome = Workspace().report(results, {"--json", "-"});
  CHECK(outcome.status == 1);
  CHECK(outcome.out == to_json_text(results));
  CHECK(outcome.err == "demo/b: wrong: differs\n");
}

TEST_CASE("a regression is beyond both the noise and the threshold") {
  const CaseResult before = timed("a", 100e-6);
  const Outcome slower = compared({before}, {timed("a", 110e-6)});
  CHECK(slower.status == 1);
  CHECK(line_with(slower.out, "slower") == "a 100 us 110 us 1.10x slower");
  CHECK(compared({before}, {timed("a", 105e-6)}).status == 0);
  CHECK(compared({before}, {timed("a", 104e-6)}, {"--threshold", "3%"}).status == 1);
  CHECK(compared({before}, {timed("a", 110e-6)}, {"--threshold", "15"}).status == 0);
  CHECK(compared({before}, {timed("a", 50e-6)}).out == Containing("0.500x  faster"));

  CaseResult noisy = timed("a", 130e-6);
  noisy.seconds.low = 100e-6;
  CHECK(compared({before}, {noisy}).status == 0);
  CHECK(compared({before}, {before}, {"--threshold", "0.1"}).err ==
        Containing("write 0.1% or 10%"));
  CHECK(compared({before}, {before}, {"--threshold", "-1"}).status == 2);
}

TEST_CASE("half a microsecond for each kernel on a GPU is noise") {
  const auto traced = [](double seconds, std::size_t kernels) {
    CaseResult result = timed("a", seconds);
    result.kernels.resize(kernels, {.name = "k", .seconds = 1e-6});
    return result;
  };
  CHECK(compared({traced(4e-6, 1)}, {traced(4.4e-6, 1)}).status == 0);
  CHECK(compared({traced(4e-6, 1)}, {traced(4.6e-6, 1)}).status == 1);
  CHECK(compared({traced(20e-6, 10)}, {traced(24e-6, 10)}).status == 0);
  CHECK(compared({traced(20e-6, 1)}, {traced(24e-6, 10)}).status == 1);
}

TEST_CASE("compare can leave out the variants on the host") {
  CaseResult serial = timed("serial", 2e-3);
  serial.on_host = true;
  const std::vector<CaseResult> before{timed("serial", 1e-3), timed("kernel", 1e-5)};
  const std::vector<CaseResult> after{serial, timed("kernel", 1e-5)};
  CHECK(compared(before, after).err == Containing("--variant can leave"));
  CHECK(compared(before, after, {"--variant", "kernel"}).status == 0);
  CHECK(compared(before, after, {"--variant", "kernel,serial"}).status == 1);
  CHECK(compared(before, after, {"--variant", "kernl"}).err ==
        Containing("they have serial and kernel"));
}

TEST_CASE("a case that is no longer verified is a regression") {
  for (const Status status : {Status::wrong, Status::fault, Status::timeout, Status::skipped}) {
    const CaseResult bad = failed("a", status, "the cause");
    const Outcome outcome = compared({timed("a", 1e-6)}, {bad}, {"--junit", "-"});
    CHECK(outcome.status == 1);
    CHECK(outcome.out == Containing("failures=\"1\""));
    CHECK(outcome.err == Containing("no longer verified"));
    CHECK(compared({bad}, {bad}).status == 0);
    CHECK(compared({bad}, {timed("a", 1e-6)}).out == Containing("mended"));
  }
}

TEST_CASE("a measured time is compared neither with an emulated one nor with none") {
  CaseResult emulated = timed("a", 1e-3);
  emulated.emulated = true;
  CaseResult untimed = timed("a", 1e-6);
  untimed.seconds = {};
  for (const CaseResult& other : {emulated, untimed}) {
    const Outcome outcome = compared({timed("a", 1e-6)}, {other});
    CHECK(outcome.status == 0);
    CHECK(outcome.out == Containing("incomparable"));
  }
}

TEST_CASE("compare matches parameters in any order and lists what is left") {
  CaseResult moved = timed("a", 1e-6, {{"k", 2.0}, {"n", 1}});
  moved.backend = "cpu";
  moved.device = "Some CPU";
  const std::vector<CaseResult> before{timed("gone", 1e-6), timed("a", 1e-6, {{"n", 1}, {"k", 2}})};
  const Outcome outcome = compared(before, {moved, timed("added", 1e-6)});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == Containing("only in the old results:\n  demo/gone n=1000"));
  CHECK(outcome.out == Containing("only in the new results:\n  demo/added n=1000"));
  CHECK(outcome.err == Containing("the back ends differ"));
  CHECK(outcome.err == Containing("the devices differ"));
  CHECK(compared(before, {moved}, {"--csv", "-"}).out ==
        Containing("demo,a,k=2 "
                   "n=1,ok,1e-06,false,ok,1e-06,false,1,same\ndemo,gone,n=1000,ok,1e-06,false,,,,,"
                   "unmatched\n"));

  std::string json = compared(before, {moved}, {"--json", "-"}).out;
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  CHECK(json == Containing(R"("seconds":1e-06},"change":"same","ratio":1.0})"));
  CHECK(json == Containing(R"("variant":"gone","parameters":{"n":1000},"old":{"status":"ok",)"));
  CHECK(json == Containing(R"("new":null,"change":"unmatched"})"));

  const Outcome disjoint = compared({timed("a", 1e-6)}, {timed("a", 1e-6, {{"n", 1001}})});
  CHECK(disjoint.status == 2);
  CHECK(disjoint.err == Containing("no case matches"));
}
