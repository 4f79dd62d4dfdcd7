#include "jobs/notes.h"

const struct note_kind job_notes[] = {
    [JOB_REPLAYING] = {"replaying", SEVERITY_NOTE, "replaying: {}"},
    [JOB_RECORDED] = {"recorded", SEVERITY_NOTE, "recorded {}"},
    [JOB_CHECKING] = {"checking", SEVERITY_NOTE, "checking the capture against this machine's driver"},
    [JOB_REPAIRING] = {"repairing", SEVERITY_NOTE, "repairing the capture into {}"},
    [JOB_NO_SIZES] = {"no-sizes", SEVERITY_WARNING, "the capture goes without the driver's sizes: {}"},
    [JOB_NEW_EXPERIMENT] = {"new-experiment", SEVERITY_NOTE,
                            "the folder's runs are of a finished experiment or another set-up: they are now in {}"},
    [JOB_GOING_ON] = {"going-on", SEVERITY_NOTE, "going on from the {} round{s} in the folder"},
    [JOB_WARMING_UP] = {"warming-up", SEVERITY_NOTE, "warming {} up"},
    [JOB_FIRST_ROUND] = {"first-round", SEVERITY_NOTE, "round {}: A {} ms, B {} ms"},
    [JOB_ROUND] = {"round", SEVERITY_NOTE, "round {}: A {} ms, B {} ms. So far B differs by {}% ({}% to {}%)"},
    [JOB_RUN_FAILED] = {"run-failed", SEVERITY_WARNING, "{} failed in {}, which does not count: {}. See {}."},
    [JOB_INTERRUPTED] = {"interrupted", SEVERITY_NOTE,
                         "interrupted: the finished runs are in {}, and the same command goes on from them"},
    [JOB_SETTLED] = {"settled", SEVERITY_NOTE,
                     "The sides took turns for {} round{s}, until the answer was clear. The intervals allow for a look "
                     "after every round."},
    [JOB_UNFIT] = {"unfit", SEVERITY_NOTE,
                   "The sides took turns for {} round{s}. Further runs would not make them comparable."},
    [JOB_RUN_LIMIT] =
        {"run-limit", SEVERITY_NOTE,
         "The sides took turns for {} round{s}, until --max-runs was reached. The same command with a higher "
         "--max-runs goes on."},
    [JOB_TIME_LIMIT] = {"time-limit", SEVERITY_NOTE,
                        "The sides took turns for {} round{s}, until --max-time was up. The same command goes on."},
    [JOB_SCREENSHOTS] = {"screenshots", SEVERITY_NOTE, "taking {}'s screenshots"},
    [JOB_SCREENSHOTS_AGAIN] = {"screenshots-again", SEVERITY_NOTE, "the images differ: checking {} against itself"},
    [JOB_BAD_SCREENSHOT] = {"bad-screenshot", SEVERITY_WARNING, "the images are not compared: {}"},
    [JOB_BY_PIPELINE] = {"by-pipeline", SEVERITY_NOTE, "{} stands out: timing each pipeline, in one more run a side"},
    [JOB_SHADERS] = {"shaders", SEVERITY_NOTE, "wrote {} shader{s} to {}"},
    [JOB_NO_SHADERS] = {"no-shaders", SEVERITY_WARNING, "no pass with shaders stands out, so no shader was written"},
    [JOB_MISSING_SHADERS] = {"missing-shaders", SEVERITY_WARNING,
                             "the capture lacks {} shader{s} that the replay used"},
};
