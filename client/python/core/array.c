/* core/array.c: the array type, and its operators. */
#include "python/core/core.h"

PyTypeObject *array_type;

PyObject *array_wrap(struct session *session, stride_array handle, const stride_layout *layout,
                     int flags)
{
    struct array *array = (struct array *)PyType_GenericAlloc((PyTypeObject *)hooks.array_type, 0);
    if (!array) {
        session_free(session, handle);
        return NULL;
    }
    array->session = (struct session *)Py_NewRef((PyObject *)session);
    array->handle = handle;
    array->type = layout->type;
    array->rank = layout->shape.count;
    array->flags = array->rank ? flags & ~IS_SCALAR : flags;
    return (PyObject *)array;
}

PyObject *array_finish(struct session *session, stride_array handle, int flags)
{
    stride_layout layout;
    if (session_leave(session, stride_describe(handle, &layout)))
        return array_wrap(session, handle, &layout, flags);
    session_free(session, handle);
    return NULL;
}

bool array_check_writable(const struct array *array)
{
    if (array->flags & IS_READ_ONLY)
        PyErr_SetString(PyExc_ValueError, "assignment destination is read-only");
    return !(array->flags & IS_READ_ONLY);
}

static void dealloc(PyObject *object)
{
    struct array *self = (struct array *)object;
    PyTypeObject *type = Py_TYPE(object);
    session_free(self->session, self->handle);
    Py_DECREF(self->session);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

static bool describe(PyObject *object, stride_layout *layout)
{
    struct array *self = (struct array *)object;
    return session_enter(self->session) &&
           session_leave(self->session, stride_describe(self->handle, layout));
}

static PyObject *tuple_of(const stride_list *list, int64_t factor)
{
    PyObject *tuple = PyTuple_New(list->count);
    for (int k = 0; tuple && k < list->count; k++) {
        PyObject *item = PyLong_FromLongLong(list->values[k] * factor);
        if (!item || PyTuple_SetItem(tuple, k, item))
            Py_CLEAR(tuple);
    }
    return tuple;
}

#define LAYOUT_GETTER(name, expression)                       \
    static PyObject *get_##name(PyObject *self, void *)       \
    {                                                         \
        stride_layout layout;                                 \
        return describe(self, &layout) ? (expression) : NULL; \
    }

LAYOUT_GETTER(shape, tuple_of(&layout.shape, 1))
LAYOUT_GETTER(strides, tuple_of(&layout.strides, (int64_t)stride_type_size(layout.type)))
LAYOUT_GETTER(size, PyLong_FromLongLong(layout.count))
LAYOUT_GETTER(memory, PyLong_FromUnsignedLong(layout.memory))

static PyObject *get_dtype(PyObject *self, void *)
{
    return Py_XNewRef(PyTuple_GetItem(hooks.dtypes, ((struct array *)self)->type));
}

static PyObject *get_ndim(PyObject *self, void *)
{
    return PyLong_FromLong(((struct array *)self)->rank);
}

static PyObject *get_device(PyObject *self, void *)
{
    return Py_NewRef((PyObject *)((struct array *)self)->session);
}

static PyObject *get_read_only(PyObject *self, void *)
{
    return PyBool_FromLong(((struct array *)self)->flags & IS_READ_ONLY);
}

static PyObject *get_is_scalar(PyObject *self, void *)
{
    return PyBool_FromLong(((struct array *)self)->flags & IS_SCALAR);
}

static PyObject *freeze(PyObject *self, PyObject *)
{
    ((struct array *)self)->flags |= IS_READ_ONLY;
    return Py_NewRef(self);
}

static PyObject *apply(enum operation operation, PyObject *a, PyObject *b)
{
    return elementwise_apply(operation, (PyObject *[]){a, b});
}

static PyObject *apply_in_place(enum operation operation, PyObject *a, PyObject *b)
{
    PyObject *result = apply(operation, a, b);
    if (!result || result == Py_NotImplemented || ((struct array *)a)->flags & IS_SCALAR)
        return result;
    PyObject *stored = elementwise_store(a, result);
    Py_DECREF(result);
    return stored;
}

// clang-format off
#define BINARY(X)                                                                            \
    X(add, ADD) X(subtract, SUBTRACT) X(multiply, MULTIPLY) X(true_divide, DIVIDE)           \
    X(floor_divide, FLOOR_DIVIDE) X(remainder, REMAINDER) X(and, BITWISE_AND)                \
    X(or, BITWISE_OR) X(xor, BITWISE_XOR) X(lshift, BITWISE_LEFT_SHIFT)                      \
    X(rshift, BITWISE_RIGHT_SHIFT)
#define UNARY(X) X(negative, NEGATIVE) X(positive, POSITIVE) X(absolute, ABS) X(invert, BITWISE_INVERT)
// clang-format on

#define DEFINE_BINARY(name, NAME)                              \
    static PyObject *op_##name(PyObject *a, PyObject *b)       \
    {                                                          \
        return apply(OPERATION_##NAME, a, b);                  \
    }                                                          \
    static PyObject *in_place_##name(PyObject *a, PyObject *b) \
    {                                                          \
        return apply_in_place(OPERATION_##NAME, a, b);         \
    }
#define DEFINE_UNARY(name, NAME)                 \
    static PyObject *op_##name(PyObject *a)      \
    {                                            \
        return apply(OPERATION_##NAME, a, NULL); \
    }

BINARY(DEFINE_BINARY)
UNARY(DEFINE_UNARY)

static PyObject *op_power(PyObject *a, PyObject *b, PyObject *modulus)
{
    return modulus == Py_None ? apply(OPERATION_POW, a, b) : Py_NewRef(Py_NotImplemented);
}

static PyObject *in_place_power(PyObject *a, PyObject *b, PyObject *)
{
    return apply_in_place(OPERATION_POW, a, b);
}

static PyObject *compare(PyObject *a, PyObject *b, int how)
{
    static const enum operation operations[] = {
        [Py_LT] = OPERATION_LESS,    [Py_LE] = OPERATION_LESS_EQUAL,
        [Py_EQ] = OPERATION_EQUAL,   [Py_NE] = OPERATION_NOT_EQUAL,
        [Py_GT] = OPERATION_GREATER, [Py_GE] = OPERATION_GREATER_EQUAL};
    return apply(operations[how], a, b);
}

static PyGetSetDef properties[] = {{"shape", get_shape},
                                   {"strides", get_strides},
                                   {"size", get_size},
                                   {"_memory", get_memory},
                                   {"dtype", get_dtype},
                                   {"ndim", get_ndim},
                                   {"device", get_device},
                                   {"_is_scalar", get_is_scalar},
                                   {"_read_only", get_read_only},
                                   {}};
static PyMethodDef methods[] = {{"_freeze", freeze, METH_NOARGS}, {}};

#define BINARY_SLOTS(name, NAME) {Py_nb_##name, op_##name}, {Py_nb_inplace_##name, in_place_##name},
#define UNARY_SLOT(name, NAME) {Py_nb_##name, op_##name},

static PyType_Slot slots[] = {{Py_tp_dealloc, dealloc},
                              {Py_tp_getset, properties},
                              {Py_tp_methods, methods},
                              {Py_tp_richcompare, compare},
                              {Py_mp_subscript, indexing_get},
                              {Py_mp_ass_subscript, indexing_set},
                              {Py_nb_power, op_power},
                              {Py_nb_inplace_power, in_place_power},
                              BINARY(BINARY_SLOTS) UNARY(UNARY_SLOT){}};

PyType_Spec array_spec = {
    "strided._core.Array", sizeof(struct array), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
