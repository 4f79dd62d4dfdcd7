/* Reads the functions of an ELF or PE file, and looks up and unwinds each. */
#include "harness.h"

#include "system/symbols/unwind.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err = {0};
    struct symbols symbols;
    struct input input;
    int64_t end = 0;
    struct frame_rule rule;

    if (!input_open(&input, harness_file(data, size), &err))
        abort();
    symbols_read(&symbols, input);
    ARRAY_EACH (function, &symbols.functions) {
        struct function found = symbols_find(&symbols, function->end - 1);
        if (function->start < end || found.start != function->start || (found.name && !*found.name))
            abort();
        end = function->end;
        unwind_elf(&symbols, end - 1, size % 2 ? 4 : 8, &rule);
        unwind_pe(&symbols, end - 1, true, &rule);
    }
    symbols_exports(&symbols, "heavy");
    symbols_free(&symbols);
    return 0;
}
