/* memory/shelf.c: the kept arrays that are on a device. */
#include "memory/shelf.h"

struct item {
    struct item *next;
    struct edition edition;
    struct block *block;
};

static struct item *detach(struct item **link)
{
    struct item *item = *link;
    if (item)
        *link = item->next;
    return item;
}

static void discard(struct pool *pool, struct item *item)
{
    if (item && pool_unshare(item->block))
        pool_release(pool, item->block);
    free(item);
}

void shelf_apply(struct shelf *shelf, struct pool *pool, struct shelving *shelving)
{
    const struct edition *edition = &shelving->edition;
    struct item **link = &shelf->first;
    while (*link && strcmp((*link)->edition.name, edition->name) != 0)
        link = &(*link)->next;
    struct item *item = detach(link);
    shelving->found = shelving->action == SHELF_TAKE && item &&
                      item->edition.inode == edition->inode && item->edition.time == edition->time;
    if (shelving->found) {
        shelving->buffer->block = item->block;
    } else {
        discard(pool, item);
        if (shelving->action != SHELF_PUT || !shelving->buffer->block)
            return;
        item = must(malloc(sizeof *item));
        *item = (struct item){.edition = *edition, .block = shelving->buffer->block};
    }
    item->block->sharers++;
    item->next = NULL;
    while (*link)
        link = &(*link)->next;
    *link = item;
}

bool shelf_evict(struct shelf *shelf, struct pool *pool)
{
    struct item **link = &shelf->first;
    while (*link && (*link)->block->sharers)
        link = &(*link)->next;
    bool found = *link;
    discard(pool, detach(link));
    return found;
}
