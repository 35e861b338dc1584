#include "cli/run.h"

int main(int argc, char **argv)
{
    const struct host host = {.kernel = &kernel_linux, .open_reader = reader_live};
    return cli_run(argc, argv, &host);
}
