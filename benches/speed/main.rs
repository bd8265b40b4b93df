//! Times shimdoc against plain bash, and against cram, scrut and bats where they are on PATH.
//!
//! `cargo bench -- TEXT` runs only the rows that have TEXT in their name. `docs/performance.md` has
//! the method. Each table has a module, and `measure` does the timing.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod features;
mod growth;
mod measure;
mod sessions;
mod work;

/// A line of a table. Its cells are measured only if it is asked for.
struct Row {
    name: &'static str,
    cells: Box<dyn Fn() -> Vec<String>>,
}

impl Row {
    fn new(name: &'static str, cells: impl Fn() -> Vec<String> + 'static) -> Self {
        Self {
            name,
            cells: Box::new(cells),
        }
    }
}

fn print_table(columns: &[&str], mut rows: Vec<Row>, filters: &[String]) {
    rows.retain(|row| filters.iter().all(|text| row.name.contains(text)));
    if rows.is_empty() {
        return;
    }
    println!("| {} |", columns.join(" | "));
    println!("|{}", "---|".repeat(columns.len()));
    for row in rows {
        println!("| {} | {} |", row.name, (row.cells)().join(" | "));
    }
    println!();
}

fn main() {
    let mut arguments: Vec<_> = std::env::args().skip(1).collect();
    arguments.retain(|argument| argument != "--bench");
    if let [first, rest @ ..] = arguments.as_slice()
        && first == measure::PEAK_FLAG
    {
        return measure::print_peak(rest);
    }
    print_table(&sessions::COLUMNS, sessions::rows(), &arguments);
    print_table(&features::COLUMNS, features::rows(), &arguments);
    print_table(&growth::COLUMNS, growth::rows(), &arguments);
}
