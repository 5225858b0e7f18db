/* What libmusart shares with libmufft. */
#ifndef JITFFT_RUNTIME_FRONT_MUSA_H
#define JITFFT_RUNTIME_FRONT_MUSA_H

#include "jitfft.h"

/* The process's one device, opened on first need. It stays open for good. */
JITFFT_API jitfft_status jitfft_musa_device(jitfft_device **device);

#endif
