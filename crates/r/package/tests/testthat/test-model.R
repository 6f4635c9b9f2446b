test_that("a model fills as its reference does, from a file and after saveRDS", {
  x <- simulated()
  expected <- impute(x[, 1:2], reference = x[, 3:8])
  model <- fit_model(x[, 3:8])
  expect_output(print(model), "auto, from 120 features and 6 samples")
  path <- tempfile()
  save_model(model, path)
  for (copy in list(model, load_model(path), unserialize(serialize(model, NULL)))) {
    expect_identical(impute(x[120:1, 1:2], model = copy), expected[120:1, ])
  }
  writeBin(readBin(path, "raw", 5000), path)
  expect_error(load_model(path), "damaged")
  expect_error(impute(x, "knn", model = model), "its own method")
  expect_error(fit_model(x, "knn"), "cannot be fitted once")
})

test_that("whole numbers as row names are ids", {
  x <- as.data.frame(unname(simulated()))
  for (ids in list(1:120, 1001:1120)) {
    rownames(x) <- ids
    expect_identical(impute(x[1:2], "knn", reference = x[120:1, 3:8]), impute(x[1:2], "knn", reference = x[3:8]))
  }
})

test_that("the model's other features can be added", {
  x <- simulated()
  model <- fit_model(x[, 3:8])
  result <- impute(x[1:100, 1:2], model = model, add_features = TRUE, details = TRUE)
  expect_identical(rownames(result$filled), rownames(x))
  expect_gt(cor(result$filled[101:120, 1], x[101:120, 1], use = "complete.obs"), 0.9)
  expect_equal(result$summary$matches[c("matched", "added")], list(matched = 100, added = 20))
  frame <- data.frame(gene = rownames(x), x[, 1:2], row.names = NULL)[1:100, ]
  filled <- impute(frame, model = model, add_features = TRUE)
  expect_identical(filled, data.frame(gene = rownames(x), result$filled, row.names = NULL))
})

test_that("the command line reads the same model file", {
  binary <- Sys.getenv("GENEFILL_BINARY")
  skip_if(binary == "", "GENEFILL_BINARY does not name the command line")
  x <- simulated()
  paths <- tempfile(fileext = c(".tsv", ".genefill", ".genefill"))
  write.table(x, paths[1], sep = "\t", quote = FALSE, col.names = NA)
  system2(binary, c("fit", shQuote(paths[1]), "--quiet", "-o", shQuote(paths[2])))
  save_model(fit_model(as.matrix(read.delim(paths[1], row.names = 1))), paths[3])
  text <- system2(binary, c("impute", shQuote(paths[1]), "--quiet", "--model", shQuote(paths[3])), stdout = TRUE)
  written <- as.matrix(read.delim(text = text, row.names = 1))
  expect_equal(impute(x, model = load_model(paths[2])), written, tolerance = 1e-5)
})
