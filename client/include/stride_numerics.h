/* stride_numerics.h: the part of stride.h for random numbers, products, transforms and linear
 * algebra. See docs/numerics.md. */
#ifndef STRIDE_NUMERICS_H
#define STRIDE_NUMERICS_H

/* ---- Random numbers ---- */

/* A stream of Philox, such as (stride_generator){42}. Each draw moves the position on. */
typedef struct {
    uint64_t seed, position;
} stride_generator;

/* From 0 to below 1. */
stride_array stride_random_uniform(stride_session *session, stride_generator *generator,
                                   stride_type type, stride_list shape);
stride_array stride_random_normal(stride_session *session, stride_generator *generator,
                                  stride_type type, stride_list shape);
/* From low to below high, or with `endpoint` up to it. Both are numbers. */
stride_array stride_random_integers(stride_session *session, stride_generator *generator,
                                    stride_type type, stride_list shape, stride_operand low,
                                    stride_operand high, bool endpoint);

/* ---- Products ---- */

stride_array stride_matmul(stride_array a, stride_array b);
stride_array stride_tensordot(stride_array a, stride_array b, stride_list a_axes,
                              stride_list b_axes);
/* Conjugates a. The axis is counted in each operand. */
stride_array stride_vecdot(stride_array a, stride_array b, int64_t axis);

typedef enum { STRIDE_FULL, STRIDE_SAME, STRIDE_VALID } stride_convolution;

/* Of two vectors or two matrices, by direct sums. STRIDE_SAME gives x's shape. */
stride_array stride_convolve(stride_array x, stride_array kernel, stride_convolution mode);

/* ---- Fourier transforms ---- */

/* Which direction divides by the length; or both, by its root. */
typedef enum { STRIDE_BACKWARD, STRIDE_ORTHO, STRIDE_FORWARD } stride_norm;

/* A transform's length that is left to its operand. Any other cuts or pads that. */
#define STRIDE_OWN_LENGTH (-1)

stride_array stride_fft(stride_array x, int64_t n, int64_t axis, stride_norm norm);
stride_array stride_ifft(stride_array x, int64_t n, int64_t axis, stride_norm norm);
stride_array stride_rfft(stride_array x, int64_t n, int64_t axis, stride_norm norm);
stride_array stride_irfft(stride_array x, int64_t n, int64_t axis, stride_norm norm);
stride_array stride_hfft(stride_array x, int64_t n, int64_t axis, stride_norm norm);
stride_array stride_ihfft(stride_array x, int64_t n, int64_t axis, stride_norm norm);
/* The lengths are one for each axis, or STRIDE_ALL_AXES to leave them all. With lengths,
 * STRIDE_ALL_AXES as the axes means the last ones. */
stride_array stride_fftn(stride_array x, stride_list lengths, stride_list axes, stride_norm norm);
stride_array stride_ifftn(stride_array x, stride_list lengths, stride_list axes, stride_norm norm);
stride_array stride_rfftn(stride_array x, stride_list lengths, stride_list axes, stride_norm norm);
stride_array stride_irfftn(stride_array x, stride_list lengths, stride_list axes, stride_norm norm);
stride_array stride_fftfreq(stride_session *session, stride_type type, int64_t n, double spacing);
stride_array stride_rfftfreq(stride_session *session, stride_type type, int64_t n, double spacing);
stride_array stride_fftshift(stride_array x, stride_list axes);
stride_array stride_ifftshift(stride_array x, stride_list axes);

/* ---- Linear algebra, on the last two axes. A matrix that is unfit fails the results. ---- */

typedef struct {
    stride_array sign, logabsdet;
} stride_slogdet_result;

typedef struct {
    stride_array q, r;
} stride_qr_result;

typedef struct {
    stride_array eigenvalues, eigenvectors;
} stride_eig_result;

typedef struct {
    stride_array u, s, vh;
} stride_svd_result;

/* b is a vector only if it has one axis. */
stride_array stride_solve(stride_array a, stride_array b);
stride_array stride_inv(stride_array x);
stride_array stride_det(stride_array x);
stride_slogdet_result stride_slogdet(stride_array x);
/* Reads only the triangle that it gives. */
stride_array stride_cholesky(stride_array x, bool upper);
stride_qr_result stride_qr(stride_array x, bool complete);
/* These two read only the lower triangle. */
stride_eig_result stride_eigh(stride_array x);
stride_array stride_eigvalsh(stride_array x);
/* The results are complex. */
stride_eig_result stride_eig(stride_array x);
stride_array stride_eigvals(stride_array x);
stride_svd_result stride_svd(stride_array x, bool full_matrices);
stride_array stride_svdvals(stride_array x);

/* A singular value counts if it is over rtol times the largest. A negative number stands for the
 * type's epsilon times the longer side. */
stride_array stride_pinv(stride_array x, stride_operand rtol);
stride_array stride_matrix_rank(stride_array x, stride_operand rtol);
stride_array stride_matrix_power(stride_array x, int64_t n);

/* The order of a matrix norm is one of these, or plus or minus 1, 2 or INFINITY. */
#define STRIDE_FROBENIUS 0.0
#define STRIDE_NUCLEAR 0.5
stride_array stride_matrix_norm(stride_array x, double order, bool keepdims);
stride_array stride_vector_norm(stride_array x, double order, stride_list axes, bool keepdims);
/* A view. */
stride_array stride_diagonal(stride_array x, int64_t offset);
stride_array stride_trace(stride_array x, int64_t offset);
stride_array stride_outer(stride_array a, stride_array b);
/* The axis is counted in each operand, and has three elements. */
stride_array stride_cross(stride_array a, stride_array b, int64_t axis);

#endif
