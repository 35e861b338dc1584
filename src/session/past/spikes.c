#include "session/past/spikes.h"

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_of(double numbers[], size_t count)
{
    qsort(numbers, count, sizeof(*numbers), compare_numbers);
    return numbers[count / 2];
}

/* Past the noise, which is measured by the median distance from the median, and high enough to
 * show in a graph that the highest peak fills. */
static double find_threshold(const double peaks[], size_t count)
{
    enum {
        DISTANCES = 6,
        PARTS_OF_HIGHEST = 8
    };
    double known[TIMELINE_BUCKETS];
    size_t known_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(peaks[i]))
            known[known_count++] = peaks[i];
    }
    if (!known_count)
        return NAN;
    const double usual = median_of(known, known_count), highest = known[known_count - 1];
    for (size_t i = 0; i < known_count; i++)
        known[i] = fabs(known[i] - usual);
    return usual +
           fmax(DISTANCES * median_of(known, known_count), fabs(highest) / PARTS_OF_HIGHEST);
}

bool spikes_find(const struct timeline_row *row, uint64_t frame, bool backwards, uint64_t *found)
{
    const struct frame_range frames = timeline_frames(row->timeline);
    const uint64_t size = timeline_bucket_size(row->timeline);
    double peaks[TIMELINE_BUCKETS];
    uint64_t peak_frames[TIMELINE_BUCKETS];
    size_t count = 0;
    for (uint64_t first = frames.first; first < frames.end; first += size, count++) {
        struct stretch stretch = {0};
        timeline_read(row, (struct frame_range){first, first + size}, &stretch);
        peaks[count] = stretch_peak(&stretch);
        peak_frames[count] = timeline_peak_frame(row->timeline, &stretch);
    }
    const double threshold = find_threshold(peaks, count);
    bool any = false;
    for (size_t i = 0; i < count && (backwards || !any); i++) {
        if (!(peaks[i] > threshold))
            continue;
        size_t top = i;
        for (; i < count && peaks[i] > threshold; i++)
            top = peaks[i] > peaks[top] ? i : top;
        if (backwards ? peak_frames[top] < frame : peak_frames[top] > frame) {
            *found = peak_frames[top];
            any = true;
        }
    }
    return any;
}
