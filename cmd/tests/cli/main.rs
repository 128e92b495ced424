//! Uses llgo-rs as a person would, in folders made for each test.

#[path = "../common/mod.rs"]
mod common;

mod assembly;
mod c;
mod c_signatures;
mod cache;
mod commands;
mod coroutines;
mod debugging;
mod errors;
mod link_flags;
mod outputs;
mod packages;
mod rebuilds;
mod surroundings;
mod targets;
mod testing;
mod unused;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const GO_MOD: (&str, &str) = ("go.mod", "module example.com/app\n\ngo 1.26\n");
const HELLO: (&str, &str) = ("main.go", "package main\n\nfunc main() { println(\"hello\") }\n");

/// A temporary folder of source files.
struct Project {
    folder: tempfile::TempDir,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in a folder, sorted.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = common::llgo_rs(common::LLGO_RS);
        command.current_dir(self.folder.path()).args(arguments);
        command
    }

    /// What llgo-rs prints when it succeeds.
    #[track_caller]
    fn succeeds(&self, arguments: &[&str]) -> String {
        exits_with(0, &mut self.command(arguments))
    }

    /// What llgo-rs prints when it fails.
    #[track_caller]
    fn fails(&self, arguments: &[&str]) -> String {
        exits_with(1, &mut self.command(arguments))
    }

    /// What the program prints if gc builds it, with these flags.
    #[track_caller]
    fn output_with_gc(&self, flags: &[&str]) -> String {
        exits_with(0, Command::new("go").arg("run").args(flags).arg(".").current_dir(self.folder.path()))
    }

    /// What a built program prints.
    #[track_caller]
    fn output_of(&self, executable: &str) -> String {
        let outcome = common::run(&mut Command::new(self.path(executable))).unwrap();
        assert!(outcome.status.success(), "{executable}: {}\n{}", outcome.status, outcome.output);
        outcome.output
    }
}

#[track_caller]
fn exits_with(code: i32, command: &mut Command) -> String {
    let outcome = common::build(command).unwrap();
    assert_eq!(outcome.status.code(), Some(code), "{command:?} printed:\n{}", outcome.output);
    outcome.output
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
