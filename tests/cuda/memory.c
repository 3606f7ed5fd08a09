/* Which memory is the device's, and which is pinned. */
#include "card.h"

#include <stdlib.h>

static region *regions;

void region_add(void *start, int64_t bytes, memory_kind kind) {
    static unsigned long long last_id;
    region *r = malloc(sizeof *r);
    *r = (region){start, bytes, kind, current_context(), ++last_id, regions};
    regions = r;
    stand_in.objects++;
    if (kind == ON_DEVICE) stand_in.in_use += bytes;
}

int64_t region_remove(const void *start, memory_kind kind) {
    region **link = &regions;
    while (*link && ((*link)->start != start || (*link)->kind != kind)) link = &(*link)->next;
    region *r = *link;
    if (!r) return 0;
    const int64_t bytes = r->bytes;
    *link = r->next;
    free(r);
    stand_in.objects--;
    if (kind == ON_DEVICE) stand_in.in_use -= bytes;
    return bytes;
}

const region *region_touching(const void *start, int64_t bytes) {
    const char *first = start;
    const region *r = regions;
    while (r && (first + bytes <= r->start || first >= r->start + r->bytes)) r = r->next;
    return r;
}

const region *region_holding(const void *start, int64_t bytes) {
    const region *r = region_touching(start, 1);
    return r && (const char *)start + bytes <= r->start + r->bytes ? r : NULL;
}

bool is_on_device(const void *start, int64_t bytes) {
    const region *r = region_holding(start, bytes);
    return r && r->kind == ON_DEVICE && r->owner == current_context();
}

bool is_device_matrix(const void *start, int64_t rows, int64_t cols, int64_t ld, int64_t scalar_bytes) {
    if (rows < 0 || cols < 0 || ld < max(rows, 1)) return false;
    if (rows == 0 || cols == 0) return true;
    if ((uintptr_t)start % scalar_bytes != 0 || !is_on_device(start, ((cols - 1) * ld + rows) * scalar_bytes))
        return false;
    stand_in.largest_matrix = max(stand_in.largest_matrix, region_holding(start, 1)->bytes);
    return true;
}
