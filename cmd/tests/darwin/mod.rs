//! What can be checked of a Darwin program on Linux: its file, and how it runs on `stand_in.c`.

use libtest_mimic::Failed;
use object::read::macho::{LoadCommandVariant, MachHeader, MachOFile64, Segment};
use object::{Endianness::Little, Object, ObjectSymbol, macho::*};
use sha2::{Digest, Sha256};
use std::{collections::BTreeSet, fs, path::Path, process::Command, sync::LazyLock};

/// Each word of a `go:cgo_import_dynamic` line in GOROOT's files for Darwin, and the first of each line of our own list.
static KNOWN_IMPORTS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let root = String::from_utf8(Command::new("go").args(["env", "GOROOT"]).output().unwrap().stdout).unwrap();
    let mut search = Command::new("grep");
    search.args([
        "-rh",
        "--include=*darwin*.go",
        "--include=corefoundation.go",
        "--include=security.go",
        "^//go:cgo_import_dynamic",
    ]);
    let lines = String::from_utf8(search.arg(format!("{}/src", root.trim())).output().unwrap().stdout).unwrap();
    let theirs = lines.lines().flat_map(|line| line.split_whitespace().skip(2)).map(|word| word.trim_matches('"'));
    let ours = include_str!("imports.txt").lines().filter_map(|line| line.split('#').next()?.split_whitespace().next());
    theirs.chain(ours).map(String::from).collect()
});

macro_rules! require {
    ($condition:expr $(, $subject:expr)?) => {
        if !$condition {
            return Err(format!("not so: {} {:?}", stringify!($condition), ($(&$subject)?)).into());
        }
    };
}

pub fn inspect(arch: &str, bytes: &[u8]) -> Result<(), Failed> {
    let file = MachOFile64::<object::Endianness>::parse(bytes)?;
    let (header, page) = (file.macho_header(), if arch == "arm64" { 16 << 10 } else { 4 << 10 });
    require!(header.cputype(Little) == if arch == "arm64" { CPU_TYPE_ARM64 } else { CPU_TYPE_X86_64 });
    require!(header.filetype(Little) == MH_EXECUTE);
    let flags = MH_PIE | MH_DYLDLINK | MH_TWOLEVEL | MH_NOUNDEFS;
    require!(header.flags(Little) & flags == flags);

    let (mut commands, mut seen) = (file.macho_load_commands()?, BTreeSet::new());
    while let Some(command) = commands.next()? {
        seen.insert(command.cmd());
        match command.variant()? {
            LoadCommandVariant::Segment64(segment, _) => {
                let (name, both) = (String::from_utf8_lossy(segment.name()), VM_PROT_WRITE | VM_PROT_EXECUTE);
                require!(segment.vmaddr(Little) % page == 0 && segment.fileoff(Little) % page == 0, name);
                require!(segment.maxprot(Little) & both != both, name);
            }
            LoadCommandVariant::Dylib(library) => {
                let name = std::str::from_utf8(command.string(Little, library.dylib.name)?)?;
                require!(KNOWN_IMPORTS.contains(name), name);
            }
            LoadCommandVariant::LoadDylinker(loader) => {
                require!(command.string(Little, loader.name)? == b"/usr/lib/dyld")
            }
            LoadCommandVariant::BuildVersion(version) => {
                require!((version.platform.get(Little), version.minos.get(Little)) == (PLATFORM_MACOS, 12 << 16))
            }
            LoadCommandVariant::LinkeditData(data) if command.cmd() == LC_CODE_SIGNATURE => {
                check_signature(bytes, data.dataoff.get(Little) as usize)?
            }
            _ => {}
        }
    }
    let needed = [LC_MAIN, LC_LOAD_DYLINKER, LC_LOAD_DYLIB, LC_BUILD_VERSION, LC_UUID, LC_DYLD_CHAINED_FIXUPS];
    for command in needed.into_iter().chain((arch == "arm64").then_some(LC_CODE_SIGNATURE)) {
        require!(seen.contains(&command), command);
    }
    let imports: Vec<_> =
        file.symbols().filter(|symbol| symbol.is_undefined()).map(|symbol| symbol.name()).collect::<Result<_, _>>()?;
    require!(imports.contains(&"_pthread_create"));
    let unknown: Vec<_> = imports.iter().filter(|name| !KNOWN_IMPORTS.contains(&name[1..])).collect();
    require!(unknown.is_empty(), unknown);
    Ok(())
}

/// An ad hoc signature is the SHA-256 of each page before it.
fn check_signature(bytes: &[u8], start: usize) -> Result<(), Failed> {
    let word = |at: usize| u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let directory = start + word(start + 16);
    let (is_ad_hoc, hashes, count, limit) =
        (word(directory + 12) & 2 != 0, word(directory + 16), word(directory + 28), word(directory + 32));
    require!((word(start), word(directory)) == (0xfade_0cc0, 0xfade_0c02) && is_ad_hoc && limit == start);
    let expected: Vec<u8> = bytes[..limit].chunks(1 << bytes[directory + 39]).flat_map(Sha256::digest).collect();
    require!(bytes[directory + hashes..][..32 * count] == expected);
    Ok(())
}

/// Whether a program needs more of the system than the stand-in has: files, sockets or other processes.
pub fn needs_real_system(folder: &Path) -> bool {
    let source = fs::read_to_string(folder.join("main.go")).unwrap();
    ["\"net", "\"os/", "\"syscall\"", "os.Open", "os.Create", "os.Read", "os.Mkdir"]
        .iter()
        .any(|sign| source.contains(sign))
}
