compare_methods <- function(x, methods = NULL, rates = NULL, pattern = "auto", repeats = NULL, clustering = FALSE,
                            columns = NULL, assay = NULL, scale = "auto", seed = NULL, threads = NULL, exact = FALSE,
                            sample_sheet = NULL, zeros = NULL, long = NULL, report = NULL, input_scale = NULL,
                            sample_column = NULL) {
  table <- table_of(x, list(columns = columns, zeros = zeros, long = long), assay)
  algorithm <- if (isTRUE(clustering)) "pam" else if (!isFALSE(clustering)) clustering
  settings <- as_text(
    pattern = pattern, repeats = repeats, clustering = algorithm, scale = scale, input_scale = input_scale,
    sample_sheet = sheet_setting(sheet_for_fill(sample_sheet, table, TRUE), table, sample_column),
    seed = seed, threads = threads, exact = exact
  )
  settings <- c(settings, get_declarations(table), report_settings(report, table$names))
  ranking <- frame_of(.Call(rust_compare, table$values, as.character(methods), as.double(rates), settings))
  ranking$error <- as.character(ranking$error)
  ranking[union(c("rate", "rank", "method", "nrmse", "nrmse_sd", "p_value"), names(ranking))]
}

list_methods <- function() {
  frame_of(.Call(rust_methods))
}

# A data frame from a list of rows, with NA for NULL.
frame_of <- function(rows) {
  column <- function(name) unlist(lapply(rows, function(row) if (is.null(row[[name]])) NA else row[[name]]))
  as.data.frame(sapply(names(rows[[1]]), column, simplify = FALSE))
}
