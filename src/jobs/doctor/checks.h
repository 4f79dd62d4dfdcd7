/* What the checks of `doctor` share. */
#pragma once

#include "jobs/doctor/doctor.h"

struct doctor {
    const struct doctor_request *request;
    struct findings *findings;
    const char *area; /* of the check that is running */

    struct steam_app app;              /* zeroed without --steam */
    struct game game;                  /* zeroed unless one game is named */
    struct string_list launch_options; /* the game's, in Steam */
    struct runner runner;              /* zeroed if there is none */
    char *proton;                      /* the runner's folder, if it is a Proton */
    char *prefix;                      /* NULL if there is none yet */
};

void doctor_say(struct doctor *doctor, enum finding_status status, const char *name, const char *format, ...)
    PRINTF_LIKE(4);

/* These add to the last finding. `argument` is quoted for a shell, and may be NULL. */
void doctor_advise(struct doctor *doctor, const char *advice);
void doctor_suggest(struct doctor *doctor, const char *command, const char *argument);

/* What a game would get: from --runner's words, Steam's launch options or our environment. NULL if unset or empty. */
const char *doctor_variable(const struct doctor *doctor, const char *name);

/* What a program prints, for free(). It gets no display, and temporary folders for its prefix and caches. */
char *doctor_ask(const struct doctor *doctor, const char *const *words, struct error *err);

/* The 64-bit `dll` of a Proton's "vkd3d-proton" or "dxvk", for free(). NULL if there is none. */
char *doctor_proton_dll(const char *proton, const char *component, const char *dll);

/* This system's, up to one without an area. A check may use what earlier ones found. */
extern const struct doctor_check {
    const char *area;
    void (*run)(struct doctor *doctor);
} doctor_checks[];

void doctor_check_own_files(struct doctor *doctor);
void doctor_check_steam(struct doctor *doctor);
void doctor_check_wine(struct doctor *doctor);
void doctor_check_d3d12(struct doctor *doctor);
void doctor_check_windows_d3d12(struct doctor *doctor);
void doctor_check_vulkan(struct doctor *doctor);
void doctor_check_layers(struct doctor *doctor);
void doctor_check_variables(struct doctor *doctor);
void doctor_check_replayer(struct doctor *doctor);
void doctor_check_tracing(struct doctor *doctor);
void doctor_check_power(struct doctor *doctor);
void doctor_check_display(struct doctor *doctor);
void doctor_check_leftovers(struct doctor *doctor);
