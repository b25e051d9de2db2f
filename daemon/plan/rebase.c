/* plan/rebase.c: turns a load of an instruction's result into loads of its sources. */
#include "plan/rebase.h"

#include "proto/overlap.h"
#include "proto/util.h"

void rebase_plain(struct path *out, const struct view *view)
{
    out->wrapped = 0;
    view_copy(&out->hull, view);
}

static void wrap_like(struct path *out, const struct path *load)
{
    out->wrapped = load->wrapped;
    if (load->wrapped)
        memcpy(out->shift, load->shift, sizeof out->shift);
}

static void compose(struct path *out, const struct view *load, const struct embedding *embedding,
                    const struct view *source)
{
    out->hull.type = source->type;
    out->hull.rank = load->rank;
    out->hull.offset = source->offset;
    for (int p = 0; p < source->rank; p++)
        out->hull.offset += embedding->origin[p] * source->axes[p].stride;
    for (int k = 0; k < load->rank; k++) {
        out->hull.axes[k] = (struct axis){load->axes[k].length, 0};
        for (int p = 0; p < source->rank; p++)
            out->hull.axes[k].stride += embedding->step[k][p] * source->axes[p].stride;
    }
}

/* The one axis of the load that moves along axis p of the producer, by single steps, and along no
 * other; or -1. */
static int sole_mover(const struct embedding *embedding, int load_rank, int rank, int p)
{
    int mover = -1;
    for (int k = 0; k < load_rank; k++) {
        if (!embedding->step[k][p])
            continue;
        if (mover >= 0 || llabs(embedding->step[k][p]) != 1)
            return -1;
        mover = k;
    }
    for (int other = 0; mover >= 0 && other < rank; other++)
        if (other != p && embedding->step[mover][other])
            return -1;
    return mover;
}

static bool roll_axis(struct path *out, const struct view *load, const struct embedding *embedding,
                      const struct instruction *roll, int p)
{
    struct axis axis = roll->sources[0].view.axes[p];
    int64_t origin = embedding->origin[p], shift = roll->shift[p], low = origin, high = origin;
    for (int k = 0; k < load->rank; k++) {
        int64_t reach = embedding->step[k][p] * (load->axes[k].length - 1);
        *(reach < 0 ? &low : &high) += reach;
    }
    if (high + shift < axis.length || low + shift >= axis.length) {
        out->hull.offset += ((origin + shift) % axis.length - origin) * axis.stride;
        return true;
    }

    int k = sole_mover(embedding, load->rank, roll->view.rank, p);
    if (k < 0)
        return false;
    /* Two wraps make one only if they have the same period. */
    bool wrapped = out->wrapped >> k & 1;
    if (wrapped && load->axes[k].length != axis.length)
        return false;
    int64_t direction = embedding->step[k][p], first = direction > 0 ? 0 : axis.length - 1;
    out->hull.offset += (first - origin) * axis.stride;
    out->hull.axes[k].length = axis.length;
    out->shift[k] =
        modulo((wrapped ? out->shift[k] : 0) + direction * (origin + shift - first), axis.length);
    out->wrapped |= 1U << k;
    return true;
}

bool rebase(const struct path *load, const struct instruction *producer,
            struct path out[MAX_OPERANDS])
{
    if (!producer->rolls && view_equal(&load->hull, &producer->view)) {
        for (int i = 0; i < producer->source_count; i++)
            if (producer->sources[i].kind != SOURCE_SCALAR) {
                view_copy(&out[i].hull, &producer->sources[i].view);
                wrap_like(&out[i], load);
            }
        return true;
    }

    /* Merging the producer's axes lets the load be a reshape of its result. */
    struct view target, sources[MAX_OPERANDS], *views[1 + MAX_OPERANDS] = {&target};
    int count = 1;
    view_copy(&target, &producer->view);
    for (int i = 0; i < producer->source_count; i++)
        if (producer->sources[i].kind != SOURCE_SCALAR) {
            view_copy(&sources[i], &producer->sources[i].view);
            views[count++] = &sources[i];
        }
    if (!producer->rolls)
        view_simplify(views, count);

    struct embedding embedding;
    if (!overlap_embed(&load->hull, &target, &embedding))
        return false;
    for (int i = 0; i < producer->source_count; i++)
        if (producer->sources[i].kind != SOURCE_SCALAR) {
            compose(&out[i], &load->hull, &embedding, &sources[i]);
            wrap_like(&out[i], load);
        }
    for (int p = 0; producer->rolls && p < target.rank; p++)
        if (!roll_axis(&out[0], &load->hull, &embedding, producer, p))
            return false;
    return true;
}
