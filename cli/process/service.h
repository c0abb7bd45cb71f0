// The child's side of a worker: it runs each check that it is sent, and answers with the outcome.
#pragma once

#include "options/options.h"

Error *service_run(const Operation *operation, const Options *options);
