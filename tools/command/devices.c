/* `jitfft devices`: what can run transforms here, and what can be planned for. */
#include "base/integers.h"
#include "tools/command/commands.h"

#include <stdlib.h>

static const struct argp parser = {
    .doc = "Lists this machine's devices, says why a back end is unavailable, and names the "
           "targets that `warm` and `explain` can plan for without the device.",
};

static void print_device(const jitfft_device_info *info)
{
    if (info->available) {
        printf("%-10s %-12s %7.1f GiB  %s\n", info->name, info->target,
               (double)info->memory_bytes / (1 << 30), info->description);
    } else {
        printf("%-10s unavailable: %s\n", info->name, info->description);
    }
}

int command_devices(int argc, char **argv)
{
    options_parse(&parser, argc, argv, NULL);
    const int capacity = jitfft_device_list(NULL, 0);
    jitfft_device_info *infos = allocate(capacity, sizeof *infos);
    const int64_t count = min64(jitfft_device_list(infos, capacity), capacity);
    printf("%-10s %-12s %11s  %s\n", "device", "target", "memory", "description");
    for (int i = 0; i < count; i++) {
        print_device(&infos[i]);
    }
    free(infos);

    printf("\nTargets:");
    for (int i = 0; jitfft_target_name(i); i++) {
        printf(" %s", jitfft_target_name(i));
    }
    printf("\n");
    return EXIT_SUCCESS;
}
