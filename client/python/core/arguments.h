/* core/arguments.h: a call's arguments, converted by a string with a letter for each.
 *
 *   s a session       a an array     o an operand
 *   i an integer, such as a type's number      b a truth value        d a float
 *   z a string or None        l integers, one integer, or None for all axes
 *   r a buffer to read        m a buffer to fill      A arrays        O operands
 *
 * The first gives the session, and is s or a. There is at most one buffer, one A and one O. */
#pragma once

#include "python/core/core.h"

enum { MOST_ARGUMENTS = 12 };

/* All zeros is empty. */
struct arguments {
    struct session *session;
    union value {
        stride_array array;
        stride_operand operand;
        stride_list list;
        int64_t integer;
        double real;
        const char *text;
    } values[MOST_ARGUMENTS];
    Py_buffer buffer;
    stride_array *arrays;     /* of A */
    stride_operand *operands; /* of O */
    int count, operand_count;
    PyObject *held; /* a list, or NULL */
};

/* Has an exception if it returns false. arguments_release must follow either way. */
bool arguments_parse(struct arguments *out, const char *letters, PyObject *const *given,
                     Py_ssize_t count);
void arguments_release(struct arguments *arguments);
