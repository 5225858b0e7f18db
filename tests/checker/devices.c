/* Opens the devices that tests run on, and moves arrays to them and back. */
#include "tests/checker/devices.h"

#include "base/error.h"
#include "runtime/internal.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jitfft_status add_device(struct devices *devices, const char *name)
{
    const jitfft_device_options options = {.name = name, .cache_dir = devices->cache_dir};
    TRY(jitfft_device_open_with(&options, &devices->all[devices->count]));
    const struct profile *own = device_profile(devices->all[devices->count++]);
    const struct profile *other = NULL;
    for (int position = 0; own->target == TARGET_HOST && (other = profile_at(position));
         position++) {
        if (strcmp(own->triple, other->triple) == 0 && other->lanes < own->lanes) {
            TRY(device_open_narrowed(&options, other, &devices->all[devices->count]));
            devices->is_narrowed[devices->count++] = true;
        }
    }
    return JITFFT_OK;
}

static jitfft_status add_devices(struct devices *devices)
{
    const char *named = getenv("JITFFT_DEVICE");
    if (named && *named) {
        return add_device(devices, named);
    }
    jitfft_device_info infos[MAX_DEVICES];
    const int count = (int)min64(jitfft_device_list(infos, MAX_DEVICES), MAX_DEVICES);
    for (int i = 0; i < count; i++) {
        const char *ordinal = strchr(infos[i].name, ':');
        if (!infos[i].available) {
            printf("Not testing on %s: %s\n", infos[i].name, infos[i].description);
        } else if (strcmp(infos[i].target, "opencl") == 0) {
            printf("Testing on %s only if JITFFT_DEVICE names it: it compiles slowly\n",
                   infos[i].name);
        } else if (!ordinal || strcmp(ordinal, ":0") == 0) {
            TRY(add_device(devices, infos[i].name));
        }
    }
    return JITFFT_OK;
}

int open_devices(void **state)
{
    static struct devices devices = {.cache_dir = "/tmp/jitfft-test-XXXXXX"};
    *state = &devices;
    if (!mkdtemp(devices.cache_dir) || add_devices(&devices) != JITFFT_OK) {
        printf("Cannot open the devices: %s\n", jitfft_last_error());
        return -1;
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk)
{
    (void)facts;
    (void)type;
    (void)walk;
    return remove(path);
}

int close_devices(void **state)
{
    struct devices *devices = *state;
    while (devices->count > 0) {
        jitfft_device_close(devices->all[--devices->count]);
    }
    return nftw(devices->cache_dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int effort(void)
{
    const char *text = getenv("JITFFT_TEST_EFFORT");
    return text ? (int)max64(strtol(text, NULL, 10), 1) : 1;
}

static int first_like(const struct span *spans, int position)
{
    int first = 0;
    while (spans[first].start != spans[position].start) {
        first++;
    }
    return first;
}

jitfft_status upload_spans(jitfft_device *device, void *stream, const struct span *spans,
                           void **buffers, int count)
{
    jitfft_status status = JITFFT_OK;
    for (int i = 0; i < count; i++) {
        buffers[i] = NULL;
        if (first_like(spans, i) < i) {
            buffers[i] = buffers[first_like(spans, i)];
        } else if (spans[i].bytes && status == JITFFT_OK) {
            status = jitfft_buffer_create(device, spans[i].bytes, &buffers[i]);
            if (status == JITFFT_OK) {
                status = jitfft_copy(device, buffers[i], spans[i].start, spans[i].bytes,
                                     JITFFT_TO_DEVICE, stream);
            }
        }
    }
    return status == JITFFT_OK ? status
                               : download_spans(device, stream, status, spans, buffers, count);
}

jitfft_status download_spans(jitfft_device *device, void *stream, jitfft_status status,
                             const struct span *spans, void **buffers, int count)
{
    for (int i = 0; i < count; i++) {
        if (buffers[i] && first_like(spans, i) == i) {
            if (status == JITFFT_OK) {
                status = jitfft_copy(device, spans[i].start, buffers[i], spans[i].bytes,
                                     JITFFT_FROM_DEVICE, stream);
            }
            jitfft_buffer_destroy(device, buffers[i]);
        }
    }
    return status;
}
