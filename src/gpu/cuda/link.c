#include "gpu/cuda/link.h"

#include <stdio.h>
#include <stdlib.h>

static double link_fact(const char *folder, const char *name, double otherwise) {
    char path[512], text[32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    const long value = file && fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : 0;
    if (file) fclose(file);
    return value > 0 && value <= 128 ? (double)value : otherwise;
}

/* The present width, since the slot may be narrower than the card. But not the present speed, which drops while the
 * card is idle: under load it is what both the card and the port above it can do. */
double link_rate(const char *folder, double usual_speed) {
    const double lanes = link_fact(folder, "current_link_width", link_fact(folder, "max_link_width", 16));
    const double card = link_fact(folder, "max_link_speed", usual_speed);
    const double port = link_fact(folder, "../max_link_speed", card);
    return 0.85e9 / 8 * lanes * (port < card ? port : card);
}
