/* This machine's Wine, and Wine's conventions. Every `char *` that is returned is for free(). */
#pragma once

#include "base/alloc.h"
#include "base/error.h"

/* The program that $WINE names, else `wine` or `wine64` in PATH. */
char *wine_find(struct error *err);

/* Whether a process of this name is one that Wine starts for a whole prefix, and that may outlive any program. */
bool wine_is_service(const char *name);

/* What a path that Wine was given means here: a drive is looked up in the prefix that the environment names. */
char *wine_unix_path(const char *path) RETURNS_NONNULL;

/* A value for WINEDLLOVERRIDES that keeps what `existing`, which may be NULL, says about other DLLs, and loads each of
 * `dlls` from the program's folder first. The list ends with NULL. */
char *wine_add_overrides(const char *existing, const char *const *dlls) RETURNS_NONNULL;
