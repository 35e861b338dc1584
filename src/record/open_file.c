#include "record/open_file.h"

void open_file_warn(struct open_file *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *warning = mem_vprintf(format, arguments);
    va_end(arguments);
    free(file->warning);
    file->warning = warning;
}
