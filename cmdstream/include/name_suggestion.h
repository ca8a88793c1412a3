/* Finds the valid name that is nearest to a misspelt one, for error messages. */
#ifndef NAME_SUGGESTION_H
#define NAME_SUGGESTION_H

/* Initialize with `{.input = word}`, add each valid name, and append `hint` to the message. */
struct name_suggestion {
    const char *input;
    unsigned distance; /* edit distance to the name in `hint` */
    char hint[96];     /* "; did you mean NAME?", or empty while no candidate is near enough */
};

/* Puts `candidate` in `suggestion->hint` if it is nearer to the input than every earlier candidate, and at most one
 * edit in three characters away. An edit inserts, deletes, replaces or transposes; letter case is ignored.
 * `candidate` is copied. Names over 64 bytes never match. */
void name_suggestion_add_candidate(struct name_suggestion *suggestion, const char *candidate);

#endif
