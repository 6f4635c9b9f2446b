//! The method and its settings, with flags built from the framework's lists.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command, FromArgMatches};
use genefill_framework::{Assumption, DEFAULT_METHOD, Empty, Job, METHODS, MethodOption, OPTIONS, Options, Scale};

use super::choice::choice;

/// What decides the estimates.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Method", about = None, long_about = None)]
pub struct JobArgs {
    /// The method; `genefill methods` says when to use which
    #[arg(long, short, value_name = "NAME", default_value = DEFAULT_METHOD, hide_possible_values = true, value_parser = method_names())]
    method: String,

    /// The scale to impute on; `auto` takes logarithms of skewed intensities and keeps proportions in range
    #[arg(long, value_name = "SCALE", default_value = "auto", value_parser = choice(&Scale::NAMES))]
    scale: Scale,

    /// What to do with a feature or sample that has no observed value
    #[arg(long, value_name = "ACTION", default_value = "keep", value_parser = choice(&Empty::NAMES))]
    empty: Empty,

    /// Leave features alone that have a larger share of gaps than this, such as 0.5 or 50%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    max_missing: Option<f64>,

    /// Leave features alone unless some group has N values of them; without a sample sheet, all samples are one group
    #[arg(long, value_name = "N")]
    min_observed: Option<usize>,

    /// Why values are missing, if you know: by chance, under or over a limit, or under each feature's own
    #[arg(long, value_name = "CAUSE", default_value = "auto", value_parser = choice(&Assumption::NAMES))]
    missingness: Assumption,

    #[command(flatten)]
    options: MethodOptions,
}

impl JobArgs {
    /// The job, without uncertainty or draws.
    pub fn job(&self) -> Job {
        let Self { scale, empty, max_missing, min_observed, missingness, .. } = *self;
        Job {
            options: self.options.0.clone(),
            scale,
            empty,
            max_missing,
            min_observed,
            missingness,
            ..Job::new(&self.method)
        }
    }
}

fn method_names() -> PossibleValuesParser {
    METHODS.iter().map(|method| method.name).into()
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.trim().parse().ok().map(|number: f64| number / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("give a share from 0 to 1, or a percentage such as 50%")
}

/// One flag for each of the framework's options.
#[derive(Debug, Clone, Default)]
struct MethodOptions(Options);

fn flag(option: &MethodOption) -> Arg {
    let users = METHODS.iter().filter(|method| method.options.contains(&option.name)).map(|method| method.name);
    let help = format!("{} [{}]", option.help, users.collect::<Vec<_>>().join(", "));
    Arg::new(option.name).long(option.name).value_name(option.value).allow_negative_numbers(true).help(help)
}

impl clap::Args for MethodOptions {
    fn augment_args(command: Command) -> Command {
        command.args(OPTIONS.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for MethodOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Self::default();
        options.update_from_arg_matches(matches)?;
        Ok(options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for option in OPTIONS {
            matches.get_one::<String>(option.name).inspect(|value| self.0.set(option.name, value));
        }
        Ok(())
    }
}
