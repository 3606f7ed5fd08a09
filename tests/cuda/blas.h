/* What the parts of the stand-in's libcublas share. */
#pragma once

#include "card.h"

#include <cublas_v2.h>

struct cublasContext {
    const context *owner;
    stream *stream;
};

/* Every operation starts here. */
cublasStatus_t begin_operation(cublasHandle_t handle);
