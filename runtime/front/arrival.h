/* How `jitfft exec` learns that a call arrived. */
#ifndef JITFFT_RUNTIME_FRONT_ARRIVAL_H
#define JITFFT_RUNTIME_FRONT_ARRIVAL_H

/* Names an empty file, to which each process that makes a call adds a byte. */
#define ARRIVAL_VARIABLE "JITFFT_EXEC_ARRIVALS"

#endif
