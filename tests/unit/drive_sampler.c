/* drive_sampler PROGRAM [ARGS]: samples the program into 1.dxp, 2.dxp and so on. The program prints what is to happen,
 * and gets a line once it has:
 *   record, pause    begin the next file; end it
 *   flood, drain     fill the channel; empty it again
 *   stall, poll      leave the kernel's rings alone; read them again */
#include "base/alloc.h"
#include "launch/sampler.h"
#include "os/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_MS 10
#define QUIET_POLLS 30
#define REFUSED 77

static struct channel channel;
static struct writer writer;
static struct sampler *sampler;
static struct channel_slot *slot;
static int file = -1;
static bool is_flooded, is_stalled;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void hurry(void *context)
{
    (void)context;
}

static bool write_at(void *context, uint64_t offset, const void *data, size_t size)
{
    (void)context;
    return pwrite(file, data, size, (off_t)offset) == (ssize_t)size;
}

static void step(void)
{
    if (!is_stalled)
        sampler_poll(sampler, &channel);
    for (bool has_more = slot->session && !is_flooded; has_more;) {
        has_more = channel_drain(slot, &writer, slot->session);
        require(writer_flush(&writer));
    }
}

/* The program is waiting, so only the reading of a module can hold records back. */
static void settle(void)
{
    for (size_t quiet = 0; quiet < QUIET_POLLS; clock_sleep_ns(POLL_MS * NS_PER_MS)) {
        uint64_t before = slot->reserved;
        step();
        quiet = slot->reserved == before ? quiet + 1 : 0;
    }
}

static void put_clock(void)
{
    struct dxp_clock clock = {{.type = DXP_CLOCK, .ticks = clock_ticks()}, clock_now_ns(), NS_PER_S};

    require(writer_put(&writer, 0, &clock.head, sizeof(clock), NULL, 0));
}

static void end_file(void)
{
    if (!slot->session)
        return;
    settle();
    put_clock();
    require(writer_end_segment(&writer));
    slot->session = 0;
    close(file);
}

static void begin_file(void)
{
    static uint32_t number;
    char *name = xformat("%" PRIu32 ".dxp", ++number);

    file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    require(writer_begin(&writer, number, 1));
    put_clock();
    slot->reader = CHANNEL_RECORDER;
    slot->session = number;
    free(name);
}

static void flood(void)
{
    static const char filling[CHANNEL_RECORD_LIMIT];
    struct dxp_head head = {.type = DXP_MARK};

    while (channel_write(slot, 0, &head, sizeof(head), filling, sizeof(filling)))
        continue;
    while (channel_write(slot, 0, &head, sizeof(head), NULL, 0))
        continue;
    slot->lost = 0;
}

static void obey(const char *command)
{
    bool records = !strcmp(command, "record");

    if (records || !strcmp(command, "pause"))
        end_file();
    if (records)
        begin_file();
    if (!strcmp(command, "drain"))
        settle();
    is_stalled = !strcmp(command, "stall");
    is_flooded = !strcmp(command, "flood");
    if (is_flooded)
        flood();
    step();
}

int main(int count, char **words)
{
    struct error err = {0};
    int commands[2], answers[2], status;
    char line[64];

    require(count > 1 && !pipe2(commands, O_CLOEXEC) && !pipe2(answers, O_CLOEXEC));
    if (!(sampler = sampler_open(SAMPLE_DEFAULT_HZ, &err))) {
        puts(err.text);
        return REFUSED;
    }
    pid_t child = fork();
    if (!child) {
        dup2(answers[0], STDIN_FILENO);
        dup2(commands[1], STDOUT_FILENO);
        execvp(words[1], words + 1);
        abort();
    }
    close(commands[1]);
    writer.hooks.hurry = hurry;
    writer.packer.sink.write_at = write_at;
    writer.pool.memory = xcalloc(POOL_SIZE, 1);
    slot = channel_claim(&channel, child);
    while (!waitpid(child, &status, WNOHANG)) {
        if (poll(&(struct pollfd){commands[0], POLLIN}, 1, POLL_MS) > 0 && read(commands[0], line, sizeof(line)) > 0) {
            line[strcspn(line, "\r\n")] = 0;
            obey(line);
            require(write(answers[1], "\n", 1) == 1);
        }
        step();
    }
    end_file();
    sampler_close(sampler);
    return status != 0;
}
