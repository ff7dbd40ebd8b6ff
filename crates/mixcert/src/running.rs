//! Threads and progress.

use crate::error::{Error, Result, refuse};

const MAX_THREADS: usize = 1024;

/// How far a long call has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done.
    pub stage: &'a str,
    /// The steps done in this stage.
    pub done: usize,
    /// The steps that the stage has, where that is known.
    pub total: Option<usize>,
}

pub(crate) type Observer<'a> = &'a (dyn Fn(Progress) + Sync);

/// Runs `work` on that many threads, in place of one per core. No result depends on the number.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if !(1..=MAX_THREADS).contains(&threads) {
        refuse!("the number of threads must be from 1 to {MAX_THREADS}, but it is {threads}");
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::input(error).at(format_args!("cannot start {threads} threads")))?
        .install(work)
}
