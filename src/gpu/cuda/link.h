/* The card's PCIe link, as Linux describes it. */
#pragma once

/* Bytes a second each way, from the card's folder in sysfs. A virtual machine may not say; then it is 16 lanes of
 * `usual_speed` gigatransfers a second. */
double link_rate(const char *folder, double usual_speed);
