#include "capture/shaders.h"

#include "base/shader_hash.h"
#include "capture/gfxr/bytecode.h"
#include "capture/scan/scan.h"

/* As vkd3d-proton's shader_is_dxil(). */
static bool is_dxil(struct cursor code)
{
    for (struct bytecode_parts parts = bytecode_parts(code); bytecode_next_part(&parts);) {
        if (cursor_u32(&parts.current) == load_u32("DXIL"))
            return true;
    }
    return false;
}

static bool visit_call(struct cursor parameters, bool is_state_object, shader_visitor *visit, void *context,
                       struct error *err)
{
    for (struct cursor code; bytecode_next(&parameters, &code);) {
        struct captured_shader shader = {shader_hash(code.data, code.size), "lib.dxil", code};
        if (!is_state_object)
            shader.extension = is_dxil(code) ? "dxil" : "dxbc";
        if (!visit(context, &shader, err))
            return false;
    }
    return true;
}

/* A trimmed capture's state holds the calls that made its pipelines, like any other. */
bool capture_visit_shaders(const char *path, shader_visitor *visit, void *context, struct error *err)
{
    struct map makers = {0}; /* call -> in `known_calls`, from 1 */
    struct reader reader = {0};
    struct block block;
    struct cursor parameters;

    for (size_t i = 0; i < known_call_count; i++) {
        if (known_calls[i].read == scan_pipeline || known_calls[i].read == scan_state_object)
            map_put(&makers, known_calls[i].id, 0, i + 1);
    }
    bool ok = reader_open(&reader, path, err);
    while (ok && reader_next(&reader, NULL, &block, err)) {
        uint64_t maker = block.type == BLOCK_METHOD ? map_get(&makers, block.id, 0) : 0;
        ok = !maker || (reader_parameters(&reader, &block, &parameters, err) &&
                        visit_call(parameters, known_calls[maker - 1].read == scan_state_object, visit, context, err));
    }
    reader_close(&reader);
    map_free(&makers);
    return !error_is_set(err);
}
