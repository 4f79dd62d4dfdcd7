/* A Vulkan driver that passes everything on to another, and is slow in one call. So it lies below every layer.
 *
 *   SLOW_DRIVER_CALL   the function, such as vkQueueSubmit. Its extensions' names and its "2" are slow too
 *   SLOW_DRIVER_US     how long each call spins before it is passed on
 *   SLOW_DRIVER_REAL   the other driver's library (default: lavapipe's)
 */

#include <vulkan/vk_icd.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))
#define WORDS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j

static PFN_vkGetInstanceProcAddr real_instance_function;
static PFN_vkGetInstanceProcAddr real_physical_function;
static PFN_vkGetDeviceProcAddr real_device_function;
static PFN_vkVoidFunction real_calls[2]; /* without a "2", and with */
static int64_t delay_ns;

static int64_t now_ns(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

EXPORT void slow_driver_spin(void);
__attribute__((noinline)) void slow_driver_spin(void)
{
    for (int64_t end = now_ns() + delay_ns; now_ns() < end;)
        continue;
}

static void *slow_call(WORDS)
{
    slow_driver_spin();
    return ((void *(*)(WORDS))real_calls[0])(a, b, c, d, e, f, g, h, i, j);
}

static void *slow_call2(WORDS)
{
    slow_driver_spin();
    return ((void *(*)(WORDS))real_calls[1])(a, b, c, d, e, f, g, h, i, j);
}

static PFN_vkVoidFunction slow_down(const char *name, PFN_vkVoidFunction real)
{
    const char *slow = getenv("SLOW_DRIVER_CALL");

    if (!real || !slow || !*slow || strncmp(name, slow, strlen(slow)) != 0)
        return real;
    const char *rest = name + strlen(slow);
    int is_second = *rest == '2';
    rest += is_second;
    if (*rest && strcmp(rest, "KHR") != 0 && strcmp(rest, "EXT") != 0)
        return real;
    real_calls[is_second] = real;
    return (PFN_vkVoidFunction)(is_second ? slow_call2 : slow_call);
}

static VKAPI_ATTR PFN_vkVoidFunction device_function(VkDevice device, const char *name)
{
    if (!strcmp(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)device_function;
    return slow_down(name, real_device_function(device, name));
}

EXPORT VKAPI_ATTR PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *pName)
{
    PFN_vkVoidFunction real = real_instance_function ? real_instance_function(instance, pName) : NULL;

    if (!real || strcmp(pName, "vkGetDeviceProcAddr") != 0)
        return real;
    real_device_function = (PFN_vkGetDeviceProcAddr)real;
    return (PFN_vkVoidFunction)device_function;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): some headers misspell it */
EXPORT VKAPI_ATTR PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *pName)
{
    return real_physical_function ? real_physical_function(instance, pName) : NULL;
}

EXPORT VKAPI_ATTR VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion)
{
    const char *path = getenv("SLOW_DRIVER_REAL"), *delay = getenv("SLOW_DRIVER_US");
    void *real = dlopen(path ? path : "libvulkan_lvp.so", RTLD_NOW | RTLD_LOCAL);

    if (!real)
        return VK_ERROR_INCOMPATIBLE_DRIVER;
    delay_ns = delay ? 1000 * strtoll(delay, NULL, 10) : 0;
    real_instance_function = (PFN_vkGetInstanceProcAddr)dlsym(real, "vk_icdGetInstanceProcAddr");
    real_physical_function = (PFN_vkGetInstanceProcAddr)dlsym(real, "vk_icdGetPhysicalDeviceProcAddr");
    return ((PFN_vkNegotiateLoaderICDInterfaceVersion)dlsym(real, "vk_icdNegotiateLoaderICDInterfaceVersion"))(
        pVersion);
}
