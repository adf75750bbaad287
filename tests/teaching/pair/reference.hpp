#pragma once

void double_serially(const int* in, int* out, int n);
