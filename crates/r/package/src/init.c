/* Registers the functions of the Rust library with R. */

#include <stdint.h>

#include <Rinternals.h>
#include <R_ext/Rdynload.h>

/* R must not jump over Rust's frames. So savvy returns a failure as a pointer with its lowest bit
   set, to a message or to a jump that it held up, and the jump happens here. */
static SEXP checked(SEXP result) {
    if (((uintptr_t)result & 1) == 0) {
        return result;
    }
    SEXP failure = PROTECT((SEXP)((uintptr_t)result - 1));
    if (TYPEOF(failure) == CHARSXP) {
        Rf_errorcall(R_NilValue, "%s", CHAR(failure));
    }
    R_ContinueUnwind(failure);
}

/* Declares a Rust function with these parameters, and wraps it in that check. */
#define WRAP(name, parameters, arguments) \
    SEXP savvy_##name##__ffi parameters;  \
    static SEXP name parameters { return checked(savvy_##name##__ffi arguments); }

WRAP(impute, (SEXP a, SEXP b, SEXP c, SEXP d, SEXP e, SEXP f, SEXP g), (a, b, c, d, e, f, g))
WRAP(compare, (SEXP a, SEXP b, SEXP c, SEXP d), (a, b, c, d))
WRAP(test, (SEXP a, SEXP b, SEXP c, SEXP d), (a, b, c, d))
WRAP(methods, (void), ())
WRAP(sample_sheet, (SEXP a, SEXP b, SEXP c, SEXP d), (a, b, c, d))
WRAP(judged_step, (SEXP a, SEXP b), (a, b))
WRAP(read_frame, (SEXP a, SEXP b, SEXP c, SEXP d, SEXP e, SEXP f), (a, b, c, d, e, f))
WRAP(numbers_of, (SEXP a, SEXP b), (a, b))
WRAP(pivot, (SEXP a, SEXP b), (a, b))
WRAP(fit_model, (SEXP a, SEXP b, SEXP c), (a, b, c))
WRAP(load_model, (SEXP a), (a))
WRAP(open_model, (SEXP a), (a))
WRAP(save_model, (SEXP a, SEXP b), (a, b))
WRAP(describe_model, (SEXP a), (a))
WRAP(absent_features, (SEXP a, SEXP b, SEXP c), (a, b, c))

static const R_CallMethodDef routines[] = {
    {"rust_impute", (DL_FUNC)&impute, 7},
    {"rust_compare", (DL_FUNC)&compare, 4},
    {"rust_test", (DL_FUNC)&test, 4},
    {"rust_methods", (DL_FUNC)&methods, 0},
    {"rust_sample_sheet", (DL_FUNC)&sample_sheet, 4},
    {"rust_judged_step", (DL_FUNC)&judged_step, 2},
    {"rust_read_frame", (DL_FUNC)&read_frame, 6},
    {"rust_numbers_of", (DL_FUNC)&numbers_of, 2},
    {"rust_pivot", (DL_FUNC)&pivot, 2},
    {"rust_fit_model", (DL_FUNC)&fit_model, 3},
    {"rust_load_model", (DL_FUNC)&load_model, 1},
    {"rust_open_model", (DL_FUNC)&open_model, 1},
    {"rust_save_model", (DL_FUNC)&save_model, 2},
    {"rust_describe_model", (DL_FUNC)&describe_model, 1},
    {"rust_absent_features", (DL_FUNC)&absent_features, 3},
    {NULL, NULL, 0},
};

void R_init_genefill(DllInfo *library) {
    R_registerRoutines(library, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
