#include "profile/symbols/maps.h"

#include <errno.h>
#include <signal.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files/file.h"
#include "base/text.h"

enum {
    MAPS_LIMIT = 64 * MIB,
    JIT_LIMIT = 64 * MIB,
    JIT_PAUSE_MS = 50,
};

static struct address_space *find(const struct maps *maps, pid_t pid)
{
    size_t at = 0;
    return index_find(&maps->by_pid, (uint64_t)pid, &at) ? maps->spaces.items[at] : NULL;
}

static void release(struct maps *maps, const struct mapping *mapping)
{
    if (mapping->object)
        objects_release(&maps->objects, mapping->object);
}

static void unmap_all(struct maps *maps, struct address_space *space)
{
    vec_each(mapping, &space->mappings)
        release(maps, mapping);
    vec_free(&space->mappings);
}

static void clear(struct maps *maps, struct address_space *space)
{
    unmap_all(maps, space);
    symbol_table_free(&space->jit);
    *space = (struct address_space){.pid = space->pid, .tid = space->pid, .seen = true};
}

static struct address_space *start_afresh(struct maps *maps, pid_t pid)
{
    struct address_space *space = find(maps, pid);
    if (!space) {
        space = mem_alloc(sizeof(*space));
        space->pid = pid;
        index_add(&maps->by_pid, (uint64_t)pid, maps->spaces.count);
        *vec_add(&maps->spaces) = space;
    }
    clear(maps, space);
    return space;
}

/* The position of the first mapping that ends above the address. */
static size_t first_above(const struct address_space *space, uint64_t address)
{
    size_t low = 0;
    for (size_t high = space->mappings.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (space->mappings.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(struct address_space *space, size_t at, struct mapping mapping)
{
    vec_push(&space->mappings, mapping);
    struct mapping *place = &space->mappings.items[at];
    memmove(place + 1, place, (space->mappings.count - 1 - at) * sizeof(*place));
    *place = mapping;
}

/* No mapping lies across the address afterwards. */
static void split_at(struct address_space *space, uint64_t address)
{
    const size_t at = first_above(space, address);
    if (at >= space->mappings.count || space->mappings.items[at].start >= address)
        return;
    struct mapping upper = space->mappings.items[at];
    upper.offset += address - upper.start;
    upper.start = space->mappings.items[at].end = address;
    if (upper.object)
        upper.object->users++;
    insert(space, at + 1, upper);
}

static bool is_file(const char *path)
{
    static const char *const anonymous[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
                                            "/memfd:doublemapper"};
    return !text_starts_with_any(path, anonymous, COUNT_OF(anonymous)) &&
           (path[0] == '/' || text_equal(path, VDSO_NAME));
}

/* The kernel tells of no unmapping: a new mapping replaces what it covers. */
static void map(struct maps *maps, struct address_space *space, struct mapping range,
                const char *path, const struct file_id *id)
{
    static const char deleted[] = " (deleted)";
    if (range.start >= range.end)
        return;
    if (is_file(path)) {
        char *name =
            mem_strndup(path, strlen(path) - (text_ends_with(path, deleted) ? strlen(deleted) : 0));
        range.object = objects_get(&maps->objects, name, id);
        free(name);
    }
    split_at(space, range.start);
    split_at(space, range.end);
    const size_t at = first_above(space, range.start);
    while (at < space->mappings.count && space->mappings.items[at].start < range.end) {
        release(maps, &space->mappings.items[at]);
        vec_remove(&space->mappings, at);
    }
    insert(space, at, range);
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH" */
static void map_line(struct maps *maps, struct address_space *space, char *line)
{
    struct mapping range = {.start = strtoull(line, &line, 16)};
    range.end = strtoull(line + (*line == '-'), &line, 16);
    if (strnlen(line, 6) < 6 || line[3] != 'x')
        return;
    range.offset = strtoull(line + 5, &line, 16);
    const unsigned long major = strtoul(line, &line, 16);
    const unsigned long minor = strtoul(line + (*line == ':'), &line, 16);
    const struct file_id id = {.device = makedev((unsigned)major, (unsigned)minor),
                               .inode = strtoull(line, &line, 10)};
    map(maps, space, range, line + strspn(line, " "), &id);
}

static bool read_proc(pid_t tid, const char *leaf, struct strbuf *text)
{
    return file_read_bytes(PATH_OF("/proc/%d/%s", tid, leaf), MAPS_LIMIT, text) == 0 &&
           text->length;
}

static void read_space(struct maps *maps, struct address_space *space)
{
    AUTO_FREE(strbuf) text = {0};
    space->stale = false;
    proc_comm(space->pid, space->comm);
    space->is_unread = !read_proc(space->tid, "maps", &text);
    if (!space->is_unread) {
        unmap_all(maps, space);
        for (char *cursor = text.text, *line; (line = text_next_line(&cursor));)
            map_line(maps, space, line);
    }
}

struct address_space *maps_space(struct maps *maps, pid_t pid, pid_t tid)
{
    struct address_space *space = find(maps, pid);
    if (!space) {
        space = start_afresh(maps, pid);
        space->stale = pid > 0;
    }
    /* A thread that has exited has no maps, though its process may live on. */
    space->stale |= space->is_unread && tid != space->tid;
    space->tid = tid;
    space->seen = true;
    if (space->stale)
        read_space(maps, space);
    return space;
}

void maps_fork(struct maps *maps, pid_t pid, pid_t parent)
{
    if (pid == parent)
        return;
    const struct address_space *from = maps_space(maps, parent, parent);
    struct address_space *space = start_afresh(maps, pid);
    memcpy(space->comm, from->comm, COMM_SIZE);
    space->stale = !from->mappings.count;
    vec_each(mapping, &from->mappings) {
        vec_push(&space->mappings, *mapping);
        if (mapping->object)
            mapping->object->users++;
    }
}

void maps_exec(struct maps *maps, pid_t pid, const char *comm)
{
    text_copy(start_afresh(maps, pid)->comm, COMM_SIZE, comm);
}

void maps_rename(struct maps *maps, pid_t pid, const char *comm)
{
    struct address_space *space = find(maps, pid);
    if (space)
        text_copy(space->comm, COMM_SIZE, comm);
}

void maps_exit(struct maps *maps, pid_t pid)
{
    struct address_space *space = find(maps, pid);
    if (space)
        space->exited = true;
}

void maps_add(struct maps *maps, pid_t pid, struct mapping range, const char *path,
              const struct file_id *id)
{
    map(maps, maps_space(maps, pid, pid), range, path, id);
}

void maps_doubt(struct maps *maps)
{
    vec_each(space, &maps->spaces)
        (*space)->stale = (*space)->pid > 0;
}

static void discard(struct maps *maps, struct address_space *space)
{
    clear(maps, space);
    free(space);
}

void maps_sweep(struct maps *maps, bool thorough)
{
    size_t kept = 0;
    index_clear(&maps->by_pid);
    vec_each(item, &maps->spaces) {
        struct address_space *space = *item;
        /* A process is still sampled for a moment after the record of its exit. */
        if (!space->seen &&
            (space->exited || (thorough && kill(space->pid, 0) != 0 && errno == ESRCH))) {
            discard(maps, space);
            continue;
        }
        space->seen &= !thorough && !space->exited;
        index_add(&maps->by_pid, (uint64_t)space->pid, kept);
        maps->spaces.items[kept++] = space;
    }
    maps->spaces.count = kept;
}

void maps_free(struct maps *maps)
{
    vec_each(space, &maps->spaces)
        discard(maps, *space);
    vec_free(&maps->spaces);
    index_free(&maps->by_pid);
    objects_free(&maps->objects);
}

struct code_address maps_locate(struct maps *maps, struct address_space *space, uint64_t address)
{
    struct code_address code = {.address = address};
    const size_t at = first_above(space, address);
    if (at == space->mappings.count || space->mappings.items[at].start > address)
        return code;
    const struct mapping *mapping = &space->mappings.items[at];
    code.is_mapped = true;
    code.object = mapping->object;
    if (code.object) {
        object_load(&maps->objects, code.object, space->pid, mapping->start, mapping->end);
        code.address = address - mapping->start + mapping->offset;
        code.in_tables = object_address(code.object, code.address, &code.address);
    }
    return code;
}

/* The last number on that line of /proc/PID/status. */
static long status_number(const char *status, const char *label, long otherwise)
{
    const char *line = strstr(status, label);
    if (!line)
        return otherwise;
    const char *tab = memrchr(line, '\t', strcspn(line + 1, "\n") + 1);
    return tab ? strtol(tab, NULL, 10) : otherwise;
}

/* A process in a container writes the map into its own /tmp, under the pid that it has there. */
static const char *read_jit(struct address_space *space)
{
    AUTO_FREE(strbuf) text = {0};
    const bool lives = read_proc(space->pid, "status", &text) && strstr(text.text, "\nVmSize:");
    const long owner = status_number(strbuf_text(&text), "\nUid:", geteuid());
    const char *path = lives ? PATH_OF("/proc/%d/root/tmp/perf-%ld.map", space->pid,
                                       status_number(text.text, "\nNStgid:", space->pid))
                             : PATH_OF("/tmp/perf-%d.map", space->pid);
    struct stat status;
    const int fd = open_regular(path, &status);
    const bool is_irregular = fd < 0 && errno == EINVAL;
    if (fd < 0)
        return is_irregular ? "Its /tmp/perf-PID.map is no regular file, and was not read."
                            : "For the names of compiled code, have the runtime write "
                              "/tmp/perf-PID.map, as node --perf-basic-prof does.";
    FILE *file = fdopen(fd, "r");
    if (!file)
        mem_exhausted();
    const char *remark = "Its /tmp/perf-PID.map does not name this code.";
    if (status.st_uid != 0 && (long)status.st_uid != owner) {
        remark = "Its /tmp/perf-PID.map belongs to another user, and was not read.";
    } else if (status.st_size > JIT_LIMIT) {
        remark = "Its /tmp/perf-PID.map is larger than 64 MB, and was not read.";
    } else if (status.st_size != space->jit_size) {
        space->jit_size = status.st_size;
        symbol_table_free(&space->jit);
        symbol_table_read_jit(&space->jit, file, (size_t)status.st_size);
    }
    fclose(file);
    return remark;
}

const char *maps_jit_name(struct address_space *space, uint64_t address)
{
    /* The map grows while the process runs. Reading it may take a tenth of the time. */
    const uint64_t now_ns = clock_now_ns();
    if (now_ns >= space->jit_due_ns) {
        space->jit_remark = read_jit(space);
        space->jit_due_ns = now_ns + JIT_PAUSE_MS * NS_PER_MS + 10 * (clock_now_ns() - now_ns);
    }
    const struct symbol *symbol = symbol_table_find(&space->jit, address);
    return symbol ? symbol_name(&space->jit, symbol) : NULL;
}
