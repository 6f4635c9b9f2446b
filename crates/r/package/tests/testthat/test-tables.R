test_that("a data frame keeps its other columns, and they inform no estimate", {
  x <- simulated()
  frame <- data.frame(entrez = 1000L + 1:120, x, symbol = factor(rownames(x)), flag = TRUE, row.names = NULL)
  expect_identical(impute(frame), replace(frame, 2:9, as.data.frame(impute(x))))
  expect_identical(impute(frame, details = TRUE)$mask$s1, is.na(frame$s1))
  expect_identical(impute(as.data.frame(x)), as.data.frame(impute(x)))
})

test_that("`columns` names the samples", {
  frame <- data.frame(id = "a", simulated())
  filled <- impute(frame, columns = paste0("s", 1:7))
  expect_identical(filled$s8, frame$s8)
  expect_identical(impute(frame, columns = -c(1, 9)), filled)
  expect_error(impute(frame, columns = "s9"), "no column `s9`")
  expect_error(impute(frame, columns = 1:3), "`id` does not hold numbers")
})

test_that("a sample that was read as text is a sample", {
  frame <- as.data.frame(simulated())
  expected <- impute(frame)
  frame$s2 <- replace(as.character(frame$s2), is.na(frame$s2), "Filtered")
  expect_equal(impute(frame), expected)
  frame$s2 <- sub("Filtered", "n.d.", frame$s2)
  expect_error(impute(frame), "`s2` holds numbers as text")
})

test_that("a MaxQuant frame with mangled names has its intensities filled", {
  x <- exp(simulated() + 12)
  frame <- data.frame(Protein.IDs = rownames(x), Score = 1:120 / 7, LFQ.intensity = replace(x, is.na(x), 0))
  filled <- impute(frame)
  expect_equal(filled[1:2], frame[1:2])
  expect_equal(as.matrix(filled[-(1:2)]), impute(x), ignore_attr = TRUE)
  expect_error(impute(as.data.frame(replace(x, is.na(x), 0))), "say what it means with `zeros`")
})

test_that("a long frame is pivoted", {
  x <- simulated()
  long <- as.data.frame.table(x)
  filled <- impute(long, long = names(long))
  expect_equal(as.matrix(filled[-1]), impute(x), ignore_attr = TRUE)
  expect_error(impute(rbind(long, long[1, ]), long = names(long)), "more than one row")
})

test_that("containers keep their class, and a data.table loses a stale key", {
  x <- simulated()
  expect_equal(Biobase::exprs(impute(Biobase::ExpressionSet(x))), impute(x))
  expected <- structure(list(E = impute(x), other = list(imputed_mask = is.na(x))), class = "EList")
  expect_equal(impute(structure(list(E = x), class = "EList")), expected)
  expect_null(data.table::key(impute(data.table::data.table(x, key = "s1"))))
})

test_that("a data.table shares nothing with its input", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(simulated(), keep.rownames = TRUE)
  filled <- impute(table)
  expect_false(anyNA(filled))
  data.table::set(filled, 1L, "rn", "changed")
  expect_identical(table$rn[1], "g1")
})

test_that("a SummarizedExperiment gets one assay filled", {
  skip_if_not_installed("SummarizedExperiment")
  x <- simulated()
  experiment <- SummarizedExperiment::SummarizedExperiment(list(raw = x, copy = x), colData = list(group = 1:8))
  filled <- impute(experiment, assay = "copy")
  expect_identical(as.list(SummarizedExperiment::assays(filled))[1:2], list(raw = x, copy = impute(x)))
  expect_identical(filled$group, 1:8)
  expect_identical(SummarizedExperiment::assay(impute(experiment)), impute(x))
})
