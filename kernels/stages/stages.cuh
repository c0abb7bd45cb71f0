// The stages of a panel; see Stages.
#pragma once

#include "runtime.cuh"

Error *add_panels(const Csr *panel, const Csr *addend, const Value *beta, Csr *sum);
Error *filter_entries(const Csr *panel, const Selection *selection, Csr *kept);
Error *keep_top_entries(const Csr *panel, const SelectionRules *rules, Csr *kept);
