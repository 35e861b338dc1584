#include <err.h>

#include "base/files/embedded.h"
#include "base/files/file.h"
#include "base/text.h"
#include "fake/script.h"

#define CPUS "/sys/devices/system/cpu"
#define NODES "/sys/devices/system/node"

struct shape {
    int cpus, sockets, threads;
};

static json_t *load(const json_t *machine)
{
    if (json_is_object(machine))
        return json_deep_copy(machine);
    const char *name = machine ? json_string_value(machine) : "zen5";
    char *path = mem_printf("config/machines/%s.json", name);
    const char *example = embedded_text(path);
    free(path);
    struct error error;
    json_t *description =
        example ? json_parse(example, name, &error) : json_read(name, (size_t)64 * MIB, &error);
    if (!description)
        errx(EXIT_FAILURE, "%s", error.text);
    return description;
}

/* Takes over both texts. */
static void put(json_t *files, char *path, char *text)
{
    json_object_set_new(files, path, json_string(text));
    free(path);
    free(text);
}

static char *range(int first, int count)
{
    return mem_printf("%d-%d\n", first, first + count - 1);
}

static void put_topology(json_t *files, struct shape shape)
{
    const int per_socket = shape.cpus / shape.sockets;
    static const char *const lists[] = {"online", "present", "possible"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        put(files, mem_printf(CPUS "/%s", lists[i]), range(0, shape.cpus));
    put(files, mem_strdup(CPUS "/smt/active"), mem_printf("%d\n", shape.threads > 1));
    for (int socket = 0; socket < shape.sockets; socket++)
        put(files, mem_printf(NODES "/node%d/cpulist", socket),
            range(socket * per_socket, per_socket));
    for (int cpu = 0; cpu < shape.cpus; cpu++) {
        const int first = cpu - cpu % shape.threads;
        char *folder = mem_printf(CPUS "/cpu%d/topology", cpu);
        put(files, mem_printf("%s/physical_package_id", folder),
            mem_printf("%d\n", cpu / per_socket));
        put(files, mem_printf("%s/die_id", folder), mem_strdup("0\n"));
        put(files, mem_printf("%s/core_id", folder),
            mem_printf("%d\n", cpu % per_socket / shape.threads));
        put(files, mem_printf("%s/thread_siblings_list", folder), range(first, shape.threads));
        put(files, mem_printf("%s/core_cpus_list", folder), range(first, shape.threads));
        free(folder);
    }
}

static bool is_pmu_file(const char *path, const char *leaf)
{
    return text_starts_with(path, PMU_FOLDER) && text_ends_with(path, leaf);
}

/* Core PMUs share the CPUs equally, and each socket gets one of every uncore unit. */
static void reshape(json_t *files, struct shape shape)
{
    struct strbuf mask = {0};
    for (int socket = 0; socket < shape.sockets; socket++)
        strbuf_addf(&mask, "%s%d", socket ? "," : "", socket * (shape.cpus / shape.sockets));
    const char *path = NULL;
    json_t *text = NULL;
    void *next = NULL;
    int core_pmus = 0;
    json_object_foreach_safe(files, next, path, text)
    {
        core_pmus += is_pmu_file(path, "/cpus");
        if (is_pmu_file(path, "/cpumask"))
            json_string_set(text, strbuf_text(&mask));
        else if (text_starts_with(path, NODES) || strstr(path, "/topology/"))
            json_object_del(files, path);
    }
    int index = 0;
    json_object_foreach(files, path, text) {
        if (!is_pmu_file(path, "/cpus") || core_pmus == 0)
            continue;
        char *share = range(index++ * (shape.cpus / core_pmus), shape.cpus / core_pmus);
        json_string_set(text, share);
        free(share);
    }
    strbuf_free(&mask);
    put_topology(files, shape);
}

static int number_or_1(const json_t *script, const char *key)
{
    const json_t *value = json_object_get(script, key);
    return value ? (int)json_integer_value(value) : 1;
}

json_t *fake_describe(const json_t *script)
{
    json_t *description = load(json_object_get(script, "machine"));
    if (!json_object_get(description, "files"))
        json_object_set_new(description, "files", json_object());
    json_t *files = json_object_get(description, "files");
    const struct shape shape = {number_or_1(script, "cpus"), number_or_1(script, "sockets"),
                                number_or_1(script, "threads")};
    if (shape.sockets < 1 || shape.threads < 1 || shape.cpus < 1 || shape.cpus > CPU_LIMIT ||
        shape.cpus % (shape.sockets * shape.threads) != 0)
        errx(EXIT_FAILURE, "the script's cpus must be a multiple of sockets times threads");
    if (json_object_get(script, "cpus"))
        reshape(files, shape);
    const char *path = NULL;
    json_t *text = NULL;
    json_object_foreach(json_object_get(script, "files"), path, text) {
        if (json_is_null(text))
            json_object_del(files, path);
        else
            json_object_set(files, path, text);
    }
    return description;
}
