/* core/arguments.c: a call's arguments, converted by a string with a letter for each. */
#include "python/core/arguments.h"

/* Takes over the reference, which may be NULL. */
static bool hold(struct arguments *arguments, PyObject *object)
{
    if (object && !arguments->held)
        arguments->held = PyList_New(0);
    bool held = !object || (arguments->held && !PyList_Append(arguments->held, object));
    Py_XDECREF(object);
    return held;
}

static bool parse_operand(struct arguments *arguments, PyObject *given, enum huge huge,
                          stride_operand *out)
{
    struct operand operand;
    bool converted = operand_require(given, arguments->session, huge, &operand);
    *out = operand.value;
    return hold(arguments, operand.held) && converted;
}

static bool parse_array(struct arguments *arguments, PyObject *given, stride_array *out)
{
    stride_operand operand;
    if (!is_array(given)) {
        PyErr_Format(PyExc_TypeError, "%R is no strided array", (PyObject *)Py_TYPE(given));
        return false;
    }
    if (!arguments->session)
        arguments->session = ((struct array *)given)->session;
    *out = ((struct array *)given)->handle;
    return parse_operand(arguments, given, HUGE_FAILS, &operand);
}

static bool parse_integer(PyObject *given, int64_t *out)
{
    *out = PyNumber_AsSsize_t(given, PyExc_OverflowError);
    return !PyErr_Occurred();
}

/* Returns a tuple that lasts as long as the arguments. */
static PyObject *hold_items(struct arguments *arguments, PyObject *given)
{
    PyObject *items = PySequence_Tuple(given);
    return items && hold(arguments, items) ? items : NULL;
}

static bool parse_list(struct arguments *arguments, PyObject *given, stride_list *out)
{
    *out = given == Py_None ? STRIDE_ALL_AXES : (stride_list){1};
    if (given == Py_None)
        return true;
    if (is_array(given) ? !((struct array *)given)->rank : !PySequence_Check(given))
        return parse_integer(given, out->values);
    PyObject *items = hold_items(arguments, given);
    out->count = items ? (int)Py_MIN(PyTuple_Size(items), STRIDE_MAX_RANK + 1) : 0;
    for (int k = 0; k < Py_MIN(out->count, STRIDE_MAX_RANK); k++)
        if (!parse_integer(PyTuple_GetItem(items, k), &out->values[k]))
            return false;
    return items;
}

static bool parse_many(struct arguments *out, PyObject *given, bool operands)
{
    PyObject *items = hold_items(out, given);
    int count = items ? (int)Py_MIN(PyTuple_Size(items), INT_MAX) : 0;
    void *room = items ? PyMem_Calloc((size_t)count + 1, sizeof(stride_operand)) : NULL;
    if (!room)
        return items && PyErr_NoMemory();
    *(operands ? (void **)&out->operands : (void **)&out->arrays) = room;
    *(operands ? &out->operand_count : &out->count) = count;
    for (int i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(items, i);
        if (!(operands ? parse_operand(out, item, HUGE_FAILS, &out->operands[i])
                       : parse_array(out, item, &out->arrays[i])))
            return false;
    }
    return true;
}

static bool parse_one(struct arguments *out, char letter, PyObject *given, union value *value)
{
    switch (letter) {
    case 's':
        out->session = (struct session *)given;
        return PyObject_TypeCheck(given, session_type) ||
               PyErr_Format(PyExc_TypeError, "%R is no device", given);
    case 'a':
        return parse_array(out, given, &value->array);
    case 'o':
        return parse_operand(out, given, HUGE_ROUNDS, &value->operand);
    case 'i':
        return parse_integer(given, &value->integer);
    case 'b':
        return (value->integer = PyObject_IsTrue(given)) >= 0;
    case 'd':
        value->real = PyFloat_AsDouble(given);
        return !PyErr_Occurred();
    case 'z':
        return PyArg_Parse(given, "z", &value->text);
    case 'l':
        return parse_list(out, given, &value->list);
    case 'r':
    case 'm':
        return !PyObject_GetBuffer(given, &out->buffer,
                                   letter == 'm' ? PyBUF_WRITABLE : PyBUF_SIMPLE);
    default:
        return parse_many(out, given, letter == 'O');
    }
}

bool arguments_parse(struct arguments *out, const char *letters, PyObject *const *given,
                     Py_ssize_t count)
{
    if ((size_t)count != strlen(letters))
        return PyErr_Format(PyExc_TypeError, "%zd arguments, and not %zu", count, strlen(letters));
    for (int i = 0; i < count; i++)
        if (!parse_one(out, letters[i], given[i], &out->values[i]))
            return false;
    return true;
}

void arguments_release(struct arguments *arguments)
{
    PyBuffer_Release(&arguments->buffer);
    PyMem_Free(arguments->arrays);
    PyMem_Free(arguments->operands);
    Py_XDECREF(arguments->held);
}
