\name{test_differential}
\alias{test_differential}
\title{Find the features that changed, with the gaps taken into account}
\description{
Fits a linear model to each feature, with variances moderated along the features' levels. Without gaps that is
limma's \code{eBayes(trend = TRUE)}. Gaps enter the likelihood through a model of why they are missing: a lost
batch is no evidence, and an absent group is. Give it the data with their gaps, not filled. A container that
\code{\link{impute}} returned is tested on its observed values, by its mask.
}
\usage{
test_differential(x, sample_sheet = NULL, by = "group", baseline = NULL,
                  adjust = NULL, normalize = "mode", details = FALSE,
                  columns = NULL, assay = NULL, scale = "auto",
                  missingness = "auto", seed = NULL, threads = NULL,
                  zeros = NULL, long = NULL, report = NULL,
                  normalize_on = NULL, variance = "auto",
                  keep_flagged = FALSE, input_scale = NULL,
                  sample_column = NULL)
}
\arguments{
\item{report}{A file to write an HTML page with plots to.}
\item{x, columns, zeros, long, assay, scale, input_scale, sample_column, missingness, seed, threads}{As in \code{\link{impute}}.}
\item{sample_sheet}{A data frame with the samples' names in a column or its row names, and their groups; by default,
a SummarizedExperiment's \code{colData}. A sample without a group is left out.}
\item{by}{The sheet's column of the groups.}
\item{baseline}{The group that every other is compared with; by default, a factor's first level, or else the group
of the first sample.}
\item{adjust}{Columns to adjust for, such as batches, pairs or age. \code{"factor(NAME)"} or
\code{"numeric(NAME)"} says what a column of numbers means.}
\item{normalize}{\code{"mode"} withstands many changes in one direction; \code{"median"} assumes that few features
change; \code{"none"} leaves the samples as they are.}
\item{normalize_on}{The ids of reference features to normalise on, such as housekeeping genes or spike-ins.}
\item{variance}{Which groups share a variance: \code{"auto"}, \code{"pooled"} or \code{"by-group"}.}
\item{keep_flagged}{Whether to test the rows that are flagged as decoys or contaminants.}
\item{details}{Whether to return a list of the \code{table} and the \code{summary}.}
}
\value{
A data frame with a row for each contrast and feature: the id, \code{contrast}, \code{log2_fold_change}, its 95\%
interval \code{ci_low} to \code{ci_high}, \code{p_value}, \code{q_value} (Benjamini and Hochberg), the number of
values in each group, a \code{note} where a group has none or there is no test, and the text annotations.
}
\references{
Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in microarray
experiments. \emph{Statistical Applications in Genetics and Molecular Biology} 3, article 3.
}
\examples{
x <- rnorm(500, 22, 2) + matrix(rnorm(4000, sd = 0.3), 500)
x[1:10, 5:8] <- x[1:10, 5:8] - 3
x[x < 19] <- NA
changes <- test_differential(x, data.frame(group = rep(c("wt", "ko"), each = 4)))
head(changes[order(changes$p_value), ])
}
