/* The curve of bytes against unknown area, and the point on it at which a goal stops.
 *
 * Give a byte a price in unknown worth. At any price, one pass over the forest finds the cut and the levels
 * that cost least, and a lower price gives more bytes and less unknown. Every goal is a search for a price.
 */
#ifndef DP_CURVE_H
#define DP_CURVE_H

#include "core/plan/records.h"

/* Spending stops at whichever of these comes first. */
typedef struct dp_goal {
    double least_price; /* the least unknown worth that a byte must remove */
    uint64_t bytes;
    double unknown; /* as a share of the area; negative for none */
} dp_goal;

typedef enum dp_stop {
    DP_STOP_PRICE, /* or there was nothing more to buy */
    DP_STOP_BYTES,
    DP_STOP_UNKNOWN
} dp_stop;

typedef struct dp_choice {
    uint64_t bytes; /* of records and states, before any sharing that lowering brings */
    double unknown; /* share of the area */
    double loss;    /* unknown share of the worth */
    double price;
    uint32_t records; /* pinned ones aside */
    dp_stop stop;
} dp_choice;

/* In place of a level, for a record that is not taken. */
enum {
    DP_MERGED = 0x40, /* a merge above it is */
    DP_SPLIT = 0x80   /* its children are, or theirs */
};

typedef struct dp_curve_option dp_curve_option;

typedef struct dp_curve {
    dp_pending_records *records;
    double record_cost; /* what each record costs beside its bytes, to keep their number down */
    uint8_t *levels;    /* per record, in the last choice */

    /* The rest is private. */
    dp_curve_option *options;
    uint8_t *bytes_per_record;
} dp_curve;

/* There is room for all the merges that the records may get. Destroy it whether this succeeds or not. */
dapple_status dp_curve_create(dp_curve *curve, dp_pending_records *records, bool room_to_merge,
                              dapple_error *error);
void dp_curve_destroy(dp_curve *curve);

enum {
    DP_CHOOSE_FORECAST = 1, /* among levels past those of the stored trees too */
    DP_CHOOSE_ROUGHLY = 2   /* only the price is wanted, to within a half */
};

/* Sets the curve's `levels`, starting the search at the price `guess`. Pinned records keep
 * their levels even past the goal. */
dp_choice dp_choose(const dp_curve *curve, const dp_goal *goal, double guess, unsigned flags);

/* The record that the last choice has for a group: its own, or a merge above that. */
static inline uint32_t dp_chosen_record(const dp_curve *curve, uint32_t group) {
    uint32_t record = curve->records->of_group[group];
    while (curve->levels[record] > DAPPLE_MAX_LEVEL)
        record = curve->records->parents[record];
    return record;
}

#endif
