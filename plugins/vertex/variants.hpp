// The variants, for the exercise and the report alike.
#pragma once

#include <gpuhost/variant.hpp>

#include <string_view>

#include "vertex.hpp"

namespace vertex {

struct Teaching {
  const char* variant;
  const char* kernel;
  int depth;  // loads that a thread has in flight
  const char* help;
};

inline constexpr Teaching teaching_variants[] = {
    {"many-threads", "many_threads", 1, "the plain grid-stride loop: one load at a time"},
    {"few-threads-d2", "few_threads<2>", 2, "two loads, then their arithmetic"},
    {"few-threads-d4", "few_threads<4>", 4, "four loads, then their arithmetic"},
    {"few-threads-d8", "few_threads<8>", 8, "eight loads, then their arithmetic"}};

// Null for any other variant.
inline const Teaching* find_teaching(std::string_view variant) {
  for (const Teaching& teaching : teaching_variants) {
    if (variant == teaching.variant) return &teaching;
  }
  return nullptr;
}

void launch_tuned(const Job& job);
void launch_copy(const Job& job);
GPUHOST_NVCC_ONLY void launch_cub(const Job& job);
GPUHOST_NVCC_ONLY const char* why_no_cub();  // empty where it can run

inline constexpr int warp_threads = 32;

}  // namespace vertex
