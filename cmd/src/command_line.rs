//! From the process's arguments and `GOFLAGS` to a [`Cli`].

use crate::{args::Cli, go_style, test};
use clap::{CommandFactory, Parser, error::ErrorKind};
use llgo_cl::{Error, Result};
use std::{env, ffi::OsString};

/// The process's arguments, split after the command's name.
pub struct CommandLine {
    head: Vec<OsString>,
    command: Option<clap::Command>,
    rest: Vec<OsString>,
}

impl CommandLine {
    pub fn read() -> Self {
        let (mut head, mut cli): (Vec<_>, _) = (env::args_os().collect(), Cli::command());
        cli.build();
        let name_index = match head.get(1).map(|first| first.as_encoded_bytes()) {
            Some(b"-C") => 3,
            Some([b'-', b'C', ..]) => 2,
            _ => 1,
        };
        let command = head.get(name_index).and_then(|name| cli.find_subcommand(name)).cloned();
        let rest = head.split_off(head.len().min(name_index + 1));
        Self { head, command, rest }
    }

    /// What `GOFLAGS` adds to it.
    pub fn defaults(&self, go_flags: &str) -> Result<Vec<OsString>> {
        let defaults = self.command.as_ref().map_or(Ok(Vec::new()), |command| go_style::defaults(command, go_flags));
        defaults.map_err(|fault| Error::Setup(format!("GOFLAGS: {fault}")))
    }

    /// Exits with a message if it is wrong. Its own flags override the defaults.
    pub fn parse(&self, defaults: &[OsString]) -> Cli {
        let arguments = defaults.iter().chain(&self.rest).cloned();
        let arguments = match &self.command {
            Some(command) if command.get_name() == "test" => {
                let own_flag = |name: &str| match name.as_bytes() {
                    [b'O', b'0'..=b'9'] => Some(false),
                    _ => go_style::takes_value(command, name),
                };
                let refuse = |message| command.clone().error(ErrorKind::UnknownArgument, message).exit();
                let sorted = test::flags::sort(arguments, own_flag).unwrap_or_else(refuse);
                [go_style::translate(command, sorted.ours.into_iter()), vec!["--".into()], sorted.for_program].concat()
            }
            Some(command) => go_style::translate(command, arguments),
            None => arguments.collect(),
        };
        Cli::parse_from(self.head.iter().cloned().chain(arguments))
    }
}
