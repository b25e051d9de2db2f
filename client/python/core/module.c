/* core/module.c: the module itself. */
#include "python/core/core.h"

#include "proto/address.h"

struct hooks hooks;

static PyObject *configure(PyObject *, PyObject *arguments)
{
    if (!PyArg_ParseTuple(arguments, "O!O!OOOO", &PyType_Type, &hooks.array_type, &PyTuple_Type,
                          &hooks.dtypes, &hooks.make_error, &hooks.coerce, &hooks.get_item,
                          &hooks.set_item))
        return NULL;
    /* They last as long as the process. */
    Py_INCREF(arguments);
    Py_RETURN_NONE;
}

static PyObject *store(PyObject *, PyObject *const *given, Py_ssize_t count)
{
    return count == 2 ? elementwise_store(given[0], given[1])
                      : PyErr_Format(PyExc_TypeError, "store takes two arrays");
}

static PyObject *type_names(PyObject *, PyObject *)
{
    PyObject *names = PyList_New(0);
    for (stride_type type = STRIDE_BOOL; names && stride_type_name(type); type++) {
        PyObject *name = PyUnicode_FromString(stride_type_name(type));
        if (!name || PyList_Append(names, name))
            Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

PyMODINIT_FUNC PyInit__core(void); /* NOLINT(misc-use-internal-linkage): found by dlsym */

PyMODINIT_FUNC PyInit__core(void) /* NOLINT(misc-use-internal-linkage) */
{
    static PyMethodDef methods[] = {{"configure", configure, METH_VARARGS},
                                    {"store", (PyCFunction)(void (*)(void))store, METH_FASTCALL},
                                    {"update", indexing_update, METH_VARARGS},
                                    {"type_names", type_names, METH_NOARGS},
                                    {}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "strided._core", .m_size = -1,
                                     .m_methods = methods};
    PyObject *module = PyModule_Create(&definition);
    session_watch_forks();
    session_type = module ? (PyTypeObject *)PyType_FromSpec(&session_spec) : NULL;
    array_type = session_type ? (PyTypeObject *)PyType_FromSpec(&array_spec) : NULL;
    if (!array_type || PyModule_AddType(module, session_type) ||
        PyModule_AddType(module, array_type) ||
        PyModule_AddStringConstant(module, "release", STRIDED_RELEASE) ||
        !elementwise_add_to(module) || !functions_add_to(module))
        Py_CLEAR(module);
    return module;
}
