/* kernels/lanes_gpu.h: on a GPU, a thread has LANES elements, so that their loads are in flight
 * together. Neighbouring threads have neighbouring elements. */

/* packs_gpu.h gives some threads more. */
#define MOST_LANES (PACK ? PACK : LANES)

/* A lane that is not live repeats a valid element, so only its writes need a guard. */
struct lanes {
    index_t offset[MOST_LANES][WALKS];
    bool live[MOST_LANES];
    bool packed;
};

#if !PACK
#define EACH_LANE(l) EACH_OF (l, LANES)
#define ELEMENT(pointer, walk, l) pointer[OFFSET(walk, l)]
#endif
#define OFFSET(walk, l) (at->offset[l][walk])
#define LIVE(l) (at->live[l])
#define KEEP(type, name) type name[MOST_LANES]

DEVICE void place_lane(JOB job, struct lanes *at, int l, const index_t *index, bool live)
{
    UNROLL
    for (int walk = 0; walk < WALKS; walk++)
        at->offset[l][walk] = walk_offset(job, walk, index);
    at->live[l] = live;
    at->packed = false;
}

DEVICE void place_element(JOB job, struct lanes *at, int l, index_t element, bool live)
{
    index_t index[RANK];
    split_element(job, live ? element : 0, index);
    place_lane(job, at, l, index, live);
}

/* Gives each thread the words of the thread `distance` above it, or below if that is negative.
 * Every thread of the group calls this; the result is defined where the two lie in one aligned run
 * of 32 threads, or of 2 * distance. room holds count words for each thread. */
DEVICE void lanes_shift(u64 *words, int count, int distance, LOCAL u64 *room)
{
#ifdef SHUFFLE_LANES
    if (distance < SHUFFLE_LANES) {
        UNROLL
        for (int w = 0; w < count; w++)
            words[w] =
                distance < 0 ? shuffle_up(words[w], -distance) : shuffle_down(words[w], distance);
        return;
    }
#endif
    UNROLL
    for (int w = 0; w < count; w++)
        room[w * GROUP_THREADS + THREAD_ID] = words[w];
    BARRIER();
    UNROLL
    for (int w = 0; w < count; w++)
        words[w] = room[w * GROUP_THREADS + ((THREAD_ID + distance) & (GROUP_THREADS - 1))];
    BARRIER();
}
