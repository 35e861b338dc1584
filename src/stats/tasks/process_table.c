#include "stats/tasks/process_table.h"

#include <pwd.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    FRAMES_TO_SETTLE = 2, /* a new process often changes its user and its arguments at once */
    READ_AGAIN_AFTER_MS = 5000,
    PASSWD_ENTRY_SIZE = 4096
};

static uint64_t key_of(pid_t pid, uint32_t birth)
{
    return (uint64_t)birth << 32 | (uint32_t)pid;
}

const struct process *process_table_find(const struct process_table *table, pid_t pid,
                                         uint32_t birth)
{
    size_t at = 0;
    return index_find(&table->by_id, key_of(pid, birth), &at) ? &table->known.items[at] : NULL;
}

static void free_process(struct process *process)
{
    free(process->user);
    free(process->command);
}

/* Forgets those last seen no later than the mean, which makes room for a good while. */
static void forget_quiet(struct process_table *table)
{
    uint64_t mean = 0;
    vec_each(process, &table->known)
        mean += process->last_frame;
    mean /= table->known.count;
    index_clear(&table->by_id);
    size_t kept = 0;
    vec_each(process, &table->known) {
        if (process->last_frame <= mean) {
            free_process(process);
            continue;
        }
        index_add(&table->by_id, key_of(process->pid, process->birth), kept);
        table->known.items[kept++] = *process;
    }
    table->known.count = kept;
}

static struct process *find_or_add(struct process_table *table, pid_t pid, uint32_t birth)
{
    size_t at = 0;
    if (index_find(&table->by_id, key_of(pid, birth), &at))
        return &table->known.items[at];
    if (table->known.count == PROCESS_TABLE_LIMIT)
        forget_quiet(table);
    index_add(&table->by_id, key_of(pid, birth), table->known.count);
    struct process *process = vec_add(&table->known);
    *process = (struct process){.pid = pid, .birth = birth};
    return process;
}

static void replace(char **text, const char *news)
{
    if (text_equal(*text, news))
        return;
    free(*text);
    *text = mem_strdup(news);
}

static void replace_command(struct process *process, const char *command)
{
    char cut[COMMAND_LINE_SIZE];
    if (command)
        text_copy(cut, sizeof(cut), command);
    replace(&process->command, command ? cut : NULL);
}

/* The number, for a user who has no name, as many in containers do not. */
static const char *name_of_user(struct process_table *table, uid_t uid)
{
    vec_each(user, &table->users) {
        if (user->uid == uid)
            return user->name;
    }
    char room[PASSWD_ENTRY_SIZE];
    struct passwd entry, *found = NULL;
    getpwuid_r(uid, &entry, room, sizeof(room), &found);
    char *name = found ? mem_strdup(found->pw_name) : mem_printf("%u", (unsigned)uid);
    vec_push(&table->users, (struct user_name){uid, name});
    return name;
}

/* /proc names a kernel worker after its latest work. */
static bool has_name(pid_t pid, const char *name)
{
    char comm[COMM_SIZE];
    struct proc_stat stat;
    return proc_comm(pid, comm) &&
           (text_equal(comm, name) ||
            (text_starts_with(name, "kworker/") && proc_stat(pid, &stat) && stat.is_kernel_thread));
}

/* What is known of a process stays when it ends. Under another name, the pid has passed on, or the
 * process has run another program since the frame; the next frame tells which. */
static void ask_proc(struct process_table *table, struct process *process)
{
    char command[COMMAND_LINE_SIZE];
    uid_t uid = 0;
    if (!proc_user(process->pid, &uid))
        return;
    proc_command_line(process->pid, command, sizeof(command));
    if (!has_name(process->pid, process->comm))
        return;
    replace(&process->user, name_of_user(table, uid));
    if (command[0])
        replace(&process->command, command);
}

static void read_process(struct process_table *table, struct process *process, const char *comm,
                         uint64_t time_ns)
{
    const bool has_changed = !process->last_frame || !text_equal(process->comm, comm);
    const bool is_young = process->frames_seen < FRAMES_TO_SETTLE;
    process->last_frame = table->frame_count;
    process->frames_seen = has_changed ? 1 : process->frames_seen + is_young;
    if (has_changed) {
        replace(&process->user, NULL);
        replace(&process->command, NULL);
        memcpy(process->comm, comm, COMM_SIZE);
    } else if (!is_young && time_ns - process->read_ns < READ_AGAIN_AFTER_MS * NS_PER_MS) {
        return;
    }
    process->read_ns = time_ns;
    ask_proc(table, process);
}

/* /proc knows only the last of a frame's processes that had one pid. */
static bool has_successor(const struct process_table *table, const struct frame_task *task)
{
    size_t birth = 0;
    return index_find(&table->latest_births, (uint64_t)task->pid, &birth) &&
           birth > task->process_birth;
}

void process_table_read(struct process_table *table, const struct frame *frame)
{
    if (!frame->task_count)
        return;
    const struct frame_task *const end = frame->tasks + frame->task_count;
    table->frame_count++;
    index_clear(&table->latest_births);
    for (const struct frame_task *task = frame->tasks; task < end; task++) {
        if (task->process_birth && !has_successor(table, task))
            index_add(&table->latest_births, (uint64_t)task->pid, task->process_birth);
    }
    for (const struct frame_task *task = frame->tasks; task < end; task++) {
        if (task->kind != TASK_THREAD)
            continue;
        struct process *process = find_or_add(table, task->pid, task->process_birth);
        if (has_successor(table, task))
            process->last_frame = table->frame_count;
        else if (process->last_frame != table->frame_count)
            read_process(table, process, task->process_comm, frame->time_ns);
    }
}

void process_table_list(struct process_table *table, struct frame *frame, bool with_commands)
{
    table->listed.count = 0;
    vec_each(process, &table->known) {
        if (frame->task_count && process->last_frame == table->frame_count && process->user)
            vec_push(&table->listed,
                     (struct frame_process){process->pid, process->birth, process->user,
                                            with_commands ? process->command : NULL});
    }
    frame->processes = table->listed.items;
    frame->process_count = table->listed.count;
}

void process_table_add(struct process_table *table, const struct frame *frame)
{
    table->frame_count += frame->process_count > 0;
    for (size_t i = 0; i < frame->process_count; i++) {
        const struct frame_process *given = &frame->processes[i];
        struct process *process = find_or_add(table, given->pid, given->birth);
        process->last_frame = table->frame_count;
        replace(&process->user, given->user);
        replace_command(process, given->command);
    }
}

void process_table_free(struct process_table *table)
{
    vec_each(process, &table->known)
        free_process(process);
    vec_each(user, &table->users)
        free(user->name);
    vec_free(&table->known);
    vec_free(&table->users);
    vec_free(&table->listed);
    index_free(&table->by_id);
    index_free(&table->latest_births);
    memset(table, 0, sizeof(*table));
}
