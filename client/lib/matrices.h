/* lib/matrices.h: a task on a batch of matrices. */
#pragma once

#include "lib/task.h"

struct matrices {
    struct task task;
    enum type type; /* to compute in */
    struct view batch;
    int64_t rows, columns;
};

/* As task_begin, for the first array. Each of the others may only widen the type. */
bool matrices_begin(struct matrices *m, const char *name, const stride_array *arrays, int count,
                    bool square);
