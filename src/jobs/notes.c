#include "jobs/notes.h"

const struct note_kind job_notes[] = {
    [JOB_REPLAYING] = {"replaying", SEVERITY_NOTE, "replaying: {}"},
    [JOB_RECORDED] = {"recorded", SEVERITY_NOTE, "recorded {}"},
    [JOB_CHECKING] = {"checking", SEVERITY_NOTE, "checking the capture against this machine's driver"},
    [JOB_REPAIRING] = {"repairing", SEVERITY_NOTE, "repairing the capture into {}"},
    [JOB_NO_SIZES] = {"no-sizes", SEVERITY_WARNING, "the capture goes without the driver's sizes: {}"},
};
