\name{compare_methods}
\alias{compare_methods}
\alias{list_methods}
\title{List the methods, and rank them on a matrix}
\description{
\code{compare_methods} hides known values, and ranks methods by how well they restore them.
\code{list_methods} says which methods there are.
}
\usage{
compare_methods(x, methods = NULL, rates = NULL, pattern = "auto",
                repeats = NULL, clustering = FALSE, columns = NULL,
                assay = NULL, scale = "auto", seed = NULL, threads = NULL,
                exact = FALSE, sample_sheet = NULL, zeros = NULL, long = NULL,
       report = NULL, input_scale = NULL, sample_column = NULL)

list_methods()
}
\arguments{
\item{report}{A file to write an HTML page with plots to.}
\item{x, columns, zeros, long, assay, scale, seed, threads, exact, input_scale, sample_sheet, sample_column}{As in \code{\link{impute}}.}
\item{methods}{Names from \code{list_methods()}; by default, a selection.}
\item{rates}{The percentages of the known values to hide; by default, 5 and 10.}
\item{pattern}{\code{"random"}, \code{"copied"}, \code{"per-row"}, \code{"per-column"} or \code{"low"}.
\code{"auto"} hides values as the causes of the real gaps would.}
\item{repeats}{How many times to hide values at each rate.}
\item{clustering}{Whether to measure how far clusters of features move: \code{"pam"} (or \code{TRUE}) or
\code{"k-means"}.}
}
\value{
A data frame. That of \code{compare_methods} has a row for each rate and method, best first. That of
\code{list_methods} has each method's options, what it does and when to use it.
}
\examples{
x <- outer(rnorm(200), rnorm(8)) + rnorm(1600, sd = 0.1)
compare_methods(x, c("auto", "knn", "row-mean"), rates = 10)[1:6]
list_methods()$method
}
