/* lib/task.h: a call that is made of other calls. What it makes on the way is freed at its end, and
 * a failure among them passes along to its result. */
#pragma once

#include "lib/call.h"
#include "lib/values.h"
#include "proto/derive.h"
#include "proto/procedure.h"
#include "proto/util.h"

enum { TASK_VIEWS = 4 };

struct task {
    stride_session *session;
    stride_scope scope;
    const char *name;
    struct failure *failure; /* of an operand, if task_begin found one */
    struct error err;
    struct view views[TASK_VIEWS]; /* of the first operands */
};

/* False if an operand has failed. Either way, one of the next four must follow. */
bool task_begin(struct task *task, const char *name, const stride_array *arrays, int count);
void task_begin_on(struct task *task, const char *name, stride_session *session);
/* The result must have been made within the task. */
stride_array task_end(struct task *task, stride_array result);
/* Ends it with the operand's failure, or else with task->err. */
stride_array task_fail(struct task *task);
/* Ends it with several results, which all fail if one has. One that is all zeros stays so. */
stride_status task_end_many(struct task *task, stride_array *results, int count);
/* Ends one that was to write to the memory behind target, and has failed as task_fail would. */
stride_status task_fail_write(struct task *task, stride_array target);

/* The operand's failure, or else a new one from task->err. */
struct failure *task_failure(struct task *task);
/* A failed handle, as from task_fail, in a task that goes on. */
stride_array task_failed(struct task *task);
#define task_refuse(task, status, ...) \
    (error_set(&(task)->err, status, __VA_ARGS__), task_fail(task))

/* False if x has failed, which is then the task's failure. */
bool task_view(struct task *task, stride_array x, struct view *out);
/* Waits for `count` int64. False on failure, which is then the task's. */
bool task_read(struct task *task, stride_array x, int64_t *out, int count);
/* Its elements, or 0 if it has failed. */
int64_t task_count(stride_array x);
/* Another view of the memory behind x, which has not failed. */
stride_array task_viewed(stride_array x, const struct view *view);
/* Zeros in C order, which the daemon drops if they are overwritten. */
stride_array task_zeros(const struct task *task, enum type type, const struct view *shape);
/* The same, with the shape and type of `result`, and laid out as the views are. */
stride_array task_zeros_like(struct task *task, struct view result, const struct view *views,
                             int count);
/* x itself if it has the type. */
stride_array task_cast(stride_array x, enum type type);
/* An array, or a 0-d one for a number, of the type. */
stride_array task_array(const struct task *task, stride_operand value, enum type type);
/* x[..., start:stop] on an axis, where a bound may be STRIDE_OPEN. */
stride_array task_slice(stride_array x, int axis, int64_t start, int64_t stop);
/* Moves an axis to another place. */
stride_array task_move(stride_array x, int from, int to);
/* 0, 1, ... as int64, along one axis of so many. */
stride_array task_positions(const struct task *task, int64_t length, int axis, int rank);

#define ARRAYS(...) \
    (const stride_array[]){__VA_ARGS__}, COUNT_OF(((const stride_array[]){__VA_ARGS__}))
#define PARAMETERS(...)                           \
    .parameters = (const int64_t[]){__VA_ARGS__}, \
    .parameter_count = COUNT_OF(((const int64_t[]){__VA_ARGS__}))
