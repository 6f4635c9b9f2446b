# A data frame as a table: some columns are samples, and the others pass through. Where each row holds several
# parts, such as a site's multiplicities, each is a row of the values.
frame_table <- function(x, how) {
  found <- reading_of(x, how)
  if (!is.null(found$value)) {
    return(pivoted_table(x, found))
  }
  samples <- unlist(found$samples)
  parts <- found$parts
  columns <- Map(column_numbers, unclass(x)[samples], names(x)[samples])
  cells <- array(unlist(columns, use.names = FALSE), c(nrow(x), length(samples)))
  values <- with_zeros_settled(cells, found, how)
  with_gaps <- which(!is.finite(.colSums(values, nrow(values), ncol(values))))
  labels <- in_parts(frame_labels(x, samples, found$id), names(x)[samples], parts)
  lay_out <- function(new, changed, rows, kept) {
    kept <- matrix(seq_along(samples), ncol = parts)[kept, ]
    with_cells(x, samples, new, changed, unique((rows - 1) %/% parts + 1), kept)
  }
  settled <- list(columns = samples, zeros = if (found$zero_is_gap) "gap" else "value")
  list(
    values = reshaped(values, length(samples) / parts),
    ids = labels$ids,
    features = labels$features,
    names = labels$names,
    header = names(x),
    limit = unlist(lapply(columns, attr, "limit"), use.names = FALSE)[1],
    with_features = function(more) frame_table(with_rows(x, more, labels$id_column, parts), settled),
    filled = function(new, rows, kept) {
      new <- reshaped(new, length(samples))
      stays <- which(is.na(new))
      lay_out(replace(new, stays, cells[stays]), with_gaps, rows, kept)
    },
    like = function(new, rows, kept) lay_out(reshaped(new, length(samples)), seq_along(samples), rows, kept)
  )
}

# What the engine makes of some evenly spaced rows.
reading_of <- function(x, how) {
  rows <- which((seq_len(nrow(x)) - 1) %% .Call(rust_judged_step, nrow(x), ncol(x)) == 0)
  judged <- function(column) {
    if (holds_numbers(column)) as.double(column[rows]) else if (holds_text(column)) cell_texts(column[rows])
  }
  long <- enc2utf8(as.character(if (length(how$long) == 1) strsplit(how$long, ",")[[1]] else how$long))
  columns <- if (!is.null(how$columns)) named_columns(x, how$columns)
  has_index <- is.character(attr(x, "row.names"))
  .Call(rust_read_frame, enc2utf8(names(x)), lapply(unclass(x), judged), has_index, long, columns, how$zeros)
}

with_zeros_settled <- function(cells, found, how) {
  if (!is.null(found$if_zeros) && !isTRUE(how$trusts_zeros) && any(cells == 0, na.rm = TRUE)) {
    stop(found$if_zeros, call. = FALSE)
  }
  if (found$zero_is_gap) replace(cells, which(cells == 0), NA) else cells
}

# The matrix of a long frame.
pivoted_table <- function(x, long) {
  keys <- lapply(long[c("feature", "sample")], function(columns) lapply(unclass(x)[unlist(columns)], cell_texts))
  places <- .Call(rust_pivot, keys$feature, keys$sample)
  values <- column_numbers(x[[long$value]], names(x)[long$value])
  cells <- matrix(NA_real_, length(places$ids), length(places$names), dimnames = list(NULL, places$names))
  cells[cbind(places$rows, places$columns)] <- values
  ids <- structure(list(places$ids), names = if (length(keys$feature) == 1) names(keys$feature) else "id")
  labels <- c(ids, lapply(unclass(x)[unlist(long$annotations)], `[`, !duplicated(places$rows)))
  wide <- cbind(list2DF(labels), cells)
  table <- frame_table(wide, list(columns = length(labels) + seq_along(places$names), zeros = long$zeros))
  replace(table, c("limit", "header", "value_name"), list(attr(values, "limit"), names(x), names(x)[long$value]))
}

# The cells row by row, in rows of this `width`.
reshaped <- function(cells, width) {
  if (ncol(cells) == width) cells else matrix(t(cells), ncol = width, byrow = TRUE)
}

# The `labels` with the samples' `names`, for rows that each hold so many `parts`.
in_parts <- function(labels, names, parts) {
  if (parts == 1) {
    return(c(labels, list(names = names)))
  }
  names <- matrix(names, ncol = parts)
  features <- lapply(labels$features, rep, each = parts)
  features[[1]] <- paste0(features[[1]], "___", sub(".*___", "", names[1, ]))
  list(features = features, ids = enc2utf8(features[[1]]), names = sub("___[^_]*$", "", names[, 1]))
}

column_numbers <- function(column, name) {
  if (holds_numbers(column)) as.double(column) else .Call(rust_numbers_of, enc2utf8(name), cell_texts(column))
}

cell_texts <- function(column) {
  replace(id_texts(column), is.na(column), "")
}

# A frame's `features` and `ids`, and the `id_column` unless the row names hold them.
frame_labels <- function(x, samples, id) {
  row_names <- attr(x, "row.names")
  columns <- union(id, setdiff(which(vapply(x, holds_text, NA)), samples))
  if (length(columns) == 0 && !is.character(row_names)) {
    columns <- setdiff(1, samples)
  }
  if (length(columns) > 0 && !is.character(row_names)) {
    return(list(features = unclass(x)[columns], ids = id_texts(x[[columns[[1]]]]), id_column = columns[[1]]))
  }
  # Whole numbers as row names are ids too, unless they count the rows.
  ids <- structure(id_texts(row_names), row_numbers = if (identical(row_names, seq_len(nrow(x)))) TRUE)
  list(features = c(list(id = row_names), unclass(x)[columns]), ids = ids)
}

# 100000 is one id, whether it is an integer or a double.
id_texts <- function(ids) {
  if (is.double(ids)) sprintf("%.15g", ids) else enc2utf8(as.character(ids))
}

# `x` with a row of NA for each of `ids`, which go into this column, or else into the row names.
with_rows <- function(x, ids, id_column, parts) {
  if (parts > 1) {
    stop("add_features: give a frame with one feature in each row", call. = FALSE)
  }
  result <- x[c(seq_len(nrow(x)), rep(NA, length(ids))), , drop = FALSE]
  if (is.null(id_column)) {
    rownames(result) <- c(rownames(x), ids)
  } else {
    known <- x[[id_column]]
    result[[id_column]] <- if (is.numeric(known)) c(known, as.numeric(ids)) else c(as.character(known), ids)
    rownames(result) <- NULL
  }
  result
}

holds_text <- function(column) {
  is.character(column) || is.factor(column)
}

holds_numbers <- function(column) {
  is.null(dim(column)) && (is.numeric(column) || is_blank(column))
}

named_columns <- function(x, columns) {
  positions <- if (is.character(columns)) match(columns, names(x)) else seq_along(x)[columns]
  if (anyNA(positions)) {
    stop("columns: the data frame has no column `", columns[is.na(positions)][1], "`", call. = FALSE)
  }
  sort(unique(positions))
}

# `x` with the `changed` columns of `cells` in its `samples`, cut to these `rows` and `kept` samples.
with_cells <- function(x, samples, cells, changed, rows, kept) {
  result <- unclass(x)
  result[samples[changed]] <- lapply(changed, function(index) cells[, index])
  class(result) <- class(x)
  result <- cut_to(result, rows, setdiff(seq_along(x), setdiff(samples, samples[kept])))
  # A data.table is changed in place, so it must share no column with the input. Filled columns are not in order.
  if (!inherits(x, "data.table")) {
    return(result)
  }
  result <- data.table::copy(result)
  if (any(data.table::key(result) %in% names(x)[samples[changed]])) {
    data.table::setkey(result, NULL)
  }
  data.table::setindex(result, NULL)
}
