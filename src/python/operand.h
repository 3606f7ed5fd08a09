/* From any array-like to a stack that the library can use. What returns false has raised an exception. */
#pragma once

#include "python/module.h"
#include "python/stack.h"

/* The precision for two operands is the union of their bits. */
typedef enum { FLOAT32, FLOAT64, COMPLEX64, COMPLEX128 } precision;

INLINE bool is_complex(precision p) { return p & COMPLEX64; }
int numpy_type(precision p);

/* What the last axes hold. */
typedef enum { SQUARE, BAND, COLUMNS } form;

typedef struct {
    PyArrayObject *array;
    const char *name; /* for messages */
    bool is_private;  /* a copy that nobody else sees */
    stack s;          /* its data and ld are set once the array suits the library */
} operand;

static inline void operand_close(operand *o) { Py_XDECREF((PyObject *)o->array); }

/* Declares an operand that is closed at the end of its scope. */
#define OPERAND __attribute__((cleanup(operand_close))) operand

/* Takes the object as an array of numbers in that form, and notes the layout that is nearest to its strides. */
bool operand_open(operand *o, PyObject *object, const char *name, form kind);

/* SciPy, unlike NumPy, works on booleans and on integers of up to 16 bits in single precision. */
precision operand_precision(const operand *o, bool as_scipy);

/* True if the library can read the array as it is. */
bool operand_fits(operand *o, precision p, int layout);

/* True if an operand that fits can also be written. */
bool operand_is_writable(const operand *o);

bool operands_overlap(const operand *a, const operand *b);

/* Makes the operand fit, by a copy if need be. */
bool operand_read(operand *o, precision p, int layout);

/* Replaces it by a private copy, with those leading axes. */
bool operand_copy(operand *o, const stack *over, precision p, int layout);

/* A new operand, not filled in, for the matrices of the model along the leading axes of `over`. */
bool operand_create(operand *o, const operand *model, const stack *over, precision p, int layout);

/* Raises ValueError: the shapes of the two do not agree. */
bool operands_disagree(const operand *a, const operand *b, const char *reason);
