#include <gpuhost/testing.hpp>

using gpuhost::testing::check_exercise;

TEST_CASE("@NAME@ is right at lengths that fill no block") {
  check_exercise("@NAME@", {"--n", "1", "--n", "1000", "--cuda-block", "32,256"});
}

TEST_CASE("@NAME@ has no race and no bad access") { check_exercise("@NAME@", {"--check"}); }
