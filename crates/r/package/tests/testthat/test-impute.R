test_that("a hand-worked case comes out, with -Inf and NaN as gaps", {
  x <- rbind(c(1, NA, 3), c(4, 8, -Inf), c(NaN, 2, 2))
  expect_identical(impute(x, "row-mean"), rbind(c(1, 2, 3), c(4, 8, 6), c(2, 2, 2)))
  expect_identical(impute(rbind(c(1L, NA, 2L), 1:3), "row-mean")[1, 2], 1.5)
})

test_that("names, observed values, the input and the random seed stay", {
  x <- simulated()
  seed <- .Random.seed
  filled <- impute(x)
  expect_identical(.Random.seed, seed)
  expect_false(anyNA(filled))
  expect_identical(replace(filled, is.na(x), NA), x)
  expect_identical(x, simulated())
})

test_that("the seed decides, and the threads do not", {
  x <- simulated()
  expect_identical(impute(x, seed = 1e6, threads = 1), impute(x, seed = 1e6, threads = 3))
  expect_false(identical(impute(x, "min-prob", seed = 1), impute(x, "min-prob", seed = 2)))
})

test_that("details are laid out like the input", {
  x <- simulated()
  result <- impute(x, uncertainty = TRUE, draws = 2)
  expect_identical(result$mask, is.na(x))
  expect_identical(result$sd > 0, is.na(x))
  expect_identical(result$draws[[1]] != result$draws[[2]], is.na(x))
  expect_equal(result$summary$filled, sum(is.na(x)))
  expect_identical(result$summary$version, as.character(packageVersion("genefill")))
})

test_that("empty features and samples stay, go or are filled", {
  x <- simulated()
  x[3, ] <- NA
  x[, 2] <- NA
  expect_identical(impute(x)[3, ], x[3, ])
  expect_identical(dimnames(impute(x, empty = "drop")), dimnames(x[-3, -2]))
  expect_identical(dimnames(impute(data.frame(note = "a", x), empty = "drop")), list(rownames(x)[-3], c(
    "note", colnames(x)[-2]
  )))
  expect_false(anyNA(impute(x, empty = "fill")))
  expect_identical(impute(x[0, ]), x[0, ])
})

test_that("a reference is matched by id", {
  x <- simulated()
  filled <- impute(x[, 1:2], "knn", reference = x[, 3:8])
  expect_identical(impute(x[, 1:2], "knn", reference = x[120:1, 3:8]), filled)
  expect_identical(impute(x[, 1, drop = FALSE], "knn", reference = x[, 3:8]), filled[, 1, drop = FALSE])
})

test_that("a wrong call names its cause", {
  x <- simulated()
  expect_error(impute(x, "magic"), "`magic` is not one of auto")
  expect_error(impute(x, "bpca", neighbors = 3), "does not use this option")
  expect_error(impute(x, "knn", 3), "name every argument")
  expect_error(impute(x, seed = -1), "seed: `-1`")
  expect_error(impute(x, seed = 1:2), "seed: give one value")
  expect_error(impute(replace(x, 122, Inf)), "feature 2, sample 2 is infinite")
  expect_error(impute(1:3), "give a matrix")
  expect_error(impute(matrix("a")), "give a matrix")
})

test_that("methods are listed and ranked", {
  expect_identical(list_methods()$options[list_methods()$method == "knn"], "neighbors, weights")
  ranking <- compare_methods(simulated(), c("row-mean", "em"), rates = 10, repeats = 2)
  expect_identical(ranking$method, c("em", "row-mean"))
  expect_identical(ranking$error, rep(NA_character_, 2))
})
