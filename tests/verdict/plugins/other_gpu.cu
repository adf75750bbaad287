// Built for sm_75 alone, so no later GPU can run it.
__global__ void answer_on_other_gpu(int* answer) { *answer = 42; }

void launch_for_other_gpu(int* answer) { answer_on_other_gpu<<<1, 1>>>(answer); }
