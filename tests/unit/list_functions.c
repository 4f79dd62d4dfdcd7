/* list_functions FILE ADDRESS...: the start and the name of the function at each address. */
#include "system/symbols/symbols.h"

int main(int count, char **words)
{
    struct error err = {0};
    struct symbols symbols;
    struct input input;

    if (count < 2 || !input_open(&input, words[1], &err))
        return 2;
    symbols_read(&symbols, input);
    for (int i = 2; i < count; i++) {
        struct function function = symbols_find(&symbols, strtoull(words[i], NULL, 0));
        printf("%" PRId64 " %s\n", function.entry, function.name ? function.name : "-");
    }
    symbols_free(&symbols);
    return 0;
}
