// An exercise to tune. `tiled` has macros, and `bowl` has a metric with a known least value.
#include <gpuhost/exercise.hpp>

#include <unistd.h>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <string>
#include <vector>

#include "kernel.hpp"

namespace {

// Notes the run in the file that TILES_LOG names, and returns how often it was there before.
int times_before(const std::string& run) {
  const char* const path = std::getenv("TILES_LOG");
  if (path == nullptr) return 0;
  int count = 0;
  std::ifstream before(path);
  for (std::string line; std::getline(before, line);) count += static_cast<int>(line == run);
  std::ofstream(path, std::ios::app) << run << "\n";
  return count;
}

class Tiles final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.size("n", 4096, "elements");
    d.define("TILE", 32, {32, 64, 96, 512}, "threads in a block").at_least(1);
    d.define("WORD", "int", {"int"}, "a type");
    for (const char* name : {"a", "b", "c"}) d.integer(name, 1, "a side of the bowl").for_launch();
    d.choice("trick", {"none", "lucky", "flaky", "clamp"}, "how the bowl misleads");
    d.variant("tiled", "").takes({"TILE", "WORD"});
    d.variant("bowl", "").takes({"a", "b", "c"});
  }

  void adjust(gpuhost::Case& c) override {
    gpuhost::Parameters& p = c.parameters();
    if (p.has("TILE") && p.integer("TILE") == 96) c.skip("96 is ruled out");
    if (p.has("a") && (p.integer("a") + p.integer("b")) % 2 == 1) c.skip("a + b is odd");
    if (p.has("c") && p.text("trick") == "clamp") p.set("c", 1);
  }

  void setup(const gpuhost::Problem& problem) override { n_ = static_cast<int>(problem.size("n")); }
  void allocate(gpuhost::Device& device) override { y_ = device.zeroed<int>("y", n_ + 2); }
  void launch(const gpuhost::Launch& /*launch*/) override { fill(y_.data(), n_); }

  void verify(gpuhost::Verdict& verdict) override {
    const std::vector<int> y = y_.read();
    std::vector<int> expected = y;
    std::iota(expected.begin(), expected.begin() + n_, 0);
    verdict.metric("tile", y[n_]);
    verdict.metric("word_bytes", y[n_ + 1]);
    verdict.expect_equal(y_, expected);
    if (verdict.launch().variant == "bowl") judge_bowl(verdict);
  }

  void conclude(gpuhost::Conclusion& conclusion) override {
    times_before("concluded " + conclusion.result().parameters().to_string());
    const char* const last = std::getenv("TILES_INTERRUPT_AFTER");
    if (last == nullptr || times_before("case") != std::stoi(last)) return;
    kill(getppid(), SIGINT);
    pause();
  }

 private:
  // The bottom is at a=300, b=700, c=n/8. The tricks concern a=3, and begin once it has concluded.
  void judge_bowl(gpuhost::Verdict& verdict) const {
    const gpuhost::Launch& l = verdict.launch();
    const double a = l.number("a") - 300;
    const double b = l.number("b") - 700;
    const double c = l.number("c") - n_ / 8.0;
    double height = 100 * a * a + 10 * b * b + c * c;
    if (l.integer("a") == 3 && (l.text("trick") == "lucky" || l.text("trick") == "flaky")) {
      if (!has_concluded()) height = 0;
      verdict.expect(height == 0 || l.text("trick") == "lucky", "it was right only once");
    }
    verdict.metric("height", height);
    verdict.metric("depth", -height);
  }

  static bool has_concluded() {
    std::ifstream log(std::getenv("TILES_LOG"));
    for (std::string line; std::getline(log, line);) {
      if (line.find(" a=3 ") != std::string::npos) return true;
    }
    return false;
  }

  int n_ = 0;
  gpuhost::Buffer<int> y_;
};

}  // namespace

GPUHOST_PLUGIN("tiles", Tiles)
