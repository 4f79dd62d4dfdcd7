/* Recordings from the Vulkan layer alone, of a program that presents and has no recorder in it, such as one that uses
 * Direct3D 11 through DXVK. They start at its first present. */
#pragma once

#include "launch/setup.h"
#include "record/channel.h"
#include "record/options.h"

struct layer_recorder {
    const char *path;
    struct record_options options;
    atomic_bool has_started; /* any thread may read it */
    bool lacks_recorder;     /* a program presented, and the options ask for what only the recorder does */
    ARRAY(struct layer_recording *) recordings;
};

void layer_recorder_init(struct layer_recorder *recorder, const struct setup_request *request, const char *path);

/* These two are for one thread. The second is for when the slot's process has ended. */
void layer_recorder_poll(struct layer_recorder *recorder, struct channel_slot *slot);
void layer_recorder_let_go(struct layer_recorder *recorder, struct channel_slot *slot);

/* With `keeps` it saves them, the one with the most frames first, and tells of each. Returns how many it saved. */
size_t layer_recorder_finish(struct layer_recorder *recorder, bool keeps);
