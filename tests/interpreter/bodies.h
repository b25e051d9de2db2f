/* interpreter/bodies.h: launches whose body is source text, such as a sort's, go to PoCL. They are
 * few, and PoCL reaches the interpreter's memory as it is. */
#pragma once

#include "backend/backend.h"

/* Leaves *out NULL if the source is no body. */
int bodies_compile(const char *source, int threads, struct kernel **out, struct error *err);
void bodies_unload(struct kernel *kernel);
int bodies_launch(struct kernel *kernel, const struct launch *launch, struct error *err);
