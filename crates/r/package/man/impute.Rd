\name{impute}
\alias{impute}
\title{Fill the gaps of a matrix}
\description{
Fills each \code{NA}, \code{NaN} and \code{-Inf}. Observed values and names stay as they are.
R's random seed is neither read nor changed, and a run can be interrupted.
}
\usage{
impute(x, method = "auto", ..., details = FALSE, uncertainty = FALSE,
       draws = NULL, reference = NULL, columns = NULL, assay = NULL,
       scale = "auto", empty = "keep", max_missing = NULL,
       min_observed = NULL, missingness = "auto", sample_sheet = NULL,
       seed = NULL, threads = NULL, exact = FALSE,
       model = NULL, add_features = FALSE, zeros = NULL, long = NULL,
       report = NULL, input_scale = NULL, sample_column = NULL)
}
\arguments{
\item{x}{A matrix, a data frame, a \code{SummarizedExperiment}, an \code{ExpressionSet} or an \code{EList}, with features in rows.}
\item{method}{One of \code{\link{list_methods}()}.}
\item{...}{The method's own options, such as \code{neighbors = 15}.}
\item{details}{Whether to return a list, which adds the mask and the summary.}
\item{uncertainty}{Whether to return that list with each estimate's standard deviation.}
\item{draws}{How many plausible completions to return in that list.}
\item{reference}{Samples from which to fill each sample of \code{x} on its own. Features are matched by id.}
\item{model}{A model from \code{\link{fit_model}} to fill each sample from, in place of a \code{reference}.}
\item{add_features}{Whether to add and fill the features that the model has and \code{x} lacks.}
\item{columns}{The data frame's columns that are samples, by name or position; by default, those with measurements.}
\item{zeros}{Whether 0 in a data frame is a \code{"gap"} or a \code{"value"}, where its format does not settle that.}
\item{long}{The feature, sample and value columns of a data frame with a row for each measurement, which comes back
as a matrix. The long reports of DIA-NN, Spectronaut, MSstats and Olink are known.}
\item{assay}{The assay to fill, by name or position; by default, the first.}
\item{scale}{\code{"auto"}, \code{"none"}, \code{"log"} or \code{"proportion"}.}
\item{empty}{Whether to \code{"keep"}, \code{"drop"} or \code{"fill"} a feature or sample with no observed value.}
\item{max_missing}{Features with a larger share of gaps than this, from 0 to 1, are left alone.}
\item{min_observed}{Features are left alone unless some group has this many values of them.}
\item{missingness}{Why values are missing, if you know: \code{"random"}, \code{"low"}, \code{"high"} or
  \code{"feature-limit"}.}
\item{input_scale}{What the values are: \code{"linear"}, \code{"log2"}, \code{"log10"}, \code{"ln"}, \code{"ct"} or
  \code{"proportion"}. By default it is inferred.}
\item{sample_sheet}{A data frame with the samples' names in a column or its row names, and their \code{group} or
  \code{batch}. If it or \code{x} has no names, its rows are taken in order. By default, the container's own.}
\item{sample_column}{The sheet's column of the samples' names; by default, the one that matches best.}
\item{report}{A file to write an HTML page with plots to.}
\item{seed}{The seed of every random step; by default, the command line's.}
\item{threads}{How many threads to use; by default, one for each core.}
\item{exact}{Whether the search for neighbours compares all pairs, however large the matrix is.}
}
\value{
\code{x} with its gaps filled. With \code{details}, \code{uncertainty} or \code{draws}, a list:
\item{filled}{\code{x} with its gaps filled.}
\item{mask}{\code{TRUE} where a cell was filled.}
\item{sd}{Each estimate's standard deviation, and 0 where observed; or \code{NULL}.}
\item{draws}{A list of completions.}
\item{summary}{What was done: counts, the scale, and the parameters that the method chose.}
The mask, the deviations and the draws are data frames if \code{x} is one, and else matrices.
A \code{SummarizedExperiment} also gets the assays \code{imputed_mask} and \code{imputed_sd}, and the summary as
\code{metadata(x)$genefill}. An \code{ExpressionSet} or \code{EList} gets \code{imputed_mask}.
}
\examples{
x <- outer(rnorm(200), rnorm(8)) + rnorm(1600, sd = 0.1)
x[sample(1600, 100)] <- NA
filled <- impute(x)
knn <- impute(x, "knn", neighbors = 15)
impute(x, uncertainty = TRUE)$sd[is.na(x)][1:5]
}
