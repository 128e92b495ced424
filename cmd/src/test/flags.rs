//! The command line of `llgo-rs test`, where our flags, packages and the test program's flags are mixed.

use llgo_cl::parse_bool;
use std::{ffi::OsString, time::Duration};

/// The flags that go to the test program as `-test.NAME`.
const SWITCHES: [&str; 6] = ["artifacts", "benchmem", "failfast", "fullpath", "short", "v"];
const WITH_VALUES: [&str; 18] = [
    "bench",
    "benchtime",
    "blockprofile",
    "blockprofilerate",
    "count",
    "cpu",
    "cpuprofile",
    "list",
    "memprofile",
    "memprofilerate",
    "mutexprofile",
    "mutexprofilefraction",
    "outputdir",
    "parallel",
    "run",
    "shuffle",
    "skip",
    "timeout",
];

/// The rest of the flags of `go test`.
const UNSUPPORTED: &str = "a asan asmflags buildvcs compiler cover covermode coverpkg coverprofile fuzz \
    fuzzminimizetime fuzztime gccgoflags gcflags installsuffix linkshared modcacherw msan n overlay pgo pkgdir race \
    toolexec trace vet work";

/// Whether the flag goes to the test program, and if so whether it takes a value.
pub fn program_flag(name: &str) -> Option<bool> {
    let name = name.strip_prefix("test.").unwrap_or(name);
    (SWITCHES.contains(&name) || WITH_VALUES.contains(&name)).then(|| WITH_VALUES.contains(&name))
}

pub fn help() -> String {
    format!(
        "These flags go to the tests, as `go help testflag` describes them:\n  -{}\n  -{}\n\
         So do flags that go test does not know, and everything after -args.",
        SWITCHES.join(" -"),
        WITH_VALUES.join(" -")
    )
}

/// A command line, sorted out.
#[derive(Default)]
pub struct Sorted {
    /// Our own flags and the packages.
    pub ours: Vec<OsString>,
    pub for_program: Vec<OsString>,
}

/// `own_flag` says whether a flag is one of ours, and if so whether it takes a value.
pub fn sort(
    mut arguments: impl Iterator<Item = OsString>,
    own_flag: impl Fn(&str) -> Option<bool>,
) -> Result<Sorted, String> {
    let mut sorted = Sorted::default();
    let (mut has_packages, mut packages_may_follow, mut unknown_flag_may_take_value) = (false, true, false);
    while let Some(argument) = arguments.next() {
        let may_be_value = std::mem::take(&mut unknown_flag_may_take_value);
        let text = argument.to_string_lossy();
        let Some(flag) = text.strip_prefix("--").or(text.strip_prefix('-')) else {
            if packages_may_follow {
                has_packages = true;
                sorted.ours.push(argument);
                continue;
            }
            sorted.for_program.push(argument);
            if may_be_value {
                continue;
            }
            break;
        };
        packages_may_follow &= !has_packages;
        let (name, has_value) = flag.split_once('=').map_or((flag, false), |(name, _)| (name, true));
        let plain_name = name.strip_prefix("test.").unwrap_or(name);
        let mut value = || arguments.next().ok_or_else(|| format!("flag needs an argument: -{name}"));
        if name == "args" || flag.is_empty() {
            sorted.for_program.extend(flag.is_empty().then_some(argument));
            break;
        } else if let Some(takes_value) = program_flag(name) {
            let mut translated = OsString::from(format!("-test.{plain_name}{}", &flag[name.len()..]));
            if !has_value {
                translated.push("=");
                translated.push(if takes_value { value()? } else { "true".into() });
            }
            sorted.for_program.push(translated);
        } else if let Some(takes_value) = own_flag(name) {
            let value = (takes_value && !has_value).then(value).transpose()?;
            sorted.ours.extend([argument].into_iter().chain(value));
        } else if UNSUPPORTED.split(' ').any(|unsupported| unsupported == plain_name) {
            // We never run vet.
            if flag != "vet=off" && !(flag == "vet" && value()? == "off") {
                return Err(format!("llgo-rs test does not support -{plain_name}"));
            }
        } else {
            (packages_may_follow, unknown_flag_may_take_value) = (false, !has_value);
            sorted.for_program.push(argument);
        }
    }
    sorted.for_program.extend(arguments);
    Ok(sorted)
}

/// The arguments of a test program.
pub struct ProgramArguments(pub Vec<OsString>);

impl ProgramArguments {
    /// The last value of `-test.NAME`, unless it is empty.
    pub fn value(&self, name: &str) -> Option<&str> {
        let prefix = format!("-test.{name}=");
        self.0
            .iter()
            .rev()
            .find_map(|argument| argument.to_str()?.strip_prefix(&prefix))
            .filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.value(name).is_some_and(|value| parse_bool(value) != Some(false))
    }
}

/// Reads what Go's `time.ParseDuration` does. A negative duration counts as zero.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(Duration::ZERO);
    }
    let mut seconds = 0.0;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_number(c))?);
        let unit;
        (unit, rest) = tail.split_at(tail.find(is_number).unwrap_or(tail.len()));
        let units = [
            ("ns", 1e-9),
            ("us", 1e-6),
            ("µs", 1e-6),
            ("μs", 1e-6),
            ("ms", 1e-3),
            ("s", 1.0),
            ("m", 60.0),
            ("h", 3600.0),
        ];
        seconds += number.parse::<f64>().ok()? * units.iter().find(|known| known.0 == unit)?.1;
        if rest.is_empty() {
            return Duration::try_from_secs_f64(if text.starts_with('-') { 0.0 } else { seconds }).ok();
        }
    }
}

#[test]
fn flags_are_sorted_as_go_test_does() {
    let sort = |line: &str| {
        let own_flag = |name: &str| [("tags", true), ("c", false)].iter().find(|own| own.0 == name).map(|own| own.1);
        let sorted = sort(line.split(' ').map(OsString::from), own_flag)?;
        Ok::<_, String>([sorted.ours, sorted.for_program].map(|list| list.join(" ".as_ref()).into_string().unwrap()))
    };
    assert_eq!(
        sort("-v -tags x a b -run Y --count=2").unwrap(),
        ["-tags x a b", "-test.v=true -test.run=Y -test.count=2"]
    );
    assert_eq!(sort("a -update yes -c -short b -v").unwrap(), ["a -c", "-update yes -test.short=true b -v"]);
    assert_eq!(sort("-vet=off a -args -v -race").unwrap(), ["a", "-v -race"]);
    assert_eq!(sort("a -race").unwrap_err(), "llgo-rs test does not support -race");
    assert_eq!(sort("a -run").unwrap_err(), "flag needs an argument: -run");
}

#[test]
fn durations_are_read_as_go_does() {
    assert_eq!(parse_duration("1h1.5m2s"), Some(Duration::from_secs(3692)));
    assert_eq!(parse_duration("0"), Some(Duration::ZERO));
    assert_eq!(["", "5", "s", "1d"].map(parse_duration), [None; 4]);
}
