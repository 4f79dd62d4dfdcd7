/* What is asked of each ETW provider: what the setting `etw` fixes, or else what its budget allows. A thread reviews
 * the budgets, has the providers told, and says in the recording what was turned down. */
#pragma once

#include "win/hook/etw_link.h"

/* Call it once. The thread calls `refresh` after each review. False if it cannot be started. */
bool etw_sources_start(void (*refresh)(void));

/* These two are those of struct etw_sink. */
struct etw_source *etw_source_find(const GUID *provider, const void *traits);
struct etw_filter etw_source_asked(const struct etw_source *source);

/* Counts an event that was asked for. False if it is not to be recorded, since the provider is only on trial. */
bool etw_source_admit(struct etw_source *source, const EVENT_DESCRIPTOR *event, uint64_t payload_size);

void etw_source_refuse(struct etw_source *source, const EVENT_DESCRIPTOR *event, uint64_t payload_size);
