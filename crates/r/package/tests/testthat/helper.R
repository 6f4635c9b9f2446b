# A named matrix of rank two plus noise, with a tenth of its cells as gaps.
simulated <- function(features = 120, samples = 8) {
  set.seed(1)
  x <- matrix(rnorm(features * 2), features) %*% matrix(rnorm(2 * samples), 2) + rnorm(features * samples, sd = 0.1)
  x[sample(length(x), length(x) / 10)] <- NA
  dimnames(x) <- list(paste0("g", seq_len(features)), paste0("s", seq_len(samples)))
  round(x, 4)
}
