/* The functions on arrays. Their keywords, defaults and docstrings are in tchol/__init__.py. */
#include "python/module.h"

#include "python/run.h"

typedef struct {
    operation what;
    PyObject *a, *b;
    const char *name; /* of a */
    bool as_scipy;
    int upper, lower, unit_diagonal, overwrite_a, overwrite_b, check_finite;
    char trans;
} request;

/* SciPy's functions ask whether the triangle is the lower, and the others whether it is the upper. */
static job job_for(const request *r) {
    return (job){.what = r->what,
                 .uplo = (r->as_scipy ? r->lower : !r->upper) ? 'L' : 'U',
                 .trans = r->trans,
                 .diag = r->unit_diagonal ? 'U' : 'N',
                 .check_finite = r->check_finite,
                 .keep_other_triangle = r->what != FACTOR || r->overwrite_a};
}

/* NumPy's functions give the result the class of an argument, as that argument's __array_wrap__ sees fit. */
static PyObject *result_for(const request *r, PyObject *argument, const operand *result) {
    if (r->as_scipy || PyArray_CheckExact(argument) || !PyObject_HasAttrString(argument, "__array_wrap__"))
        return Py_NewRef((PyObject *)result->array);
    return PyObject_CallMethod(argument, "__array_wrap__", "O", result->array);
}

/* The layout to factor in. A wide band is faster in Fortran order, and is copied anyway unless it is overwritten. */
static int layout_for(const request *r, const operand *a) {
    enum { NARROW_ROWS = 9 };
    if (r->what == FACTOR_BAND && r->overwrite_a) return a->s.layout;
    return is_banded(r->what) && a->s.rows > NARROW_ROWS ? TCHOL_COL_MAJOR : a->s.layout;
}

/* Makes a fit, and finds room for its factor. That is a itself where it may be, and a band is always factored so. */
static bool prepare_to_factor(const request *r, operand *a, operand *l, precision p) {
    if (!operand_read(a, p, layout_for(r, a))) return false;
    const bool in_place = a->is_private || (r->overwrite_a && operand_is_writable(a));
    if (!in_place && !is_banded(r->what)) return operand_create(l, a, &a->s, p, a->s.layout);
    if (!in_place && !operand_copy(a, &a->s, p, a->s.layout)) return false;
    *l = *a;
    Py_INCREF((PyObject *)l->array);
    return true;
}

static PyObject *on_matrix(const request *r) {
    OPERAND a = {0}, l = {0};
    if (!operand_open(&a, r->a, r->name, is_banded(r->what) ? BAND : SQUARE)) return NULL;
    const precision p = operand_precision(&a, r->as_scipy);
    if (!prepare_to_factor(r, &a, &l, p)) return NULL;
    job j = job_for(r);
    j.a = a.s;
    j.l = l.s;
    return is_empty(&l.s) || run(&j, p, r->name) ? result_for(r, r->a, &l) : NULL;
}

/* The leading axes of the two together, whose sizes go in `shape`. */
static bool broadcast(const operand *a, const operand *b, stack *both, ptrdiff_t *shape) {
    *both = (stack){.axes = (int)max(a->s.axes, b->s.axes), .shape = shape};
    for (int back = 1; back <= both->axes; back++) {
        const ptrdiff_t of_a = back <= a->s.axes ? a->s.shape[a->s.axes - back] : 1;
        const ptrdiff_t of_b = back <= b->s.axes ? b->s.shape[b->s.axes - back] : 1;
        if (of_a != of_b && of_a != 1 && of_b != 1) return operands_disagree(a, b, "the stacks do not broadcast");
        shape[both->axes - back] = of_a == 1 ? of_b : of_a;
    }
    return true;
}

/* Turns b into the solution's array: b itself where it may be, and else a copy. */
static bool prepare_solution(const request *r, const operand *a, operand *b, const stack *both, precision p) {
    const bool has_own_layout = !is_complex(p) && !is_banded(r->what) && b->s.cols > 1;
    const int layout = has_own_layout ? b->s.layout : a->s.layout;
    const bool in_place = r->overwrite_b && b->s.axes == both->axes &&
                          PyArray_CompareLists(b->s.shape, both->shape, both->axes) && operand_fits(b, p, layout) &&
                          operand_is_writable(b) && !operands_overlap(a, b);
    return in_place || operand_copy(b, both, p, layout);
}

static PyObject *on_system(const request *r) {
    OPERAND a = {0}, l = {0}, x = {0};
    if (!operand_open(&a, r->a, r->name, is_banded(r->what) ? BAND : SQUARE)) return NULL;
    if (!operand_open(&x, r->b, "b", COLUMNS)) return NULL;
    if (x.s.rows != a.s.cols) return operands_disagree(&a, &x, "b needs a row for each column of the matrix"), NULL;
    stack both;
    ptrdiff_t shape[NPY_MAXDIMS];
    if (!broadcast(&a, &x, &both, shape)) return NULL;
    const precision p = operand_precision(&a, r->as_scipy) | operand_precision(&x, r->as_scipy);
    const bool factors = r->what == SOLVE || r->what == SOLVE_BAND;
    if (!(factors ? prepare_to_factor(r, &a, &l, p) : operand_read(&a, p, a.s.layout))) return NULL;
    if (!prepare_solution(r, &a, &x, &both, p)) return NULL;
    if (is_empty(&x.s)) return result_for(r, r->b, &x);
    if (a.s.rows == 0) return operands_disagree(&a, &x, "the band has no diagonal"), NULL;
    job j = job_for(r);
    j.a = a.s;
    j.l = l.s;
    j.x = x.s;
    return run(&j, p, r->name) ? result_for(r, r->b, &x) : NULL;
}

static PyObject *measure(PyObject *factor, operation what, double norm) {
    OPERAND l = {0};
    if (!operand_open(&l, factor, "L", SQUARE)) return NULL;
    const precision p = operand_precision(&l, false);
    if (!operand_read(&l, p, l.s.layout)) return NULL;
    if (l.s.axes > 0) return PyErr_Format(linalg_error, "L must be one matrix");
    job j = {.what = what, .a = l.s, .uplo = 'L', .norm = norm};
    return run(&j, p, "L") ? PyFloat_FromDouble(j.value) : NULL;
}

/* For a stack, SciPy's cho_factor gives `lower` as an array. */
static int read_lower(PyObject *object, int *lower) {
    if (!PyArray_Check(object)) return (*lower = PyObject_IsTrue(object)) >= 0;
    const npy_intp set = PyArray_CountNonzero((PyArrayObject *)object);
    *lower = set > 0;
    if (set <= 0 || set == PyArray_SIZE((PyArrayObject *)object)) return set >= 0;
    return FAIL(PyExc_ValueError, "lower must be the same for every matrix of a stack");
}

static int read_trans(PyObject *object, char *trans) {
    static const char *const names[] = {"N", "T", "C"};
    for (int i = 0; i < 3; i++) {
        REFERENCE *spelling = PyUnicode_Check(object) ? PyUnicode_FromString(names[i]) : PyLong_FromLong(i);
        const int equal = spelling ? PyObject_RichCompareBool(object, spelling, Py_EQ) : -1;
        *trans = names[i][0];
        if (equal) return equal > 0;
    }
    return FAIL(PyExc_ValueError, "trans must be 0, 1, 2, 'N', 'T' or 'C', not %R", object);
}

static PyObject *cholesky(UNUSED PyObject *module, PyObject *args) {
    request r = {FACTOR, .name = "a"};
    return PyArg_ParseTuple(args, "Op", &r.a, &r.upper) ? on_matrix(&r) : NULL;
}

static PyObject *inv(UNUSED PyObject *module, PyObject *a) { return on_matrix(&(request){INVERT, a, .name = "a"}); }

static PyObject *factor_inv(UNUSED PyObject *module, PyObject *l) {
    return on_matrix(&(request){INVERT_FACTORED, l, .name = "L"});
}

static PyObject *on_two_arrays(PyObject *args, operation what, const char *name) {
    request r = {what, .name = name};
    return PyArg_ParseTuple(args, "OO", &r.a, &r.b) ? on_system(&r) : NULL;
}

static PyObject *solve(UNUSED PyObject *module, PyObject *args) { return on_two_arrays(args, SOLVE, "a"); }
static PyObject *factor_solve(UNUSED PyObject *module, PyObject *args) {
    return on_two_arrays(args, SOLVE_FACTORED, "L");
}
static PyObject *whiten(UNUSED PyObject *module, PyObject *args) { return on_two_arrays(args, WHITEN, "L"); }
static PyObject *correlate(UNUSED PyObject *module, PyObject *args) { return on_two_arrays(args, CORRELATE, "L"); }
static PyObject *logdet(UNUSED PyObject *module, PyObject *l) { return measure(l, LOGDET, 0); }

static PyObject *rcond(UNUSED PyObject *module, PyObject *args) {
    PyObject *l;
    double norm;
    return PyArg_ParseTuple(args, "Od", &l, &norm) ? measure(l, RCOND, norm) : NULL;
}

/* SciPy's also takes a number as a matrix of order 1. */
static PyObject *cho_factor(UNUSED PyObject *module, PyObject *args) {
    request r = {FACTOR, .name = "a", .as_scipy = true};
    if (!PyArg_ParseTuple(args, "Oppp", &r.a, &r.lower, &r.overwrite_a, &r.check_finite)) return NULL;
    REFERENCE *array = PyArray_FROM_O(r.a);
    if (!array) return NULL;
    const bool is_number = PyArray_NDIM((PyArrayObject *)array) < 2 && PyArray_SIZE((PyArrayObject *)array) == 1;
    REFERENCE *matrix = is_number ? PyObject_CallMethod(array, "reshape", "ii", 1, 1) : Py_NewRef(array);
    return (r.a = matrix) ? on_matrix(&r) : NULL;
}

static PyObject *cholesky_banded(UNUSED PyObject *module, PyObject *args) {
    request r = {FACTOR_BAND, .name = "ab", .as_scipy = true};
    return PyArg_ParseTuple(args, "Oppp", &r.a, &r.overwrite_a, &r.lower, &r.check_finite) ? on_matrix(&r) : NULL;
}

static PyObject *on_scipy_factor(PyObject *args, operation what, const char *name) {
    request r = {what, .name = name, .as_scipy = true};
    if (!PyArg_ParseTuple(args, "OO&Opp", &r.a, read_lower, &r.lower, &r.b, &r.overwrite_b, &r.check_finite))
        return NULL;
    return on_system(&r);
}

static PyObject *cho_solve(UNUSED PyObject *module, PyObject *args) {
    return on_scipy_factor(args, SOLVE_FACTORED, "c");
}

static PyObject *cho_solve_banded(UNUSED PyObject *module, PyObject *args) {
    return on_scipy_factor(args, SOLVE_FACTORED_BAND, "cb");
}

static PyObject *solveh_banded(UNUSED PyObject *module, PyObject *args) {
    request r = {SOLVE_BAND, .name = "ab", .as_scipy = true};
    if (!PyArg_ParseTuple(args, "OOpppp", &r.a, &r.b, &r.overwrite_a, &r.overwrite_b, &r.lower, &r.check_finite))
        return NULL;
    return on_system(&r);
}

static PyObject *solve_triangular(UNUSED PyObject *module, PyObject *args) {
    request r = {SOLVE_TRIANGULAR, .name = "a", .as_scipy = true};
    if (!PyArg_ParseTuple(args, "OOO&pppp", &r.a, &r.b, read_trans, &r.trans, &r.lower, &r.unit_diagonal,
                          &r.overwrite_b, &r.check_finite))
        return NULL;
    return on_system(&r);
}

PyMethodDef function_methods[] = {{"cholesky", cholesky, METH_VARARGS, NULL},
                                  {"solve", solve, METH_VARARGS, NULL},
                                  {"inv", inv, METH_O, NULL},
                                  {"cho_factor", cho_factor, METH_VARARGS, NULL},
                                  {"cho_solve", cho_solve, METH_VARARGS, NULL},
                                  {"solve_triangular", solve_triangular, METH_VARARGS, NULL},
                                  {"cholesky_banded", cholesky_banded, METH_VARARGS, NULL},
                                  {"cho_solve_banded", cho_solve_banded, METH_VARARGS, NULL},
                                  {"solveh_banded", solveh_banded, METH_VARARGS, NULL},
                                  {"factor_solve", factor_solve, METH_VARARGS, NULL},
                                  {"factor_inv", factor_inv, METH_O, NULL},
                                  {"whiten", whiten, METH_VARARGS, NULL},
                                  {"correlate", correlate, METH_VARARGS, NULL},
                                  {"logdet", logdet, METH_O, NULL},
                                  {"rcond", rcond, METH_VARARGS, NULL},
                                  {0}};
