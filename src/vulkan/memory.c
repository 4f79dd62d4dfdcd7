#include "vulkan/memory.h"

#include "record/dxp_memory.h"
#include "vulkan/output.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define ADAPTER_LIMIT 8
#define BUCKET_BITS 12
#define PERIOD_US 100000
#define STEP_SHARE 64 /* a level is written at once when it has moved by this share */
#define RETRY_US 1000000

enum place {
    PLACE_LOCAL,
    PLACE_SYSTEM,
    PLACE_FALLEN_BACK,
    PLACES,
};

/* DXGI and Direct3D 12 each have an instance, so an adapter is known by what it is. */
struct memory_account {
    uint32_t vendor, model;
    VkPhysicalDeviceMemoryProperties properties;
    bool has_budget;
    _Atomic uint64_t sampled_at;

    /* With the lock */
    uint64_t bytes[PLACES], failures;
    uint64_t usage, budget;
    uint64_t local_at_budget; /* so many local bytes would pass it; UINT64_MAX if it is passed, or unknown */
    uint64_t written[PLACES];
};

struct allocation {
    struct allocation *next;
    const struct device *device;
    VkDeviceMemory handle;
    uint64_t bytes;
    enum place place;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* never held during a call of the driver */
static struct memory_account accounts[ADAPTER_LIMIT];
static size_t account_count;
static struct allocation *buckets[1 << BUCKET_BITS];

/* The thread's last allocation, if that failed in a local heap. vkd3d-proton then asks for the same size again,
 * without DEVICE_LOCAL (vkd3d_allocate_device_memory). */
static __thread struct {
    uint64_t bytes, end;
} refused;

static struct allocation **bucket_of(VkDeviceMemory handle)
{
    return &buckets[(uintptr_t)handle * HASH_MULTIPLIER >> (64 - BUCKET_BITS)];
}

void memory_open(struct device *device)
{
    const struct instance *instance = device->instance;
    VkPhysicalDeviceMemoryProperties properties = {0};
    VkPhysicalDeviceProperties adapter;
    bool has_budget = adapter_offers(device, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    struct memory_account *account = accounts;

    NEXT(instance, GetPhysicalDeviceProperties)(device->adapter, &adapter);
    NEXT(instance, GetPhysicalDeviceMemoryProperties)(device->adapter, &properties);
    pthread_mutex_lock(&lock);
    while (account < accounts + account_count &&
           (account->vendor != adapter.vendorID || account->model != adapter.deviceID))
        account++;
    if (account == accounts + account_count && account_count < ADAPTER_LIMIT)
        accounts[account_count++] = (struct memory_account){adapter.vendorID, adapter.deviceID, properties, has_budget};
    device->account = account < accounts + account_count ? account : NULL;
    pthread_mutex_unlock(&lock);
}

/* With the lock, so that the records are in the order of their times. */
static void write_levels(const struct device *device)
{
    struct memory_account *account = device->account;
    struct dxp_vulkan_memory record = {{DXP_VULKAN_MEMORY, .arg = account - accounts, .ticks = clock_ticks()},
                                       .local = account->bytes[PLACE_LOCAL],
                                       .system = account->bytes[PLACE_SYSTEM] + account->bytes[PLACE_FALLEN_BACK],
                                       .fallen_back = account->bytes[PLACE_FALLEN_BACK],
                                       .usage = account->usage,
                                       .budget = account->budget,
                                       .failures = account->failures};

    memcpy(account->written, account->bytes, sizeof(account->written));
    output_write(device, &record.head, sizeof(record), NULL, 0);
}

static void write_if_moved(const struct device *device, enum place place)
{
    uint64_t now = device->account->bytes[place], before = device->account->written[place];

    if (max_u64(now, before) - min_u64(now, before) > before / STEP_SHARE)
        write_levels(device);
}

/* Of the largest local heap: a small one beside it is the window that the CPU sees. */
static void ask_budget(const struct device *device, uint64_t *usage, uint64_t *budget)
{
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budgets = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budgets};
    const struct instance *instance = device->instance;
    PFN_vkGetPhysicalDeviceMemoryProperties2 ask = instance->api_version >= VK_API_VERSION_1_1
                                                       ? NEXT(instance, GetPhysicalDeviceMemoryProperties2)
                                                       : NEXT(instance, GetPhysicalDeviceMemoryProperties2KHR);
    uint64_t largest = 0;

    if (ask && device->account->has_budget)
        ask(device->adapter, &all);
    for (uint32_t i = 0; i < all.memoryProperties.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &all.memoryProperties.memoryHeaps[i];

        if (heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT && heap->size > largest) {
            largest = heap->size;
            *usage = budgets.heapUsage[i];
            *budget = budgets.heapBudget[i];
        }
    }
}

void memory_sample(const struct device *device)
{
    struct memory_account *account = device->account;

    if (!account)
        return;
    uint64_t now = clock_ticks(), before = account->sampled_at, usage = 0, budget = 0;
    if (now < before + output_ticks_from_us(PERIOD_US) || !output_session(device) ||
        !atomic_compare_exchange_strong(&account->sampled_at, &before, now))
        return;
    ask_budget(device, &usage, &budget);
    pthread_mutex_lock(&lock);
    account->usage = usage;
    account->budget = budget;
    account->local_at_budget = budget && usage <= budget ? account->bytes[PLACE_LOCAL] + budget - usage : UINT64_MAX;
    write_levels(device);
    pthread_mutex_unlock(&lock);
}

static void add_allocation(struct allocation facts)
{
    struct memory_account *account = facts.device->account;
    struct allocation *allocation = malloc(sizeof(*allocation));

    if (!allocation)
        return;
    *allocation = facts;
    pthread_mutex_lock(&lock);
    allocation->next = *bucket_of(facts.handle);
    *bucket_of(facts.handle) = allocation;
    account->bytes[facts.place] += facts.bytes;
    write_if_moved(facts.device, facts.place);
    if (account->bytes[PLACE_LOCAL] > account->local_at_budget)
        account->sampled_at = 0;
    pthread_mutex_unlock(&lock);
}

/* With the lock. */
static enum place remove_allocation(struct allocation **link)
{
    struct allocation *allocation = *link;
    enum place place = allocation->place;

    allocation->device->account->bytes[place] -= allocation->bytes;
    *link = allocation->next;
    free(allocation);
    return place;
}

static bool is_local(const struct memory_account *account, uint32_t type)
{
    const VkPhysicalDeviceMemoryProperties *properties = &account->properties;

    return type < properties->memoryTypeCount &&
           properties->memoryHeaps[properties->memoryTypes[type].heapIndex].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;
}

static void account_for(const struct device *device, struct dxp_vulkan_failure *call, VkDeviceMemory handle)
{
    bool falls_back = !call->result && !call->is_local && refused.bytes == call->bytes &&
                      call->head.ticks < refused.end + output_ticks_from_us(RETRY_US);
    enum place usual = call->is_local ? PLACE_LOCAL : PLACE_SYSTEM;

    refused.bytes = call->result && call->is_local ? call->bytes : 0;
    refused.end = call->end;
    if (call->result || falls_back)
        output_write(device, &call->head, sizeof(*call), NULL, 0);
    if (call->result) {
        pthread_mutex_lock(&lock);
        device->account->failures++;
        pthread_mutex_unlock(&lock);
    } else {
        add_allocation((struct allocation){NULL, device, handle, call->bytes, falls_back ? PLACE_FALLEN_BACK : usual});
    }
    memory_sample(device);
}

static VKAPI_ATTR VkResult allocate(VkDevice handle, const VkMemoryAllocateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    const struct device *device = device_of(handle);
    uint64_t start = clock_ticks();
    VkResult result = NEXT(device, AllocateMemory)(handle, info, allocator, memory);

    if (result == VK_SUCCESS || !device->account)
        output_plain_call(device, DXP_VK_AllocateMemory, start);
    if (device->account) {
        struct dxp_vulkan_failure call = {{DXP_VULKAN_FAILURE, .arg = device->account - accounts, .ticks = start},
                                          .end = clock_ticks(),
                                          .bytes = info->allocationSize,
                                          .result = result,
                                          .is_local = is_local(device->account, info->memoryTypeIndex)};
        account_for(device, &call, result == VK_SUCCESS ? *memory : VK_NULL_HANDLE);
    }
    return result;
}

/* It is forgotten first: once it is freed, another thread may be given the same handle. */
static VKAPI_ATTR void release(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    const struct device *device = device_of(handle);
    struct allocation **link = bucket_of(memory);
    struct memory_account *account = device->account;

    pthread_mutex_lock(&lock);
    while (*link && ((*link)->handle != memory || (*link)->device != device))
        link = &(*link)->next;
    if (*link && account)
        write_if_moved(device, remove_allocation(link));
    pthread_mutex_unlock(&lock);

    uint64_t start = clock_ticks();
    NEXT(device, FreeMemory)(handle, memory, allocator);
    output_plain_call(device, DXP_VK_FreeMemory, start);
    memory_sample(device);
}

void memory_close(struct device *device)
{
    if (!device->account)
        return;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(buckets); i++) {
        for (struct allocation **link = &buckets[i]; *link;) {
            if ((*link)->device == device)
                remove_allocation(link);
            else
                link = &(*link)->next;
        }
    }
    write_levels(device);
    pthread_mutex_unlock(&lock);
}

const struct hook memory_hooks[] = {HOOK(AllocateMemory, allocate), HOOK(FreeMemory, release), {0}};
