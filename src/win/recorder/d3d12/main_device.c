#include "win/recorder/d3d12/main_device.h"

#include "win/recorder/dxgi/adapter.h"

#define MEMORY_PERIOD_US 100000

static SRWLOCK lock = SRWLOCK_INIT;
static struct device_facts current; /* with a reference of its own to the adapter */

/* A setting cannot be taken back, so what only the earlier device showed becomes unknown. */
static void replace_setting(const char *key, const char *earlier, const char *value)
{
    if (*value || *earlier)
        recorder_setting(key, "%s", *value ? value : "unknown");
}

void main_device_offer(struct device_facts *facts, enum device_role role)
{
    IUnknown *earlier = NULL;

    if (facts->role >= role)
        return;
    facts->role = role;
    AcquireSRWLockExclusive(&lock);
    if (role >= current.role) {
        recorder_setting("api", "Direct3D 12");
        replace_setting("runtime", current.runtime, facts->runtime);
        replace_setting("gpu", current.gpu, facts->gpu);
        replace_setting("driver", current.driver, facts->driver);
        replace_setting("resizable_bar", current.has_resizable_bar ? "on" : "", facts->has_resizable_bar ? "on" : "");
        earlier = current.adapter;
        current = *facts;
        if (current.adapter)
            IUnknown_AddRef(current.adapter);
        if (current.adapter != earlier)
            adapter_write_memory(current.adapter);
    }
    ReleaseSRWLockExclusive(&lock);
    com_release(earlier);
}

void main_device_tick(void)
{
    static uint64_t due;

    if (!recorder_session() || recorder_ticks() < due)
        return;
    due = recorder_ticks() + ticks_from_us(MEMORY_PERIOD_US);
    AcquireSRWLockExclusive(&lock);
    adapter_write_memory(current.adapter);
    ReleaseSRWLockExclusive(&lock);
}
