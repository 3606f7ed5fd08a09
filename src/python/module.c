/* The module tchol._core. */
#define OWNS_NUMPY_API
#include "python/module.h"

#include "tchol.h"

PyObject *linalg_error;

static int fill(PyObject *module) {
    if (_import_array() < 0) return -1;
    REFERENCE *linalg = PyImport_ImportModule("numpy.linalg");
    if (!linalg || !(linalg_error = PyObject_GetAttrString(linalg, "LinAlgError"))) return -1;
    REFERENCE *factor_type = PyType_FromSpec(&factor_spec);
    if (!factor_type || PyModule_AddObjectRef(module, "Factor", factor_type) < 0) return -1;
    if (PyModule_AddFunctions(module, function_methods) < 0) return -1;
    if (PyModule_AddFunctions(module, thread_methods) < 0) return -1;
    if (PyModule_AddIntConstant(module, "max_threads", TCHOL_MAX_THREADS) < 0) return -1;
    return PyModule_AddStringConstant(module, "version", tchol_version());
}

static PyObject *kernels(UNUSED PyObject *module, UNUSED PyObject *nothing) {
    return PyUnicode_FromString(tchol_kernels_name(tchol_get_kernels()));
}

static PyMethodDef methods[] = {{"kernels", kernels, METH_NOARGS, NULL}, {0}};
static PyModuleDef_Slot slots[] = {{Py_mod_exec, fill}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tchol._core", .m_methods = methods,
                                 .m_slots = slots};

PyMODINIT_FUNC PyInit__core(void) { return PyModuleDef_Init(&definition); }
