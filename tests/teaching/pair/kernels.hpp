#pragma once

// Both set out[i] = 2 * in[i]. The second takes each value through shared memory.
void launch_plain(const int* in, int* out, int n);
void launch_staged(const int* in, int* out, int n);

// The exercise defines this, for the learner to call.
unsigned blocks_of_64(int n);
