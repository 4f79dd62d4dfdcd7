/* Windows has neither the layer nor the sampler. Its samples come from `--kernel`. */
#include "launch/channel/host.h"

struct channel_host *channel_host_open(const struct setup_request *request, const char *record,
                                       struct string_list *environment)
{
    (void)request, (void)record, (void)environment;
    return NULL;
}

bool channel_host_records_alone(const struct channel_host *host)
{
    (void)host;
    return false;
}

size_t channel_host_close(struct channel_host *host, bool keeps)
{
    (void)host, (void)keeps;
    return 0;
}
