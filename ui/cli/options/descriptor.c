#include "cli/options/descriptor.h"

#include <fcntl.h>
#include <limits.h>

#include "base/number.h"

/* All of pmtop's own close on exec, and none that came through one does. */
bool descriptor_parse(const char *text, int access, int *fd, struct error *err)
{
    uint64_t number = 0;
    if (!number_parse(text, &number) || number > INT_MAX)
        return error_usage(err, "'%s' is not the number of a file descriptor", text);
    *fd = (int)number;
    const int mode = fcntl(*fd, F_GETFL) & O_ACCMODE;
    if (fcntl(*fd, F_GETFD) == 0 && (mode == access || mode == O_RDWR))
        return true;
    return error_usage(err, "descriptor %d is not open for %s; in a shell, add %d%sFILE", *fd,
                       access == O_RDONLY ? "reading" : "writing", *fd,
                       access == O_RDONLY ? "<" : ">");
}
