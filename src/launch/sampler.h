/* Samples the threads of the programs that this process starts, and writes to their slots of the channel. Linux only.
 */
#pragma once

#include "base/error.h"
#include "record/channel.h"

#define SAMPLE_DEFAULT_HZ 499 /* a prime, so that it keeps step with no frame rate */

struct sampler;

/* On the thread that will start the program, and before that. NULL, with what would allow it in `err`, if it cannot. */
struct sampler *sampler_open(uint32_t hz, struct error *err);

/* Every 10 ms, on any one thread. It writes only to slots that have a session. */
void sampler_poll(struct sampler *sampler, struct channel *channel);

/* Does nothing to NULL. */
void sampler_close(struct sampler *sampler);
