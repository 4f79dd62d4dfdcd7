/* Swap chains: Present, and the handle of their frame latency. */
#pragma once

#include "win/recorder/d3d12/hooks.h"

/* Factories share their vtable, so this also covers those that exist already. */
void swap_chains_install(void);

/* The number of the swap chain whose frame-latency handle this is, or 0. */
uint64_t swap_chain_of_handle(HANDLE handle);

/* The game has closed it, and its number now stands for something else. */
void swap_chain_forget_handle(HANDLE handle);
