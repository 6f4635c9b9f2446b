test_that("a SummarizedExperiment brings its own sample sheet and annotations", {
  skip_if_not_installed("SummarizedExperiment")
  x <- simulated()
  sheet <- data.frame(condition = factor(rep(c("wt", "ko"), each = 4)), row.names = colnames(x))
  expected <- test_differential(x, sheet, by = "condition", baseline = "ko")
  expect_identical(expected$contrast[1], "wt vs ko")
  symbol <- toupper(rownames(x))
  experiment <- SummarizedExperiment::SummarizedExperiment(list(x), colData = sheet, rowData = list(symbol = symbol))
  expect_identical(test_differential(experiment, by = "condition", baseline = "ko"), cbind(expected, symbol))
  colnames(experiment) <- NULL
  expect_identical(test_differential(experiment, by = "condition", baseline = "ko")$p_value, expected$p_value)
})

test_that("details add the summary, and wrong calls name their cause", {
  x <- unname(simulated())
  sheet <- data.frame(group = rep(1:2, 4))
  expect_length(test_differential(x, sheet, details = TRUE)$summary$shifts, 8)
  expect_error(test_differential(x), "sample_sheet")
  expect_error(test_differential(x, sheet, baseline = 3), "`3` is not one of")
})

test_that("a sheet without names matches by position, and a factor's first level is the baseline", {
  x <- simulated()
  group <- rep(c("wt", "ko"), each = 4)
  expected <- test_differential(x, data.frame(sample = colnames(x), group))
  colnames(x) <- paste0("Sample_", 8:1)
  expect_identical(test_differential(x, data.frame(group)), expected)
  expect_identical(test_differential(x, data.frame(group = factor(group)))$contrast[1], "wt vs ko")
})

test_that("an imputed container is tested on its observed values", {
  skip_if_not_installed("SummarizedExperiment")
  x <- simulated()
  sheet <- data.frame(group = rep(c("wt", "ko"), each = 4), row.names = colnames(x))
  expected <- test_differential(x, sheet)
  expect_identical(test_differential(impute(SummarizedExperiment::SummarizedExperiment(list(x))), sheet), expected)
  expect_identical(test_differential(impute(Biobase::ExpressionSet(x)), sheet), expected)
})

test_that("the input scale and reference features are passed on", {
  x <- simulated()
  sheet <- data.frame(group = rep(c("wt", "ko"), each = 4))
  reference <- rownames(x)[complete.cases(x)][1:3]
  summary <- test_differential(x, sheet, input_scale = "ln", normalize_on = reference, details = TRUE)$summary
  expect_identical(summary$input_scale, "ln")
  expect_equal(summary$reference_features, 3)
})
