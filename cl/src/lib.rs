//! Compiles Go packages and links programs.
//!
//! A [`Session`] checks the tools, [loads](Session::load) a [`Graph`] of packages,
//! [builds](Session::build) them into the cache, and [links](Build::link) each command.

mod assembly;
mod build;
mod bundle;
mod c;
mod cache;
mod error;
mod fields;
mod link;
mod link_flags;
mod load;
pub mod lower;
pub mod passes;
mod session;
mod tools;

pub use build::{Build, without_progress_bar};
pub use bundle::{Asset, Bundle, OverlayPackage, Port};
pub use cache::clean_cache;
pub use error::{Error, Result};
pub use fields::{parse_bool, split_fields};
pub use link::check_output;
pub use link_flags::LinkFlags;
pub use llgo_abi::{Arch, Os, Target};
pub use llgo_ssa::OptLevel;
pub use load::{Graph, Package, PackageId, TestedPackage};
pub use session::{BuildMode, Config, Session};

/// The release of LLVM that the compiler was built with.
pub const LLVM_VERSION: &str = env!("LLGO_LLVM_VERSION");
