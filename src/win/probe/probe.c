/* Takes the steps of a probe job on the real driver. Each result is written at once, since the next step may crash. */
#include "base/utf.h"
#include "layout/probe_protocol.h"
#include "os/file.h"
#include "win/hook/d3d12_api.h"
#include "win/hook/path.h"
#include "win/probe/offered.h"

#include <dxgi1_4.h>
#include <stdlib.h>

struct probe {
    ID3D12Device *device;
    ID3D12Device11 *newest; /* as ID3D12Device12, or NULL: only that takes every kind of description */
    ID3D12Heap *heap;
    uint32_t heap_type;
    const struct probe_desc *descs;
};

static void *load_function(const wchar_t *library, const char *name)
{
    HMODULE module = LoadLibraryW(library);
    return module ? (void *)GetProcAddress(module, name) : NULL;
}

static const char *runtime_name(ID3D12Device *device)
{
    IUnknown *interop;

    if (SUCCEEDED(ID3D12Device_QueryInterface(device, &proton_interop_iid, (void **)&interop))) {
        IUnknown_Release(interop);
        return "vkd3d-proton";
    }
    return win32_wine_version() ? "Wine's own d3d12, which may misname it" : "Microsoft's d3d12";
}

static bool succeeded(struct probe_device *report, const char *call, HRESULT result)
{
    report->result = result;
    if (FAILED(result))
        snprintf(report->failed_call, sizeof(report->failed_call), "%s", call);
    return SUCCEEDED(result);
}

static bool open_device(struct probe *probe, uint32_t adapter_index, struct probe_device *report)
{
    static const IID factory_iid = {0x770aae78, 0xf26f, 0x4dba, {0xa8, 0x29, 0x25, 0x3c, 0x83, 0xd1, 0xb3, 0x87}};
    HRESULT(WINAPI * create_factory)(REFIID, void **) = load_function(L"dxgi.dll", "CreateDXGIFactory1");
    PFN_D3D12_CREATE_DEVICE create_device = load_function(L"d3d12.dll", "D3D12CreateDevice");
    IDXGIFactory1 *factory;
    IDXGIAdapter1 *adapter;
    DXGI_ADAPTER_DESC1 about;

    if (!create_factory || !create_device)
        return succeeded(report, "loading dxgi.dll and d3d12.dll", HRESULT_FROM_WIN32(ERROR_MOD_NOT_FOUND));
    if (!succeeded(report, "CreateDXGIFactory1", create_factory(&factory_iid, (void **)&factory)) ||
        !succeeded(report, "EnumAdapters1", IDXGIFactory1_EnumAdapters1(factory, adapter_index, &adapter)) ||
        !succeeded(
            report, "D3D12CreateDevice",
            create_device((IUnknown *)adapter, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&probe->device)))
        return false;

    if (FAILED(ID3D12Device_QueryInterface(probe->device, device_iids[12], (void **)&probe->newest)))
        probe->newest = NULL;
    if (SUCCEEDED(IDXGIAdapter1_GetDesc1(adapter, &about))) {
        utf16_to_utf8(about.Description, COUNT_OF(about.Description), report->adapter, sizeof(report->adapter));
        report->features.memory = about.DedicatedVideoMemory + about.DedicatedSystemMemory + about.SharedSystemMemory;
    }
    features_ask(&report->features, probe->device);
    snprintf(report->runtime, sizeof(report->runtime), "%s", runtime_name(probe->device));
    return true;
}

/* D3D12_RESOURCE_DESC is the start of D3D12_RESOURCE_DESC1. */
union any_desc {
    D3D12_RESOURCE_DESC old;
    D3D12_RESOURCE_DESC1 new;
};

static union any_desc make_desc(const struct resource_desc *desc)
{
    return (union any_desc){.new = {desc->dimension,
                                    desc->alignment,
                                    desc->width,
                                    desc->height,
                                    desc->depth_or_array,
                                    desc->mips,
                                    desc->format,
                                    {desc->samples, desc->quality},
                                    desc->layout,
                                    desc->flags,
                                    {desc->feedback_region[0], desc->feedback_region[1], !!desc->feedback_region[0]}}};
}

static D3D12_HEAP_PROPERTIES make_properties(const struct probe_step *step)
{
    return (D3D12_HEAP_PROPERTIES){step->properties.type, step->properties.page_property, step->properties.memory_pool,
                                   1, 1};
}

static D3D12_RESOURCE_STATES initial_state(uint32_t heap_type)
{
    if (heap_type == D3D12_HEAP_TYPE_UPLOAD)
        return D3D12_RESOURCE_STATE_GENERIC_READ;
    return heap_type == D3D12_HEAP_TYPE_READBACK ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COMMON;
}

static bool needs_newest(const struct probe *probe, const struct probe_desc *asked)
{
    return probe->newest && (asked->castable_count || asked->desc.feedback_region[0]);
}

static struct footprint ask_size(const struct probe *probe, const struct probe_desc *asked)
{
    union any_desc desc = make_desc(&asked->desc);
    const DXGI_FORMAT *formats = (const DXGI_FORMAT *)asked->castable_formats;
    UINT32 count = asked->castable_count;
    D3D12_RESOURCE_ALLOCATION_INFO info = {0};

    if (needs_newest(probe, asked))
        ((const struct device12_vtable *)probe->newest->lpVtbl)
            ->GetResourceAllocationInfo3(probe->newest, &info, 0, 1, &desc.new, &count, &formats, NULL);
    else
        probe->device->lpVtbl->GetResourceAllocationInfo(probe->device, &info, 0, 1, &desc.old);
    return (struct footprint){info.SizeInBytes, info.Alignment};
}

static HRESULT create_with_newest(const struct probe *probe, const struct probe_step *step, void **made)
{
    const struct probe_desc *asked = &probe->descs[step->desc];
    union any_desc desc = make_desc(&asked->desc);
    D3D12_HEAP_PROPERTIES properties = make_properties(step);
    DXGI_FORMAT *formats = (DXGI_FORMAT *)asked->castable_formats;
    D3D12_BARRIER_LAYOUT layout = D3D12_BARRIER_LAYOUT_UNDEFINED;

    if (step->action == PROBE_PLACE)
        return ID3D12Device11_CreatePlacedResource2(probe->newest, probe->heap, step->bytes, &desc.new, layout, NULL,
                                                    asked->castable_count, formats, &IID_ID3D12Resource, made);
    if (step->action == PROBE_COMMIT)
        return ID3D12Device11_CreateCommittedResource3(probe->newest, &properties, step->properties.flags, &desc.new,
                                                       layout, NULL, NULL, asked->castable_count, formats,
                                                       &IID_ID3D12Resource, made);
    return ID3D12Device11_CreateReservedResource2(probe->newest, &desc.old, layout, NULL, NULL, asked->castable_count,
                                                  formats, &IID_ID3D12Resource, made);
}

static HRESULT create(const struct probe *probe, const struct probe_step *step, void **made)
{
    union any_desc desc = make_desc(&probe->descs[step->desc].desc);
    D3D12_HEAP_PROPERTIES properties = make_properties(step);

    if (needs_newest(probe, &probe->descs[step->desc]))
        return create_with_newest(probe, step, made);
    if (step->action == PROBE_PLACE)
        return ID3D12Device_CreatePlacedResource(probe->device, probe->heap, step->bytes, &desc.old,
                                                 initial_state(probe->heap_type), NULL, &IID_ID3D12Resource, made);
    if (step->action == PROBE_COMMIT)
        return ID3D12Device_CreateCommittedResource(probe->device, &properties, step->properties.flags, &desc.old,
                                                    initial_state(properties.Type), NULL, &IID_ID3D12Resource, made);
    return ID3D12Device_CreateReservedResource(probe->device, &desc.old, D3D12_RESOURCE_STATE_COMMON, NULL,
                                               &IID_ID3D12Resource, made);
}

static void drop_heap(struct probe *probe)
{
    if (probe->heap)
        ID3D12Heap_Release(probe->heap);
    probe->heap = NULL;
}

static struct probe_result take_step(struct probe *probe, const struct probe_step *step)
{
    struct probe_result result = {0};
    IUnknown *made = NULL;

    if (step->action == PROBE_ASK_SIZE) {
        result.footprint = ask_size(probe, &probe->descs[step->desc]);
    } else if (step->action == PROBE_CREATE_HEAP) {
        D3D12_HEAP_DESC desc = {step->bytes, make_properties(step), step->alignment, step->properties.flags};
        drop_heap(probe);
        probe->heap_type = step->properties.type;
        result.result = ID3D12Device_CreateHeap(probe->device, &desc, &IID_ID3D12Heap, (void **)&made);
        probe->heap = SUCCEEDED(result.result) ? (ID3D12Heap *)made : NULL;
    } else if (step->action == PROBE_PLACE && !probe->heap) {
        result.skipped = true;
    } else if (SUCCEEDED(result.result = create(probe, step, (void **)&made)) && made) {
        IUnknown_Release(made);
    }
    return result;
}

/* Ends at once, where Windows or Wine would show a dialog or start a debugger. */
static LONG WINAPI end_quietly(EXCEPTION_POINTERS *exception)
{
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

static void run_job(const struct probe_job *job, FILE *out)
{
    struct probe probe = {.descs = (const struct probe_desc *)(job + 1)};
    const struct probe_step *steps = (const struct probe_step *)(probe.descs + job->desc_count);
    struct probe_device report = {0};
    bool has_device = open_device(&probe, job->adapter, &report);

    if (fwrite(&report, sizeof(report), 1, out) != 1 || !has_device)
        return;
    if (job->resumed_heap < job->step_count)
        take_step(&probe, &steps[job->resumed_heap]);
    for (uint32_t i = job->first_step; i < job->step_count; i++) {
        struct probe_result result = take_step(&probe, &steps[i]);
        if (fwrite(&result, sizeof(result), 1, out) != 1)
            return;
    }
}

int main(void)
{
    struct error err = {0};
    size_t size;
    struct probe_job *job = (struct probe_job *)file_read(PROBE_JOB_NAME, 4 * GIB, &size, &err);
    bool whole = job && size >= sizeof(*job) &&
                 size == sizeof(*job) + job->desc_count * sizeof(struct probe_desc) +
                             job->step_count * sizeof(struct probe_step);
    FILE *out = whole ? file_open(PROBE_RESULTS_NAME, "wb") : NULL;

    if (out) {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetUnhandledExceptionFilter(end_quietly);
        setvbuf(out, NULL, _IONBF, 0);
        run_job(job, out);
        fclose(out);
    } else {
        fputs("This program is started by `dxparity probe`.\n", stderr);
    }
    free(job);
    return out ? 0 : 2;
}
