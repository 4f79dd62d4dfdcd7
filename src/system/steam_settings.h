/* What the user, Valve and the publisher have set in Steam for one game. Texts last as long as the settings. */
#pragma once

#include "system/steam.h"
#include "system/vdf.h"

struct steam_settings {
    const struct steam_app *app;
    struct vdf config;            /* config.vdf */
    struct vdf steam_play, own;   /* from appinfo.vdf: Valve's tables of tools, and the game's own section */
    struct error appinfo_problem; /* why those two may be empty */
};

/* Fails only if config.vdf is damaged. `settings` is for steam_settings_free() whatever the result. */
bool steam_settings_load(struct steam_settings *settings, const struct steam_app *app, struct error *err);

/* Each gives the name or an alias of a compatibility tool, or NULL. Steam takes the first of the three. */
const char *steam_tool_of_user(const struct steam_settings *settings);
const char *steam_tool_of_valve(const struct steam_settings *settings);
const char *steam_tool_by_default(const struct steam_settings *settings);

/* Valve's own tools: a block for each, under its name, with `appid` and `aliases`. NULL if they are not known. */
const struct vdf *steam_official_tools(const struct steam_settings *settings);

/* Proton's switches for the game, as STEAM_COMPAT_CONFIG takes them, or NULL. */
const char *steam_compat_config(const struct steam_settings *settings);

bool steam_precaches_shaders(const struct steam_settings *settings);

/* One of the ways in which Steam offers to start a game. */
struct steam_launch {
    char *folder;          /* the working folder, for free() */
    const char *arguments; /* as one line, or NULL */
};

/* The first that starts this exe, whose path is absolute. False if none does. */
bool steam_find_launch(const struct steam_settings *settings, const char *exe, struct steam_launch *launch);

void steam_settings_free(struct steam_settings *settings);

/* Appends the launch options that the user has typed for the game: one line for each account that has any. */
void steam_list_launch_options(const struct steam_app *app, struct string_list *lines);
