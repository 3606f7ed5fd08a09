#include "python/module.h"

#include "python/run.h"
#include "python/threads.h"

/* True from some microseconds of work on, which is well before the library would use a second thread. */
static bool is_long(const job *j) {
    enum { LONG_WORK = 1 << 16, WORK_AN_ENTRY = 8, WORK_A_MATRIX = 256 };
    if (j->what == LOGDET) return false;
    const stack *matrix = j->a.data ? &j->a : &j->l;
    const int64_t passes = (j->l.data ? matrix->rows / 3 : 0) + j->x.cols + j->k + WORK_AN_ENTRY;
    const double each = (double)(matrix->rows + j->k) * (double)(matrix->cols + j->k) * (double)passes + WORK_A_MATRIX;
    return each * (double)max(matrix->count, j->x.count) >= LONG_WORK;
}

/* The index in a of the matrix that failed. */
static PyObject *failed_index(const job *j) {
    const stack *a = &j->a, *over = j->what == SOLVE_TRIANGULAR ? &j->x : a;
    npy_intp index[NPY_MAXDIMS];
    int64_t rest = j->failed;
    for (int axis = a->axes - 1; axis >= 0; axis--) {
        const int64_t size = over->shape[axis + over->axes - a->axes];
        index[axis] = a->shape[axis] == 1 ? 0 : rest % size;
        rest /= size;
    }
    return PyArray_IntTupleFromIntp(a->axes, index);
}

static PyObject *describe_pivot(const job *j, int pivot) {
    if (j->what == SOLVE_TRIANGULAR)
        return PyUnicode_FromFormat("singular matrix: resolution failed at diagonal %d", pivot - 1);
    if (j->what >= UPDATE)
        return PyUnicode_FromFormat("The new matrix is not positive definite at pivot %d; the factor is unchanged",
                                    pivot);
    return PyUnicode_FromFormat("Matrix is not positive definite at pivot %d, the leading minor of that order", pivot);
}

static void raise_bad_pivot(const job *j, int pivot) {
    REFERENCE *index = failed_index(j);
    REFERENCE *number = index ? PyLong_FromLong(pivot) : NULL;
    REFERENCE *what = number ? describe_pivot(j, pivot) : NULL;
    if (!what) return;
    REFERENCE *message =
        j->a.axes ? PyUnicode_FromFormat("%U, in matrix %R of the stack", what, index) : Py_NewRef(what);
    REFERENCE *error = message ? PyObject_CallFunctionObjArgs(linalg_error, message, NULL) : NULL;
    if (error && PyObject_SetAttrString(error, "pivot", number) == 0 &&
        PyObject_SetAttrString(error, "index", index) == 0)
        PyErr_SetObject(linalg_error, error);
}

bool run(job *j, precision p, const char *name) {
    static int (*const runners[])(job *) = {s_run_job, d_run_job, c_run_job, z_run_job};
    PyThreadState *state = is_long(j) ? PyEval_SaveThread() : NULL;
    const int entered = state ? threads_enter() : 0;
    const int result = runners[p](j);
    threads_leave(entered);
    if (state) PyEval_RestoreThread(state);

    if (result > 0)
        raise_bad_pivot(j, result);
    else if (result == A_NOT_FINITE || result == X_NOT_FINITE)
        PyErr_Format(PyExc_ValueError, "array must not contain infs or NaNs, but %s does",
                     result == A_NOT_FINITE ? name : "b");
    else if (result < 0)
        PyErr_Format(result == TCHOL_ERR_MEMORY ? PyExc_MemoryError : PyExc_RuntimeError, "tchol: %s",
                     tchol_strerror(result));
    return result == 0;
}
