/* How `dxparity trigger` reaches a running program: by files in the user's home folder, which is all that Linux, Wine,
 * Proton's container and Windows have in common. Both kinds of file appear whole, and the command removes them.
 *
 * The request has "key = value" lines: `version`; `time`, in seconds since 1970; `id`; `action`; and `program`, an
 * exe's name, if it is not for all. Each recorder obeys an id once, and answers in a file named ID-ANYTHING.answer,
 * with `program`, `pid`, `result`, and `detail`: the recording's path, or why it failed. */
#pragma once

#define TRIGGER_VERSION 1
#define TRIGGER_FOLDER ".cache/dxparity" /* below the home folder */
#define TRIGGER_FOLDER_VARIABLE "DXPARITY_TRIGGER_FOLDER"
#define TRIGGER_REQUEST "trigger"
#define TRIGGER_ANSWER_SUFFIX ".answer"
#define TRIGGER_FILE_LIMIT 65536

#define TRIGGER_POLL_MS 100
#define TRIGGER_TIMEOUT_S 3 /* an older request was left by a command that was killed */

#define TRIGGER_TOGGLE "toggle"
#define TRIGGER_START "start"
#define TRIGGER_STOP "stop"

#define TRIGGER_STARTED "started"
#define TRIGGER_STOPPED "stopped"
#define TRIGGER_RECORDING "recording" /* these two: there was nothing to change */
#define TRIGGER_IDLE "idle"
#define TRIGGER_RING "ring"   /* a ring has started, or was under way: there is no file yet */
#define TRIGGER_SAVED "saved" /* the ring is in a file, and goes on */
#define TRIGGER_FAILED "failed"
