#pragma once

// Sets y[i] = i for each i below n, and y[n] and y[n + 1] to what it was compiled with.
void fill(int* y, int n);
