//! Places in the workspace.

use std::path::{Path, PathBuf};

/// The top folder of the workspace.
pub fn root() -> PathBuf {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask).to_owned()
}

/// One of the peers' scripts.
pub fn script(name: &str) -> PathBuf {
    root().join("xtask/peers").join(name)
}
