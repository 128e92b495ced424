//! Each entry point is defined once, in Rust or in Go, with the signature that the compiler assumes.
//!
//! The definitions are read from the sources, since an executable keeps no signatures.

use llgo_abi::{Arch, RuntimeFn, Word};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

/// Parameters and results, by the class of register that each takes.
type Signature = (Vec<Class>, Vec<Class>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Integer,
    Float,
}

fn classes(words: &[Word]) -> Vec<Class> {
    words.iter().map(|&word| if word == Word::Float { Class::Float } else { Class::Integer }).collect()
}

fn sources(folder: &Path, extension: &str, arch: Arch) -> Vec<String> {
    let is_for_arch = |path: &PathBuf| Arch::ALL.iter().all(|&other| other == arch || !path.ends_with(other.name()));
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(is_for_arch);
    let read = |path: PathBuf| match path.extension() {
        None if path.is_dir() => sources(&path, extension, arch),
        Some(found) if found == extension => vec![fs::read_to_string(path).unwrap()],
        _ => Vec::new(),
    };
    paths.flat_map(read).collect()
}

/// The items of a list whose commas may also occur inside angle brackets.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |char| {
        depth += i32::from(char == '<') - i32::from(char == '>');
        char == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}

/// The same table serves both languages, whose names do not clash.
fn scalars(type_: &str) -> Vec<Class> {
    if let Some(pair) = type_.strip_prefix("Pair<") {
        return items(&pair[..pair.len() - 1]).flat_map(scalars).collect();
    }
    match type_ {
        "!" => Vec::new(),
        "f64" | "float64" => vec![Class::Float],
        "GoString" | "Any" | "string" | "any" => vec![Class::Integer; 2],
        "bool" | "usize" | "isize" | "u32" | "u64" | "i64" | "int" | "uint32" | "uint64" | "unsafe.Pointer" => {
            vec![Class::Integer]
        }
        _ if ["*", "&", "Option<&"].iter().any(|pointer| type_.starts_with(pointer)) => vec![Class::Integer],
        _ => panic!("teach this test the type {type_}"),
    }
}

/// The parameter list of the first function in `text`, and what stands between it and the body.
fn split_header(text: &str) -> (&str, &str) {
    let (_, header) = text.split_once('(').unwrap();
    let (params, results) = header.split_once('{').unwrap().0.split_once(')').unwrap();
    (params, results.trim())
}

/// Whether the string that follows `before` names the function after it.
fn is_export(before: &str) -> bool {
    before.ends_with("export_name = ")
        || before.rsplit_once("export_as!([").is_some_and(|(_, rest)| !rest.contains(']'))
}

fn rust_definitions(source: &str, symbol: &str) -> Vec<Signature> {
    let quoted = format!("\"{symbol}\"");
    let definitions = source.match_indices(&quoted).filter(|(at, _)| is_export(&source[..*at]));
    let signature = |(at, _)| {
        let rest: &str = &source[at..];
        let (params, result) = split_header(&rest[rest.find(" fn").unwrap()..]);
        let params = items(params).flat_map(|param| scalars(param.split_once(": ").unwrap().1));
        (params.collect(), result.strip_prefix("-> ").map_or(Vec::new(), scalars))
    };
    definitions.map(signature).collect()
}

/// A name without a type shares that of the next item.
fn go_scalars(list: &str) -> Vec<Class> {
    let is_named = items(list).any(|item| item.contains(' '));
    let (mut type_, mut reversed) = ("", Vec::new());
    for item in items(list).collect::<Vec<_>>().into_iter().rev() {
        type_ = item.split_once(' ').map_or(if is_named { type_ } else { item }, |(_, own)| own);
        reversed.push(scalars(type_));
    }
    reversed.into_iter().rev().flatten().collect()
}

fn go_definition(source: &str, symbol: &str) -> Option<Signature> {
    let name = source.lines().find_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        ["//go:linkname", local, target] if target == symbol => Some(local),
        ["//go:linkname", local] if source.starts_with("package runtime") && symbol == format!("runtime.{local}") => {
            Some(local)
        }
        _ => None,
    })?;
    let header = source.lines().find(|line| line.starts_with(&format!("func {name}(")) && line.contains('{'))?;
    let (params, results) = split_header(header);
    Some((go_scalars(params), go_scalars(results.trim_matches(['(', ')']))))
}

#[test]
fn each_is_defined_once_as_declared() {
    Arch::ALL.into_iter().for_each(check);
}

fn check(arch: Arch) {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let goroot = String::from_utf8(Command::new("go").args(["env", "GOROOT"]).output().unwrap().stdout).unwrap();
    let maps = Path::new(goroot.trim()).join("src/internal/runtime/maps");
    let rust = sources(&runtime.join("src"), "rs", arch);
    let go = [sources(&runtime.join("go"), "go", arch), sources(&maps, "go", arch)].concat();
    for function in RuntimeFn::ALL {
        let symbol = function.symbol();
        let mut definitions: Vec<_> = rust.iter().flat_map(|source| rust_definitions(source, symbol)).collect();
        definitions.extend(go.iter().filter_map(|source| go_definition(source, symbol)));
        assert_eq!(definitions, [(classes(function.params()), classes(function.results()))], "{symbol}");
    }
}
