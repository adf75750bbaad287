#include "plugin_api/src/facts.hpp"

#include <gpuhost/exercise.hpp>
#include <gpuhost/occupancy.hpp>
#include <gpuhost/testing.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>

using namespace gpuhost;

TEST_CASE("Random gives SplitMix64's published sequence") {
  Random random(1234567);
  CHECK(random.next() == 6457827717110365317ULL);
  CHECK(random.next() == 3203168211198807973ULL);
  CHECK(random.next() == 9817491932198370423ULL);
}

TEST_CASE("an input's generator depends on the seed and the name alone") {
  Problem problem;
  problem.seed = 7;
  const std::uint64_t first = problem.random("x").next();
  CHECK(problem.random("y").next() != first);
  problem.set("n", 5);
  CHECK(problem.random("x").next() == first);
  problem.seed = 8;
  CHECK(problem.random("x").next() != first);
}

TEST_CASE("random values reach both ends of their range and stay within it") {
  Random random(3);
  const auto [least, most] = std::ranges::minmax(random.integers<int>(1000, -3, 4));
  CHECK(least == -3);
  CHECK(most == 4);
  const auto [low, high] = std::ranges::minmax(random.floats(1000, -2, 6));
  CHECK((low >= -2 && low < -1.9));
  CHECK((high <= 6 && high > 5.9));
  const auto [lowest, highest] = std::ranges::minmax(random.doubles(1000, -2, 6));
  CHECK((lowest >= -2 && lowest < -1.9));
  CHECK((highest <= 6 && highest > 5.9));
  const auto widest =
      std::ranges::minmax(random.integers<std::int64_t>(1000, INT64_MIN, INT64_MAX));
  CHECK((widest.min < INT64_MIN / 2 && widest.max > INT64_MAX / 2));
}

TEST_CASE("blocks_for rounds up and refuses a grid that CUDA cannot launch") {
  Launch launch;
  launch.cuda_block = 96;
  CHECK(launch.blocks_for(96) == 1);
  CHECK(launch.blocks_for(97) == 2);
  CHECK(launch.blocks_for(96ULL * 0x7FFFFFFF) == 0x7FFFFFFF);
  CHECK_THROWS(launch.blocks_for(96ULL * 0x7FFFFFFF + 1));
  CHECK(launch.blocks_for(33, 16) == 3);
  CHECK_THROWS(launch.blocks_for(33, 0));
}

TEST_CASE("parameters compare by value in any order and name what is missing") {
  const Parameters parameters{{"n", 2}, {"mode", "fast"}};
  CHECK(parameters == Parameters{{"mode", "fast"}, {"n", 2.0}});
  CHECK_FALSE(parameters == Parameters{{"mode", "fast"}, {"n", "2"}});
  CHECK(parameters.to_string() == "n=2 mode=fast");
  CHECK_THROWS(parameters.flag("m"));
  CHECK_THROWS_WITH(parameters.size("m"), doctest::Contains("only 'n' and 'mode'"));
}

TEST_CASE("a description refuses a name that is taken or cannot be typed") {
  PluginFacts facts;
  Description description(facts);
  description.size("n", 1, "");
  CHECK_THROWS_WITH(description.flag("n", ""), doctest::Contains("'n' is declared twice"));
  CHECK_THROWS_WITH(description.size("cuda-block", 1, ""), doctest::Contains("d.cuda_block("));
  CHECK_THROWS_AS(description.size("--m", 1, ""), MachineError);
  CHECK_THROWS_AS(description.variant("a,b", ""), MachineError);
}

TEST_CASE("figures keep three digits across the borders of their units") {
  CHECK(format_count(33554432) == "33,554,432");
  CHECK(format_seconds(6.7e-6) == "6.70 us");
  CHECK(format_seconds(999.7e-6) == "1.00 ms");
  CHECK(format_figure(9.997) == "10.0");
  CHECK(format_figure(-1234.4) == "-1,234");
  CHECK(format_bytes(12582912) == "12.0 MiB");
  CHECK(format_rate(1.877e12) == "1,877 GB/s");
}

TEST_CASE("a CSV cell stays one cell of text") {
  CHECK(csv_text("plain") == "plain");
  CHECK(csv_text("a,\"b\"") == R"("a,""b""")");
  CHECK(csv_text("=1+1") == "'=1+1");
  CHECK(csv_text(" @x") == "\"' @x\"");
}

TEST_CASE("occupancy names the resource that runs out first") {
  // The limits of compute capability 9.0.
  const DeviceInfo device{.compute_capability = 90,
                          .max_threads_per_multiprocessor = 2048,
                          .max_blocks_per_multiprocessor = 32,
                          .registers_per_multiprocessor = 65536,
                          .shared_bytes_per_multiprocessor = 228 << 10,
                          .reserved_shared_bytes_per_block = 1024};
  const auto of = [&](unsigned threads, int registers, std::size_t shared) {
    const Occupancy found = occupancy(
        device, {.block = {threads, 1, 1}, .registers = registers, .shared_bytes = shared});
    return std::to_string(found.blocks) + " " + found.limited_by;
  };
  CHECK(of(256, 32, 0) == "8 threads");
  CHECK(of(32, 16, 0) == "32 blocks");
  CHECK(of(256, 33, 0) == "6 registers");
  CHECK(of(128, 16, 48 << 10) == "4 shared memory");
  CHECK(occupancy({}, {}).blocks == 0);
}
