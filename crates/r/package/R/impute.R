impute <- function(x, method = "auto", ..., details = FALSE, uncertainty = FALSE, draws = NULL, reference = NULL,
                   columns = NULL, assay = NULL, scale = "auto", empty = "keep", max_missing = NULL,
                   min_observed = NULL, missingness = "auto", sample_sheet = NULL,
                   seed = NULL, threads = NULL, exact = FALSE, model = NULL, add_features = FALSE,
                   zeros = NULL, long = NULL, report = NULL, input_scale = NULL, sample_column = NULL) {
  how <- list(columns = columns, zeros = zeros, long = long)
  table <- table_of(x, c(how, trusts_zeros = !is.null(reference)), assay)
  sheet <- sheet_for_fill(sample_sheet, table, c(is.null(model), is.null(reference)))
  settings <- as_text(
    method = method, uncertainty = uncertainty, draws = draws, scale = scale, empty = empty,
    max_missing = max_missing, min_observed = min_observed, missingness = missingness,
    limit = if (is.null(model)) table$limit,
    sample_sheet = sheet_setting(sheet, table, sample_column), input_scale = input_scale,
    sd_if_any = all(!is.null(table$with_details), is.null(model)),
    seed = seed, threads = threads, exact = exact, ...
  )
  settings <- c(settings, get_declarations(table), report_settings(report, table$names, match.call()))
  known <- if (!is.null(reference)) table_of(reference, if (is.data.frame(reference)) how[-1], assay)
  pointer <- model_pointer(model, reference, add_features)
  absent <- if (add_features) .Call(rust_absent_features, pointer, nrow(table$values), table$ids)
  if (length(absent) > 0) {
    table <- table$with_features(absent)
  }
  outcome <- .Call(rust_impute, table$values, settings, length(absent), table$ids, known$values, known$ids, pointer)
  result_of(outcome, table, details || uncertainty || !is.null(draws))
}

# The input filled from an `outcome`; if `detailed`, in a list.
result_of <- function(outcome, table, detailed) {
  rows <- setdiff(seq_len(nrow(table$values)), outcome$dropped_features)
  samples <- setdiff(seq_len(ncol(table$values)), outcome$dropped_samples)
  spread <- function(per_gap, cells = table$values) replace(cells, outcome$gaps, per_gap)
  filled <- table$filled(spread(outcome$values), rows, samples)
  if (!detailed && is.null(table$with_details)) {
    return(filled)
  }
  like <- function(...) table$like(spread(...), rows, samples)
  all_cells <- function(value) array(value, dim(table$values), dimnames(table$values))
  result <- list(
    filled = filled,
    mask = like(!is.na(outcome$values), all_cells(FALSE)),
    sd = if (!is.null(outcome$sd)) like(outcome$sd, all_cells(0)),
    draws = lapply(outcome$draws, like),
    summary = outcome$summary
  )
  if (!is.null(table$with_details)) {
    result$filled <- table$with_details(result)
  }
  if (detailed) result else result$filled
}

# The settings for a page at `report`, whose samples have these `names`.
report_settings <- function(report, names, call = NULL) {
  if (!is.null(report)) {
    # A call through do.call holds the data themselves.
    call <- paste(trimws(deparse(call, width.cutoff = 500, nlines = 2)), collapse = " ")
    as_text(report = path.expand(report), names = join_items(names), call = call)
  }
}

# The settings from which the engine learns the scale that the column names declare.
get_declarations <- function(table) {
  value_names <- if (is.null(table$value_name)) table$names else table$value_name
  c(header = join_items(table$header), value_names = join_items(value_names))
}

# A list as one setting.
join_items <- function(items) {
  paste(id_texts(items), collapse = "\x1f")
}

# The settings that were given, as the text that the engine checks.
as_text <- function(...) {
  settings <- Filter(Negate(is.null), list(...))
  if (!all(nzchar(names(settings)))) {
    stop("name every argument after `method`", call. = FALSE)
  }
  if (any(lengths(settings) != 1)) {
    stop(names(settings)[lengths(settings) != 1][1], ": give one value", call. = FALSE)
  }
  text <- function(value) {
    if (is.character(value)) value else format(value, digits = 17, scientific = FALSE, decimal.mark = ".")
  }
  vapply(settings, text, "")
}
