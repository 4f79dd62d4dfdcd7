#include "merge/notes.h"

const struct note_kind merge_notes[] = {
    [MERGE_BY_CLOCK] = {"by-clock", SEVERITY_NOTE,
                        "{} is aligned with {} by their shared clock, {}, which adds no error."},
    [MERGE_BY_UNCONFIRMED_CLOCK] = {"by-unconfirmed-clock", SEVERITY_WARNING,
                                    "{} is aligned with {} by their shared clock, {}, which adds no error. They "
                                    "overlap, but no time of day confirms that they are of one boot."},
    [MERGE_BY_MARKERS] = {"by-markers", SEVERITY_NOTE,
                          "{} is aligned with {} by shared events ({} markers named {}), with an error of {} ms, plus "
                          "any constant delay between the points at which the two see them."},
    [MERGE_BY_PRESENTS] = {"by-presents", SEVERITY_NOTE,
                           "{} is aligned with {} by shared events ({} presents{}), with an error of {} ms, plus any "
                           "constant delay between the points at which the two see them."},
    [MERGE_BY_SYNC_POINTS] = {"by-sync-points", SEVERITY_NOTE,
                              "{} is aligned with {} by recorded sync points, with an error of at most {} ms."},
    [MERGE_BY_OFFSET] = {"by-offset", SEVERITY_NOTE,
                         "{} is aligned by --offset: it begins {} ms from the start of {}. The error is not known."},
};
