#include "machine/sharing.h"

#include "base/text.h"

/* x86 gives this for a cluster that it does not know. */
enum {
    BAD_APIC_ID = 0xffff
};

static int read_id(const struct reader *reader, const char *path)
{
    uint64_t id = 0;
    return reader_number(reader, path, &id) && id <= INT32_MAX ? (int)id : -1;
}

int sharing_die(const struct reader *reader, int cpu)
{
    return read_id(reader, PATH_OF(CPU_FOLDER "/cpu%d/topology/die_id", cpu));
}

int sharing_cluster(const struct reader *reader, int cpu)
{
    const int id = read_id(reader, PATH_OF(CPU_FOLDER "/cpu%d/topology/cluster_id", cpu));
    return id == BAD_APIC_ID ? -1 : id;
}

char *sharing_cache_folder(const struct reader *reader, int cpu)
{
    const char *caches = PATH_OF(CPU_FOLDER "/cpu%d/cache", cpu);
    struct strlist names = {0};
    reader_list(reader, caches, &names);
    const char *last = NULL;
    int highest = 0;
    vec_each(name, &names) {
        const int level = text_starts_with(*name, "index")
                              ? read_id(reader, PATH_OF("%s/%s/level", caches, *name))
                              : -1;
        if (level > highest) {
            highest = level;
            last = *name;
        }
    }
    char *folder = last ? mem_printf("%s/%s", caches, last) : NULL;
    strlist_free(&names);
    return folder;
}

int sharing_cache(const struct reader *reader, int cpu)
{
    char *folder = sharing_cache_folder(reader, cpu);
    int id = folder ? read_id(reader, PATH_OF("%s/id", folder)) : -1;
    if (folder && id < 0) {
        struct cpuset sharers;
        reader_cpus(reader, PATH_OF("%s/shared_cpu_list", folder), &sharers);
        id = cpuset_next(&sharers, -1);
    }
    free(folder);
    return id;
}
