/* session/translate.h: a checked operation as instructions in a window. */
#pragma once

#include "plan/window.h"
#include "proto/check.h"

/* buffers holds the base of each array argument. target is a new buffer, or operand 0 of ASSIGN. */
void translate(struct window *window, const struct call *call, const struct signature *signature,
               struct buffer *const *buffers, struct buffer *target);
/* Appends a copy to the target, for the caller to give a source, or another code. */
struct instruction *translate_map(struct window *window, const char *name, struct buffer *target,
                                  const struct view *view, bool creates);
/* A copy between views of one shape in different buffers. */
void translate_copy(struct window *window, const char *name, struct buffer *target,
                    const struct view *to, struct buffer *source, const struct view *from,
                    bool creates);
/* Without a buffer, the source is of indices. */
void translate_source(struct source *source, struct buffer *buffer, const struct view *view,
                      enum type as);
void translate_argument(struct source *source, const struct call *call,
                        const struct signature *signature, struct buffer *const *buffers, int i);
