# Run one R peer for `cargo xtask bench`. README.md gives the protocol.
# Usage: Rscript peers.R PEER IN OUT FEATURES SAMPLES [COMPONENTS]
args <- commandArgs(TRUE)
shape <- as.numeric(args[4:5])
components <- as.integer(args[6])
threads <- as.integer(Sys.getenv("PEER_THREADS", parallel::detectCores()))
not_installed <- 3

pca <- function(x, method, rank) {
  fit <- pcaMethods::pca(x, method = method, nPcs = rank, verbose = FALSE)
  pcaMethods::completeObs(fit)
}

knn <- function(x, maxp) {
  impute::impute.knn(x, k = 10, rowmax = 0.99, colmax = 0.99, maxp = maxp)$data
}

soft <- function(x) {
  scaled <- softImpute::biScale(x, row.scale = FALSE, col.scale = FALSE)
  lambda <- 0.1 * softImpute::lambda0(scaled)
  rank <- min(dim(x)) - 1
  fit <- softImpute::softImpute(scaled, rank, lambda, type = "svd")
  softImpute::complete(x, fit)
}

# RPCA in R, the thesis's language, on quantreg.
rpca <- function(x) {
  gaps <- is.na(x)
  y <- ifelse(gaps, rowMeans(x, na.rm = TRUE), x)
  for (step in 1:50) {
    scores <- svd(scale(y, scale = FALSE), nu = components, nv = 0)$u
    design <- cbind(1, scores * sqrt(nrow(x)))
    before <- y
    for (j in which(colSums(gaps) > 0)) {
      seen <- !gaps[, j]
      fit <- quantreg::rq.fit(design[seen, ], x[seen, j], method = "fn")
      y[!seen, j] <- design[!seen, , drop = FALSE] %*% fit$coefficients
    }
    if (sum((y - before)^2) < 1e-10) break
  }
  y
}

# The mean distance to the medoid for 2 to 11 clusters.
pam <- function(x, ...) {
  cost <- function(k) cluster::pam(x, k, ...)$objective[["swap"]]
  vapply(2:11, cost, 0)
}

copy_table <- function(x) {
  table <- data.table::fread(args[2], nThread = threads, showProgress = FALSE)
  data.table::fwrite(table, args[3], sep = "\t", nThread = threads)
}

# Each peer's package and call.
peers <- list(
  "quantreg-rpca" = list("quantreg", rpca),
  # Its default is approximate above 1,500 rows.
  "impute.knn" = list("impute", function(x) knn(x, 1500)),
  "impute.knn-exact" = list("impute", function(x) knn(x, nrow(x))),
  "pcaMethods-bpca" = list("pcaMethods", function(x) {
    pca(x, "bpca", min(dim(x)) - 1)
  }),
  "pcaMethods-svd" = list("pcaMethods", function(x) {
    pca(x, "svdImpute", components)
  }),
  "softImpute" = list("softImpute", soft),
  "missForest" = list("missForest", function(x) {
    missForest::missForest(x, num.threads = threads)$ximp
  }),
  "cluster-pam" = list("cluster", pam),
  "cluster-pam-faster" = list("cluster", function(x) {
    pam(x, variant = "faster")
  }),
  "fread+fwrite" = list("data.table", copy_table)
)

peer <- peers[[args[1]]]
if (is.null(peer)) stop("peers: ", paste(names(peers), collapse = ", "))
if (!suppressMessages(requireNamespace(peer[[1]], quietly = TRUE))) {
  quit(status = not_installed)
}
x <- NULL
if (peer[[1]] != "data.table") {
  x <- readBin(args[2], "double", prod(shape), endian = "little")
  x[is.nan(x)] <- NA
  x <- matrix(x, shape[1], shape[2], byrow = TRUE)
  colnames(x) <- paste0("s", seq_len(shape[2]))
}

set.seed(1)
invisible(gc())
cat("started\n")
flush(stdout())
start <- Sys.time()
invisible(capture.output(result <- peer[[2]](x)))
cat(as.numeric(Sys.time() - start, units = "secs"), "\n")
flush(stdout())

if (!is.null(x)) {
  if (anyNA(x)) result <- t(as.matrix(result))[t(is.na(x))]
  writeBin(as.numeric(result), args[3], endian = "little")
}
