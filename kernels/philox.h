/* kernels/philox.h: random bits from a counter and a key, as PHILOX in stride.proto says (Salmon,
 * Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"). Random123's header does
 * not compile under NVRTC, so the tests compare this with it. */

/* With products of halves, which a CPU has for vectors. */
DEVICE u64 high_product(u64 a, u64 b)
{
    const u64 half_mask = 0xffffffff, a0 = a & half_mask, a1 = a >> 32, b0 = b & half_mask;
    const u64 middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * (b >> 32) + (middle & half_mask);
    return a1 * (b >> 32) + (middle >> 32) + (other >> 32);
}

/* Each word lies in the low half of a u64, so that vectors of them need no shuffling. */
DEVICE u64 philox(u64 counter, u64 key, u64 bound)
{
    u64 word0 = counter, word1 = counter >> 32, word2 = 0, word3 = 0;
    UNROLL
    for (u32 step = 0; step < 10; step++) {
        const u64 first = (u64)(u32)word0 * 0xD2511F53U, second = (u64)(u32)word2 * 0xCD9E8D57U;
        word0 = second >> 32 ^ word1 ^ ((u32)key + step * 0x9E3779B9U);
        word2 = first >> 32 ^ word3 ^ ((u32)(key >> 32) + step * 0xBB67AE85U);
        word1 = second;
        word3 = first;
    }
    const u64 low = word1 << 32 | (u32)word0, high = word3 << 32 | (u32)word2;
    if (!bound)
        return high;
    const u64 fraction = high * bound;
    return high_product(high, bound) + (fraction + high_product(low, bound) < fraction);
}
