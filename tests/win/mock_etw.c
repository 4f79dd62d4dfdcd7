/* Windows' side of ETW, which Wine lacks: distinct handles, and a session that enables the latest provider. */
#include <windows.h>

#define EXPORT __declspec(dllexport)
#define FIRST_HANDLE 0x500000000

typedef void NTAPI enable_callback(const GUID *source, ULONG code, UCHAR level, ULONGLONG any, ULONGLONG all,
                                   void *filter, void *context);

static enable_callback *callback;
static void *context;
static ULONGLONG latest = FIRST_HANDLE;
static int is_listening, delivered;

EXPORT void mock_session(ULONG code, UCHAR level)
{
    if (code <= 1)
        is_listening = code;
    if (callback)
        callback(&(GUID){0}, code, level, 1, 0, NULL, context);
}

EXPORT int mock_delivered(void)
{
    return delivered;
}

EXPORT ULONG WINAPI EventRegister(const GUID *guid, enable_callback *function, void *argument, ULONGLONG *handle)
{
    (void)guid;
    callback = function;
    context = argument;
    if (is_listening)
        mock_session(1, 1);
    *handle = ++latest;
    return ERROR_SUCCESS;
}

EXPORT ULONG WINAPI EventUnregister(ULONGLONG handle)
{
    if (handle == latest)
        callback = NULL;
    return ERROR_SUCCESS;
}

EXPORT BOOLEAN WINAPI EventEnabled(ULONGLONG handle, const void *event)
{
    return handle == latest && event && is_listening;
}

EXPORT ULONG WINAPI EventWrite(ULONGLONG handle, const void *event, ULONG count, void *data)
{
    (void)count, (void)data;
    delivered += EventEnabled(handle, event);
    return handle > FIRST_HANDLE && handle <= latest ? ERROR_SUCCESS : ERROR_INVALID_HANDLE;
}
