#include "name_suggestion.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NAME_BYTES = 64, CHARACTERS_PER_EDIT = 3 };

static bool is_same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static unsigned get_minimum(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* The optimal string alignment distance. */
static unsigned compute_edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t prefix_distance[MAX_NAME_BYTES + 1][MAX_NAME_BYTES + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            unsigned distance = (unsigned)(i + j);
            if (i > 0 && j > 0)
                distance = get_minimum(get_minimum(prefix_distance[i - 1][j], prefix_distance[i][j - 1]) + 1,
                                       prefix_distance[i - 1][j - 1] + !is_same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && is_same_letter(a[i - 1], b[j - 2]) && is_same_letter(a[i - 2], b[j - 1]))
                distance = get_minimum(distance, prefix_distance[i - 2][j - 2] + 1);
            prefix_distance[i][j] = (uint8_t)distance;
        }
    }
    return prefix_distance[a_length][b_length];
}

void name_suggestion_add_candidate(struct name_suggestion *suggestion, const char *candidate)
{
    size_t input_length = strlen(suggestion->input), candidate_length = strlen(candidate);
    size_t max_length = input_length > candidate_length ? input_length : candidate_length;
    if (max_length > MAX_NAME_BYTES)
        return;
    unsigned distance = compute_edit_distance(suggestion->input, input_length, candidate, candidate_length);
    if (distance > max_length / CHARACTERS_PER_EDIT || (suggestion->hint[0] && distance >= suggestion->distance))
        return;
    suggestion->distance = distance;
    snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean %s?", candidate);
}
