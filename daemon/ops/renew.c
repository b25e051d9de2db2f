/* ops/renew.c: an output that overlaps the job's loads goes to new memory. */
#include "ops/renew.h"

#include "proto/overlap.h"
#include "proto/util.h"

/* Copying a base this small costs less than a launch. */
enum { SMALL_BASE_BYTES = 64 << 10 };

static void simplified_target(const struct instruction *instruction, struct view *out)
{
    view_copy(out, &instruction->view);
    view_simplify(&out, 1);
}

bool renew_is_worthwhile(const struct instruction *instruction)
{
    const struct buffer *target = instruction->target;
    if (buffer_is_covered(target, &instruction->view))
        return true;
    if (2 * view_count(&instruction->view) <= target->count &&
        target->count * type_info[target->type].size > SMALL_BASE_BYTES)
        return false;
    struct view view;
    simplified_target(instruction, &view);
    return overlap_nested(&view) && (!view.rank || view.axes[view.rank - 1].stride == 1);
}

static struct operand *output_operand(struct flat *flat, const struct job *job, int output)
{
    return &flat->operands[flat->formula.operand_count - job->output_count + output];
}

/* The use through which the job reads what an output may already have overwritten, or -1. */
static int find_hazard(const struct flat *flat, const struct job *job, const struct output *output)
{
    for (int i = 0; output->renewable && i < flat->formula.operand_count - job->output_count; i++) {
        const struct access *load = &flat->operands[i].access;
        if (load->buffer != output->access.buffer ||
            (load->walk == output->access.walk && load->offset == output->access.offset))
            continue;
        struct view hull;
        access_hull(load, &hull);
        if (!overlap_none(&output->instruction->view, &hull))
            return flat->operands[i].use;
    }
    return -1;
}

int renew_choose(struct flat *flat, const struct job *job)
{
    struct formula *formula = &flat->formula;
    int records = 0;
    int64_t largest = 0;
    for (int i = 0; i < job->output_count; i++) {
        if (find_hazard(flat, job, &job->outputs[i]) < 0)
            continue;
        struct use *use = &flat->step->uses[output_operand(flat, job, i)->use];
        use->kind = USE_RENEW;
        if (use->whole)
            continue;
        int size = type_info[use->buffer->type].size;
        formula->carried = (uint8_t)min_i64(size, formula->carried ? formula->carried : 8);
        largest = max_i64(largest, use->buffer->count * size);
        records += job->root->view.rank + 2;
    }
    formula->wide |= records && largest / formula->carried > NARROW_LIMIT;
    return records;
}

struct carrying {
    struct launch *launch;
    int to, from, size;
    int64_t chunk;
};

/* The gap's last axis is contiguous. */
static void carry(const struct carrying *carrying, struct view *gap)
{
    const struct formula *formula = carrying->launch->recipe.bytes;
    int units = carrying->size / formula->carried;
    gap->axes[gap->rank - 1].length *= units;
    struct map_plan plan = {.count = view_count(gap), .chunk = carrying->chunk, .carries = 1};
    if (!plan.count)
        return;
    struct record record =
        record_add(carrying->launch, &plan, sizeof plan, gap, ceil_div(plan.count, plan.chunk));
    for (int k = 0; k < gap->rank - 1; k++)
        record.strides[formula->rank - gap->rank + k] = (uint64_t)(gap->axes[k].stride * units);
    record_address(&record, &record.words[0], carrying->to, gap->offset * carrying->size);
    record_address(&record, &record.words[1], carrying->from, gap->offset * carrying->size);
}

/* What a nested view leaves out: the gaps between the steps of each axis, its tail and its head. */
static void carry_around(const struct carrying *carrying, const struct instruction *instruction)
{
    struct view view, gap;
    simplified_target(instruction, &view);
    int64_t extent = view.rank ? view.axes[view.rank - 1].length : 1;
    for (int k = view.rank - 2; k >= 0; k--) {
        view_copy(&gap, &view);
        gap.offset += extent;
        gap.rank = k + 2;
        gap.axes[k].length--;
        gap.axes[k + 1].length = view.axes[k].stride - extent;
        carry(carrying, &gap);
        extent += (view.axes[k].length - 1) * view.axes[k].stride;
    }
    gap.rank = 1;
    gap.offset = view.offset + extent;
    gap.axes[0].length = instruction->target->count - gap.offset;
    carry(carrying, &gap);
    gap.offset = 0;
    gap.axes[0].length = view.offset;
    carry(carrying, &gap);
}

void renew_carry(struct flat *flat, const struct job *job, int64_t chunk)
{
    for (int i = 0; flat->formula.carried && i < job->output_count; i++) {
        int to = output_operand(flat, job, i)->use;
        const struct use *use = &flat->step->uses[to];
        if (use->kind != USE_RENEW || use->whole)
            continue;
        struct carrying carrying = {&flat->step->launch, to,
                                    find_hazard(flat, job, &job->outputs[i]),
                                    type_info[use->buffer->type].size, chunk};
        carry_around(&carrying, job->outputs[i].instruction);
    }
}
