/* core/indexing.c: x[key]. The package's Python code turns other kinds of items into these. */
#include "python/core/core.h"

enum { MOST_ITEMS = 2 * STRIDE_MAX_RANK + 1 };

struct key {
    stride_slice items[MOST_ITEMS];
    stride_array arrays[MOST_ITEMS];
    int count, integers, array_count;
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

/* An integer that NumPy would have as a scalar gives a view, as a Python one does. */
static bool is_index_array(PyObject *item)
{
    const struct array *array = (struct array *)item;
    return is_array(item) &&
           !(array->flags & IS_SCALAR && array->type > STRIDE_BOOL && array->type <= STRIDE_U64);
}

static enum conversion parse(const struct array *self, PyObject *given, struct key *out)
{
    bool several = PyTuple_Check(given);
    Py_ssize_t count = several ? PyTuple_Size(given) : 1;
    if (count > MOST_ITEMS) {
        PyErr_SetString(PyExc_IndexError, "too many indices");
        return FAILED;
    }
    for (out->count = out->integers = out->array_count = 0; out->count < count; out->count++) {
        PyObject *item = several ? PyTuple_GetItem(given, out->count) : given;
        enum conversion conversion = parse_item(item, &out->items[out->count]);
        if (conversion == UNKNOWN_TYPE && is_index_array(item)) {
            struct operand operand = {};
            conversion = operand_convert(item, self->session, HUGE_FAILS, &operand);
            out->items[out->count].kind = STRIDE_ARRAY;
            out->arrays[out->array_count++] = operand.value.as.array;
        }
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
    enum conversion conversion = parse(self, given, &key);
    if (conversion == UNKNOWN_TYPE)
        return PyObject_CallFunctionObjArgs(hooks.get_item, object, given, NULL);
    if (conversion == FAILED || !session_enter(self->session))
        return NULL;
    if (key.array_count)
        return array_finish(self->session,
                            stride_gather(self->handle, key.items, key.count, key.arrays),
                            IS_SCALAR);
    stride_array view = stride_index(self->handle, key.items, key.count);
    if (key.integers != key.count || key.count != self->rank)
        return array_finish(self->session, view, self->flags & IS_READ_ONLY);
    /* NumPy's scalar is a copy, which a later write to the array does not change. */
    stride_array element = stride_copy(view);
    stride_free(view);
    return array_finish(self->session, element, IS_SCALAR);
}

static bool assign(struct array *self, const struct key *key, stride_operand value,
                   stride_update how)
{
    if (!session_enter(self->session))
        return false;
    if (key->array_count || how != STRIDE_SET)
        return session_leave(self->session, stride_scatter(self->handle, key->items, key->count,
                                                           key->arrays, value, how));
    stride_array view = stride_index(self->handle, key->items, key->count);
    stride_status status = stride_assign(view, value);
    stride_free(view);
    return session_leave(self->session, status);
}

static int update(PyObject *object, PyObject *given, PyObject *value, stride_update how)
{
    struct array *self = (struct array *)object;
    struct key key;
    struct operand operand = {};
    if (!value)
        PyErr_SetString(PyExc_ValueError, "cannot delete array elements");
    enum conversion conversion =
        value && array_check_writable(self) ? parse(self, given, &key) : FAILED;
    if (conversion == UNKNOWN_TYPE) {
        PyObject *result = PyObject_CallFunctionObjArgs(hooks.set_item, object, given, value, NULL);
        Py_XDECREF(result);
        return result ? 0 : -1;
    }
    bool done = conversion == CONVERTED &&
                operand_require(value, self->session,
                                self->type >= STRIDE_F16 ? HUGE_ROUNDS : HUGE_FAILS, &operand) &&
                assign(self, &key, operand.value, how);
    Py_XDECREF(operand.held);
    return done ? 0 : -1;
}

int indexing_set(PyObject *object, PyObject *given, PyObject *value)
{
    return update(object, given, value, STRIDE_SET);
}

PyObject *indexing_update(PyObject *, PyObject *arguments)
{
    PyObject *object, *key, *value;
    int how;
    return !PyArg_ParseTuple(arguments, "O!OOi", array_type, &object, &key, &value, &how) ||
                   update(object, key, value, (stride_update)how)
               ? NULL
               : Py_NewRef(Py_None);
}
