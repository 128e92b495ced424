//! `-ldflags`: those flags of gc's linker that mean something here.

use crate::split_fields;
use std::{collections::BTreeMap, str::FromStr};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkFlags {
    /// As the user wrote them.
    pub text: String,
    /// `-X`: values by `importpath.name`.
    pub strings: BTreeMap<String, String>,
    /// `-s`.
    pub strips_symbols: bool,
    /// `-w`, which `-s` implies.
    pub omits_dwarf: bool,
}

impl FromStr for LinkFlags {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let list = text.trim_start();
        let list = list.strip_prefix("all=").unwrap_or(list);
        let (mut flags, mut omits_dwarf) = (Self { text: text.into(), ..Self::default() }, None);
        let mut fields = split_fields(list)?.into_iter();
        while let Some(field) = fields.next() {
            let flag = field.strip_prefix("--").or(field.strip_prefix('-'));
            let flag = flag.ok_or_else(|| format!("{field} is not a flag, and the only package pattern is all="))?;
            let (name, attached) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let is_on =
                || attached.map_or(Some(true), crate::parse_bool).ok_or_else(|| format!("-{name} takes true or false"));
            let mut value =
                || attached.map(String::from).or_else(|| fields.next()).ok_or_else(|| format!("-{name} needs a value"));
            match name {
                "s" => flags.strips_symbols = is_on()?,
                "w" => omits_dwarf = Some(is_on()?),
                "X" => {
                    let setting = value()?;
                    let parts = setting.split_once('=').filter(|(variable, _)| variable.contains('.'));
                    let (variable, value) = parts.ok_or("-X takes importpath.name=value")?;
                    flags.strings.insert(variable.into(), value.into());
                }
                // Release scripts ask for what is so anyway.
                "buildid" if value()?.is_empty() => {}
                _ => return Err(format!("llgo-rs does not support the linker flag {field}")),
            }
        }
        Ok(Self { omits_dwarf: omits_dwarf.unwrap_or(flags.strips_symbols), ..flags })
    }
}

#[test]
fn flags_are_read_as_gc_does() {
    let flags: LinkFlags = "all=-s -X a.b/c.d=1 -X 'main.v=x = y' --X=a.b/c.d= -buildid=".parse().unwrap();
    assert_eq!(flags.strings, [("a.b/c.d", ""), ("main.v", "x = y")].map(|(k, v)| (k.into(), v.into())).into());
    assert!(flags.strips_symbols && flags.omits_dwarf);
    assert!(!"-w=0 -s".parse::<LinkFlags>().unwrap().omits_dwarf);
    for bad in ["-X", "-X v=1", "-X main.v", "-H windowsgui", "net/...=-s", "-s=maybe", "'-s"] {
        assert!(bad.parse::<LinkFlags>().is_err(), "{bad}");
    }
}
