#include "cli/stat/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/options/descriptor.h"
#include "cli/output/console.h"

/* perf sends the NUL too, and programs read all five bytes. */
static const char ack[] = "ack\n";

static bool wake_on(const struct control *control, int fd)
{
    return epoll_ctl(control->wake_fd, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){.events = EPOLLIN}) == 0;
}

/* Open for both ways, a named pipe needs no partner yet, and outlasts each one that comes. */
static bool open_fifo(const char *path, int *fd, struct error *err)
{
    *fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (*fd < 0)
        return error_set(err, "--control: cannot open %s: %s; mkfifo makes a named pipe", path,
                         strerror(errno));
    return fcntl(*fd, F_GETPIPE_SZ) >= 0 ||
           error_set(err, "--control: %s is no named pipe; mkfifo makes one", path);
}

static bool copy_descriptor(const char *number, int access, int *fd, struct error *err)
{
    int given = -1;
    if (!descriptor_parse(number, access, &given, err))
        return error_prefix(err, "--control");
    *fd = fcntl(given, F_DUPFD_CLOEXEC, 0);
    return *fd >= 0 || error_set(err, "--control: %s", strerror(errno));
}

static bool is_one_pipe(int a, int b)
{
    struct stat first, second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && S_ISFIFO(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool open_channel(struct control *control, const char *spec, struct error *err)
{
    char *copy = mem_strdup(spec), *acks = copy;
    const char *kind = strsep(&acks, ":");
    const char *commands = strsep(&acks, ",");
    const bool has_acks = !text_is_empty(acks);
    bool opened = false;
    if (commands && text_equal(kind, "fifo"))
        opened = open_fifo(commands, &control->command_fd, err) &&
                 (!has_acks || open_fifo(acks, &control->ack_fd, err));
    else if (commands && text_equal(kind, "fd"))
        opened = copy_descriptor(commands, O_RDONLY, &control->command_fd, err) &&
                 (!has_acks || copy_descriptor(acks, O_WRONLY, &control->ack_fd, err));
    else
        error_usage(err, "--control takes fifo:PATH[,ACK-PATH] or fd:N[,ACK-N], not '%s'", spec);
    free(copy);
    if (opened && has_acks && is_one_pipe(control->command_fd, control->ack_fd))
        return error_usage(err, "--control: pmtop would read its own acknowledgements; give them a "
                                "pipe of their own");
    return opened;
}

static bool fail_to_wait(struct error *err)
{
    return error_set(err, "cannot wait for signals and timers: %s", strerror(errno));
}

bool control_open(struct control *control, const struct stat_options *options, struct error *err)
{
    *control = (struct control){
        .options = options, .wake_fd = -1, .timer_fd = -1, .command_fd = -1, .ack_fd = -1};
    if (options->control && !open_channel(control, options->control, err))
        return false;
    if ((control->wake_fd = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (control->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) < 0 ||
        !wake_on(control, control->timer_fd))
        return fail_to_wait(err);
    return control->command_fd < 0 || wake_on(control, control->command_fd) ||
           error_set(err, "--control: cannot wait for commands there (%s); give it a pipe",
                     strerror(errno));
}

void control_close(struct control *control)
{
    const int fds[] = {control->wake_fd, control->timer_fd, control->command_fd, control->ack_fd};
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
}

bool control_watch_signals(struct control *control, int signal_fd, struct error *err)
{
    return wake_on(control, signal_fd) || fail_to_wait(err);
}

/* 0 stops it. */
static void set_timer(const struct control *control, uint64_t ms)
{
    const struct itimerspec once = {
        .it_value = {.tv_sec = (time_t)(ms / 1000), .tv_nsec = (long)(ms % 1000 * NS_PER_MS)}};
    timerfd_settime(control->timer_fd, 0, &once, NULL);
}

void control_start(struct control *control)
{
    const struct stat_options *options = control->options;
    control->is_delaying = options->delay_ms > 0;
    set_timer(control, control->is_delaying ? options->delay_ms : options->timeout_ms);
}

static bool is_ready(int fd, short events)
{
    return poll(&(struct pollfd){.fd = fd, .events = events}, 1, 0) > 0;
}

/* An acknowledgement that nobody reads must not stop the counting. */
void control_acknowledge(const struct control *control)
{
    if (is_ready(control->ack_fd, POLLOUT))
        (void)!write(control->ack_fd, ack, sizeof(ack));
}

static void read_input(struct control *control)
{
    const size_t room = sizeof(control->input) - 1 - control->input_length;
    if (!room || !is_ready(control->command_fd, POLLIN))
        return;
    const ssize_t size = read(control->command_fd, control->input + control->input_length, room);
    if (size > 0) {
        control->input_length += (size_t)size;
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        epoll_ctl(control->wake_fd, EPOLL_CTL_DEL, control->command_fd, NULL);
        close(control->command_fd);
        control->command_fd = -1;
    }
}

/* Those but the first two are acknowledged and change nothing, as in perf stat. */
static const char *const commands[] = {"enable", "disable", "ping", "stop", "evlist"};

/* A command ends with a newline or a NUL. perf also takes one that lacks both. */
static bool take_line(struct control *control, char line[static CONTROL_LINE_SIZE])
{
    read_input(control);
    control->input[control->input_length] = '\0';
    const size_t length = strcspn(control->input, "\n");
    const bool is_ended = length < control->input_length;
    if (!is_ended && length < sizeof(control->input) - 1 &&
        text_index(control->input, commands, COUNT_OF(commands)) == COUNT_OF(commands))
        return false;
    memcpy(line, control->input, length);
    line[length] = '\0';
    control->input_length -= length + is_ended;
    memmove(control->input, control->input + length + is_ended, control->input_length);
    return true;
}

/* It is acknowledged all the same, or its sender would wait for ever. */
static void refuse(struct control *control, const char *line)
{
    if (!control->has_refused)
        console_say("--control: '%s' is not supported, and changed nothing; send enable or "
                    "disable, which switch all events",
                    line);
    control->has_refused = true;
}

static enum control_step next_command(struct control *control)
{
    char line[CONTROL_LINE_SIZE];
    while (take_line(control, line)) {
        const char *word = text_trim(line);
        const size_t command = text_index(word, commands, COUNT_OF(commands));
        if (command < 2)
            return command ? CONTROL_DISABLE : CONTROL_ENABLE;
        if (!*word)
            continue;
        if (command == COUNT_OF(commands))
            refuse(control, word);
        control_acknowledge(control);
    }
    return CONTROL_NOTHING;
}

/* A command that comes during the delay ends it. */
enum control_step control_next(struct control *control)
{
    uint64_t expiries = 0;
    const bool has_expired = read(control->timer_fd, &expiries, sizeof(expiries)) > 0;
    if (has_expired && !control->is_delaying)
        return CONTROL_TIME_OUT;
    const enum control_step step = has_expired ? CONTROL_END_DELAY : next_command(control);
    if (control->is_delaying && step != CONTROL_NOTHING) {
        control->is_delaying = false;
        set_timer(control, control->options->timeout_ms);
    }
    return step;
}
