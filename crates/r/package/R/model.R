fit_model <- function(x, method = "auto", columns = NULL, assay = NULL, scale = "auto", max_missing = NULL,
                      min_observed = NULL, missingness = "auto", sample_sheet = NULL, seed = NULL, threads = NULL,
                      zeros = NULL, long = NULL, input_scale = NULL, sample_column = NULL) {
  table <- table_of(x, list(columns = columns, zeros = zeros, long = long), assay)
  settings <- as_text(
    method = method, scale = scale, max_missing = max_missing, min_observed = min_observed, missingness = missingness,
    sample_sheet = sheet_setting(sample_sheet, table, sample_column), seed = seed, threads = threads,
    limit = table$limit, input_scale = input_scale
  )
  model_of(.Call(rust_fit_model, table$values, c(settings, get_declarations(table)), table$ids))
}

load_model <- function(path) {
  model_of(.Call(rust_load_model, path.expand(path)))
}

save_model <- function(model, path) {
  .Call(rust_save_model, opened(model), path.expand(path))
  invisible(model)
}

print.genefill_model <- function(x, ...) {
  about <- .Call(rust_describe_model, opened(x))
  cat(sprintf("A genefill model: %s, from %d features and %d samples\n", about$method, about$features, about$samples))
  invisible(x)
}

# The bytes of a model file survive saveRDS(), and the pointer in `cache` spares reading them for each call.
model_of <- function(bytes) {
  structure(list(bytes = bytes, cache = new.env(parent = emptyenv())), class = "genefill_model")
}

opened <- function(model) {
  if (!inherits(model, "genefill_model")) {
    stop("model: give what `fit_model` or `load_model` returns", call. = FALSE)
  }
  cache <- model$cache
  if (is.null(tryCatch(.Call(rust_describe_model, cache$pointer), error = function(e) NULL))) {
    cache$pointer <- .Call(rust_open_model, model$bytes)
  }
  cache$pointer
}

# What `impute` passes on for these arguments.
model_pointer <- function(model, reference, add_features) {
  if (!is.null(model) && !is.null(reference)) {
    stop("give a `model` or a `reference`, not both", call. = FALSE)
  }
  if (!is.null(model) || add_features) opened(model)
}
