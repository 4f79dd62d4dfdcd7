/* For Linux and Windows. Its arguments are steps, each a verb and its object: see drive_sampler.c for what to `say`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym GetProcAddress
#define dlclose FreeLibrary
#else
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#endif

static void *library;

__attribute__((noipa)) static void own_work(void)
{
    for (volatile int i = 0; i < 100000000; i++)
        continue;
}

#ifndef _WIN32
static void *named_work(void *name)
{
    if (strcmp(name, "-"))
        pthread_setname_np(pthread_self(), name);
    own_work();
    return NULL;
}

static void move_to(int cpu)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    sched_setaffinity(0, sizeof(set), &set);
}

static void linux_step(const char *verb, char *object)
{
    /* mov ecx, 0x10000000; again: dec ecx; jnz again; ret */
    static const unsigned char loop[] = {0xb9, 0, 0, 0, 0x10, 0xff, 0xc9, 0x75, 0xfc, 0xc3};
    pthread_t thread;

    if (!strcmp(verb, "rename")) {
        named_work(object);
    } else if (!strcmp(verb, "compete")) {
        move_to(sched_getcpu());
        pthread_create(&thread, NULL, named_work, object);
        own_work();
        pthread_join(thread, NULL);
    } else if (!strcmp(verb, "hop")) {
        for (int i = 0; i < atoi(object); i++) {
            move_to(i % 2);
            usleep(3000);
        }
    } else if (!strcmp(verb, "compile")) {
        void *code = mmap(NULL, sizeof(loop), PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        ((void (*)(void))memcpy(code, loop, sizeof(loop)))();
    }
}
#endif

int main(int count, char **words)
{
    for (int i = 1; i + 1 < count; i += 2) {
        char *verb = words[i], *object = words[i + 1];

        if (!strcmp(verb, "say")) {
            printf("%s\n", object);
            fflush(stdout);
            getchar();
        } else if (!strcmp(verb, "load")) {
            if (!(library = dlopen(object, RTLD_NOW)))
                return 1;
        } else if (!strcmp(verb, "call")) {
            ((void (*)(void))dlsym(library, object))();
        } else if (!strcmp(verb, "unload")) {
            dlclose(library);
        } else if (!strcmp(verb, "delete")) {
            if (remove(object))
                return 1;
        } else if (!strcmp(verb, "truncate")) {
            fclose(fopen(object, "w"));
        } else if (!strcmp(verb, "work")) {
            own_work();
        } else if (!strcmp(verb, "sleep")) {
            usleep(atoi(object) * 1000);
        }
#ifndef _WIN32
        linux_step(verb, object);
#endif
    }
    _exit(0); /* without the destructors of a truncated library */
}
