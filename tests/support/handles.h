/* support/handles.h: checks on handles, for tests of the library's own logic. */
#pragma once

#include "tests/support/fixture.h"

/* An int32 array of 0, 1, 2, ... in C order. It takes no launch. */
stride_array counting(stride_session *s, stride_list shape);
/* Fails the test if x has failed. */
stride_layout layout_of(stride_array x);
bool same_list(stride_list a, stride_list b);
/* Reads all of x, of up to 16 MiB, for the status alone. */
stride_status read_status(stride_array x);

#define expect_shape(x, ...) cr_expect(same_list(layout_of(x).shape, STRIDE_SHAPE(__VA_ARGS__)))
#define expect_strides(x, ...) cr_expect(same_list(layout_of(x).strides, STRIDE_LIST(__VA_ARGS__)))
/* The call that made x has failed, with this status and text. */
#define expect_refused(s, x, status, text) expect_error(s, stride_check(x), status, text)
#define expect_read_fails(s, x, status, text) expect_error(s, read_status(x), status, text)
