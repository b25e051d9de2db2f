/* kernels/sort.h: what the bodies that sort share. They get keys as plain bits, and
 * compare their *grades*: unsigned numbers that are equal where the keys are, with NaN highest. */

#if KEY_BITS == 64
typedef u64 grade;
#else
typedef u32 grade;
#endif
#define TOP_BIT ((grade)1 << (KEY_BITS - 1))
#define HIGHEST_GRADE (TOP_BIT - 1 + TOP_BIT)

#if defined KEY_IS_REAL
#define INFINITE_BITS \
    (KEY_BITS == 16 ? 0x7c00 : KEY_BITS == 32 ? 0x7f800000 : (grade)0x7ff << (KEY_BITS - 12))
#define SIGN_FILL(key) ((grade)0 - ((key) >> (KEY_BITS - 1)))
#define GRADE(key, flip)                                                                  \
    ((((((key) & (TOP_BIT - 1)) ^ SIGN_FILL(key)) - SIGN_FILL(key) + TOP_BIT) ^ (flip)) | \
     (((key) & (TOP_BIT - 1)) > INFINITE_BITS ? HIGHEST_GRADE : 0))
#elif defined KEY_IS_BOOL
#define GRADE(key, flip) ((grade)((key) != 0) ^ (flip))
#elif defined KEY_IS_SIGNED
#define GRADE(key, flip) ((key) ^ TOP_BIT ^ (flip))
#else
#define GRADE(key, flip) ((key) ^ (flip))
#endif
#define FLIP (descends ? HIGHEST_GRADE : 0)

/* For the launches of passes: declares the item's row and its part of that, and how many passes the
 * keys' range needs. */
#define FIND_PART(item)                                                                  \
    const i64 chunks = (keys_shape[1] + chunk - 1) / chunk, row = (item) / chunks;       \
    const i64 part = (item) - row * chunks, first = part * chunk;                        \
    const i64 length = LESSER(chunk, keys_shape[1] - first);                             \
    const grade flip = FLIP;                                                             \
    grade lowest = 0;                                                                    \
    int passes = most_passes;                                                            \
    if (KEY_BITS >= 32 && least_shape[0]) {                                              \
        const grade a = GRADE(least(0, 0), flip), b = GRADE(greatest(0, 0), flip);       \
        lowest = LESSER(a, b);                                                           \
        while (passes > 1 && !((a - lowest + (b - lowest)) >> SORT_BITS * (passes - 1))) \
            passes--;                                                                    \
    }
#define DIGIT(key, pass) \
    ((u32)((GRADE(key, flip) - lowest) >> SORT_BITS * (int)(pass)) % SORT_VALUES)

/* The row that a pass writes, among the arrays of a kind. */
#define WRITTEN(kind, pass) \
    ((passes - 1 - (pass)) & 1 ? stride_at_odd_##kind(row, 0) : stride_at_even_##kind(row, 0))
#define READ_KEYS(pass) ((pass) ? WRITTEN(keys, (pass) - 1) : stride_at_keys(row, 0))
