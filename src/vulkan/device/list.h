/* Circular lists whose links live in their items, so that moving an item cannot fail. */
#ifndef DP_VK_LIST_H
#define DP_VK_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* Both a list's head and an item's link. A link that is in no list points to itself. */
typedef struct dp_link {
    struct dp_link *next, *previous;
} dp_link;

static inline void dp_link_init(dp_link *link) {
    link->next = link->previous = link;
}

static inline bool dp_list_empty(const dp_link *list) {
    return list->next == list;
}

static inline void dp_link_remove(dp_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    dp_link_init(link);
}

/* Takes `link` out of any list that it is in. */
static inline void dp_list_append(dp_link *list, dp_link *link) {
    dp_link_remove(link);
    *link = (dp_link){list, list->previous};
    list->previous->next = link;
    list->previous = link;
}

#define DP_ITEM(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

/* Visits each link as `at`, which the body may take out of the list. */
#define DP_EACH(at, list)                                                        \
    for (dp_link * (at) = (list)->next, *at##_next = (at)->next; (at) != (list); \
         (at) = at##_next, at##_next = (at)->next)

#endif
