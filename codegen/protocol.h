/* What the library and `jitfft-compiler` say to each other, on its standard input and output. */
#ifndef JITFFT_CODEGEN_PROTOCOL_H
#define JITFFT_CODEGEN_PROTOCOL_H

#include "codegen/compiler.h"

enum {
    PART_COUNT = 3, /* of a struct compiled */
};

/* The kernel's instructions follow. */
struct request {
    char version[32]; /* JITFFT_PROTOCOL: both sides come from one release */
    struct profile profile;
    struct ir_header header;
    int32_t with_listings;
};

/* The parts follow, each with a NUL after it. */
struct response {
    uint64_t sizes[PART_COUNT];
};

#endif
