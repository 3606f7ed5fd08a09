/* The leaf kernel's own source as C, for one precision. */
#include "base/scalar.h"
#include "block.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): CUDA's words */
#undef __global__
#undef __shared__
#undef __launch_bounds__
#define __global__
#define __launch_bounds__(threads)
#define __shared__ static
#define __syncthreads block_barrier
/* NOLINTEND(bugprone-reserved-identifier) */
#define threadIdx thread_index
#define sqrt square_root
#define REAL real
#define KERNEL TYPED(leaf_kernel)
#include "gpu/cuda/leaf_kernel.h"

static void run(const void *arguments) {
    const leaf_arguments *given = arguments;
    KERNEL(given->a, given->n, given->down, given->along);
}

const leaf_kernel TYPED(leaf) = {QUOTE(KERNEL), run, sizeof(scalar), ORDER, SIDE};
