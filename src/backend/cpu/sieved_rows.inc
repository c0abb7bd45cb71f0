// A sieved row in one working type. A row with many products for its columns takes them a window at
// a time and scans each; any other has one window, and lists the sums that it touches. Within a
// window, a slot is a column less the window's first.

INLINE Scalar TYPED(finished)(const Sieve *sieve, Scalar sum) {
    return sieve->scales ? TYPED(multiply)(*(const Scalar *)&sieve->alpha, sum) : sum;
}

INLINE double TYPED(sum_score)(const Sieve *sieve, Scalar sum) {
    return TYPED(score_of)(&sieve->selection.rules, TYPED(finished)(sieve, sum));
}

// Adds the products up to the window's end. If it `lists` their slots, it returns how many they
// are.
INLINE int64_t TYPED(add_window)(const SievedPlan *plan, const Workspace *workspace, RowView of_a,
                                 ColumnRange window, bool lists) {
    const int32_t *columns = plan->b->columns;
    const Scalar *values = plan->b->values;
    Cursor *cursors = (Cursor *)workspace->cursors.bytes;
    Scalar *sums = workspace->sums;
    uint8_t *states = workspace->states;
    int32_t *touched = workspace->columns;
    int64_t count = 0;
    for (int64_t i = 0; i < of_a.length; i++) {
        const Scalar factor = ((const Scalar *)of_a.values)[i];
        const Cursor ahead = cursors[smaller(i + PREFETCHED_ROWS, of_a.length - 1)];
        prefetch_span(&columns[ahead.next], (ahead.end - ahead.next) * (int64_t)sizeof *columns);
        prefetch_span(&values[ahead.next], (ahead.end - ahead.next) * (int64_t)sizeof *values);
        int64_t j = cursors[i].next;
        for (const int64_t end = cursors[i].end; j < end && (lists || columns[j] < window.end);
             j++) {
            const int32_t slot = columns[j] - window.first;
            sums[slot] = TYPED(multiply_add)(factor, values[j], sums[slot]);
            if (lists) {
                touched[count] = slot;
                count += !states[slot];
            }
            states[slot] = TOUCHED;
        }
        cursors[i].next = j;
    }
    return count;
}

INLINE bool TYPED(offer_sum)(const Sieve *sieve, const Workspace *workspace, Leaders *leaders,
                             int32_t slot) {
    const Scalar value = TYPED(finished)(sieve, ((const Scalar *)workspace->sums)[slot]);
    const double score = TYPED(score_of)(leaders->rules, value);
    return !(score < leaders->least) && workspace->states[slot] == TOUCHED &&
           TYPED(rules_keep_value)(leaders->rules, value) && leaders_offer(leaders, rank_of(score));
}

// Whether a sum's score may be `least` or more, by a test that vector instructions can make.
INLINE bool TYPED(may_reach)(Scalar alpha, Scalar sum, double least) {
    return !(TYPED(score_bound)(TYPED(multiply)(alpha, sum)) < least);
}

// Appends the slots that are of interest. Most runs of sums have none, and the rest have few.
INLINE void TYPED(scan_window)(const Sieve *sieve, const Workspace *workspace, Leaders *leaders,
                               int32_t width, int32_t *listed, int64_t *count) {
    const Scalar *sums = workspace->sums;
    const Scalar alpha = sieve->scales ? *(const Scalar *)&sieve->alpha : (Scalar){1};
    for (int32_t first = 0; first < width; first += (int32_t)smaller(SCAN_SUMS, width - first)) {
        const double least = leaders->least;
        int64_t any = 0;
#pragma omp simd reduction(| : any)
        for (int i = 0; i < SCAN_SUMS; i++)
            any |= TYPED(may_reach)(alpha, (sums + first)[i], least) ? -1 : 0;
        int candidates[SCAN_SUMS], found = 0;
        for (int i = 0; any && i < SCAN_SUMS; i++) {
            candidates[found] = i;
            found += TYPED(may_reach)(alpha, (sums + first)[i], least);
        }
        for (int i = 0; i < found && candidates[i] < width - first; i++)
            if (TYPED(offer_sum)(sieve, workspace, leaders, first + candidates[i]))
                listed[(*count)++] = first + candidates[i];
    }
}

// Keeps those of the listed slots that the floor has not passed since.
INLINE Error *TYPED(keep_listed)(const Sieve *sieve, Workspace *workspace, Leaders *leaders,
                                 int32_t first_column, int32_t *listed, int64_t count) {
    const Scalar *sums = workspace->sums;
    int64_t kept = 0;
    if (leaders->count > leaders->top)
        leaders_cut(leaders);
    for (int64_t i = 0; i < count; i++) {
        listed[kept] = listed[i];
        kept += !leaders->top || workspace->states[listed[i]] == SURVIVES ||
                rank_of(TYPED(sum_score)(sieve, sums[listed[i]])) >= leaders->floor;
    }
    // Later windows have higher columns, so there a sum that only equals the cut loses.
    leaders_set_floor(leaders, leaders->floor + leaders->was_cut);
    leaders->was_cut = false;
    if (!kept)
        return NULL;
    RowView room;
    TRY(reserve_survivors(workspace, kept, sizeof(Scalar), &room));
    column_set_sort(workspace->set, listed, kept);
    for (int64_t i = 0; i < kept; i++) {
        room.columns[i] = first_column + listed[i];
        ((Scalar *)room.values)[i] = sums[listed[i]];
    }
    keep_survivors(workspace, kept, sizeof(Scalar));
    return NULL;
}

INLINE Error *TYPED(sieve_window)(const SievedPlan *plan, Workspace *workspace, int32_t row,
                                  ColumnRange window, bool lists, Leaders *leaders) {
    const Sieve sieve = plan->sieve;
    const int32_t width = window.end - window.first,
                  diagonal = selection_diagonal(&sieve.selection, row);
    int64_t touched = 0;
    if (plan->padded.strips && !lists)
        take_padded_window(plan, workspace, row, window);
    else
        touched = TYPED(add_window)(plan, workspace, csr_row(plan->a, row), window, lists);
    int32_t *listed = workspace->columns + touched;
    int64_t count = 0;
    if (diagonal >= window.first && diagonal < window.end)
        workspace->states[diagonal - window.first] = UNTOUCHED;
    restate(sieve.selection.exclude, row, window, workspace->states, UNTOUCHED, NULL, NULL);
    restate(sieve.addend, row, window, workspace->states, SURVIVES, listed, &count);
    if (!lists)
        TYPED(scan_window)(&sieve, workspace, leaders, width, listed, &count);
    for (int64_t i = 0; i < touched; i++)
        if (TYPED(offer_sum)(&sieve, workspace, leaders, workspace->columns[i]))
            listed[count++] = workspace->columns[i];
    Error *error = TYPED(keep_listed)(&sieve, workspace, leaders, window.first, listed, count);
    for (int64_t i = 0; i < touched; i++) {
        ((Scalar *)workspace->sums)[workspace->columns[i]] = (Scalar){0};
        workspace->states[workspace->columns[i]] = UNTOUCHED;
    }
    if (!lists) {
        memset(workspace->sums, 0, (size_t)width * sizeof(Scalar));
        memset(workspace->states, UNTOUCHED, (size_t)width);
    }
    return error;
}

ALSO_FOR("fma")
static Error *TYPED(sieve_row)(const SievedPlan *plan, Workspace *workspace, int32_t row) {
    const SelectionRules *rules = &plan->sieve.selection.rules;
    const int64_t entries = csr_row_length(plan->a, row);
    ColumnRange span = selection_columns(&plan->sieve.selection, row, plan->b->column_count);
    TRY(buffer_reserve(&workspace->cursors, (size_t)entries * sizeof(Cursor)));
    const int64_t products = open_cursors(plan, row, (Cursor *)workspace->cursors.bytes, &span);
    if (!products)
        return NULL;
    const int64_t width = span.end - span.first,
                  top = rules->top < smaller(products, width) ? rules->top : 0;
    TRY(buffer_reserve(&workspace->ranks, 2 * (size_t)top * sizeof(uint64_t)));
    Leaders leaders = {rules, (uint64_t *)workspace->ranks.bytes, 0, top};
    leaders_set_floor(&leaders, 0);
    if (products < width / 4)
        return TYPED(sieve_window)(plan, workspace, row, span, true, &leaders);
    // Each window costs a visit to every row of B, which must have enough products to repay it.
    const int64_t windows = larger(
        smaller(divide_up(width * (int64_t)sizeof(Scalar), WINDOW_BYTES), products / entries / 32),
        1);
    for (int64_t i = 0; i < windows; i++) {
        const ColumnRange window = {(int32_t)(span.first + width * i / windows),
                                    (int32_t)(span.first + width * (i + 1) / windows)};
        TRY(TYPED(sieve_window)(plan, workspace, row, window, false, &leaders));
    }
    return NULL;
}
