#include "launch/sampler.h"

struct sampler *sampler_open(uint32_t hz, struct error *err)
{
    error_write(err, "this build cannot sample at %u Hz", hz);
    return NULL;
}

void sampler_poll(struct sampler *sampler, struct channel *channel)
{
    (void)sampler, (void)channel;
}

void sampler_close(struct sampler *sampler)
{
    (void)sampler;
}
