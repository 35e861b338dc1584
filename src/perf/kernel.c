#include <string.h>

#include "perf/kernel.h"

/* Linux 6.3 put config3 here; older headers do not name it. */
enum {
    CONFIG3_WORD = 16
};

const struct encoding encoding_dummy = {
    .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = true};

bool encoding_equal(const struct encoding *a, const struct encoding *b)
{
    return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
           a->config2 == b->config2 && a->config3 == b->config3 && a->bp_type == b->bp_type &&
           a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel &&
           a->exclude_hv == b->exclude_hv && a->exclude_guest == b->exclude_guest &&
           a->exclude_host == b->exclude_host && a->exclude_idle == b->exclude_idle;
}

void encoding_to_attr(const struct encoding *encoding, union perf_attr *attr)
{
    memset(attr, 0, sizeof(*attr));
    /* A kernel takes a longer structure than its own as long as the excess is zero. */
    attr->fields.size = (CONFIG3_WORD + 1) * sizeof(uint64_t);
    attr->fields.type = encoding->type;
    attr->fields.config = encoding->config;
    attr->fields.config1 = encoding->config1;
    attr->fields.config2 = encoding->config2;
    attr->words[CONFIG3_WORD] = encoding->config3;
    attr->fields.bp_type = encoding->bp_type;
    attr->fields.exclude_user = encoding->exclude_user;
    attr->fields.exclude_kernel = encoding->exclude_kernel;
    attr->fields.exclude_hv = encoding->exclude_hv;
    attr->fields.exclude_guest = encoding->exclude_guest;
    attr->fields.exclude_host = encoding->exclude_host;
    attr->fields.exclude_idle = encoding->exclude_idle;
}

int kernel_try_open(const struct kernel *kernel, const struct encoding *encoding, pid_t pid,
                    int cpu, unsigned long flags)
{
    union perf_attr attr;
    encoding_to_attr(encoding, &attr);
    attr.fields.disabled = 1;
    const int fd = kernel->open(&attr, pid, cpu, -1, flags);
    if (fd >= 0)
        kernel->close(fd);
    return fd < 0 ? -fd : 0;
}
