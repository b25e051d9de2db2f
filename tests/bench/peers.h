/* bench/peers.h: asks peers.py to time the Python libraries that are installed. */
#pragma once

#include "tests/bench/bench.h"

enum { MAX_PEERS = 8 };

struct peer_time {
    char name[24];
    double seconds;
};

/* $PYTHON, else python3. Without it there are no peers. */
void peers_start(bool gpu);
/* Returns how many it has timed. */
int peers_time(const struct bench_case *bench_case, int64_t side, struct peer_time *out);
void peers_stop(void);
