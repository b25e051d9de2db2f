/* core/operand.c: Python's objects as operands. */
#include "python/core/core.h"

#include <math.h>

static enum conversion convert_integer(PyObject *object, enum huge huge, stride_operand *out)
{
    int sign;
    *out = stride_from_int(PyLong_AsLongLongAndOverflow(object, &sign));
    if (!sign)
        return CONVERTED;
    *out = stride_from_uint(PyLong_AsUnsignedLongLong(object));
    if (!PyErr_Occurred())
        return CONVERTED;
    PyErr_Clear();
    if (huge == HUGE_FAILS)
        PyErr_Format(PyExc_OverflowError, "the Python integer does not fit in 64 bits");
    else
        *out = stride_from_double(huge == HUGE_ROUNDS ? PyLong_AsDouble(object)
                                                      : copysign(INFINITY, sign));
    return PyErr_Occurred() ? FAILED : CONVERTED;
}

/* Only Python's own numbers are weak: numpy.float64 is a subclass of float. */
enum conversion operand_convert(PyObject *object, struct session *session, enum huge huge,
                                struct operand *out)
{
    *out = (struct operand){};
    if (PyFloat_CheckExact(object)) {
        out->value = stride_from_double(PyFloat_AsDouble(object));
    } else if (PyLong_CheckExact(object)) {
        return convert_integer(object, huge, &out->value);
    } else if (PyBool_Check(object)) {
        out->value = stride_from_bool(object == Py_True);
    } else if (PyComplex_CheckExact(object)) {
        out->value =
            stride_from_complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
    } else {
        if (!is_array(object))
            object = out->held = PyObject_CallFunctionObjArgs(hooks.coerce, object, session, NULL);
        if (!object || !is_array(object))
            return object ? UNKNOWN_TYPE : FAILED;
        if (((struct array *)object)->session != session) {
            PyErr_SetString(
                PyExc_ValueError,
                "the arrays are on different devices or connections; move one with to_device");
            return FAILED;
        }
        out->value = stride_from_array(((struct array *)object)->handle);
    }
    return CONVERTED;
}

bool operand_require(PyObject *object, struct session *session, enum huge huge, struct operand *out)
{
    enum conversion conversion = operand_convert(object, session, huge, out);
    if (conversion == UNKNOWN_TYPE)
        PyErr_Format(PyExc_TypeError, "%R is no array or number", (PyObject *)Py_TYPE(object));
    return conversion == CONVERTED;
}
