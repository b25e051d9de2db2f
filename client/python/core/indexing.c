/* core/indexing.c: x[key], for NumPy's basic keys. The package's Python code takes the others. */
#include "python/core/core.h"

enum { MOST_ITEMS = 2 * STRIDE_MAX_RANK + 1 };

struct key {
    stride_slice items[MOST_ITEMS];
    int count, integers;
};

static enum conversion parse_item(PyObject *item, stride_slice *out)
{
    Py_ssize_t start, stop, step;
    *out = (stride_slice){item == Py_None ? STRIDE_NEW_AXIS : STRIDE_ELLIPSIS};
    if (item == Py_None || item == Py_Ellipsis)
        return CONVERTED;
    if (PyLong_CheckExact(item)) {
        *out = (stride_slice){STRIDE_INTEGER, PyNumber_AsSsize_t(item, PyExc_IndexError)};
        return PyErr_Occurred() ? FAILED : CONVERTED;
    }
    if (!PySlice_Check(item))
        return UNKNOWN_TYPE;
    if (PySlice_Unpack(item, &start, &stop, &step))
        return FAILED;
    /* Python gives the farthest bounds for those that are left out, and the lowest is STRIDE_OPEN.
     */
    *out = (stride_slice){STRIDE_SLICE, start + (start == STRIDE_OPEN),
                          stop + (stop == STRIDE_OPEN), step};
    return CONVERTED;
}

static enum conversion parse(PyObject *given, struct key *out)
{
    bool several = PyTuple_Check(given);
    Py_ssize_t count = several ? PyTuple_Size(given) : 1;
    if (count > MOST_ITEMS) {
        PyErr_SetString(PyExc_IndexError, "too many indices");
        return FAILED;
    }
    for (out->count = out->integers = 0; out->count < count; out->count++) {
        enum conversion conversion = parse_item(
            several ? PyTuple_GetItem(given, out->count) : given, &out->items[out->count]);
        if (conversion != CONVERTED)
            return conversion;
        out->integers += out->items[out->count].kind == STRIDE_INTEGER;
    }
    return CONVERTED;
}

PyObject *indexing_get(PyObject *object, PyObject *given)
{
    struct array *self = (struct array *)object;
    struct key key;
    enum conversion conversion = parse(given, &key);
    if (conversion == UNKNOWN_TYPE)
        return PyObject_CallFunctionObjArgs(hooks.get_item, object, given, NULL);
    if (conversion == FAILED || !session_enter(self->session))
        return NULL;
    stride_array view = stride_index(self->handle, key.items, key.count);
    if (key.integers != key.count || key.count != self->rank)
        return array_finish(self->session, view, self->flags & IS_READ_ONLY);
    /* NumPy's scalar is a copy, which a later write to the array does not change. */
    stride_array element = stride_copy(view);
    stride_free(view);
    return array_finish(self->session, element, IS_SCALAR);
}

static bool assign(struct array *self, const struct key *key, stride_operand value)
{
    if (!session_enter(self->session))
        return false;
    stride_array view = stride_index(self->handle, key->items, key->count);
    stride_status status = stride_assign(view, value);
    stride_free(view);
    return session_leave(self->session, status);
}

int indexing_set(PyObject *object, PyObject *given, PyObject *value)
{
    struct array *self = (struct array *)object;
    struct key key;
    struct operand operand = {};
    if (!value)
        PyErr_SetString(PyExc_ValueError, "cannot delete array elements");
    enum conversion conversion = value && array_check_writable(self) ? parse(given, &key) : FAILED;
    if (conversion == UNKNOWN_TYPE) {
        PyObject *result = PyObject_CallFunctionObjArgs(hooks.set_item, object, given, value, NULL);
        Py_XDECREF(result);
        return result ? 0 : -1;
    }
    bool done = conversion == CONVERTED &&
                operand_require(value, self->session,
                                self->type >= STRIDE_F16 ? HUGE_ROUNDS : HUGE_FAILS, &operand) &&
                assign(self, &key, operand.value);
    Py_XDECREF(operand.held);
    return done ? 0 : -1;
}
