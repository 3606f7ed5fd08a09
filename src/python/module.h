/* Python's and NumPy's interfaces, and what the parts of tchol._core share. It goes before any system header. */
#pragma once

#define Py_LIMITED_API 0x030a0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL tchol_numpy_api
#ifndef OWNS_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "base/common.h"

extern PyObject *linalg_error;
extern PyMethodDef function_methods[], thread_methods[];
extern PyType_Spec factor_spec;

/* Raises an exception, with a format as for PyErr_Format, and is false. */
#define FAIL(...) (PyErr_Format(__VA_ARGS__), false)

static inline void drop_reference(PyObject **object) { Py_XDECREF(*object); }

/* Declares a reference that is dropped at the end of its scope. */
#define REFERENCE __attribute__((cleanup(drop_reference))) PyObject
