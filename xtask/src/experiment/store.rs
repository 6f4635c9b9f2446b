//! Finished work on disk, so that nothing is computed twice and a run can resume.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Store {
    folder: PathBuf,
    /// Whether to ignore what earlier runs stored.
    fresh: bool,
    computed: RefCell<HashSet<String>>,
    reused: RefCell<HashSet<String>>,
}

impl Store {
    pub fn open(folder: PathBuf, fresh: bool) -> Result<Self> {
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Self { folder, fresh, computed: RefCell::default(), reused: RefCell::default() })
    }

    /// What is stored under `key`, after computing it if it is absent or unreadable.
    pub fn get<T: Serialize + DeserializeOwned>(&self, key: &str, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        let path = self.folder.join(format!("{key}.json"));
        let ours = self.computed.borrow().contains(key);
        if (ours || !self.fresh)
            && let Ok(bytes) = std::fs::read(&path)
            && let Ok(stored) = serde_json::from_slice(&bytes)
        {
            self.reused.borrow_mut().extend((!ours).then(|| key.to_owned()));
            return Ok(stored);
        }
        let value = compute()?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(&value)?)?;
        file.persist(path)?;
        self.computed.borrow_mut().insert(key.to_owned());
        Ok(value)
    }

    /// How many results this run computed, and how many it took from earlier runs.
    pub fn counts(&self) -> (usize, usize) {
        (self.computed.borrow().len(), self.reused.borrow().len())
    }
}
