#include "shadow_shader.h"

#include <math.h>
#include <string.h>

#define TAG(text) ((text)[0] | (text)[1] << 8 | (text)[2] << 16 | (uint32_t)(text)[3] << 24)
#define WORD_COUNT(...) (sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
#define EMIT(shader, ...) emit(shader, (uint32_t[]){__VA_ARGS__}, WORD_COUNT(__VA_ARGS__))
#define INSTRUCTION(shader, opcode, ...) EMIT(shader, (opcode) | (1 + WORD_COUNT(__VA_ARGS__)) << 24, __VA_ARGS__)

enum opcode {
    OP_FRC = 0x1a,
    OP_MAD = 0x32,
    OP_MOV = 0x36,
    OP_RET = 0x0100003e, /* with its length */
    OP_DCL_CONSTANT_BUFFER = 0x59,
    OP_DCL_TEMPS = 0x68,
    OP_DCL_THREAD_GROUP = 0x9b,
    OP_DCL_UAV_RAW = 0x9d,
    OP_STORE_RAW = 0xa6,
};

/* Operands */
#define TO_NOISE 0x00100012, 0
#define NOISE 0x0010000a, 0
#define VALUE(component) 0x0020800a | (component) << 4, 0, 1
#define LITERAL(bits) 0x00004001, (bits)
#define TO_SHADOWS 0x0011e012, 0
#define ALL_SHADOWS 0x0011e000, 0
#define ALL_CONSTANTS 0x00208e46, 0, 2

#define CS_5_0 0x00050050
#define BLOCK_WORDS 16

/* Words of the container. */
enum {
    AT_DIGEST = 1,
    AT_HASHED = 5,
    AT_SIZE = 6,
    AT_INPUTS = 11,
    AT_OUTPUTS = 15,
    AT_CODE = 19
};

static void emit(struct shadow_shader *shader, const uint32_t *words, size_t count)
{
    memcpy(shader->words + shader->count, words, count * sizeof(*words));
    shader->count += count;
}

static void md5_block(uint32_t state[4], const uint32_t block[BLOCK_WORDS])
{
    static const uint8_t shifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];

    for (unsigned i = 0; i < 64; i++) {
        const uint32_t mixes[] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
        const unsigned places[] = {i, 5 * i + 1, 3 * i + 5, 7 * i}, round = i / 16, shift = shifts[round][i % 4];
        uint32_t sum = a + mixes[round] + block[places[round] % BLOCK_WORDS] + (uint32_t)ldexp(fabs(sin(i + 1)), 32);

        a = d, d = c, c = b;
        b += sum << shift | sum >> (32 - shift);
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
}

/* MD5, except that the last block has the length at its start, and another form of it at its end. */
static void sign(struct shadow_shader *shader)
{
    uint32_t state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    const uint32_t *words = shader->words + AT_HASHED;
    uint32_t left = shader->count - AT_HASHED, bits = left * 32;
    uint32_t spill[BLOCK_WORDS] = {0}, last[BLOCK_WORDS] = {bits, [BLOCK_WORDS - 1] = bits >> 2 | 1};

    for (; left >= BLOCK_WORDS; left -= BLOCK_WORDS, words += BLOCK_WORDS)
        md5_block(state, words);
    uint32_t *rest = left < BLOCK_WORDS - 2 ? last + 1 : spill;
    memcpy(rest, words, left * sizeof(*words));
    rest[left] = 0x80;
    if (rest == spill)
        md5_block(state, spill);
    md5_block(state, last);
    memcpy(shader->words + AT_DIGEST, state, sizeof(state));
}

void shadow_shader_assemble(struct shadow_shader *shader, unsigned steps, float salt)
{
    uint32_t salt_bits;

    memcpy(&salt_bits, &salt, sizeof(salt_bits));
    shader->count = 0;
    EMIT(shader, TAG("DXBC"), 0, 0, 0, 0, 1, 0, 3, AT_INPUTS * 4, AT_OUTPUTS * 4, AT_CODE * 4);
    EMIT(shader, TAG("ISGN"), 8, 0, 8, TAG("OSGN"), 8, 0, 8, TAG("SHEX"), 0, CS_5_0, 0);

    INSTRUCTION(shader, OP_DCL_CONSTANT_BUFFER, ALL_CONSTANTS);
    INSTRUCTION(shader, OP_DCL_UAV_RAW, ALL_SHADOWS);
    INSTRUCTION(shader, OP_DCL_TEMPS, 1);
    INSTRUCTION(shader, OP_DCL_THREAD_GROUP, SHADOW_GROUP_SIZE, SHADOW_GROUP_SIZE, 1);
    INSTRUCTION(shader, OP_MOV, TO_NOISE, VALUE(1));
    for (unsigned i = 0; i < steps; i++) {
        INSTRUCTION(shader, OP_FRC, TO_NOISE, NOISE);
        INSTRUCTION(shader, OP_MAD, TO_NOISE, NOISE, NOISE, LITERAL(salt_bits));
    }
    INSTRUCTION(shader, OP_MAD, TO_NOISE, NOISE, VALUE(3), VALUE(0));
    INSTRUCTION(shader, OP_STORE_RAW, TO_SHADOWS, LITERAL(0), NOISE);
    EMIT(shader, OP_RET);

    uint32_t code_words = shader->count - (AT_CODE + 2);
    shader->words[AT_SIZE] = shader->count * 4;
    shader->words[AT_CODE + 1] = code_words * 4;
    shader->words[AT_CODE + 3] = code_words;
    sign(shader);
}
