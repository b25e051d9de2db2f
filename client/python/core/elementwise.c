/* core/elementwise.c: the element-wise functions. */
#include "python/core/core.h"

#include "proto/operations.h"

#define CALL_1(function) function(operands[0].value.as.array)
#define CALL_2(function) function(operands[0].value, operands[1].value)
#define CALL_3(function) function(operands[0].value, operands[1].value, operands[2].value)
#define ELEMENTWISE(NAME, name, arity, ...)                         \
    static stride_array call_##name(const struct operand *operands) \
    {                                                               \
        return CALL_##arity((stride_##name));                       \
    }
#include "proto/elementwise.def"
#undef ELEMENTWISE

static PyObject *call_by_number(PyObject *number, PyObject *const *operands, Py_ssize_t count);

static struct function {
    PyMethodDef definition;
    int code, arity;
    stride_array (*call)(const struct operand *operands);
} functions[] = {
#define ELEMENTWISE(NAME, name, arity, ...)                               \
    {{#name, (PyCFunction)(void (*)(void))call_by_number, METH_FASTCALL}, \
     OP(NAME),                                                            \
     arity,                                                               \
     call_##name},
#include "proto/elementwise.def"
};

static PyObject *run(const struct function *function, struct session *session, enum huge huge,
                     PyObject *const *given, struct operand *operands)
{
    for (int i = 0; i < function->arity; i++) {
        enum conversion conversion = operand_convert(given[i], session, huge, &operands[i]);
        if (conversion != CONVERTED)
            return conversion == FAILED ? NULL : Py_NewRef(Py_NotImplemented);
    }
    return session_enter(session) ? array_finish(session, function->call(operands), IS_SCALAR)
                                  : NULL;
}

PyObject *elementwise_apply(enum operation operation, PyObject *const *given)
{
    const struct function *function = &functions[operation];
    enum promotion promotion = op_find(function->code)->promotion;
    enum huge huge = promotion == PROMOTE_COMPARE  ? HUGE_IS_INFINITE
                     : promotion == PROMOTE_DOUBLE ? HUGE_ROUNDS
                                                   : HUGE_FAILS;
    struct session *session = NULL;
    struct operand operands[MAX_OPERANDS] = {};
    for (int i = function->arity; i--;) {
        const struct array *array = is_array(given[i]) ? (struct array *)given[i] : NULL;
        session = array ? array->session : session;
        huge = array && array->type >= STRIDE_F16 ? HUGE_ROUNDS : huge;
    }
    PyObject *result =
        session ? run(function, session, huge, given, operands) : Py_NewRef(Py_NotImplemented);
    for (int i = 0; i < function->arity; i++)
        Py_XDECREF(operands[i].held);
    return result;
}

static PyObject *call_by_number(PyObject *number, PyObject *const *operands, Py_ssize_t count)
{
    enum operation operation = (enum operation)PyLong_AsLong(number);
    if (count != functions[operation].arity)
        return PyErr_Format(PyExc_TypeError, "%s takes %d operands",
                            functions[operation].definition.ml_name, functions[operation].arity);
    return elementwise_apply(operation, operands);
}

PyObject *elementwise_store(PyObject *out, PyObject *result)
{
    if (!is_array(out) || !is_array(result))
        return PyErr_Format(PyExc_TypeError, "out must be a strided array");
    const struct array *to = (struct array *)out, *from = (struct array *)result;
    if (type_info[from->type].kind > type_info[to->type].kind)
        return PyErr_Format(
            PyExc_TypeError,
            "cannot cast the result from %s to %s with the casting rule 'same_kind'",
            stride_type_name(from->type), stride_type_name(to->type));
    if (from->rank > to->rank)
        return PyErr_Format(PyExc_ValueError, "the result has %d axes, and the output only %d",
                            from->rank, to->rank);
    return indexing_set(out, Py_Ellipsis, result) ? NULL : Py_NewRef(out);
}

bool elementwise_add_to(PyObject *module)
{
    PyObject *table = PyDict_New();
    bool added = table && !PyModule_AddObjectRef(module, "elementwise", table);
    for (int i = 0; added && i < OPERATION_COUNT; i++) {
        PyObject *number = PyLong_FromLong(i);
        PyObject *function =
            number ? PyCFunction_NewEx(&functions[i].definition, number, NULL) : NULL;
        added = function && !PyDict_SetItemString(table, functions[i].definition.ml_name, function);
        Py_XDECREF(function);
        Py_XDECREF(number);
    }
    Py_XDECREF(table);
    return added;
}
