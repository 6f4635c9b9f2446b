\name{fit_model}
\alias{fit_model}
\alias{save_model}
\alias{load_model}
\title{Fit once, and fill new samples}
\description{
\code{fit_model} learns from a matrix all that does not depend on a new sample. Pass the result to
\code{\link{impute}} as \code{model}; features are matched by id. \code{save_model} and \code{load_model} write and
read a file that the command line and Python use too. It holds no sample's values or names, but it is no
anonymisation.
}
\usage{
fit_model(x, method = "auto", columns = NULL, assay = NULL, scale = "auto",
          max_missing = NULL, min_observed = NULL, missingness = "auto",
          sample_sheet = NULL, seed = NULL, threads = NULL, zeros = NULL,
          long = NULL, input_scale = NULL, sample_column = NULL)

save_model(model, path)

load_model(path)
}
\arguments{
\item{x, columns, zeros, long, assay, scale, max_missing, min_observed, missingness, input_scale, sample_sheet, sample_column, seed, threads}{As in
\code{\link{impute}}.}
\item{method}{\code{"auto"}, \code{"row-mean"}, \code{"half-min"} or \code{"zero"}.}
\item{model}{What \code{fit_model} or \code{load_model} returns.}
\item{path}{The model file.}
}
\value{
A model, which also survives \code{saveRDS}.
}
\examples{
x <- outer(rnorm(200), rnorm(12)) + rnorm(2400, sd = 0.1)
path <- tempfile(fileext = ".genefill")
save_model(fit_model(x[, 1:10]), path)
new <- replace(x[, 11:12], 1:3, NA)
impute(new, model = load_model(path))[1:3, ]
}
