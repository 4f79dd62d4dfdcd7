/* Frame generation presents frames of its own through the game's swap chain, and no call tells them from the game's. */
#pragma once

/* Says so in the recording, if a library that generates frames is loaded. Switching one on makes a new swap chain. */
void frame_generation_look(void);
