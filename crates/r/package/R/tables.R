# The way from each kind of input to a matrix, and back. A table is a list of
#   values: a matrix of doubles, with features in rows;
#   ids: the features' names, or NULL;
#   features: named columns of the ids, or else the row numbers, and then of the text annotations;
#   names: the samples' names, or NULL;
#   limit: the setting for what words such as `Undetermined` say of the gaps, or NULL;
#   header, value_name: a frame's column names, and that of a long frame's values, or NULL;
#   mask: the cells that genefill imputed, if the input has them, or NULL;
#   sheet: what the input itself says of its samples, or NULL;
#   with_details(result): the filled input with the mask, sd and summary, if it has room for them;
#   with_features(ids): the table with further features, which have only gaps;
#   filled(cells, rows, samples): the input with these cells, cut to these rows and samples;
#   like(cells, rows, samples): other cells, such as a mask, laid out like the input.
# `how` holds the caller's `columns`, `zeros` and `long`.
table_of <- function(x, how, assay = NULL) {
  is_experiment <- inherits(x, "SummarizedExperiment")
  if (!is.null(assay) && !is_experiment) {
    stop("assay: only a SummarizedExperiment has assays", call. = FALSE)
  }
  if (is.data.frame(x)) {
    return(frame_table(x, how))
  }
  given <- names(Filter(Negate(is.null), how[c("columns", "zeros", "long")]))
  if (length(given) > 0) {
    stop(given[1], ": this is for a data frame; a matrix has only samples, and NA for its gaps", call. = FALSE)
  }
  if (inherits(x, c("ExpressionSet", "EList"))) {
    return(container_table(x))
  }
  if (is_experiment) experiment_table(x, if (is.null(assay)) 1L else assay) else matrix_table(x)
}

matrix_table <- function(x) {
  values <- if (length(dim(x)) == 2) as.matrix(x)
  if (!is.numeric(values) && !is_blank(values)) {
    stop("give a matrix of numbers, a data frame or a SummarizedExperiment", call. = FALSE)
  }
  if (!is.double(values)) {
    storage.mode(values) <- "double"
  }
  ids <- if (!is.null(rownames(values))) enc2utf8(rownames(values))
  features <- list(id = if (is.null(ids)) seq_len(nrow(values)) else ids)
  list(
    values = values, ids = ids, features = features, names = colnames(values), filled = cut_to, like = cut_to,
    with_features = function(more) matrix_table(rbind(values, matrix(NA, length(more), ncol(x), dimnames = list(more))))
  )
}

experiment_table <- function(x, assay) {
  table <- matrix_table(SummarizedExperiment::assay(x, assay))
  table$features <- c(table$features, Filter(holds_text, as.list(SummarizedExperiment::rowData(x))))
  table$sheet <- SummarizedExperiment::colData(x)
  table$mask <- SummarizedExperiment::assays(x)[["imputed_mask"]]
  if (is.null(table$names)) {
    rownames(table$sheet) <- sprintf("sample %d", seq_len(ncol(x)))
  }
  table$with_features <- function(more) stop("add_features: give the assay as a matrix", call. = FALSE)
  table$filled <- function(cells, rows, samples) {
    SummarizedExperiment::assay(x, assay) <- cells
    cut_to(x, rows, samples)
  }
  table$with_details <- function(result) {
    x <- result$filled
    # Assays are added by name, which all then need.
    if (is.null(SummarizedExperiment::assayNames(x))) {
      SummarizedExperiment::assayNames(x) <- paste0("assay", seq_along(SummarizedExperiment::assays(x)))
    }
    SummarizedExperiment::assays(x)$imputed_mask <- result$mask
    SummarizedExperiment::assays(x)$imputed_sd <- result$sd
    S4Vectors::metadata(x)$genefill <- result$summary
    x
  }
  table
}

# Biobase's ExpressionSet and limma's EList.
container_table <- function(x) {
  is_list <- inherits(x, "EList")
  table <- matrix_table(if (is_list) x$E else Biobase::exprs(x))
  table$sheet <- if (is_list) x$targets else Biobase::pData(x)
  table$mask <- if (is_list) x$other[["imputed_mask"]] else Biobase::assayDataElement(x, "imputed_mask")
  table$with_features <- function(more) stop("add_features: give the values as a matrix", call. = FALSE)
  table$filled <- function(cells, rows, samples) {
    if (is_list) x$E <- cells else Biobase::exprs(x) <- cells
    if (identical(c(length(rows), length(samples)), unname(dim(cells)))) x else x[rows, samples]
  }
  table$with_details <- function(result) {
    x <- result$filled
    if (is_list) x$other$imputed_mask <- result$mask else Biobase::assayDataElement(x, "imputed_mask") <- result$mask
    x
  }
  table
}

cut_to <- function(x, rows, columns) {
  if (length(rows) == nrow(x) && length(columns) == ncol(x)) x else x[rows, columns, drop = FALSE]
}

# R reads a column without any value as logical.
is_blank <- function(values) {
  is.logical(values) && all(is.na(values))
}
