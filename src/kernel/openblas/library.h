/* OpenBLAS, opened privately and only when it is needed. Linking it would start its thread pool in
 * every program, mix its symbols with those of a program's own BLAS, and let our call to dpotrf_
 * come back to libtchol_lapack. */
#pragma once

#include "base/common.h"

/* True if OpenBLAS is there, with LAPACK and 32-bit integers. Call it before the others. */
bool openblas_load(void);

/* OpenBLAS's own definition of a name. */
void *openblas_symbol(const char *name);

/* Between these two, OpenBLAS runs on the calling thread alone and is safe to call from it. */
int openblas_enter(void);
void openblas_leave(int entered);
