#include "python/module.h"

#include "python/threads.h"
#include "tchol.h"

static _Atomic int limit; /* 0 leaves the count to the library */

int threads_enter(void) {
    const int wanted = limit, before = wanted ? tchol_get_num_threads() : 0;
    if (wanted == before) return 0;
    tchol_set_num_threads(wanted);
    return before;
}

/* A count that only followed the program must go on doing so. */
void threads_leave(int entered) {
    if (!entered) return;
    tchol_set_num_threads(0);
    if (tchol_get_num_threads() != entered) tchol_set_num_threads(entered);
}

static PyObject *set_thread_limit(UNUSED PyObject *module, PyObject *args) {
    int threads;
    if (!PyArg_ParseTuple(args, "i", &threads)) return NULL;
    if (threads < 0 || threads > TCHOL_MAX_THREADS)
        return PyErr_Format(PyExc_ValueError, "threads must be from 0 to %d, not %d", TCHOL_MAX_THREADS, threads);
    limit = threads;
    return Py_NewRef(Py_None);
}

static PyObject *thread_limit(UNUSED PyObject *module, UNUSED PyObject *nothing) { return PyLong_FromLong(limit); }

static PyObject *library_threads(UNUSED PyObject *module, UNUSED PyObject *nothing) {
    return PyLong_FromLong(tchol_get_num_threads());
}

PyMethodDef thread_methods[] = {{"set_thread_limit", set_thread_limit, METH_VARARGS, NULL},
                                {"thread_limit", thread_limit, METH_NOARGS, NULL},
                                {"library_threads", library_threads, METH_NOARGS, NULL},
                                {0}};
