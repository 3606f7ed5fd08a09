/* The state of a tchol.Cholesky: a factor that changes in place, unless somebody is looking at it.
 *
 * Each view of L holds a reference to the storage. So a change that finds other references moves to a copy, and
 * readers need the lock only while they take their view. */
#include "python/module.h"

#include "python/run.h"

typedef struct {
    PyObject head;
    PyThread_type_lock lock;
    PyArrayObject *storage; /* square, with L in its corner and zeros above the diagonal */
    int64_t n;
    int layout;
    precision p;
    double added;
    double norm; /* of A; NaN once it has changed */
} factor;

static void lock(const factor *f) {
    if (PyThread_acquire_lock(f->lock, NOWAIT_LOCK)) return;
    PyThreadState *state = PyEval_SaveThread();
    PyThread_acquire_lock(f->lock, WAIT_LOCK);
    PyEval_RestoreThread(state);
}

static PyObject *corner(PyArrayObject *storage, int64_t n, int flags) {
    PyObject *view = PyArray_New(&PyArray_Type, 2, (npy_intp[]){n, n}, PyArray_TYPE(storage), PyArray_STRIDES(storage),
                                 PyArray_DATA(storage), 0, flags, NULL);
    if (view && PyArray_SetBaseObject((PyArrayObject *)view, Py_NewRef((PyObject *)storage)) < 0) Py_CLEAR(view);
    return view;
}

/* Gives the factor storage of its own, with room for that order. Growth leaves some to spare. */
static bool make_room(factor *f, int64_t order) {
    if (Py_REFCNT((PyObject *)f->storage) == 1 && order <= PyArray_DIM(f->storage, 0)) return true;
    const npy_intp room = order > f->n ? order + order / 8 + 8 : order;
    REFERENCE *fresh = PyArray_ZEROS(2, ((npy_intp[]){room, room}), numpy_type(f->p), f->layout == TCHOL_COL_MAJOR);
    REFERENCE *to = fresh ? corner((PyArrayObject *)fresh, f->n, NPY_ARRAY_WRITEABLE) : NULL;
    REFERENCE *from = to ? corner(f->storage, f->n, 0) : NULL;
    if (!from || PyArray_CopyInto((PyArrayObject *)to, (PyArrayObject *)from) < 0) return false;
    Py_DECREF((PyObject *)f->storage);
    f->storage = (PyArrayObject *)Py_NewRef(fresh);
    return true;
}

static bool check_change(const factor *f, const job *j) {
    const Py_ssize_t n = f->n, first = j->first, k = j->k, rows = j->x.rows;
    if (j->what == DELETE)
        return (first >= 0 && k >= 0 && first <= n - k) ||
               FAIL(PyExc_ValueError, "cannot delete %zd rows from row %zd on, in a matrix of order %zd", k, first, n);
    if (first < 0 || first > n) return FAIL(PyExc_ValueError, "first must be from 0 to %zd, not %zd", n, first);
    return rows == n + k || FAIL(PyExc_ValueError, "x must have %zd rows, but has %zd", n + k, rows);
}

static bool change_locked(factor *f, job *j) {
    if (!check_change(f, j)) return false;
    const int64_t order = j->what == DELETE ? f->n - j->k : f->n + j->k;
    if (!make_room(f, max(order, f->n))) return false;
    j->l = (stack){PyArray_DATA(f->storage), f->layout, f->n, f->n, max(PyArray_DIM(f->storage, 0), 1), .count = 1};
    if (!run(j, f->p, "L")) return false;
    f->n = order;
    f->norm = NAN;
    return true;
}

static PyObject *change(factor *f, job *j) {
    lock(f);
    const bool changed = change_locked(f, j);
    PyThread_release_lock(f->lock);
    return changed ? Py_NewRef(Py_None) : NULL;
}

static PyObject *change_by(factor *f, operation what, int64_t first, PyObject *columns) {
    OPERAND x = {0};
    if (!operand_open(&x, columns, "x", COLUMNS)) return NULL;
    if (x.s.axes > 0) return PyErr_Format(PyExc_ValueError, "x must be a vector or a matrix, not a stack");
    if (is_complex(operand_precision(&x, false)) && !is_complex(f->p))
        return PyErr_Format(PyExc_TypeError, "x is complex, but the factor is real");
    if (!operand_read(&x, f->p, f->layout)) return NULL;
    return change(f, &(job){what, .x = x.s, .uplo = 'L', .first = first, .k = what == INSERT ? x.s.cols : 0});
}

static PyObject *update(PyObject *self, PyObject *x) { return change_by((factor *)self, UPDATE, 0, x); }
static PyObject *downdate(PyObject *self, PyObject *x) { return change_by((factor *)self, DOWNDATE, 0, x); }

static PyObject *insert_rows(PyObject *self, PyObject *args) {
    Py_ssize_t first;
    PyObject *x;
    return PyArg_ParseTuple(args, "nO", &first, &x) ? change_by((factor *)self, INSERT, first, x) : NULL;
}

static PyObject *delete_rows(PyObject *self, PyObject *args) {
    Py_ssize_t first, k;
    if (!PyArg_ParseTuple(args, "nn", &first, &k)) return NULL;
    return change((factor *)self, &(job){DELETE, .uplo = 'L', .first = first, .k = k});
}

/* (L, added, norm), all as of one moment. */
static PyObject *snapshot(PyObject *self, UNUSED PyObject *nothing) {
    const factor *f = (factor *)self;
    lock(f);
    PyObject *view = corner(f->storage, f->n, 0);
    const double norm = f->norm;
    PyThread_release_lock(f->lock);
    return Py_BuildValue("Ndd", view, f->added, norm);
}

static bool open_one_matrix(operand *o, PyObject *object, const char *name) {
    if (!operand_open(o, object, name, SQUARE)) return false;
    return o->s.axes == 0 || FAIL(linalg_error, "%s must be one matrix; cholesky() and solve() take stacks", name);
}

static PyObject *create(PyObject *type, const operand *l, precision p, double added, double norm) {
    factor *f = (factor *)PyType_GenericAlloc((PyTypeObject *)type, 0);
    if (!f) return NULL;
    *f = (factor){f->head, PyThread_allocate_lock(), l->array, l->s.rows, l->s.layout, p, added, norm};
    Py_INCREF((PyObject *)f->storage);
    if (f->lock) return &f->head;
    Py_DECREF(&f->head);
    return PyErr_NoMemory();
}

static PyObject *of_matrix(PyObject *type, PyObject *args) {
    PyObject *matrix;
    double limit;
    if (!PyArg_ParseTuple(args, "Od", &matrix, &limit)) return NULL;
    if (!(limit >= 0))
        return PyErr_Format(PyExc_ValueError, "jitter must be 0 or more, not %R", PyTuple_GetItem(args, 1));
    OPERAND a = {0}, l = {0};
    if (!open_one_matrix(&a, matrix, "a")) return NULL;
    const precision p = operand_precision(&a, false);
    if (!operand_read(&a, p, a.s.layout) || !operand_create(&l, &a, &a.s, p, a.s.layout)) return NULL;
    job j = {FACTOR_WITH_JITTER, .a = a.s, .l = l.s, .uplo = 'L', .value = limit};
    return run(&j, p, "a") ? create(type, &l, p, j.value, j.norm) : NULL;
}

static PyObject *of_snapshot(PyObject *type, PyObject *args) {
    PyObject *matrix;
    double added, norm;
    OPERAND l = {0};
    if (!PyArg_ParseTuple(args, "Odd", &matrix, &added, &norm) || !open_one_matrix(&l, matrix, "L")) return NULL;
    const precision p = operand_precision(&l, false);
    return operand_copy(&l, &l.s, p, l.s.layout) ? create(type, &l, p, added, norm) : NULL;
}

static void destroy(PyObject *self) {
    const factor *f = (factor *)self;
    PyTypeObject *type = Py_TYPE(self);
    if (f->lock) PyThread_free_lock(f->lock);
    Py_DECREF((PyObject *)f->storage);
    PyObject_Free(self);
    Py_DECREF((PyObject *)type);
}

static PyMethodDef methods[] = {{"of_matrix", of_matrix, METH_VARARGS | METH_CLASS, NULL},
                                {"of_snapshot", of_snapshot, METH_VARARGS | METH_CLASS, NULL},
                                {"snapshot", snapshot, METH_NOARGS, NULL},
                                {"update", update, METH_O, NULL},
                                {"downdate", downdate, METH_O, NULL},
                                {"insert", insert_rows, METH_VARARGS, NULL},
                                {"delete", delete_rows, METH_VARARGS, NULL},
                                {0}};
static PyType_Slot slots[] = {{Py_tp_methods, methods}, {Py_tp_dealloc, destroy}, {0}};

PyType_Spec factor_spec = {"tchol._core.Factor", sizeof(factor), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
