test_that("a forked process can impute after its parent did", {
  x <- simulated()
  filled <- impute(x)
  expect_identical(parallel::mclapply(1:2, function(index) impute(x), mc.cores = 2), list(filled, filled))
})

test_that("an interrupt stops a run, and R goes on", {
  x <- simulated(2000, 30)
  parent <- Sys.getpid()
  sender <- parallel::mcparallel({
    Sys.sleep(1)
    tools::pskill(parent, tools::SIGINT)
  })
  # Left alone, this would run for hours.
  result <- tryCatch(compare_methods(x, rates = 1:50, repeats = 1000), interrupt = function(condition) "interrupted")
  parallel::mccollect(sender)
  expect_identical(result, "interrupted")
  expect_false(anyNA(impute(simulated())))
})
