/* Any cgroup's path has a label that fits, and a slash more before it changes nothing. */
#include <assert.h>
#include <stdlib.h>

#include "base/text.h"
#include "proc/cgroup_label.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = mem_printf("/%.*s", (int)size, size ? (const char *)data : "");
    char label[CGROUP_LABEL_SIZE], again[CGROUP_LABEL_SIZE];
    cgroup_label(label, path + 1);
    cgroup_label(again, path);
    assert(strlen(label) < sizeof(label) && !strchr(label, '/') && text_equal(label, again));
    free(path);
    return 0;
}
