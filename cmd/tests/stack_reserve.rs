//! The runtime's Rust functions run on goroutine stacks without a check. This test adds up the frames
//! of the embedded runtime's machine code along each chain of direct calls from a Go symbol.
//!
//! Indirect calls are not followed. They lead to Go code, which checks, or to the system stack.

use llgo_abi::{Os, Target};
use std::{collections::HashMap, process::Command};

#[derive(Default)]
struct Function<'a> {
    frame_bytes: usize,
    callees: Vec<&'a str>,
}

/// A size in a register counts for nothing: it belongs to a function that checks its own stack.
fn number(operand: &str) -> usize {
    operand
        .split_once("0x")
        .map_or(0, |(_, digits)| usize::from_str_radix(digits.trim_end_matches([',', ']', '!']), 16).unwrap())
}

fn parse(listing: &str, return_address_bytes: usize) -> HashMap<&str, Function<'_>> {
    let mut functions = HashMap::<_, Function>::new();
    let (mut name, mut follows_call) = ("", false);
    for line in listing.lines() {
        if let Some((_, label)) = line.strip_suffix(">:").and_then(|line| line.split_once(" <")) {
            name = label;
            functions.insert(name, Function { frame_bytes: return_address_bytes, callees: Vec::new() });
        }
        let Some(function) = functions.get_mut(name) else { continue };
        let words: Vec<_> = line.split_whitespace().skip(1).collect();
        match words[..] {
            ["pushq" | "pushfq", ..] => function.frame_bytes += 8,
            ["subq", amount, "%rsp", ..] => function.frame_bytes += number(amount),
            ["sub", "sp,", "sp,", amount, ref shift @ ..] => {
                function.frame_bytes += number(amount) << if shift.starts_with(&["lsl"]) { 12 } else { 0 }
            }
            ["stp" | "str", .., "[sp,", amount] if amount.ends_with('!') => function.frame_bytes += number(amount),
            [relocation, target]
                if follows_call && (relocation.starts_with("R_") || relocation.contains("_RELOC_")) =>
            {
                let target = target.trim_end_matches("-0x4");
                function.callees.push(target.trim_start_matches(".text.").trim_start_matches("unlikely."));
            }
            _ => {}
        }
        follows_call = words.first().is_some_and(|word| matches!(*word, "callq" | "bl" | "b") || word.starts_with('j'));
    }
    functions
}

/// The deepest chain from `name`, innermost first, and its size.
fn deepest<'a>(
    name: &'a str,
    functions: &HashMap<&'a str, Function<'a>>,
    known: &mut HashMap<&'a str, Option<(usize, Vec<&'a str>)>>,
) -> (usize, Vec<&'a str>) {
    // A Rust panic ends the program, whatever it overwrites on the way.
    let Some(function) = functions.get(name).filter(|_| !name.contains("9panicking")) else { return (0, Vec::new()) };
    if let Some(result) = known.get(name) {
        // The hash of an interface calls that of its dynamic type, which is never an interface.
        assert!(result.is_some() || name.ends_with("typehash") || name.ends_with("interhash"), "{name} is recursive");
        return result.clone().unwrap_or_default();
    }
    known.insert(name, None);
    let below = function.callees.iter().map(|callee| deepest(callee, functions, known)).max();
    let (bytes, mut chain) = below.unwrap_or_default();
    chain.push(name);
    let result = (bytes + function.frame_bytes, chain);
    known.insert(name, Some(result.clone()));
    result
}

#[test]
fn entry_points_fit_the_reserve() {
    Target::all().for_each(check);
}

fn check(target: Target) {
    let (archive, budget) = (&format!("{}/{}.a", env!("OUT_DIR"), target.rust_triple()), target.arch.rust_budget());
    let output = Command::new("llvm-objdump-22").args(["-dr", "--no-show-raw-insn", archive]).output().unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    let (functions, mut known) =
        (parse(&listing, if target.arch == llgo_abi::Arch::Amd64 { 8 } else { 0 }), HashMap::new());

    let prefix = if target.os == Os::Darwin { "_" } else { "" };
    let is_go_symbol =
        |name: &str| name.contains('.') && name.strip_prefix(prefix).is_some_and(|name| !name.starts_with(['_', '.']));
    let entered_from_go =
        |name: &str| is_go_symbol(name) || name.contains("more_stack") || name.contains("preempted_entry");
    let entry_points = functions.keys().filter(|name| entered_from_go(name));
    let (bytes, chain) = entry_points.map(|name| deepest(name, &functions, &mut known)).max().unwrap();
    assert!(chain.len() > 3, "the listing was not understood: {chain:?}");
    assert!(bytes <= budget, "{target}: {bytes} bytes of stack, where {budget} are allowed: {chain:#?}");
    println!("{target}: {bytes} bytes: {chain:#?}");
}
