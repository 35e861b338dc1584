#include "record/open_file.h"

void open_file_warn(struct open_file *file, const char *format, ...)
{
    char *warning = mem_print_arguments(format);
    free(file->warning);
    file->warning = warning;
}
