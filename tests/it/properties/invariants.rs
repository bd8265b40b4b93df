//! What must hold for any input to each parser. The fuzz targets use this file too.

use std::path::Path;
use std::sync::Arc;

use shimdoc::document::{Markup, ReadOptions};
use shimdoc::expect::{Destination, Expected, Mode, Rules, Verdict};
use shimdoc::mock::parse;
use shimdoc::plan::{ActionCatalog, Dialect, PlanInput, Planner, SharedFiles, Source};
use shimdoc::settings::Settings;
use shimdoc::syntax::prompt::Prompts;
use shimdoc::syntax::scanner::Scanner;
use shimdoc::syntax::session;

/// Every step and every error has a place in the document.
pub fn document(text: &str) {
    let settings = Settings {
        languages: vec!["console".into()],
        run_code_blocks: true,
        ..Settings::defaults()
    };
    for (path, markup) in [("doc.md", Markup::Markdown), ("doc.mdx", Markup::Mdx)] {
        let mut errors = Vec::new();
        let shared = SharedFiles::default();
        let planner = Planner::new(
            Arc::new(settings.clone()),
            Dialect::default(),
            &shared,
            &mut errors,
        );
        let source = Source {
            path: Path::new(path).into(),
            text: Arc::new(text.to_owned()),
        };
        let input = PlanInput {
            document: markup.read(source.content(), &ReadOptions::default()),
            source,
            absolute_path: Path::new("/").join(path),
            markup,
            recording: None,
            actions: &ActionCatalog {
                builtins: shimdoc::run::builtin_actions(),
                ..ActionCatalog::default()
            },
            mocked_earlier: &Default::default(),
        };
        let plan = planner.plan(input, &mut errors);
        let parts = plan.cases.iter().flat_map(|case| &case.parts);
        let steps = parts
            .flat_map(|part| part.steps.iter().chain(&part.teardown))
            .map(|step| step.line);
        let mut lines = steps.chain(
            errors
                .iter()
                .map(|error| error.place.as_ref().map_or(0, |(_, line)| *line)),
        );
        let last = text.split(['\n', '\r']).count();
        assert!(lines.all(|line| (1..=last).contains(&line)), "{errors:?}");
    }
}

pub fn directive(text: &str) {
    let verbs =
        "set run skip output file check-file setup teardown mock unmock spy calls input".split(' ');
    let verb = verbs.cycle().nth(text.len() % 13).unwrap_or_default();
    let block = "```console\n$ a\n```\n";
    document(&format!("{block}<!-- shimdoc {verb} {text} -->\n{block}"));
}

/// Commands are complete, start at a prompt, and take no line that is output too.
pub fn session(text: &str) {
    let (prompts, lines) = (Prompts::default(), text.lines().collect::<Vec<_>>());
    let mut taken = 0;
    for exchange in session::parse(text, &prompts).unwrap_or_default() {
        assert!(exchange.line >= taken && prompts.strip(lines[exchange.line]).is_some());
        assert!(Scanner::of(&exchange.command.text).is_complete());
        assert_eq!(
            exchange.line + exchange.command.text.split('\n').count(),
            exchange.transcript.lines.start
        );
        taken = exchange.transcript.lines.end;
    }
}

/// Rules that are written out read back the same.
pub fn mock_rules(text: &str) {
    let parsed = |text: &str| {
        parse::rules(text).map(|all| all.into_iter().map(|(_, rule)| rule).collect::<Vec<_>>())
    };
    if let Ok(rules) = parsed(text) {
        let written: String = rules.iter().map(parse::render).collect();
        assert_eq!(parsed(&written), Ok(rules), "{written:?}");
    }
}

/// A mismatch can be shown, and its rewrite matches.
pub fn pattern(expected: &str, output: &[u8]) {
    for (mode, unordered, raw) in [
        (Mode::Head, false, false),
        (Mode::Exact, false, false),
        (Mode::Exact, true, false),
        (Mode::Exact, false, true),
    ] {
        let rules = Rules {
            unordered,
            raw,
            ..Rules::new(mode)
        };
        let old = Expected::new(expected, &rules);
        if old.check(output) == Verdict::Mismatch {
            assert!(!old.diff(output).lines.is_empty(), "{rules:?}");
            let new: String = old
                .rewrite(output, &Destination::default())
                .lines
                .iter()
                .flat_map(|it| [it, "\n"])
                .collect();
            assert_ne!(
                Expected::new(&new, &rules).check(output),
                Verdict::Mismatch,
                "{new:?} {rules:?}"
            );
        }
    }
}
