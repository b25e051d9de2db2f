/* core/core.h: strided._core, which binds libstride. It uses Python's stable ABI. */
#pragma once

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdio.h>
#include <string.h>

#include "stride.h"

struct session {
    PyObject_HEAD stride_session *session;
    unsigned forks;
    /* A call holds it, even while it waits without the GIL. */
    PyThread_type_lock lock;
    unsigned long holder;
    /* Handles that died meanwhile. */
    stride_array *dead;
    size_t dead_count;
};

enum array_flags {
    /* NumPy would have given a scalar, so `+=` rebinds it. */
    IS_SCALAR = 1,
    IS_READ_ONLY = 2,
};

struct array {
    PyObject_HEAD struct session *session; /* held */
    stride_array handle;
    stride_type type;
    int rank, flags;
};

/* What the package's Python code has given with `configure`. */
extern struct hooks {
    PyObject *array_type;          /* of results */
    PyObject *dtypes;              /* a tuple, in stride_type's order */
    PyObject *make_error;          /* (status, message) -> exception */
    PyObject *coerce;              /* (object, session) -> Array or NotImplemented */
    PyObject *get_item, *set_item; /* for keys that are not basic */
} hooks;

extern PyTypeObject *session_type, *array_type;
extern PyType_Spec session_spec, array_spec;

void session_watch_forks(void);
/* These return false with an exception. Between them, no Python code may run. */
bool session_enter(struct session *session);
bool session_leave(struct session *session, stride_status status);
/* At any time. */
void session_free(struct session *session, stride_array handle);

static inline bool is_array(PyObject *object)
{
    return (PyObject *)Py_TYPE(object) == hooks.array_type ||
           PyObject_TypeCheck(object, array_type);
}

/* Leaves the session, and takes over the handle. IS_SCALAR counts only at rank 0. */
PyObject *array_finish(struct session *session, stride_array handle, int flags);
/* For a handle that is known to be good, outside the session. */
PyObject *array_wrap(struct session *session, stride_array handle, const stride_layout *layout,
                     int flags);
bool array_check_writable(const struct array *array);

/* An operand of a call. All zeros has nothing to release. */
struct operand {
    stride_operand value;
    PyObject *held;
};

enum conversion { CONVERTED, FAILED, UNKNOWN_TYPE };
/* What an integer of over 64 bits becomes. */
enum huge { HUGE_FAILS, HUGE_ROUNDS, HUGE_IS_INFINITE };

enum conversion operand_convert(PyObject *object, struct session *session, enum huge huge,
                                struct operand *out);
/* Has an exception if it returns false. */
bool operand_require(PyObject *object, struct session *session, enum huge huge,
                     struct operand *out);

enum operation {
#define ELEMENTWISE(NAME, ...) OPERATION_##NAME,
#include "proto/elementwise.def"
#undef ELEMENTWISE
    OPERATION_COUNT
};

/* May return NotImplemented. One of the operands must be an array. */
PyObject *elementwise_apply(enum operation operation, PyObject *const *given);
/* Writes a result to `out`, as a NumPy ufunc does, and returns that. */
PyObject *elementwise_store(PyObject *out, PyObject *result);
/* Each adds its functions to the module, or returns false. */
bool elementwise_add_to(PyObject *module);
bool functions_add_to(PyObject *module);

PyObject *indexing_get(PyObject *object, PyObject *given);
int indexing_set(PyObject *object, PyObject *given, PyObject *value);
/* (array, key, value, stride_update), where the key needs none of the Python code's help. */
PyObject *indexing_update(PyObject *module, PyObject *arguments);
