/* What `doctor` found, in a form that can go into a public report. */
#pragma once

#include "jobs/doctor/doctor.h"

void findings_print_text(const struct findings *findings);
void findings_print_json(const struct findings *findings);
