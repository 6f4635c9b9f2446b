test_differential <- function(x, sample_sheet = NULL, by = "group", baseline = NULL, adjust = NULL,
                              normalize = "mode", details = FALSE, columns = NULL, assay = NULL, scale = "auto",
                              missingness = "auto", seed = NULL, threads = NULL, zeros = NULL, long = NULL,
                              report = NULL, normalize_on = NULL, variance = "auto", keep_flagged = FALSE,
                              input_scale = NULL, sample_column = NULL) {
  table <- table_of(x, list(columns = columns, zeros = zeros, long = long), assay)
  sheet <- if (is.null(sample_sheet)) table$sheet else sample_sheet
  settings <- as_text(
    by = enc2utf8(by), baseline = if (!is.null(baseline)) enc2utf8(as.character(baseline)), normalize = normalize,
    normalize_on = join_items(normalize_on), variance = variance, keep_flagged = keep_flagged, scale = scale,
    input_scale = input_scale, missingness = missingness, sample_sheet = sheet_setting(sheet, table, sample_column),
    seed = seed, threads = threads, limit = table$limit
  )
  features <- table$features
  settings <- c(settings, get_declarations(table), report_settings(report, NULL))
  values <- get_observed_values(table)
  found <- .Call(rust_test, values, format_columns(features), enc2utf8(as.character(adjust)), settings)
  repeats <- length(found$summary$contrasts)
  cells <- function(column) if (is.list(column)) rep(features[[column[[1]]]], repeats) else column
  results <- list2DF(lapply(found$columns, cells))
  if (details) list(table = results, summary = found$summary) else results
}

# The values without those that genefill imputed. An assay that lacks masked values was not derived from the imputed
# one.
get_observed_values <- function(table) {
  imputed <- if (!is.null(table$mask)) which(as.matrix(table$mask) != 0)
  if (length(imputed) == 0 || anyNA(table$values[imputed])) table$values else replace(table$values, imputed, NA)
}
