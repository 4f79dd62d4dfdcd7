/* How a proxy reaches the process's one dxparity.dll. */
#pragma once

#define RECORDER_DLL "dxparity.dll"

/* An export of the dxparity.dll that is loaded already, else of the one beside this DLL, which stays loaded.
 * NULL if there is no `record` setting, or no such DLL or export, which is logged. Only the first call reads files.
 * Not for DllMain. */
void *recorder_link(const char *export_name);
