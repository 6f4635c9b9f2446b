test_that("every method gives the command line's numbers", {
  binary <- Sys.getenv("GENEFILL_BINARY")
  skip_if(binary == "", "GENEFILL_BINARY does not name the command line")
  x <- simulated()
  input <- tempfile(fileext = ".tsv")
  write.table(x, input, sep = "\t", quote = FALSE, col.names = NA)
  for (method in list_methods()$method) {
    text <- system2(binary, c("impute", shQuote(input), "--quiet", "--seed", 7, "--method", method), stdout = TRUE)
    written <- as.matrix(read.delim(text = text, row.names = 1))
    # A text file holds at least six significant digits.
    expect_true(all(abs(impute(x, method, seed = 7) - written) <= 1e-5 * abs(written)), label = method)
  }
})

test_that("a test gives the command line's table", {
  binary <- Sys.getenv("GENEFILL_BINARY")
  skip_if(binary == "", "GENEFILL_BINARY does not name the command line")
  frame <- data.frame(gene = paste0("g", 1:120), simulated(), symbol = paste0("G", 1:120), row.names = NULL)
  sheet <- data.frame(sample = paste0("s", 1:8), group = rep(c("a", "b", "c"), c(3, 3, 2)), age = c(1:7, 3.5))
  paths <- tempfile(fileext = c(".csv", ".csv"))
  write.csv(frame, paths[1], row.names = FALSE)
  write.csv(sheet, paths[2], row.names = FALSE)
  call <- c("test", shQuote(paths[1]), "--sample-sheet", shQuote(paths[2]), "--adjust", "age", "--quiet")
  written <- read.delim(text = system2(binary, call, stdout = TRUE), colClasses = c(note = "character"))
  expect_equal(test_differential(frame, sheet, adjust = "age"), written, tolerance = 1e-8)
})
