"""include/dxparity.h, as its users compile it."""

import struct
import subprocess
import uuid

import pytest

from support.games import write
from support.paths import STAGE

STRICT = ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror", "-I", STAGE / "include"]
CALLS = r"""
#include <dxparity.h>
void calls(const char *name, int value)
{
#ifdef __cplusplus
    DXPARITY_SCOPE(name); DXPARITY_SCOPE("Inner");
#endif
    dxparity_thread_name(name);
    dxparity_begin("Span");
    dxparity_mark(name);
    dxparity_counter("Count", value);
    dxparity_end();
    dxparity_frame();
}
"""

# Wine drops ETW's events, so this stands in for a session that has enabled the provider.
LISTENER = r"""
#include <stdio.h>
#include <windows.h>
#include <evntprov.h>
static void print(const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const unsigned char *)data)[i]);
    printf(" ");
}
static ULONG WINAPI enrol(const GUID *guid, PENABLECALLBACK changed, void *context, REGHANDLE *handle)
{
    print(guid, sizeof(*guid));
    puts("");
    *handle = 1;
    changed(guid, 1, 5, 0, 0, NULL, context);
    return 0;
}
static ULONG WINAPI transfer(REGHANDLE handle, EVENT_DESCRIPTOR *event, void *a, void *b, ULONG count,
                             EVENT_DATA_DESCRIPTOR *parts)
{
    print(&event->Opcode, 1);
    for (ULONG i = 0; i < count; i++)
        print((void *)parts[i].Ptr, parts[i].Size);
    return puts("") < 0;
}
static FARPROC find(HMODULE module, const char *name)
{
    return !strcmp(name, "EventRegister") ? (FARPROC)enrol :
           !strcmp(name, "EventWriteTransfer") ? (FARPROC)transfer : GetProcAddress(module, name);
}
#define GetProcAddress find
#include <dxparity.h>
void calls(const char *name, int value);
int main(void)
{
    dxparity_frame();
    calls("Name", 3);
}
"""


@pytest.mark.parametrize("compiler, language", [
    ("x86_64-w64-mingw32-gcc", "-xc -std=c99"), ("i686-w64-mingw32-gcc", "-xc -std=c11"), ("cc", "-xc -std=c99"),
    ("clang", "-xc++ -std=c++98 -Wno-long-long --target=x86_64-w64-mingw32"), ("clang", "-xc++ -std=c++20")])
def test_compiles_without_warnings_and_to_nothing_when_disabled(compiler, language):
    def assembly(*options):
        return subprocess.check_output([compiler, *STRICT, *language.split(), *options, "-S", "-o-", "-"], input=CALLS,
                                       text=True)

    assert ("dxparity" in assembly()) == ("mingw" in compiler + language)
    assert "dxparity" not in assembly("-DDXPARITY_DISABLE")


def test_events_reach_etw_without_the_dll(wine, tmp_path):
    sources = write(tmp_path / "listener.c", LISTENER), write(tmp_path / "calls.c", CALLS)
    subprocess.run(["x86_64-w64-mingw32-gcc", "-I", STAGE / "include", *sources, "-o", tmp_path / "a.exe"], check=True)
    output = subprocess.check_output(["wine", tmp_path / "a.exe"], env=wine, text=True)
    (provider,), *events = [list(map(bytes.fromhex, line.split())) for line in output.splitlines()]

    def sized(data):
        return struct.pack("<H", len(data) + 2) + data

    def event(opcode, name, fields=b"", *payload):
        return [bytes([opcode]), sized(b"dxparity\0"), sized(b"\0" + name + b"\0" + fields), *payload]

    text = b"Name\0" + bytes([0x80 | 2, 35])  # an 8-bit string, shown as UTF-8
    assert uuid.UUID(bytes_le=provider) == uuid.UUID("cb2fd57c-bb76-5be3-312b-50596673ecfb")
    assert events == [event(0, b"Frame"), event(0, b"ThreadName", text, b"Name\0"), event(1, b"Begin", text, b"Span\0"),
                      event(0, b"Mark", text, b"Name\0"),
                      event(0, b"Counter", text + b"Value\0\x0c", b"Count\0", struct.pack("<d", 3)),
                      event(2, b"End"), event(0, b"Frame")]
