/* installed/small.c: a program that is quick to run, in what C and C++ have in common. */
#include <stdio.h>

#include <stride.h>

int main(void)
{
    const int64_t length = 3;
    int32_t data[] = {1, 2, 3};
    stride_session *s = stride_connect(NULL);
    stride_array x = stride_upload(s, data, STRIDE_I32, stride_list_of(1, &length));
    stride_array y = stride_multiply(stride_from_array(stride_at(x, "::-1")), stride_from_int(10));
    stride_status status = stride_read(y, data, sizeof data);
    if (status)
        printf("%s\n", stride_error(s));
    else
        printf("%d %d %d\n", data[0], data[1], data[2]);
    stride_close(s);
    return status != STRIDE_OK;
}
