/* Many trials, checked on all cores. */
#ifndef JITFFT_TESTS_CAMPAIGN_H
#define JITFFT_TESTS_CAMPAIGN_H

#include "tests/checker/runners.h"

/* Start one as `struct campaign campaign = {0}`. */
struct campaign {
    struct entry *entries;
    int count;
};

/* A trial that names no runner gets run_at_venue(). Its context becomes a copy of the venue. */
void campaign_add(struct campaign *campaign, struct trial trial, struct venue venue);

/* Checks every trial and frees them. Prints each failure with the options that repeat it, and
 * returns how many there were. */
int campaign_failures(struct campaign *campaign);

struct venue interpreter_venue(const char *profile);
struct venue device_venue(jitfft_device *device);

#endif
