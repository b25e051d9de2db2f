/* installed/example.c: the design's example, word for word, as a user would compile it. */
#include <stdio.h>

#include <stride.h>

int main(void)
{
    static float out[512][512];
    // NOLINTBEGIN(cert-err33-c)
    // clang-format off
stride_session *s = stride_connect(NULL);                  /* STRIDE_URL */
stride_array u = stride_zeros(s, STRIDE_F32, STRIDE_SHAPE(4096, 4096));
stride_assign(stride_at(u, "0, :"), 100.0);
for (int t = 0; t < 10000; t++) {                          /* no round trips, one launch a step */
    stride_scope step = stride_begin(s);
    stride_array ns = stride_add(stride_at(u, ":-2, 1:-1"), stride_at(u, "2:, 1:-1"));
    stride_array ew = stride_add(stride_at(u, "1:-1, :-2"), stride_at(u, "1:-1, 2:"));
    stride_assign(stride_at(u, "1:-1, 1:-1"), stride_multiply(0.25, stride_add(ns, ew)));
    stride_end(step);                                      /* frees the step's temporaries */
}
if (stride_read(stride_at(u, "::-8, ::8"), out, sizeof out))   /* the only check needed */
    fprintf(stderr, "%s\n", stride_error(s));
stride_close(s);
    // clang-format on
    // NOLINTEND(cert-err33-c)
    printf("Seven rows from the hot edge, it is %g degrees.\n", out[511][256]);
    return 0;
}
