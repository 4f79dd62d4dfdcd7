/* Reads the functions of an ELF or PE file, and looks each up. */
#include "harness.h"

#include "system/symbols/symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err = {0};
    struct symbols symbols;
    struct input input;
    int64_t end = 0;
    uint8_t code[8];

    if (!input_open(&input, harness_file(data, size), &err))
        abort();
    symbols_read(&symbols, input);
    ARRAY_EACH (function, &symbols.functions) {
        struct function found = symbols_find(&symbols, function->end - 1);
        if (function->start < end || found.start != function->start || (found.name && !*found.name))
            abort();
        end = function->end;
        symbols_read_code(&symbols, end - 1, code, sizeof(code));
    }
    symbols_exports(&symbols, "heavy");
    symbols_free(&symbols);
    return 0;
}
