#include "catalog/import/job.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files/save.h"

bool import_goes_on(const struct import_job *job, struct error *err)
{
    return !*job->interrupted || error_set(err, "interrupted");
}

bool import_make_folder(const char *path, struct error *err)
{
    if (mkdir(path, 0777) != 0)
        return error_set(err, "cannot make %s: %s", path, strerror(errno));
    save_adopt_owner(path);
    return true;
}
