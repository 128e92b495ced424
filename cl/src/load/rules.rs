//! `runtime/go/packages.txt`: which of a standard package's own files we compile.

use crate::error::{Error, Result};

pub struct Rules(Vec<Rule>);

struct Rule {
    /// An import path, which may end in `/...`.
    pattern: &'static str,
    action: Action,
    operands: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Choose the files with these extra build tags.
    Tags,
    Drop,
    /// Use files that their build constraints exclude.
    Add,
}

impl Rules {
    pub fn parse(text: &'static str) -> Result<Self> {
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
        let rules = lines.filter(|line| !line.is_empty()).map(|line| {
            Rule::parse(line).ok_or_else(|| Error::internal("runtime/go/packages.txt", format!("bad rule: {line}")))
        });
        rules.collect::<Result<_>>().map(Self)
    }

    pub fn mention(&self, path: &str) -> bool {
        self.0.iter().any(|rule| rule.matches(path))
    }

    /// The tags or file names that the rules give for a package.
    pub fn operands(&self, path: &str, action: Action) -> Vec<String> {
        let rules = self.0.iter().filter(|rule| rule.action == action && rule.matches(path));
        rules.flat_map(|rule| &rule.operands).map(|operand| operand.to_string()).collect()
    }
}

impl Rule {
    fn parse(line: &'static str) -> Option<Self> {
        let mut words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        let pattern = words.next()?;
        let action = match words.next()? {
            "tags" => Action::Tags,
            "drop" => Action::Drop,
            "add" => Action::Add,
            _ => return None,
        };
        Some(Self { pattern, action, operands: words.collect() })
    }

    fn matches(&self, path: &str) -> bool {
        match self.pattern.strip_suffix("/...") {
            Some(root) => path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
            None => path == self.pattern,
        }
    }
}

#[test]
fn rules_apply_to_a_package_or_a_tree() {
    let rules = Rules::parse("# why\ncrypto/... tags purego,x # more\n\nmath drop a.go b.go\n").unwrap();
    assert_eq!(rules.operands("crypto", Action::Tags), ["purego", "x"]);
    assert_eq!(rules.operands("crypto/aes", Action::Tags), ["purego", "x"]);
    assert_eq!(rules.operands("math", Action::Drop), ["a.go", "b.go"]);
    assert!(rules.operands("math", Action::Add).is_empty());
    assert!(!rules.mention("cryptography") && !rules.mention("math/big"));
    assert!(Rules::parse("math remove a.go").is_err());
}
