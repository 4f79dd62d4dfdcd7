/* The hook layer, with two DLLs over one slot. A call's result lists the code that it went through, innermost first. */
#include "hook_object.h"

#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define MANY 5000
#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static object_installer *install_1, *install_2;
static atomic_bool finished;

static int seven(struct object *self)
{
    (void)self;
    return 7;
}

static int eight(struct object *self)
{
    (void)self;
    return 8;
}

static int call(struct object *object)
{
    return object->vtable->method(object);
}

static struct object *object_new(object_method *method)
{
    struct {
        struct object object;
        struct object_vtable vtable;
    } *whole = VirtualAlloc(NULL, sizeof(*whole), MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);

    CHECK(whole);
    whole->vtable = (struct object_vtable){seven, seven, seven, method};
    whole->object.vtable = &whole->vtable;
    return &whole->object;
}

static void test_two_hooks_stack_once(void)
{
    struct object *object = object_new(seven);

    CHECK(install_1(object) == HOOK_PATCHED && install_2(object) == HOOK_PATCHED);
    CHECK(install_1(object) == HOOK_PRESENT && install_2(object) == HOOK_PRESENT);
    CHECK(call(object) == 712);
}

static void test_both_recover_in_either_order(void)
{
    struct object *object = object_new(seven);

    install_1(object);
    install_2(object);
    object->vtable->method = eight;
    CHECK(install_2(object) == HOOK_RESTORED && install_1(object) == HOOK_RESTORED && call(object) == 821);
    CHECK(install_2(object) == HOOK_PRESENT && call(object) == 821);
    object->vtable->method = seven;
    CHECK(install_2(object) == HOOK_RESTORED && install_1(object) == HOOK_RESTORED && call(object) == 721);
    object->vtable->method = eight;
    CHECK(install_1(object) == HOOK_RESTORED && install_2(object) == HOOK_RESTORED && call(object) == 812);
}

/* An overlay's hook is often a jump in memory of its own. */
static void test_a_third_partys_hook_is_left_on_top(void)
{
    static const uint8_t jump_to_following_address[] = {0xff, 0x25, 0, 0, 0, 0};
    struct object *object = object_new(seven);
    uint8_t *third_party = VirtualAlloc(NULL, KIB, MEM_COMMIT | MEM_RESERVE, PAGE_EXECUTE_READWRITE);

    CHECK(third_party && install_1(object) == HOOK_PATCHED);
    object_method *below = object->vtable->method;
    memcpy(third_party, jump_to_following_address, sizeof(jump_to_following_address));
    memcpy(third_party + sizeof(jump_to_following_address), &below, sizeof(below));
    object->vtable->method = (object_method *)third_party;
    CHECK(install_1(object) == HOOK_COVERED && install_2(object) == HOOK_PATCHED && install_1(object) == HOOK_COVERED);
    CHECK(call(object) == 712);
}

static void test_a_copied_vtable_still_works(void)
{
    struct object *object = object_new(eight);

    install_1(object);
    struct object *copy = object_new(object->vtable->method);
    install_1(object_new(seven));
    CHECK(call(copy) == 81 && install_1(copy) == HOOK_PRESENT && call(copy) == 81);
}

static void test_a_vtable_at_an_old_ones_address_has_its_own_original(void)
{
    struct object *earlier = object_new(seven), *other = object_new(eight);

    install_1(earlier);
    install_1(other);
    earlier->vtable->method = other->vtable->method;
    CHECK(call(earlier) == 81);
}

static void test_protection_is_put_back(void)
{
    static const DWORD protections[] = {PAGE_READONLY, PAGE_EXECUTE_READ};

    for (size_t i = 0; i < COUNT_OF(protections); i++) {
        struct object *object = object_new(seven);
        MEMORY_BASIC_INFORMATION page;
        DWORD before;

        CHECK(VirtualProtect(object, 1, protections[i], &before) && install_1(object) == HOOK_PATCHED);
        CHECK(VirtualQuery(object, &page, sizeof(page)) && page.Protect == protections[i] && call(object) == 71);
    }
}

static DWORD WINAPI keep_calling(void *object)
{
    while (!finished)
        CHECK(call(object) == 71);
    return 0;
}

static void test_each_of_many_vtables_keeps_its_original(void)
{
    static struct object objects[MANY];
    static struct object_vtable vtables[MANY];
    struct object *busy = object_new(seven);

    install_1(busy);
    HANDLE thread = CreateThread(NULL, 0, keep_calling, busy, 0, NULL);
    for (int i = 0; i < MANY; i++) {
        vtables[i] = (struct object_vtable){seven, seven, seven, i % 2 ? seven : eight};
        objects[i].vtable = &vtables[i];
        CHECK(install_1(&objects[i]) == HOOK_PATCHED);
    }
    finished = true;
    CHECK(WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0);
    for (int i = 0; i < MANY; i++)
        CHECK(call(&objects[i]) == (i % 2 ? 71 : 81));
}

static object_installer *load(const char *name)
{
    object_installer *install = (void *)GetProcAddress(LoadLibraryA(name), "install");

    CHECK(install);
    return install;
}

static void test_a_hooking_dll_stays_loaded(void)
{
    struct object *object = object_new(seven);

    install_2(object);
    CHECK(FreeLibrary(GetModuleHandleA("hook_user_2.dll")) && call(object) == 72);
}

int main(void)
{
    install_1 = load("hook_user_1.dll");
    install_2 = load("hook_user_2.dll");
    test_two_hooks_stack_once();
    test_both_recover_in_either_order();
    test_a_third_partys_hook_is_left_on_top();
    test_a_copied_vtable_still_works();
    test_a_vtable_at_an_old_ones_address_has_its_own_original();
    test_protection_is_put_back();
    test_each_of_many_vtables_keeps_its_original();
    test_a_hooking_dll_stays_loaded();
    printf("passed\n");
    return 0;
}
