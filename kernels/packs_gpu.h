/* kernels/packs_gpu.h: a GPU has too few instructions to keep its memory busy with elements of one
 * or two bytes. Where a job's PACKED operands are aligned, a thread therefore moves PACK neighbours
 * in one access. Elsewhere it takes LANES elements at a time, as it does in any other job. */

/* Addresses are no part of a formula, so only the kernel can tell. */
#define AND_ALIGNED(type, slot, walk) \
    &&(job->word[slot] / sizeof(stored_##type) + (INNER_STRIDE(walk) < 0)) % PACK == 0
DEVICE bool packs_are_aligned(JOB job)
{
    return true PACKED(AND_ALIGNED);
}

/* The element is a multiple of PACK. */
DEVICE void place_pack(JOB job, struct lanes *at, index_t element)
{
    index_t index[RANK];
    split_element(job, element, index);
    EACH_OF (l, PACK) {
        place_lane(job, at, l, index, true);
        index[RANK - 1]++;
    }
    at->packed = true;
}

/* An operand's elements have `size` bytes, so its pack has 8 or 16. */
DEVICE void load_pack(GLOBAL const u8 *pack, int size, u32 *words)
{
    if (PACK * size == 16) {
        const uint4 four = *AS_ALIGNED(const uint4, pack);
        words[0] = four.x, words[1] = four.y, words[2] = four.z, words[3] = four.w;
    } else {
        const uint2 two = *AS_ALIGNED(const uint2, pack);
        words[0] = two.x, words[1] = two.y;
    }
}

DEVICE void store_pack(GLOBAL u8 *pack, int size, const u32 *words)
{
    const uint4 four = {words[0], words[1], words[2], words[3]};
    const uint2 two = {words[0], words[1]};
    if (PACK * size == 16)
        *AS_ALIGNED(uint4, pack) = four;
    else
        *AS_ALIGNED(uint2, pack) = two;
}

DEVICE u32 take_from_pack(const u32 *words, int size, int k)
{
    return words[k * size / 4] >> k * size % 4 * 8 & ((1U << 8 * size) - 1);
}

DEVICE void add_to_pack(u32 *words, int size, int k, u32 bits)
{
    words[k * size / 4] |= (bits & ((1U << 8 * size) - 1)) << k * size % 4 * 8;
}

#define IS_PACKED(walk) (at->packed && INNER_STRIDE(walk))
#define PLACE_IN_PACK(walk, l) (INNER_STRIDE(walk) < 0 ? PACK - 1 - (l) : (l))
#define PACK_OF(pointer, walk) ((GLOBAL u8 *)(pointer + OFFSET(walk, PLACE_IN_PACK(walk, 0))))

#define EACH_LANE(l)  \
    EACH_OF (l, PACK) \
        if (l < LANES || at->packed)
#define LOAD_PACK(pointer, walk) \
    u32 pointer##_words[4];      \
    if (IS_PACKED(walk))         \
    load_pack(PACK_OF(pointer, walk), sizeof *pointer, pointer##_words)
#define ELEMENT(pointer, walk, l)                                                               \
    (IS_PACKED(walk) ? take_from_pack(pointer##_words, sizeof *pointer, PLACE_IN_PACK(walk, l)) \
                     : pointer[OFFSET(walk, l)])

#define STREAM(pointer, walk, kept)                                               \
    if (IS_PACKED(walk)) {                                                        \
        u32 words[4] = {0};                                                       \
        EACH_OF (k, PACK)                                                         \
            add_to_pack(words, sizeof *pointer, PLACE_IN_PACK(walk, k), kept[k]); \
        store_pack(PACK_OF(pointer, walk), sizeof *pointer, words);               \
    } else                                                                        \
        EACH_OF (k, LANES)                                                        \
            if (LIVE(k))                                                          \
        pointer[OFFSET(walk, k)] = kept[k]
