/* The GPU that the tests have. TCHOL_TEST_GPU names it: `real` under `make test-cuda`, and `stand-in` under
 * `make test-cuda-stand-in`, which puts the libraries of cuda/ in the place of CUDA's. Otherwise there is none. */
#pragma once

#include "cuda/stand_in.h"

bool has_gpu(void);
bool is_real_gpu(void);

/* The stand-in's controls, from use_test_device on. With a real GPU they control nothing. */
extern stand_in_state *card;

/* Resets those, and makes this thread's calls use the GPU. */
void use_test_device(void);

/* A function of CUDA's runtime or driver. */
void *cuda_function(const char *name);
void pin(void *memory, size_t bytes);
void unpin(void *memory);
