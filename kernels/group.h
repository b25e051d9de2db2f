/* kernels/group.h: what the threads of a GPU's group do together, in a body. */

/* Declares `before` as the sum of a u32 over the earlier threads, and `total` as that over all.
 * room has 2 * GROUP_THREADS words, which are in use until the next barrier. */
#define GROUP_SUM(before, total, value, room)                                     \
    u32 before = 0, total = 0;                                                    \
    room[THREAD_ID] = value;                                                      \
    BARRIER();                                                                    \
    UNROLL                                                                        \
    for (int other = 0; other < 15; other++)                                      \
        before += other < THREAD_ID % 16 ? room[THREAD_ID / 16 * 16 + other] : 0; \
    room[GROUP_THREADS + THREAD_ID] = before + room[THREAD_ID];                   \
    BARRIER();                                                                    \
    UNROLL                                                                        \
    for (int other = 0; other < GROUP_THREADS / 16; other++) {                    \
        const u32 part = room[GROUP_THREADS + 16 * other + 15];                   \
        before += other < THREAD_ID / 16 ? part : 0;                              \
        total += part;                                                            \
    }
