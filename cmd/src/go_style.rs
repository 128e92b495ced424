//! Rewrites flags as go takes them into flags as clap does.

use clap::Command;
use llgo_cl::parse_bool;
use std::ffi::OsString;

/// Flags of `go build` that change what a program does, and that we lack. Its other flags only concern gc.
const REFUSED_IN_GO_FLAGS: [&str; 10] =
    ["asan", "cover", "covermode", "coverpkg", "coverprofile", "msan", "n", "overlay", "race", "toolexec"];

/// The flag's text without its dashes.
fn as_flag(argument: &str) -> Option<&str> {
    argument.strip_prefix("--").or(argument.strip_prefix('-'))
}

fn name_of(flag: &str) -> &str {
    flag.split('=').next().unwrap_or_default()
}

/// `None` if the command has no such flag.
pub fn takes_value(command: &Command, name: &str) -> Option<bool> {
    let mut flags = command.get_arguments();
    let flag =
        flags.find(|flag| flag.get_long() == Some(name) || flag.get_short().is_some_and(|c| name.chars().eq([c])));
    flag.map(|flag| flag.get_action().takes_values())
}

/// Gives `-tags` its second dash, resolves `-v=false`, and ends the flags at a package that takes arguments.
pub fn translate(command: &Command, mut arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let takes_program = command.get_positionals().any(|positional| positional.get_id() == "program");
    // Each is a flag with its value, or another argument.
    let mut groups = Vec::<Vec<OsString>>::new();
    while let Some(argument) = arguments.next() {
        let flag = match argument.to_str().and_then(as_flag) {
            Some("") => {
                groups.push(vec![argument]);
                break;
            }
            Some(flag) => flag,
            None if takes_program => {
                groups.push(vec!["--".into(), argument]);
                break;
            }
            None => {
                groups.push(vec![argument]);
                continue;
            }
        };
        let name = name_of(flag);
        let dashes = if name.len() == 1 || name.starts_with('O') { "-" } else { "--" };
        let takes_value = takes_value(command, name);
        let value = flag[name.len()..].strip_prefix('=');
        if let (Some(false), Some(is_on)) = (takes_value, value.and_then(parse_bool)) {
            let switch = vec![OsString::from(format!("{dashes}{name}"))];
            groups.retain(|earlier| *earlier != switch);
            groups.extend(is_on.then_some(switch));
        } else {
            let next = (takes_value == Some(true) && value.is_none()).then(|| arguments.next()).flatten();
            groups.push([format!("{dashes}{flag}").into()].into_iter().chain(next).collect());
        }
    }
    groups.into_iter().flatten().chain(arguments).collect()
}

/// Those of the flags in `GOFLAGS` that the command has.
pub fn defaults(command: &Command, go_flags: &str) -> Result<Vec<OsString>, String> {
    let mut defaults = Vec::new();
    for field in llgo_cl::split_fields(go_flags)? {
        let flag = as_flag(&field).ok_or_else(|| format!("{field:?} is not a flag"))?;
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let for_tests = crate::test::flags::program_flag(name).filter(|_| command.get_name() == "test");
        let is_on = value.is_none_or(|value| !value.is_empty() && parse_bool(value) != Some(false));
        match for_tests.or_else(|| takes_value(command, name)) {
            _ if name == "C" => return Err("-C must be on the command line".into()),
            Some(true) if value.is_none() => {
                return Err(format!("-{name} needs a value, as in -{name}=VALUE"));
            }
            Some(_) => defaults.push(field.into()),
            None if REFUSED_IN_GO_FLAGS.contains(&name) && is_on => {
                return Err(format!("llgo-rs {} does not support -{name}", command.get_name()));
            }
            None => {}
        }
    }
    Ok(defaults)
}

#[test]
fn go_style_flags_are_translated() {
    let cli = <crate::args::Cli as clap::CommandFactory>::command();
    let translate = |command, line: &str| {
        translate(cli.find_subcommand(command).unwrap(), line.split(' ').map(OsString::from)).join(" ".as_ref())
    };
    assert_eq!(translate("build", "-tags a -O0 --o x . -v"), "--tags a -O0 -o x . -v");
    assert_eq!(translate("build", "-v -tags -v -x=1 -v=false"), "--tags -v -x");
    assert_eq!(translate("run", "-tags=a -p 2 . -tags -- x"), "--tags=a -p 2 -- . -tags -- x");
}
