//! `runtime/go/packages.txt`: which of a standard package's own files we compile.

use super::list::Listed;
use crate::error::{Error, Result};

pub struct Rules(Vec<Rule>);

struct Rule {
    import_path: String,
    action: Action,
    files: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Drop,
    /// Use files that their build constraints exclude.
    Add,
    Keep,
}

impl Rules {
    pub fn parse(text: &str) -> Result<Self> {
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
        let rules = lines.filter(|line| !line.is_empty()).map(|line| {
            Rule::parse(line).ok_or_else(|| Error::internal("runtime/go/packages.txt", format!("bad rule: {line}")))
        });
        rules.collect::<Result<_>>().map(Self)
    }

    /// Changes the files of a standard package. Returns whether its imports may have changed with them.
    pub fn apply(&self, package: &mut Listed) -> bool {
        let stock = package.go_files.clone();
        for rule in self.0.iter().filter(|rule| package.standard && rule.import_path == package.import_path) {
            for files in [&mut package.go_files, &mut package.s_files, &mut package.cgo_files] {
                files.retain(|file| rule.files.contains(file) == (rule.action == Action::Keep));
            }
            if rule.action == Action::Add {
                package.go_files.extend(rule.files.iter().cloned());
                package.go_files.sort_by_key(|file| (file.ends_with("_test.go"), file.clone()));
            }
        }
        package.go_files != stock
    }
}

impl Rule {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let import_path = words.next()?.to_owned();
        let action = match words.next()? {
            "drop" => Action::Drop,
            "add" => Action::Add,
            "keep" => Action::Keep,
            _ => return None,
        };
        Some(Self { import_path, action, files: words.map(String::from).collect() })
    }
}

#[test]
fn rules_change_the_files_of_one_package() {
    let rules = Rules::parse("# why\nmath drop c.go c.s # more\n\nmath add a.go\nsort drop c.s\n").unwrap();
    let after_rules = |path: &str| {
        let (go_files, s_files) = (vec!["b.go".into(), "c.go".into()], vec!["c.s".into()]);
        let mut package = Listed { import_path: path.into(), standard: true, go_files, s_files, ..Listed::default() };
        (rules.apply(&mut package), [package.go_files, package.s_files].concat().join(" "))
    };
    assert_eq!(after_rules("math"), (true, "a.go b.go".into()));
    assert_eq!(after_rules("sort"), (false, "b.go c.go".into()));
    assert_eq!(after_rules("math/big"), (false, "b.go c.go c.s".into()));
    assert!(Rules::parse("math remove a.go").is_err());
}
