/* Intercepts the ETW calls of a game's own modules. Of several proxies in a process, the first to be loaded does. */
#pragma once

/* For DllMain. It patches import tables, now and in each module that is loaded later. */
void etw_hooks_attach(void);

/* For the first Direct3D call: the last chance for providers that registered under the loader's lock. */
void etw_hooks_start(void);
