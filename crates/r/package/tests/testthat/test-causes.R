test_that("a sample sheet is matched by name, and gives groups and batches", {
  x <- simulated()
  sheet <- data.frame(sample = colnames(x), Group = factor(rep(c("a", "b"), 4)), batch = c(1, 1, 1, 1, 2, 2, 2, NA))
  complete_in_a_group <- rowSums(is.na(x[, c(1, 3, 5, 7)])) == 0 | rowSums(is.na(x[, c(2, 4, 6, 8)])) == 0
  shuffled <- sheet[c(3, 1, 2, 8, 7, 5, 6, 4), ]
  for (given in list(shuffled, data.frame(shuffled[-1], row.names = shuffled$sample))) {
    result <- impute(x, sample_sheet = given, min_observed = 4, details = TRUE)
    expect_equal(rowSums(is.na(result$filled)) == 0, complete_in_a_group)
    expect_equal(result$summary$parameters$missingness$batches, 2)
  }
  expect_error(impute(x, sample_sheet = sheet[-8, ]), "only in the matrix: `s8`")
})

test_that("a stated limit holds", {
  x <- simulated()
  filled <- impute(x, missingness = "feature-limit")
  expect_true(all((filled <= apply(x, 1, min, na.rm = TRUE) + 1e-9)[is.na(x)]))
})
