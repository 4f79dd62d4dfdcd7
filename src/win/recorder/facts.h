/* What a later comparison needs to know of the machine and the process, as settings of the recording. */
#pragma once

/* Before each recording. It loads nothing, so the thread that starts the recorder may call it. */
void facts_gather(void);

/* Now and then during a recording, on the recorder's thread: what changes, and what needs other DLLs. */
void facts_follow(void);

/* After each recorded Present, on its thread: the display may be asked about from now on. */
void facts_after_present(void);

/* The parts of facts_gather() and facts_follow(). */
void machine_gather(void);
void machine_follow(void);
void limiter_gather(void);
