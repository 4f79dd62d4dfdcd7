#include "win/hook/entry.h"

#include <windows.h>

#define HOOK_LIMIT 256
#define QUOTED(text) #text
#define NUMBER(macro) QUOTED(macro)

extern const IMAGE_TLS_DIRECTORY _tls_used; /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

struct entry entry_table[ENTRY_LIMIT];

/* The loader gives each thread a copy of the sections that sort between .tls$AAA and .tls$ZZZ. mingw's own
 * thread-locals cannot be reached from assembly. */
__attribute__((section(".tls$HOOK"), used)) static void *cell_template[HOOK_LIMIT] = {0};

static SRWLOCK lock = SRWLOCK_INIT;
static size_t entry_count, cell_count;

_Static_assert(sizeof(struct entry) == 4 * sizeof(void *), "the code below steps through the table");

/* The registers used are those that no COM method takes a parameter in or must keep. The first 16 bytes of an entry
 * point run anywhere, because an overlay moves them away to write its own jump there. */
#define ENTRY_POINTS(symbol, entry_size)                                                                               \
    ".text\n"                                                                                                          \
    ".balign " NUMBER(ENTRY_SIZE) "\n"                                                                                 \
                                  ".globl " symbol "\n" symbol ":\n"                                                   \
                                  ".set .Loffset, 0\n"                                                                 \
                                  ".rept " NUMBER(ENTRY_LIMIT) "\n"                                                    \
                                                               "movl $.Loffset, %eax\n"                                \
                                                               ".fill 11, 1, 0x90\n"                                   \
                                                               "jmp .Ldispatch\n"                                      \
                                                               ".balign " NUMBER(                                      \
                                                                   ENTRY_SIZE) "\n"                                    \
                                                                               ".set .Loffset, .Loffset + " entry_size \
                                                                               "\n"                                    \
                                                                               ".endr\n"                               \
                                                                               ".Ldispatch:\n"

#ifdef _WIN64
__asm__(ENTRY_POINTS("entry_code", "32") "leaq entry_table(%rip), %r10\n"
                                         "addq %rax, %r10\n"
                                         "movl _tls_index(%rip), %eax\n"
                                         "movq %gs:0x58, %r11\n"
                                         "movq (%r11,%rax,8), %r11\n"
                                         "addq 16(%r10), %r11\n"
                                         "movq 8(%r10), %rax\n"
                                         "movq %rax, (%r11)\n"
                                         "jmp *(%r10)\n");
#else
__asm__(ENTRY_POINTS("_entry_code", "16") "movl __tls_index, %ecx\n"
                                          "movl %fs:0x2c, %edx\n"
                                          "movl (%edx,%ecx,4), %edx\n"
                                          "addl _entry_table+8(%eax), %edx\n"
                                          "movl _entry_table+4(%eax), %ecx\n"
                                          "movl %ecx, (%edx)\n"
                                          "jmp *_entry_table(%eax)\n");
#endif

void *entry_point_find(const struct hook *hook, const void *original)
{
    for (const struct entry *entry = atomic_load(&hook->entries); entry; entry = entry->next) {
        if (entry->original == original)
            return (void *)entry_code[entry - entry_table];
    }
    return NULL;
}

static void add_entry(struct hook *hook, void *original)
{
    if (entry_count == ENTRY_LIMIT || (!hook->entries && cell_count == HOOK_LIMIT))
        return;
    if (!hook->entries)
        hook->cell = (uintptr_t)&cell_template[cell_count++] - _tls_used.StartAddressOfRawData;
    entry_table[entry_count] = (struct entry){hook->replacement, original, hook->cell, hook->entries};
    atomic_store(&hook->entries, &entry_table[entry_count++]);
}

void *entry_point(struct hook *hook, void *original)
{
    void *known = entry_point_find(hook, original);

    if (known)
        return known;
    AcquireSRWLockExclusive(&lock);
    if (!entry_point_find(hook, original))
        add_entry(hook, original);
    ReleaseSRWLockExclusive(&lock);
    return entry_point_find(hook, original);
}
