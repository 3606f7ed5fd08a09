#include "python/operand.h"

#include <numpy/arrayscalars.h>

int numpy_type(precision p) {
    static const int types[] = {NPY_FLOAT, NPY_DOUBLE, NPY_CFLOAT, NPY_CDOUBLE};
    return types[p];
}

static PyObject *shape_of(const operand *o) {
    return PyArray_IntTupleFromIntp(PyArray_NDIM(o->array), PyArray_DIMS(o->array));
}

static void replace_array(operand *o, PyObject *array) {
    operand_close(o);
    o->array = (PyArrayObject *)array;
}

/* NumPy's own cast would turn None into NaN, parse strings, and drop imaginary parts. */
static bool convert_objects(operand *o) {
    REFERENCE *flat = PyArray_Ravel(o->array, NPY_CORDER);
    REFERENCE *items = flat ? PyArray_ToList((PyArrayObject *)flat) : NULL;
    if (!items) return false;
    int type = NPY_DOUBLE;
    for (Py_ssize_t i = 0; i < PyList_Size(items); i++) {
        PyObject *item = PyList_GetItem(items, i);
        if (PyComplex_Check(item) || PyArray_IsScalar(item, ComplexFloating))
            type = NPY_CDOUBLE;
        else if (!PyNumber_Check(item))
            return FAIL(PyExc_TypeError, "%s must be a dense array of numbers, but holds %R", o->name, Py_TYPE(item));
    }
    replace_array(o, PyArray_Cast(o->array, type));
    return o->array != NULL;
}

static bool hold_numbers(operand *o) {
    const int type = PyArray_TYPE(o->array);
    if (type == NPY_OBJECT) return convert_objects(o);
    if (PyTypeNum_ISNUMBER(type) || (PyTypeNum_ISUSERDEF(type) && PyArray_CanCastSafely(type, NPY_DOUBLE))) return true;
    return FAIL(PyExc_TypeError, "%s must hold numbers, but has dtype %S", o->name, PyArray_DESCR(o->array));
}

/* A vector is one column. */
static bool is_vector(const operand *o) { return PyArray_NDIM(o->array) == o->s.axes + 1; }
static int64_t row_stride(const operand *o) { return o->s.strides[o->s.axes]; }
static int64_t col_stride(const operand *o) { return is_vector(o) ? 0 : o->s.strides[o->s.axes + 1]; }

static void describe(operand *o, int axes) {
    stack *s = &o->s;
    *s = (stack){.count = 1, .axes = axes, .shape = PyArray_DIMS(o->array), .strides = PyArray_STRIDES(o->array)};
    for (int axis = 0; axis < axes; axis++) s->count *= s->shape[axis];
    s->rows = s->shape[axes];
    s->cols = is_vector(o) ? 1 : s->shape[axes + 1];
    s->layout = s->rows > 1 && llabs(row_stride(o)) < llabs(col_stride(o)) ? TCHOL_COL_MAJOR : TCHOL_ROW_MAJOR;
}

bool operand_open(operand *o, PyObject *object, const char *name, form kind) {
    static const char *const wanted[] = {"a square matrix", "a band, with a row for each diagonal",
                                         "a vector or a matrix"};
    o->name = name;
    o->array = (PyArrayObject *)(PyArray_CheckExact(object) ? Py_NewRef(object)
                                                            : PyArray_FROM_OF(object, NPY_ARRAY_ENSUREARRAY));
    if (!o->array || !hold_numbers(o)) return false;
    const int ndim = PyArray_NDIM(o->array);
    if (ndim >= (kind == COLUMNS ? 1 : 2)) {
        describe(o, ndim > 2 ? ndim - 2 : 0);
        if (kind != SQUARE || o->s.rows == o->s.cols) return true;
    }
    REFERENCE *shape = shape_of(o);
    return shape && FAIL(kind == SQUARE ? linalg_error : PyExc_ValueError, "%s must be %s, but has shape %R", name,
                         wanted[kind], shape);
}

precision operand_precision(const operand *o, bool as_scipy) {
    const int type = PyArray_TYPE(o->array);
    if (PyTypeNum_ISCOMPLEX(type)) return type == NPY_CFLOAT ? COMPLEX64 : COMPLEX128;
    if (type == NPY_FLOAT || type == NPY_HALF) return FLOAT32;
    return as_scipy && PyArray_ITEMSIZE(o->array) <= 2 ? FLOAT32 : FLOAT64;
}

/* The leading dimension in that layout; or 0 if the strides are no such layout. */
static int64_t leading_dimension(const operand *o, int layout) {
    const bool by_rows = layout == TCHOL_ROW_MAJOR;
    const int64_t item = PyArray_ITEMSIZE(o->array);
    const int64_t runs = by_rows ? o->s.rows : o->s.cols, length = by_rows ? o->s.cols : o->s.rows;
    const int64_t along = by_rows ? col_stride(o) : row_stride(o), across = by_rows ? row_stride(o) : col_stride(o);
    if (is_empty(&o->s)) return max(length, 1);
    for (int axis = 0; axis < o->s.axes; axis++)
        if (o->s.shape[axis] > 1 && (o->s.strides[axis] < 0 || o->s.strides[axis] % item != 0)) return 0;
    if (length > 1 && along != item) return 0;
    if (runs == 1 || across == length * item) return length;
    return across > length * item && across % item == 0 ? across / item : 0;
}

bool operand_fits(operand *o, precision p, int layout) {
    if (PyArray_TYPE(o->array) != numpy_type(p) || !PyArray_ISBEHAVED_RO(o->array)) return false;
    const int64_t ld = leading_dimension(o, layout);
    if (ld == 0) return false;
    o->s.data = PyArray_DATA(o->array);
    o->s.layout = layout;
    o->s.ld = ld;
    return true;
}

bool operand_is_writable(const operand *o) {
    const stack *s = &o->s;
    if (!PyArray_ISWRITEABLE(o->array)) return false;
    if (s->count <= 1) return true;
    int64_t step;
    return s->ld == run_length_of(s) && stack_even_span(s, s, &step) == s->count &&
           step == s->rows * s->cols * PyArray_ITEMSIZE(o->array);
}

/* An operand that fits has no negative strides. */
static uintptr_t end_of(const operand *o) {
    uintptr_t end = (uintptr_t)o->s.data + (uintptr_t)PyArray_ITEMSIZE(o->array);
    for (int axis = 0; axis < PyArray_NDIM(o->array); axis++)
        end += (uintptr_t)(max(o->s.shape[axis] - 1, 0) * o->s.strides[axis]);
    return end;
}

bool operands_overlap(const operand *a, const operand *b) {
    return (uintptr_t)a->s.data < end_of(b) && (uintptr_t)b->s.data < end_of(a);
}

bool operand_create(operand *o, const operand *model, const stack *over, precision p, int layout) {
    const int axes = over->axes, ndim = axes + (is_vector(model) ? 1 : 2);
    const bool by_columns = layout == TCHOL_COL_MAJOR && !is_vector(model), swapped = by_columns && axes > 0;
    npy_intp shape[NPY_MAXDIMS];
    for (int axis = 0; axis < axes; axis++) shape[axis] = over->shape[axis];
    shape[axes] = swapped ? model->s.cols : model->s.rows;
    shape[axes + 1] = swapped ? model->s.rows : model->s.cols;
    replace_array(o, PyArray_EMPTY(ndim, shape, numpy_type(p), by_columns && !swapped));
    if (o->array && swapped) replace_array(o, PyArray_SwapAxes(o->array, axes, axes + 1));
    if (!o->array) return false;
    o->name = model->name;
    o->is_private = true;
    describe(o, axes);
    return operand_fits(o, p, layout);
}

bool operand_copy(operand *o, const stack *over, precision p, int layout) {
    OPERAND original = *o;
    o->array = NULL;
    const stack axes = *over; /* it may be o's */
    return operand_create(o, &original, &axes, p, layout) && PyArray_CopyInto(o->array, original.array) == 0;
}

bool operand_read(operand *o, precision p, int layout) {
    return operand_fits(o, p, layout) || operand_copy(o, &o->s, p, layout);
}

bool operands_disagree(const operand *a, const operand *b, const char *reason) {
    REFERENCE *a_shape = shape_of(a);
    REFERENCE *b_shape = a_shape ? shape_of(b) : NULL;
    return b_shape && FAIL(PyExc_ValueError, "the shapes of %s %R and %s %R are incompatible: %s", a->name, a_shape,
                           b->name, b_shape, reason);
}
