/* The launcher's side of the channel, for one run of a program: it switches the Vulkan layer on, samples the CPU, and
 * writes the file for a game that has no recorder in it. What fails is told, and the run goes on without it. */
#pragma once

#include "launch/setup.h"

struct channel_host;

/* Just before the program starts, and on the same thread. Appends to its environment.
 * `record` is the absolute path of the recording. NULL if there is nothing to do, as on Windows. */
struct channel_host *channel_host_open(const struct setup_request *request, const char *record,
                                       struct string_list *environment);

/* Whether a recording by the layer alone has begun. Takes NULL too. */
bool channel_host_records_alone(const struct channel_host *host);

/* Once the program has ended. With `keeps`, returns how many recordings the layer made alone. Takes NULL too. */
size_t channel_host_close(struct channel_host *host, bool keeps);
