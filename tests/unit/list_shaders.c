/* list_shaders CAPTURE: the file name and the size of each shader in it. */
#include "capture/shaders.h"

static bool print_shader(void *context, const struct captured_shader *shader, struct error *err)
{
    (void)context;
    (void)err;
    printf("%016" PRIx64 ".%s %zu\n", shader->hash, shader->extension, shader->code.size);
    return true;
}

int main(int count, char **words)
{
    return count == 2 && capture_visit_shaders(words[1], print_shader, NULL, &(struct error){0}) ? 0 : 2;
}
