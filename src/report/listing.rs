//! What `shimdoc list` prints.

use super::style::{self, SUCCESS, headline, paint};
use crate::plan::Plan;

/// A line for each block and region of the document, and for each named case.
pub(crate) fn render(plan: &Plan) -> String {
    let mut rows = Vec::new();
    for case in &plan.cases {
        if let Some(name) = &case.name {
            rows.push((case.line(), format!("[case] {}", headline(name))));
        }
    }
    for listed in &plan.notes.listing {
        let verdict = if listed.runs {
            paint(SUCCESS, "runs: ")
        } else {
            String::new()
        };
        let text = format!(
            "[{}] {verdict}{}",
            headline(&listed.what),
            headline(&listed.detail)
        );
        rows.push((listed.line, text));
    }
    rows.sort_by_key(|(line, _)| *line);
    let path = style::path(&plan.source.path);
    rows.iter()
        .map(|(line, text)| format!("{path}:{line}: {text}\n"))
        .collect()
}
