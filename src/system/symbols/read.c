/* Reads a module's functions, whichever format it has. */
#include "system/symbols/reader.h"

void symbols_read(struct symbols *symbols, struct input input)
{
    *symbols = (struct symbols){.input = input};
    if (symbols_read_elf(symbols))
        symbols->format = SYMBOLS_ELF;
    else if (symbols_read_pe(symbols))
        symbols->format = SYMBOLS_PE;
    else
        input_close(&symbols->input);
}
