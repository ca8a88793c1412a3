#include "frame_list.h"

#include "memory_limit.h"
#include "parse_integer.h"

#include <stdlib.h>
#include <string.h>

static bool parse_frame(const char **text, uint32_t *frame)
{
    const char *end = parse_uint32(*text + strspn(*text, " "), INTEGER_DECIMAL, frame);
    if (end)
        *text = end + strspn(end, " ");
    return end;
}

static bool parse_range(const char **text, struct frame_range *range)
{
    if (!parse_frame(text, &range->first))
        return false;
    range->last = range->first;
    if (**text != '-')
        return true;
    ++*text;
    return parse_frame(text, &range->last) && range->last >= range->first;
}

static int compare_ranges(const void *a, const void *b)
{
    const struct frame_range *x = a, *y = b;
    return (x->first > y->first) - (x->first < y->first);
}

static size_t merge_ranges(struct frame_range *ranges, size_t count)
{
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    size_t last_index = 0;
    for (size_t i = 1; i < count; i++) {
        if (ranges[i].first > ranges[last_index].last + 1ull)
            ranges[++last_index] = ranges[i];
        else if (ranges[i].last > ranges[last_index].last)
            ranges[last_index].last = ranges[i].last;
    }
    return last_index + 1;
}

bool frame_list_parse(struct frame_list *list, const char *text)
{
    size_t count = list->count + 1;
    for (const char *c = text; *c; c++)
        count += *c == ',';
    struct frame_range *ranges = memory_check_allocation(calloc(count, sizeof *ranges));
    if (!ranges)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (i < list->count) {
            ranges[i] = list->ranges[i];
        } else if (!parse_range(&text, &ranges[i]) || *text++ != (i + 1 < count ? ',' : '\0')) {
            free(ranges);
            return false;
        }
    }
    free(list->ranges);
    *list = (struct frame_list){ranges, merge_ranges(ranges, count)};
    return true;
}

void frame_list_free(struct frame_list *list)
{
    free(list->ranges);
    *list = (struct frame_list){0};
}

bool frame_list_find_next(const struct frame_list *list, uint32_t from, uint32_t *frame)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->ranges[middle].last < from)
            low = middle + 1;
        else
            high = middle;
    }
    *frame = low < list->count && list->ranges[low].first > from ? list->ranges[low].first : from;
    return low < list->count || list->count == 0;
}

bool frame_list_contains(const struct frame_list *list, uint32_t frame)
{
    uint32_t next;
    return frame_list_find_next(list, frame, &next) && next == frame;
}

bool frame_list_find_missing(const struct frame_list *list, uint32_t frame_count, uint32_t *frame)
{
    return list->count > 0 && frame_list_find_next(list, frame_count, frame);
}
