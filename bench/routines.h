/* What the routines on whole matrices share with their relatives. Each follows the problem's storage. */
#pragma once

#include "problem.h"

double third_of_cube(sizes s);
double potrs_flops(sizes s);
double posv_flops(sizes s);
double potri_flops(sizes s);

bool prepare_potrf(instance *t);
bool prepare_potrs(instance *t);
bool prepare_posv(instance *t);
bool prepare_potri(instance *t);

double potrf_error(const instance *t, char *operands, int info);
double potrs_error(const instance *t, char *x, int info);
double posv_error(const instance *t, char *a, int info);
double potri_error(const instance *t, char *x, int info);

INLINE int ldb(const instance *t) { return t->p.row_major ? t->k : t->ld; }
INLINE char adjoint_letter(const instance *t) { return is_complex(t->p.precision) ? 'C' : 'T'; }
INLINE char trans_letter(const instance *t) { return t->p.transposed ? adjoint_letter(t) : 'N'; }
