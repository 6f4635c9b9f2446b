# The setting for a sample sheet, matched to the samples of `table`.
sheet_setting <- function(sheet, table, sample_column) {
  if (is.null(sheet)) {
    return(NULL)
  }
  if (!is.data.frame(sheet) && !inherits(sheet, "DataFrame")) {
    stop("sample_sheet: give a data frame", call. = FALSE)
  }
  sheet <- as.data.frame(sheet, optional = TRUE)
  columns <- Filter(function(column) is.atomic(column) && is.null(dim(column)), as.list(sheet))
  if (.row_names_info(sheet) > 0) {
    columns <- c(list(rownames(sheet)), columns)
  }
  names <- if (!is.null(table$names)) enc2utf8(table$names)
  level_orders <- lapply(Filter(is.factor, columns), levels)
  .Call(rust_sample_sheet, format_columns(columns), format_columns(level_orders), sample_column, names)
}

# Named columns as the engine takes them: UTF-8 text, which is empty for NA.
format_columns <- function(columns) {
  structure(lapply(columns, cell_texts), names = enc2utf8(as.character(names(columns))))
}

# The `given` sheet, or else the groups and batches of a container that is filled from its `own` samples.
sheet_for_fill <- function(given, table, own) {
  named <- colnames(table$sheet)[tolower(colnames(table$sheet)) %in% c("group", "batch")]
  if (!is.null(given) || !all(own, length(named) > 0, NROW(table$sheet) == ncol(table$values))) {
    return(given)
  }
  samples <- if (is.null(table$names)) seq_len(ncol(table$values)) else table$names
  list2DF(c(list(sample = samples), as.list(table$sheet[named])))
}
