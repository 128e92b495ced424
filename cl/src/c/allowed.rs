//! The flags that a package may pass to the C tools. They are cgo's, as the installed Go lists them.

use crate::error::{AtPath, Error, Result};
use regex_lite::Regex;
use std::{collections::BTreeMap, path::Path};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The name is that in a `#cgo` line.
    Compiler(&'static str),
    Linker,
    PkgConfig,
}

/// The string literals of each list in the source of `go`, by the name of its variable.
pub struct Lists(BTreeMap<String, Vec<String>>);

fn matches(pattern: &str, flag: &str) -> bool {
    // As with go, the leftmost match must be all of the flag.
    Regex::new(pattern).is_ok_and(|pattern| pattern.find(flag).is_some_and(|found| found.len() == flag.len()))
}

/// Whether a tool cannot take it for a flag or a response file.
fn is_plain(argument: &str) -> bool {
    argument.starts_with(|first: char| {
        !first.is_ascii() || first.is_ascii_alphanumeric() || matches!(first, '.' | '_' | '/')
    })
}

impl Lists {
    pub fn read(go_root: &Path) -> Result<Self> {
        let path = go_root.join("src/cmd/go/internal/work/security.go");
        let text = std::fs::read_to_string(&path).at(&path)?;
        let lists = text.split("\nvar ").skip(1).filter_map(|declaration| {
            let (name, rest) = declaration.split_once(" = []")?;
            let lines = rest.split_once("\n}")?.0.lines().map(str::trim);
            let literals = lines.filter_map(|line| {
                line.strip_prefix("re(`")
                    .and_then(|rest| rest.split('`').next())
                    .or_else(|| line.strip_prefix('"')?.split('"').next())
            });
            Some((name.to_owned(), literals.map(String::from).collect()))
        });
        let lists = Self(lists.collect());
        let has_all = ["validCompilerFlags", "validLinkerFlags", "invalidLinkerFlags"]
            .iter()
            .all(|name| !lists.get(name).is_empty());
        if has_all {
            Ok(lists)
        } else {
            Err(Error::Setup(format!("{}: cannot find the flags that cgo allows", path.display())))
        }
    }

    fn get(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn check(&self, role: Role, flags: &[String]) -> std::result::Result<(), String> {
        let (list, name) = match role {
            Role::Compiler(name) => ("Compiler", name),
            Role::Linker => ("Linker", "LDFLAGS"),
            Role::PkgConfig => ("PkgConfig", "pkg-config"),
        };
        let is_listed = |which: &str, flag: &str| {
            self.get(&format!("{which}{list}Flags")).iter().any(|pattern| matches(pattern, flag))
        };
        let user_says =
            |what, flag: &str| std::env::var(format!("CGO_{name}_{what}")).is_ok_and(|pattern| matches(&pattern, flag));
        let is_valid = |flag: &str| match flag.strip_prefix("-Wl,--push-state,") {
            Some(rest) => rest.split(',').all(|part| is_listed("valid", &format!("-Wl,{part}"))),
            None => is_listed("valid", flag) || role == Role::PkgConfig && is_plain(flag),
        };
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let takes_next = self.get(&format!("valid{list}FlagsWithNextArg")).contains(flag);
            let suits = |next: &String| match next.strip_prefix("-Wl,") {
                Some(name) => flag.starts_with("-Wl,") && is_plain(name) && !name.contains(','),
                None => is_plain(next) || flag == "-I" && (next.starts_with('=') || next.starts_with("$SYSROOT")),
            };
            let mut is_allowed =
                || !is_listed("invalid", flag) && (is_valid(flag) || takes_next && flags.next().is_some_and(suits));
            if user_says("DISALLOW", flag) || !(user_says("ALLOW", flag) || is_allowed()) {
                return Err(format!("invalid flag in {name}: {flag} (see https://go.dev/s/invalidflag)"));
            }
        }
        Ok(())
    }
}

#[test]
fn the_installed_lists_are_understood() {
    let root = std::process::Command::new("go").args(["env", "GOROOT"]).output().unwrap().stdout;
    let lists = Lists::read(String::from_utf8(root).unwrap().trim().as_ref()).unwrap();
    for pattern in lists.0.iter().filter(|(name, _)| name.ends_with("Flags")).flat_map(|(_, list)| list) {
        assert!(Regex::new(pattern).is_ok(), "{pattern}");
    }
    let allows = |role, line: &str| lists.check(role, &line.split(' ').map(String::from).collect::<Vec<_>>()).is_ok();
    let compiler = Role::Compiler("CFLAGS");
    assert!(
        allows(compiler, "-DX=1 -O2 -I /usr/include -std=c11") && allows(Role::Linker, "-lm -L/opt -framework Cocoa")
    );
    for line in ["-fplugin=x.so", "@file", "-I @file", "-I", "-B/tmp", "-o x", "-I -B"] {
        assert!(!allows(compiler, line), "{line}");
    }
    for line in ["-lto_library", "-Wl,--plugin=x", "-fuse-ld=/tmp/x", "-Wl,--push-state,--plugin=x", "-l@x"] {
        assert!(!allows(Role::Linker, line), "{line}");
    }
    assert!(allows(Role::PkgConfig, "--static zlib") && !allows(Role::PkgConfig, "--log-file=x"));
}
