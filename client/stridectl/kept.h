/* stridectl/kept.h: the commands for kept arrays. Each returns the exit status. */
#pragma once

int kept_put(const char *name, const char *path);
int kept_get(const char *name, const char *path);
int kept_list(bool json);
int kept_remove(const char *name);
