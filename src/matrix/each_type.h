// Includes TYPED_FILE once for each working type, with Scalar naming the type and TYPED(name)
// adding its letter to a name. BY_TYPE(name) then fills a table indexed by ValueType.
// Defining REAL_TYPES_ONLY first leaves out the complex types, for a caller that needs no table.
#include "matrix/arithmetic.h"
#include "matrix/values.h"

#ifndef BY_TYPE
#define BY_TYPE(name)                                                                              \
    { [TYPE_S] = name##_s, [TYPE_D] = name##_d, [TYPE_C] = name##_c, [TYPE_Z] = name##_z }
#endif

#define Scalar float
#define TYPED(name) name##_s
#include TYPED_FILE
#undef Scalar
#undef TYPED

#define Scalar double
#define TYPED(name) name##_d
#include TYPED_FILE
#undef Scalar
#undef TYPED

#ifndef REAL_TYPES_ONLY
#define Scalar ComplexFloat
#define TYPED(name) name##_c
#include TYPED_FILE
#undef Scalar
#undef TYPED

#define Scalar ComplexDouble
#define TYPED(name) name##_z
#include TYPED_FILE
#undef Scalar
#undef TYPED
#endif

#undef REAL_TYPES_ONLY
#undef TYPED_FILE
