/* The proxy beside a game: which files and settings it takes, and what Wine must be told. */
#pragma once

#include "launch/game.h"
#include "launch/stage.h"

#define PAD_VARIABLE "DXPARITY_PAD"
#define LOG_VARIABLE "DXPARITY_LOG"
#define HIDE_VARIABLE "DXPARITY_HIDE"
#define RECORD_VARIABLE "DXPARITY_RECORD"
#define RECORD_SETTING_LIMIT 16

/* A key of dxparity.ini, the variable that overrides it, and the value asked for, which is already checked. */
struct record_setting {
    const char *key, *variable, *value;
};

/* What the user asked for. Each may be NULL. */
struct setup_request {
    const char *pad; /* already checked */
    bool pad_is_profile;
    bool hides_nothing;
    const char *gfxr;  /* the folder of GFXReconstruct's capture DLLs, to stage above the proxy */
    const char *sizes; /* with that: the file in which the proxy notes sizes */
    const char *log;
    const char *const *runtime_dlls; /* from runtime_dlls_find(), to use whatever the game has. Ends with NULL */
    bool chain;
    bool allows_anti_cheat;
    const char *record;
    struct record_setting record_settings[RECORD_SETTING_LIMIT]; /* ends with a NULL key */
    bool without_vulkan, without_samples;
    uint32_t sample_hz; /* 0 for the default */
};

struct setup {
    struct stage stage;
    const char *proxy_name; /* of the Direct3D 12 proxy, or for a 32-bit program of the Direct3D 9 one */
    bool has_d3d12, has_d3d9;
    const char *chained_name;     /* what the proxy forwards to instead of the system's DLL, or NULL */
    bool under_capture;           /* below GFXReconstruct's d3d12.dll */
    struct string_list variables; /* "NAME=value", for the game's environment */
};

/* The folder that has GFXReconstruct's three capture DLLs: `folder` itself, or as in its releases the one called
 * d3d12_capture in there. For free(), or NULL. */
char *setup_find_capture_dlls(const char *folder, struct error *err);

/* Refuses a game with anti-cheat. setup_apply() does too: this is for callers that have other work to do first. */
bool setup_check_game(const struct game *game, const struct setup_request *request, struct error *err);

/* `setup` is for setup_close() whatever the result. After a failure nothing of it is in the game's folder. */
bool setup_apply(struct setup *setup, const struct game *game, const struct setup_request *request,
                 enum journal_owner owner, struct error *err);

void setup_close(struct setup *setup);

/* Undoes whatever `install` or a killed `run` left in exactly this folder. */
bool setup_remove(const char *folder, struct error *err);
