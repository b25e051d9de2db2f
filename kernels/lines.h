/* kernels/lines.h: what the skeletons that work along lines share. See struct lines_plan.
 *
 * INPUTS lists what evaluate() gives for each element. The results take the places of the first
 * inputs, and TARGETS says where they go. */

#define DECLARE_VALUE(type, name) type name;
struct values {
    INPUTS(DECLARE_VALUE)
};

/* These move the values x from and to place `at` of `arrays`, which has an array for each. */
#define GET_VALUE(type, name) x.name = arrays->name[at];
#define PUT_VALUE(type, name) arrays->name[at] = x.name;

DEVICE index_t element_of(JOB job, index_t line, index_t r)
{
    return ALONG ? line * (index_t)job->plan.length + r : r * (index_t)job->plan.lines + line;
}

#define STORE_ONE(type, name, slot, walk) \
    OPERAND(type, slot)[walk_offset(job, walk, index)] = store_##type(x.name);
DEVICE void store_element(JOB job, index_t element, struct values x)
{
    index_t index[RANK];
    split_element(job, element, index);
    TARGETS(STORE_ONE)
}
