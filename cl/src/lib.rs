//! Compiles Go packages and links programs.
//!
//! A [`Session`] checks the tools, [loads](Session::load) a [`Graph`] of packages,
//! [builds](Session::build) them into the cache, and [links](Build::link) each command.

mod assembly;
mod build;
mod bundle;
mod cache;
mod error;
mod link;
mod load;
pub mod lower;
pub mod passes;
mod session;
mod tools;

pub use build::Build;
pub use bundle::{Asset, Bundle, OverlayPackage};
pub use error::{Error, Result};
pub use link::check_output;
pub use llgo_ssa::OptLevel;
pub use load::{Graph, Package, PackageId, TestedPackage};
pub use session::{Config, Session};
