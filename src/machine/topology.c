#include "machine/topology.h"

#include <unistd.h>

#include "base/number.h"
#include "base/text.h"

enum {
    UNREAD = -2,
    BAD_APIC_ID = 0xffff, /* x86 gives this for a cluster that it does not know */
};

/* A CPU while the topology is worked out. */
struct topology_survey {
    struct cpu_place place;
    int first_sibling; /* names its core for certain; -1 when the kernel does not tell */
};

static int read_id(const struct reader *reader, const char *path)
{
    uint64_t id = 0;
    return reader_number(reader, path, &id) && id <= INT32_MAX ? (int)id : -1;
}

/* Returns the id in `id_file`, and the CPUs that share it, so that it is read once for them all. */
static int read_shared_id(const struct reader *reader, int cpu, const char *id_file,
                          const char *list_file, struct cpuset *sharers)
{
    reader_cpus(reader, PATH_OF(CPU_FOLDER "/cpu%d/topology/%s", cpu, list_file), sharers);
    return read_id(reader, PATH_OF(CPU_FOLDER "/cpu%d/topology/%s", cpu, id_file));
}

static void survey_cpu(struct topology_survey *cpus, int end, const struct reader *reader, int cpu)
{
    struct cpu_place *place = &cpus[cpu].place;
    struct cpuset sharers;
    if (place->socket == UNREAD) {
        place->socket =
            read_shared_id(reader, cpu, "physical_package_id", "package_cpus_list", &sharers);
        for (int i = cpuset_next(&sharers, cpu); i >= 0 && i < end; i = cpuset_next(&sharers, i))
            cpus[i].place.socket = place->socket;
    }
    if (place->die == UNREAD) {
        place->die = read_shared_id(reader, cpu, "die_id", "die_cpus_list", &sharers);
        for (int i = cpuset_next(&sharers, cpu); i >= 0 && i < end; i = cpuset_next(&sharers, i))
            cpus[i].place.die = place->die;
    }
    if (place->core == UNREAD) {
        place->core = read_shared_id(reader, cpu, "core_id", "thread_siblings_list", &sharers);
        cpus[cpu].first_sibling = cpuset_next(&sharers, -1);
        if (place->core < 0 && cpus[cpu].first_sibling < 0)
            cpus[cpu].first_sibling = cpu;
        for (int i = cpuset_next(&sharers, cpu); i >= 0 && i < end; i = cpuset_next(&sharers, i)) {
            cpus[i].place.core = place->core;
            cpus[i].first_sibling = cpus[cpu].first_sibling;
        }
    }
}

static int compare_ints(int a, int b)
{
    return (a > b) - (a < b);
}

static int compare_dies(const void *left, const void *right)
{
    const struct topology_survey *a = left, *b = right;
    int order = compare_ints(a->place.socket, b->place.socket);
    return order ? order : compare_ints(a->place.die, b->place.die);
}

static int compare_cores(const void *left, const void *right)
{
    const struct topology_survey *a = left, *b = right;
    int order = compare_ints(a->place.socket, b->place.socket);
    order = order ? order : compare_ints(a->place.core, b->place.core);
    order = order ? order : compare_ints(a->place.die, b->place.die);
    return order ? order : compare_ints(a->first_sibling, b->first_sibling);
}

static int compare_cores_then_cpus(const void *left, const void *right)
{
    const struct topology_survey *a = left, *b = right;
    int order = compare_cores(a, b);
    return order ? order : compare_ints(a->place.cpu, b->place.cpu);
}

/* Takes one socket's CPUs, sorted by core. Where two cores share an id, as in Arm clusters, each
 * takes the number of its first CPU, which does not change as other cores come and go. */
static size_t number_cores(struct topology_survey *cpus, size_t count)
{
    bool clash = false;
    for (size_t i = 1; i < count; i++) {
        clash |= cpus[i].place.core >= 0 && cpus[i].place.core == cpus[i - 1].place.core &&
                 compare_cores(&cpus[i], &cpus[i - 1]) != 0;
    }
    size_t cores = 0;
    struct topology_survey first = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_cores(&cpus[i], &first) != 0) {
            first = cpus[i];
            cores++;
        }
        if (clash)
            cpus[i].place.core = first.place.cpu;
    }
    return cores;
}

static void count_units(struct topology *topology, struct topology_survey *online, size_t count)
{
    qsort(online, count, sizeof(*online), compare_dies);
    for (size_t i = 0; i < count; i++)
        topology->die_count += i == 0 || compare_dies(&online[i], &online[i - 1]) != 0;

    qsort(online, count, sizeof(*online), compare_cores_then_cpus);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && online[end].place.socket == online[start].place.socket)
            end++;
        topology->socket_count++;
        topology->core_count += number_cores(online + start, end - start);
    }
}

static int compare_cpu_to_place(const void *cpu, const void *place)
{
    return compare_ints(*(const int *)cpu, ((const struct cpu_place *)place)->cpu);
}

static struct cpu_place *find_place(const struct topology *topology, int cpu)
{
    if (!topology->places.count)
        return NULL;
    return bsearch(&cpu, topology->places.items, topology->places.count, sizeof(struct cpu_place),
                   compare_cpu_to_place);
}

static void read_places(struct topology *topology, const struct reader *reader)
{
    int end = 0;
    cpuset_each(cpu, &topology->present) {
        vec_push(&topology->places, (struct cpu_place){cpu, -1, -1, -1, -1});
        end = cpu + 1;
    }
    struct topology_survey *cpus = mem_array((size_t)end, sizeof(*cpus));
    for (int cpu = 0; cpu < end; cpu++)
        cpus[cpu] = (struct topology_survey){{cpu, UNREAD, UNREAD, -1, UNREAD}, -1};

    size_t count = 0;
    cpuset_each(cpu, &topology->online) {
        survey_cpu(cpus, end, reader, cpu);
        cpus[count++] = cpus[cpu];
    }
    count_units(topology, cpus, count);
    for (size_t i = 0; i < count; i++)
        *find_place(topology, cpus[i].place.cpu) = cpus[i].place;
    free(cpus);
}

static void put_on_node(struct topology *topology, struct cpuset cpus, int node)
{
    cpuset_intersect(&cpus, &topology->online);
    topology->node_count += cpuset_count(&cpus) > 0;
    cpuset_each(cpu, &cpus)
        find_place(topology, cpu)->node = node;
}

static void read_nodes(struct topology *topology, const struct reader *reader)
{
    AUTO_FREE(strlist) names = {0};
    reader_list(reader, NODE_FOLDER, &names);
    vec_each(name, &names) {
        uint64_t node = 0;
        if (!text_starts_with(*name, "node") || !number_parse(*name + strlen("node"), &node) ||
            node >= CPU_LIMIT)
            continue;
        struct cpuset cpus;
        reader_cpus(reader, PATH_OF(NODE_FOLDER "/%s/cpulist", *name), &cpus);
        put_on_node(topology, cpus, (int)node);
    }
    if (!topology->node_count) /* a kernel without NUMA has the one node */
        put_on_node(topology, topology->online, 0);
}

static void read_cpu_lists(struct topology *topology, const struct reader *reader)
{
    reader_cpus(reader, CPU_FOLDER "/present", &topology->present);
    reader_cpus(reader, CPU_FOLDER "/online", &topology->online);
    if (!cpuset_count(&topology->online))
        topology->online = topology->present;
    if (!cpuset_count(&topology->online)) {
        long count = reader_is_live(reader) ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
        for (int cpu = 0; cpu == 0 || cpu < count; cpu++)
            cpuset_add(&topology->online, cpu);
    }
    cpuset_unite(&topology->present, &topology->online);
}

void topology_read(struct topology *topology, const struct reader *reader)
{
    *topology = (struct topology){0};
    read_cpu_lists(topology, reader);
    read_places(topology, reader);
    read_nodes(topology, reader);
    uint64_t active = 0;
    topology->smt_active = reader_number(reader, CPU_FOLDER "/smt/active", &active)
                               ? active != 0
                               : topology->core_count < cpuset_count(&topology->online);
}

void topology_free(struct topology *topology)
{
    vec_free(&topology->places);
}

const struct cpu_place *topology_find(const struct topology *topology, int cpu)
{
    return find_place(topology, cpu);
}

/* Whether a core's id is unique depends on the other cores, so all of them are read. */
struct cpu_place topology_read_place(const struct reader *reader, int cpu)
{
    AUTO_FREE(topology) topology = {0};
    read_cpu_lists(&topology, reader);
    cpuset_add(&topology.present, cpu);
    cpuset_add(&topology.online, cpu);
    read_places(&topology, reader);
    read_nodes(&topology, reader);
    const struct cpu_place *found = find_place(&topology, cpu);
    struct cpu_place place = found ? *found : (struct cpu_place){cpu, -1, -1, -1, -1};
    return place;
}

int topology_read_die(const struct reader *reader, int cpu)
{
    return read_id(reader, PATH_OF(CPU_FOLDER "/cpu%d/topology/die_id", cpu));
}

int topology_read_cluster(const struct reader *reader, int cpu)
{
    const int id = read_id(reader, PATH_OF(CPU_FOLDER "/cpu%d/topology/cluster_id", cpu));
    return id == BAD_APIC_ID ? -1 : id;
}

char *topology_cache_folder(const struct reader *reader, int cpu)
{
    const char *caches = PATH_OF(CPU_FOLDER "/cpu%d/cache", cpu);
    AUTO_FREE(strlist) names = {0};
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
    return last ? mem_printf("%s/%s", caches, last) : NULL;
}

int topology_read_cache(const struct reader *reader, int cpu)
{
    char *folder = topology_cache_folder(reader, cpu);
    int id = folder ? read_id(reader, PATH_OF("%s/id", folder)) : -1;
    if (folder && id < 0) {
        struct cpuset sharers;
        reader_cpus(reader, PATH_OF("%s/shared_cpu_list", folder), &sharers);
        id = cpuset_next(&sharers, -1);
    }
    free(folder);
    return id;
}
