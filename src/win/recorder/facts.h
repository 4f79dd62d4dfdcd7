/* What a later comparison needs to know of the machine and the process, as settings of the recording. */
#pragma once

/* Before each recording. It loads nothing, so the thread that starts the recorder may call it. */
void facts_gather(void);

/* Now and then during a recording, on the recorder's thread: what changes, and what needs other DLLs. */
void facts_follow(void);

/* The parts of those two. */
void machine_gather(void);
void machine_follow(void);
void limiter_gather(void);
