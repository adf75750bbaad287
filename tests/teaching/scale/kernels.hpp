#pragma once

constexpr int factor = 3;

// out[i] = factor * in[i] + OFFSET
void launch_scale(const int* in, int* out, int n, unsigned blocks, unsigned threads);
