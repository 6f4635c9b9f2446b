//! Facts as a terminal shows them.

/// Each label and its text on a new, indented line. All summaries share this, so that their texts line up.
pub fn fact_lines<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> String {
    facts.into_iter().map(|(label, text)| format!("\n  {label:<15}{text}")).collect()
}
