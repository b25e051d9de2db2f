/* kernels/scan_gpu.cl: scans on a GPU, in one pass over memory.
 *
 * A *tile* is one chunk of a block of lines. It passes through shared memory, so that neighbouring
 * threads load neighbouring elements. Each line has a TEAM of threads, and each member folds ITEMS
 * neighbours. A group takes all of its block's tiles in order, unless it LOOKS_BACK or REPAIRS. */

#define WIDTH (GROUP_THREADS / TEAM)
#define MEMBER (THREAD_ID % TEAM)
#define COLUMN (THREAD_ID / TEAM)
#define RUN (TEAM < 32 ? TEAM : 32)

/* The padding spreads a warp over the banks, whichever way it crosses the tile. */
#define PLACE(column, r) \
    (((column) * TEAM + (r) / ITEMS) * (ITEMS | 1) + (r) % ITEMS + (!ALONG && TEAM > 1) * (column))
#define TILE_ARRAY(type, name) \
    type name[GROUP_THREADS * (ITEMS | 1) + (!ALONG && TEAM > 1) * WIDTH];
struct shared {
    INPUTS(TILE_ARRAY)
    union {
        struct summary sums[GROUP_THREADS];
        u64 room[GROUP_THREADS * WORDS_OF(struct summary, 8)];
    };
    i64 number; /* from one thread to all */
};

struct context {
    LOCAL struct shared *shared;
    int places[LANES];
};

#define GIVE(l, name, value) (context->shared->name[context->places[l]] = value)

DEVICE struct values get(LOCAL const struct shared *arrays, int at)
{
    struct values x;
    INPUTS(GET_VALUE)
    return x;
}

DEVICE void put(LOCAL struct shared *arrays, int at, struct values x)
{
    INPUTS(PUT_VALUE);
}

struct spot {
    int place;
    index_t element;
    bool live, last;
};

/* The element that this thread moves between memory and the tile, at its given turn. */
DEVICE struct spot find_spot(JOB job, index_t block, index_t tile, int turn)
{
    const u32 n = turn * GROUP_THREADS + THREAD_ID;
    const u32 column = ALONG ? n / (TEAM * ITEMS) : n % WIDTH;
    const u32 within = ALONG ? n % (TEAM * ITEMS) : n / WIDTH;
    const index_t line = block * WIDTH + (int)column, r = tile * (TEAM * ITEMS) + (int)within;
    const bool live = line < (index_t)job->plan.lines && r < (index_t)job->plan.length;
    const struct spot spot = {(int)PLACE(column, within), live ? element_of(job, line, r) : 0, live,
                              r == (index_t)job->plan.length - 1};
    return spot;
}

/* Places past the end get some valid element. Nothing that is stored depends on them. */
DEVICE void load_tile(JOB job, index_t block, index_t tile, LOCAL struct shared *shared)
{
#if LANES >= 4
    UNROLL
#endif
    for (int turn = 0; turn < ITEMS; turn += LANES) {
        struct context context = {shared};
        struct lanes at;
        EACH_LANE (l) {
            const struct spot spot = find_spot(job, block, tile, turn + l);
            place_element(job, &at, l, spot.element, spot.live);
            context.places[l] = spot.place;
        }
        evaluate(job, &at, &context);
    }
}

DEVICE void store_tile(JOB job, index_t block, index_t tile, LOCAL struct shared *shared)
{
    UNROLL
    for (int turn = 0; turn < ITEMS; turn++) {
        const struct spot spot = find_spot(job, block, tile, turn);
        if (spot.live && (!FINAL || spot.last))
            store_element(job, spot.element, get(shared, spot.place));
    }
}

/* Shares each member's summary, joined to those before it in its RUN. All threads call this. */
DEVICE void share_runs(struct summary sum, LOCAL struct shared *shared)
{
    BARRIER();
    for (int apart = 1; apart < RUN; apart *= 2) {
        union {
            u64 words[WORDS_OF(struct summary, 8)];
            struct summary sum;
        } before = {{0}};
        before.sum = sum;
        lanes_shift(before.words, WORDS_OF(struct summary, 8), -apart, shared->room);
        if (THREAD_ID % RUN >= apart)
            sum = join(before.sum, sum);
    }
    shared->sums[THREAD_ID] = sum;
    BARRIER();
}

/* The summaries that this thread's team has shared, joined up to and including a member's. */
DEVICE struct summary joined(LOCAL const struct shared *shared, int member)
{
    LOCAL const struct summary *const sums = shared->sums + COLUMN * TEAM;
    struct summary sum = sums[LESSER(member, RUN - 1)];
    for (int first = RUN; first <= member && first < TEAM; first += RUN)
        sum = join(sum, sums[LESSER(member, first + RUN - 1)]);
    return sum;
}

/* The first slot counts the groups. Then each tile has four for each of its lines: two for the tree
 * of summaries, its start and its end. */
DEVICE GLOBAL u64 *find_slot(JOB job, index_t block, i64 entry)
{
    return AT_ADDRESS(u64, job->plan.scratch) +
           (1 + (entry * job->plan.blocks + block) * WIDTH + COLUMN) * SLOT_WORDS;
}
#define START_OF(tile) \
    (*(GLOBAL struct state *)find_slot(job, block, 2 * job->plan.chunks + (tile)))
#define END_OF(tile) (*(GLOBAL struct state *)find_slot(job, block, 3 * job->plan.chunks + (tile)))

#if LOOKS_BACK
/* Joins all the tiles before this one. They are the leaves of a tree with TEAM children to a node,
 * and a node's last leaf publishes it. So the order of joining does not depend on timing. */
DEVICE struct state look_back(JOB job, index_t block, index_t tile, struct summary own,
                              LOCAL struct shared *shared)
{
    struct summary before = own;
    bool any = false, completes = true;
    index_t level = 0;
    for (index_t nodes = (index_t)job->plan.chunks; nodes > 1;
         level += nodes, nodes = (nodes + TEAM - 1) / TEAM, tile /= TEAM) {
        const int elders = (int)(tile % TEAM);
        if (completes && !MEMBER)
            publish(find_slot(job, block, level + tile), own);
        struct summary sum = own;
        if (MEMBER < elders)
            sum = await(find_slot(job, block, level + tile - elders + MEMBER));
        share_runs(sum, shared);
        if (elders) {
            sum = joined(shared, elders - 1);
            before = any ? join(sum, before) : sum;
            any = true;
        }
        completes &= elders == TEAM - 1;
        if (completes)
            own = joined(shared, TEAM - 1);
    }
    return before.state;
}
#endif

/* Returns the state that this thread's items start from, given the one that the tile does. */
DEVICE struct state find_start(JOB job, index_t block, index_t tile, struct state carry,
                               LOCAL struct shared *shared)
{
#if TEAM > 1
    const struct state origin = origin_of(job);
    const int at = PLACE(COLUMN, MEMBER * ITEMS);
    struct summary sum = summarise(origin, get(shared, at), !tile && !MEMBER);
    UNROLL
    for (int k = 1; k < ITEMS; k++)
        sum = extend(origin, sum, get(shared, at + k));
    share_runs(sum, shared);
    sum = joined(shared, MEMBER ? MEMBER - 1 : 0);
#if LOOKS_BACK
    carry = look_back(job, block, tile, joined(shared, TEAM - 1), shared);
#endif
    const struct summary before = {carry};
    if (MEMBER)
        return tile ? join(before, sum).state : sum.state;
#endif
    return carry;
}

/* Returns the state that the tile ends with. In a proof, each member runs again from the end of
 * the one before it until all agree, and each round makes at least one more of them right. */
DEVICE struct state run_tile(JOB job, index_t block, index_t tile, struct state carry,
                             LOCAL struct shared *shared)
{
    const struct state origin = origin_of(job);
    const int at = PLACE(COLUMN, MEMBER * ITEMS);
    struct values results[ITEMS];
    load_tile(job, block, tile, shared);
    BARRIER();
    struct state start = find_start(job, block, tile, carry, shared);
    int rounds = 0;
    do {
        struct state s = start;
        UNROLL
        for (int k = 0; k < ITEMS; k++) {
            results[k] = get(shared, at + k);
            s = take(origin, s, &results[k], !k && !tile && !MEMBER);
        }
        BARRIER();
        shared->sums[THREAD_ID].state = s;
#if PROVES
        if (!THREAD_ID)
            shared->number = 0;
        BARRIER();
        if (MEMBER > rounds++ && (tile * TEAM + MEMBER) * ITEMS < (index_t)job->plan.length &&
            !same(start, shared->sums[THREAD_ID - 1].state)) {
            start = shared->sums[THREAD_ID - 1].state;
            atomic_lower(&shared->number, -1);
        }
        BARRIER();
#endif
    } while (PROVES && shared->number);
    UNROLL
    for (int k = 0; k < ITEMS; k++)
        put(shared, at + k, results[k]);
    BARRIER();
    store_tile(job, block, tile, shared);
    carry = shared->sums[COLUMN * TEAM + TEAM - 1].state;
    if (PROVES && (LOOKS_BACK || REPAIRS) && !MEMBER) {
        START_OF(tile) = start;
        END_OF(tile) = carry;
    }
    BARRIER();
    return carry;
}

#if REPAIRS
/* The first tile from this one on that did not start where the one before it ended, or none. */
DEVICE index_t find_break(JOB job, index_t block, index_t tile, LOCAL struct shared *shared)
{
    const int each = 16;
    const index_t tiles = (index_t)job->plan.chunks;
    if (!THREAD_ID)
        shared->number = tiles;
    BARRIER();
    const bool live = block * WIDTH + COLUMN < (index_t)job->plan.lines;
    for (tile += MEMBER; live && tile < *(volatile LOCAL i64 *)&shared->number;
         tile += each * TEAM) {
        index_t found = tiles;
        UNROLL
        for (int k = each - 1; k >= 0; k--) {
            const index_t next = LESSER(tile + k * TEAM, tiles - 1);
            found = same(END_OF(next - 1), START_OF(next)) ? found : next;
        }
        if (found < tiles)
            atomic_lower(&shared->number, found);
    }
    BARRIER();
    return (index_t)shared->number;
}
#endif

KERNEL(GROUP_THREADS)
{
    SHARED struct shared shared;
    FIND_JOB();
#if LOOKS_BACK
    if (job->plan.phase == SCAN_PREPARE) {
        clear_slots(job, group);
        return;
    }
    /* Tiles go to groups in the order that they start, so none waits for one that has not. */
    if (!THREAD_ID)
        shared.number = atomic_next(AT_ADDRESS(u32, job->plan.scratch));
    BARRIER();
    const index_t ticket = (index_t)shared.number, blocks = (index_t)job->plan.blocks;
    run_tile(job, ticket % blocks, ticket / blocks, origin_of(job), &shared);
#elif REPAIRS
    const index_t block = (index_t)group;
    index_t tile = find_break(job, block, 1, &shared);
    /* PoCL 3.1 hangs if threads part ways after this loop. */
    for (i64 repairs = 1; tile < (index_t)job->plan.chunks; repairs++) {
        if (!THREAD_ID)
            report_repairs(job, repairs);
        run_tile(job, block, tile, END_OF(tile - 1), &shared);
        tile = find_break(job, block, tile + 1, &shared);
    }
#else
    struct state carry = origin_of(job);
    for (index_t tile = 0; tile < (index_t)job->plan.chunks; tile++)
        carry = run_tile(job, (index_t)group, tile, carry, &shared);
#endif
}
