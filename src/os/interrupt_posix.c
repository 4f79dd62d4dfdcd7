#include "os/interrupt.h"

#include <signal.h>

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
static struct sigaction earlier[COUNT_OF(endings)];
static volatile sig_atomic_t pending, from_terminal;
static unsigned holds;

static void note_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (number == SIGPIPE)
        return; /* nobody reads our messages, which is no reason to end a game */
    from_terminal = info->si_code == SI_KERNEL && number != SIGHUP;
    pending = number;
}

void interrupt_hold(void)
{
    const struct sigaction action = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_RESTART};

    if (holds++)
        return;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        sigaction(endings[i], NULL, &earlier[i]);
        if (endings[i] != SIGHUP || earlier[i].sa_handler != SIG_IGN) /* as under nohup */
            sigaction(endings[i], &action, NULL);
    }
}

int interrupt_pending(void)
{
    return pending;
}

bool interrupt_came_from_terminal(void)
{
    return from_terminal;
}

void interrupt_release(void)
{
    if (--holds)
        return;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaction(endings[i], &earlier[i], NULL);
    if (pending) {
        fflush(stdout);
        raise(pending);
    }
}
