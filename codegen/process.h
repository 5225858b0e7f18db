/* Runs another program from a library, whatever its caller does with signals and descriptors. */
#ifndef JITFFT_CODEGEN_PROCESS_H
#define JITFFT_CODEGEN_PROCESS_H

#include "codegen/compiler.h"

/* Runs `arguments`, ended by NULL, with the `input` blobs as its standard input, and collects its
 * standard output. It fails if the program is known to have failed or wrote only to its standard
 * error; the exit status may be lost to a caller that reaps children itself. */
jitfft_status process_run(struct arena *arena, const char *const *arguments,
                          const struct blob *input, int input_count, struct blob *output);

/* Both yield false with errno set. */
bool write_blobs(int file, const struct blob *blobs, int count);
bool read_whole_file(struct arena *arena, int file, struct blob *content);

#endif
