target_sources(dapple PRIVATE
    budget.c curve.c distinct.c drop.c fit.c layout.c merge.c parts.c pending_set.c plan.c records.c regroup.c split.c weights.c)
