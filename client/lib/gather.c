/* lib/gather.c: indexing with arrays, for reading and for writing. */
#include <stdlib.h>

#include "lib/order.h"
#include "lib/slice.h"
#include "proto/indexing.h"

/* The operands and parameters of TAKE and PUT. */
struct selection {
    struct task task;
    struct view values;
    struct view shape; /* of what is selected, with strides in the order of the values' */
    int64_t ways[MAX_RANK + PUT_PARAMETERS];
    stride_array operands[2 + MAX_RANK];
    int count; /* of indices */
    bool is_unique;
};

static stride_array *indices_of(struct selection *s)
{
    return s->operands + 2;
}

static stride_array take(struct selection *s, stride_array x)
{
    s->shape.type = s->values.type;
    s->operands[0] = task_zeros_like(&s->task, s->shape, &s->shape, 1);
    s->operands[1] = task_viewed(x, &s->values);
    return task_end(&s->task, call_fill((struct request){OP(TAKE), s->task.name,
                                                         .parameter_count = s->values.rank,
                                                         .parameters = s->ways},
                                        s->operands, 2 + s->count));
}

/* The value as an array of the shape. As in assignment, extra leading axes of length 1 go. */
static bool spread(struct selection *s, stride_operand value, stride_update how, stride_array *out)
{
    struct task *task = &s->task;
    struct view view;
    *out = value.is_scalar ? task_array(task, value, s->values.type) : value.as.array;
    if (!task_view(task, *out, &view))
        return false;
    if ((unsigned)how > STRIDE_MAX)
        return !fail(&task->err, ERR(VALUE), "unknown kind of update %d", (int)how);
    enum kind kind =
        type_info[value.is_scalar ? type_promote_weak(view.type, (enum type)value.type) : view.type]
            .kind;
    if (how != STRIDE_SET && kind > type_info[s->values.type].kind && kind > KIND_SIGNED)
        return !fail(&task->err, ERR(TYPE), "%s cannot be updated with numbers of a wider kind",
                     type_info[s->values.type].name);
    while (view.rank > s->shape.rank && view.axes[0].length == 1)
        derive_drop_axes(&view, 1);
    if (derive_broadcast(&view, &s->shape, &task->err))
        return false;
    *out = task_viewed(*out, &view);
    return true;
}

static stride_status put(struct selection *s, stride_array x, stride_operand value,
                         stride_update how)
{
    static const int codes[] = {OP(ASSIGN), OP(ADD), OP(MINIMUM), OP(MAXIMUM)};
    stride_operand operands[2 + MAX_RANK];
    if (view_check_shape(&s->shape, &s->task.err) || !spread(s, value, how, &s->operands[1]))
        return task_fail_write(&s->task, x);
    s->operands[0] = task_viewed(x, &s->values);
    s->ways[s->values.rank + PUT_OPERATION] = codes[how];
    s->ways[s->values.rank + PUT_IS_UNIQUE] = s->is_unique;
    for (int i = 0; i < 2 + s->count; i++)
        operands[i] = stride_from_array(s->operands[i]);
    s->task.failure = call_procedure(
        s->task.session,
        &(struct request){OP(PUT), s->task.name, operands,
                          .parameter_count = s->values.rank + PUT_PARAMETERS, .parameters = s->ways,
                          .operand_count = 2 + s->count, .outputs = 1});
    if (s->task.failure)
        return task_fail_write(&s->task, x);
    stride_end(s->task.scope);
    return stride_state(s->task.session);
}

/* A key with its arrays applied to nothing yet: s->values has whole axes in their places. */
struct key {
    struct item {
        stride_array array;
        struct view view;
        int axis, named; /* among those of the values, and of the user's array */
    } items[MAX_INDICES];
    int count;
    int place;     /* of the indices' axes among the result's, unless they go first */
    bool is_split; /* so they do */
};

static int axes_taken(const struct view *array)
{
    return array->type == TYPE_BOOL ? array->rank : 1;
}

/* Returns how many axes the ellipsis stands for, or -1 on failure. */
static int view_arrays(struct selection *s, const struct index *indices, int count,
                       const stride_array *arrays, struct key *key)
{
    int left = s->values.rank;
    key->count = 0;
    for (int i = 0; i < count; i++) {
        struct item *item = &key->items[key->count];
        left -= indices[i].kind == INDEX_SLICE || indices[i].kind == INDEX_INTEGER;
        if (indices[i].kind != INDEX_ARRAY)
            continue;
        item->array = arrays ? arrays[key->count++] : (stride_array){};
        if (!task_view(&s->task, item->array, &item->view))
            return -1;
        left -= axes_taken(&item->view);
    }
    if (left < 0)
        error_set(&s->task.err, ERR(INDEX), "%d indices for an array of shape %s",
                  s->values.rank - left, view_shape_text(&s->values).text);
    return left;
}

static bool apply_basic(struct selection *s, const struct index *indices, int count,
                        const stride_array *arrays, struct key *key)
{
    static const struct index whole = {INDEX_SLICE, INDEX_OPEN, INDEX_OPEN, INDEX_OPEN};
    struct index basic[MAX_INDICES + MAX_RANK];
    int skipped = view_arrays(s, indices, count, arrays, key), used = 0, axis = 0, named = 0;
    int last = -1; /* the latest array, or integer, which counts as one here */
    struct item *item = key->items;
    key->is_split = false;
    for (int i = 0; skipped >= 0 && i < count; i++) {
        enum index_kind kind = indices[i].kind;
        if (kind == INDEX_ARRAY || kind == INDEX_INTEGER) {
            key->place = last < 0 ? axis : key->place;
            key->is_split |= last >= 0 && last < i - 1;
            last = i;
        }
        int axes = kind == INDEX_ARRAY      ? axes_taken(&item->view)
                   : kind == INDEX_ELLIPSIS ? skipped
                                            : 1;
        if (kind != INDEX_ARRAY) {
            basic[used++] = indices[i];
        } else {
            item->axis = axis;
            item++->named = named;
            for (int k = 0; k < axes + !axes; k++)
                basic[used++] = axes ? whole : (struct index){INDEX_NEW_AXIS};
        }
        named += kind == INDEX_NEW_AXIS ? 0 : axes;
        axis += kind == INDEX_INTEGER ? 0 : axes + (kind == INDEX_ARRAY && !axes);
    }
    if (skipped < 0 || derive_index(&s->values, basic, used, &s->task.err))
        return false;
    for (item = key->items; item < key->items + key->count; item++)
        for (int k = 0; item->view.type == TYPE_BOOL && k < item->view.rank; k++)
            if (item->view.axes[k].length != s->values.axes[item->axis + k].length)
                return !fail(&s->task.err, ERR(INDEX),
                             "a mask of shape %s does not match axis %d, of length %lld",
                             view_shape_text(&item->view).text, item->named + k,
                             (long long)s->values.axes[item->axis + k].length);
    return true;
}

static bool begin(struct selection *s, const char *name, stride_array x)
{
    s->count = 0;
    s->is_unique = false;
    if (!task_begin(&s->task, name, &x, 1))
        return false;
    view_copy(&s->values, s->task.views);
    return true;
}

static bool is_lone_mask(const struct key *key)
{
    return key->count == 1 && key->items->view.type == TYPE_BOOL;
}

/* Lists the indices, with those of masks, and marks the axes that take them. */
static void list_indices(struct selection *s, const struct key *key)
{
    memset(s->ways, 0, sizeof s->ways);
    s->is_unique = is_lone_mask(key);
    for (const struct item *item = key->items; item < key->items + key->count; item++) {
        stride_array *next = indices_of(s) + s->count;
        int axes = (int)max_i64(axes_taken(&item->view), 1);
        *next = item->view.type == TYPE_BOOL
                    ? order_compress(&s->task, item->array, (stride_array){})
                    : item->array;
        if (axes > 1)
            order_unravel(*next, &item->view, next);
        for (int k = 0; k < axes; k++)
            s->ways[item->axis + k] = ~min_i64(item->named + k, MAX_RANK - 1);
        s->count += axes;
    }
}

static bool select_by_key(struct selection *s, const struct key *key)
{
    struct view common = {}, view;
    struct error *err = &s->task.err;
    list_indices(s, key);
    for (int i = 0; i < s->count; i++) {
        if (!task_view(&s->task, indices_of(s)[i], &view))
            return false;
        if (derive_common_shape(&common, &view, err)) {
            err->status = ERR(INDEX);
            return !error_prefix(err, "the indices do not broadcast");
        }
    }
    int place = key->is_split ? 0 : key->place, others = s->values.rank - s->count;
    if (others + common.rank > MAX_RANK)
        return !fail(err, ERR(INDEX), "the result would have over %d axes", MAX_RANK);
    s->shape = (struct view){.type = s->values.type, .rank = others + common.rank};
    memcpy(s->shape.axes + place, common.axes, (size_t)common.rank * sizeof *common.axes);
    int64_t stride = 0;
    for (int k = 0, next = 0; k < s->values.rank; k++)
        if (s->ways[k] >= 0) {
            next += next == place ? common.rank : 0;
            s->shape.axes[next] = s->values.axes[k];
            s->ways[k] = next++;
        } else {
            stride = max_i64(stride, llabs(s->values.axes[k].stride));
        }
    for (int k = place; k < place + common.rank; k++)
        s->shape.axes[k].stride = stride;
    for (int i = 0; i < s->count && task_view(&s->task, indices_of(s)[i], &view); i++) {
        for (int k = place; k < others; k++)
            view.axes[view.rank++] = (struct axis){1, 0};
        indices_of(s)[i] = task_viewed(indices_of(s)[i], &view);
    }
    return true;
}

static stride_array gather(struct selection *s, stride_array x, const struct index *indices,
                           int count, const stride_array *arrays)
{
    struct key key;
    if (!apply_basic(s, indices, count, arrays, &key))
        return task_fail(&s->task);
    if (!key.count)
        return task_end(&s->task, stride_copy(task_viewed(x, &s->values)));
    if (is_lone_mask(&key) && key.items->view.rank == s->values.rank)
        return task_end(&s->task,
                        order_compress(&s->task, key.items->array, task_viewed(x, &s->values)));
    return select_by_key(s, &key) ? take(s, x) : task_fail(&s->task);
}

/* One value goes wherever a mask is true without its count, and fuses. */
static stride_status fill_where(struct selection *s, stride_array x, const struct item *item,
                                stride_operand value)
{
    struct view mask = item->view;
    for (int k = item->axis + mask.rank; k < s->values.rank; k++)
        mask.axes[mask.rank++] = (struct axis){1, 0};
    stride_array target = task_viewed(x, &s->values);
    stride_status status =
        stride_assign(target, stride_where(task_viewed(item->array, &mask),
                                           task_array(&s->task, value, s->values.type), target));
    stride_end(s->task.scope);
    return status;
}

static stride_status scatter(struct selection *s, stride_array x, const struct index *indices,
                             int count, const stride_array *arrays, stride_operand value,
                             stride_update how)
{
    struct key key;
    struct view given = {};
    if (!apply_basic(s, indices, count, arrays, &key) ||
        (!value.is_scalar && !task_view(&s->task, value.as.array, &given)))
        return task_fail_write(&s->task, x);
    if (is_lone_mask(&key) && how == STRIDE_SET && !given.rank)
        return fill_where(s, x, key.items, value);
    if (!key.count) {
        /* An index into a new axis selects everything. */
        struct index all[] = {{INDEX_ARRAY}};
        stride_array first = stride_zeros(s->task.session, STRIDE_I64, STRIDE_SHAPE());
        if (derive_index(&s->values, &(struct index){INDEX_NEW_AXIS}, 1, &s->task.err) ||
            !apply_basic(s, all, 1, &first, &key))
            return task_fail_write(&s->task, x);
    }
    return select_by_key(s, &key) ? put(s, x, value, how) : task_fail_write(&s->task, x);
}

static int parse_key(const char *text, struct index *indices, int *count, struct error *err)
{
    return text ? slice_parse(text, indices, count, err) : fail(err, ERR(VALUE), "the key is NULL");
}

stride_array stride_get(stride_array x, const char *key, const stride_array *arrays)
{
    struct selection s;
    struct index indices[MAX_INDICES];
    int count;
    return begin(&s, "index", x) && !parse_key(key, indices, &count, &s.task.err)
               ? gather(&s, x, indices, count, arrays)
               : task_fail(&s.task);
}

stride_status(stride_set)(stride_array x, const char *key, const stride_array *arrays,
                          stride_operand value, stride_update how)
{
    struct selection s;
    struct index indices[MAX_INDICES];
    int count;
    return begin(&s, "index", x) && !parse_key(key, indices, &count, &s.task.err)
               ? scatter(&s, x, indices, count, arrays, value, how)
               : task_fail_write(&s.task, x);
}

stride_array stride_gather(stride_array x, const stride_slice *slices, int count,
                           const stride_array *arrays)
{
    struct selection s;
    struct index indices[MAX_INDICES];
    return begin(&s, "index", x) && !slice_convert(slices, count, indices, &s.task.err)
               ? gather(&s, x, indices, count, arrays)
               : task_fail(&s.task);
}

stride_status(stride_scatter)(stride_array x, const stride_slice *slices, int count,
                              const stride_array *arrays, stride_operand value, stride_update how)
{
    struct selection s;
    struct index indices[MAX_INDICES];
    return begin(&s, "index", x) && !slice_convert(slices, count, indices, &s.task.err)
               ? scatter(&s, x, indices, count, arrays, value, how)
               : task_fail_write(&s.task, x);
}

stride_array stride_take(stride_array x, stride_array indices, int64_t axis)
{
    struct selection s;
    struct key key = {.count = 1};
    if (!begin(&s, "take", x) || derive_axis(axis, s.values.rank, &key.place, &s.task.err))
        return task_fail(&s.task);
    /* Here, as in NumPy, false and true are 0 and 1. */
    key.items[0] = (struct item){indices, .axis = key.place, .named = key.place};
    if (task_view(&s.task, indices, &key.items->view) && key.items->view.type == TYPE_BOOL)
        key.items->array = stride_astype(indices, STRIDE_U8);
    key.items->view.type = TYPE_I64;
    return select_by_key(&s, &key) ? take(&s, x) : task_fail(&s.task);
}

static bool select_along(struct selection *s, stride_array indices, int64_t axis)
{
    struct error *err = &s->task.err;
    struct view view;
    int k;
    if (!task_view(&s->task, indices, &view) || derive_axis(axis, s->values.rank, &k, err))
        return false;
    if (view.rank != s->values.rank)
        return !fail(err, ERR(VALUE), "indices of shape %s need as many axes as shape %s has",
                     view_shape_text(&view).text, view_shape_text(&s->values).text);
    view_copy(&s->shape, &s->values);
    s->shape.axes[k].length = 1;
    if (derive_common_shape(&s->shape, &view, err)) {
        err->status = ERR(INDEX);
        return false;
    }
    /* An axis that the values repeat along takes an index of 0. */
    for (int other = 0; other < view.rank; other++) {
        bool follows = other != k && s->values.axes[other].length == s->shape.axes[other].length;
        s->ways[other] = follows ? other : ~other;
        if (!follows)
            indices_of(s)[s->count++] =
                other == k ? indices : stride_zeros(s->task.session, STRIDE_I64, STRIDE_SHAPE());
    }
    return true;
}

stride_array stride_take_along_axis(stride_array x, stride_array indices, int64_t axis)
{
    struct selection s;
    return begin(&s, "take_along_axis", x) && select_along(&s, indices, axis) ? take(&s, x)
                                                                              : task_fail(&s.task);
}

stride_status(stride_put_along_axis)(stride_array x, stride_array indices, stride_operand value,
                                     int64_t axis, stride_update how)
{
    struct selection s;
    return begin(&s, "put_along_axis", x) && select_along(&s, indices, axis)
               ? put(&s, x, value, how)
               : task_fail_write(&s.task, x);
}
