/* session/handles.h: what a client's handles and layout numbers stand for. */
#pragma once

#include "ir/buffer.h"

struct handle {
    struct buffer *buffer;  /* NULL if the handle is free */
    struct failure *broken; /* held; why it was never created. The buffer only carries that mark. */
    bool kept;              /* so it cannot be written */
    int64_t missing;        /* elements that its upload has yet to bring */
};

/* All zeros is empty. Pointers to handles last until the next handles_claim. */
struct handles {
    struct handle *list; /* handle n is list[n - 1] */
    int count, capacity;
    uint64_t bytes; /* in all their buffers */
    struct view **layouts;
};

/* NULL if the handle is not in use. */
struct handle *handles_get(const struct handles *handles, uint64_t number);
/* The same, with an error. */
int handles_find(const struct handles *handles, uint64_t number, struct handle **out,
                 struct error *err);
/* A free handle, for the caller to fill. */
int handles_claim(struct handles *handles, uint32_t number, struct handle **out, struct error *err);
void handles_fill(struct handles *handles, struct handle *handle, struct buffer *buffer);
/* Frees a handle in use. Its buffer is the caller's. */
struct buffer *handles_release(struct handles *handles, struct handle *handle);
/* Checks that a view can be used with the handle, which is not broken. */
int handles_check_view(const struct handle *handle, uint64_t number, const struct view *view,
                       struct error *err);

/* If this fails, the number has no meaning. */
int handles_define_layout(struct handles *handles, const Stride__Layout *layout, struct error *err);
/* The view is not yet checked against any base. */
int handles_layout(const struct handles *handles, uint64_t number, uint64_t offset,
                   struct view *out, struct error *err);
/* Every handle must be free. */
void handles_destroy(struct handles *handles);
