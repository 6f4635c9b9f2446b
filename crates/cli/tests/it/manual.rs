//! `methods`, help, completions and man pages.

use genefill_framework::{METHODS, OPTIONS};

use crate::helpers::Scratch;

#[test]
fn methods_lists_every_method() {
    let listed = Scratch::new().run(&["methods"]).ok().stdout;
    assert!(METHODS.iter().all(|method| listed.contains(method.summary)));
    let names = Scratch::new().run(&["methods", "--names"]).ok().stdout;
    assert!(names.lines().eq(METHODS.iter().map(|method| method.name)));
}

#[test]
fn help_completions_man_pages_and_the_manual_have_every_flag() {
    let scratch = Scratch::new();
    let help = scratch.run(&["impute", "--help"]).ok().stdout;
    assert!(help.contains("Examples:") && OPTIONS.iter().all(|option| help.contains(option.name)));
    scratch.run(&["man", "pages"]).ok();
    let texts = [
        scratch.run(&["completions", "bash"]).ok().stdout,
        scratch.read("pages/genefill-impute.1").replace("\\-", "-"),
        include_str!("../../../../docs/command-line.md").to_owned(),
    ];
    for flag in help.split_whitespace().filter(|word| word.starts_with("--")) {
        assert_eq!(texts.each_ref().map(|text| text.contains(flag)), [true; 3], "{flag}");
    }
    assert!(scratch.run(&["man"]).ok().stdout.contains(".TH genefill 1"));
}

#[test]
fn the_short_help_fits_on_a_screen() {
    for command in ["impute", "test", "fit", "inspect", "compare", "score"] {
        let help = Scratch::new().run(&[command, "-h"]).ok().stdout;
        assert!(help.lines().count() <= 32 && !help.contains("--neighbors"), "{help}");
    }
}
