//! Stopping long work from another thread, without a token in every signature.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static OBEYED: OnceCell<StopSignal> = const { OnceCell::new() };
}

/// What a checkpoint unwinds with.
struct Stopped;

/// A flag that makes the threads that obey it unwind at their next [`checkpoint`].
#[derive(Clone, Debug, Default)]
pub struct StopSignal(Arc<AtomicBool>);

impl StopSignal {
    /// Raises the flag for good.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Makes the current thread obey this signal for the rest of its life.
    pub fn bind_thread(&self) {
        OBEYED.with(|obeyed| _ = obeyed.set(self.clone()));
    }

    /// The result of `work`, unless it was stopped. Any other panic passes through.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Option<T> {
        // Caches are filled only with finished values, so stopped work leaves nothing half made.
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => Some(result),
            Err(payload) if payload.is::<Stopped>() => None,
            Err(payload) => resume_unwind(payload),
        }
    }
}

/// Unwinds, silently, if the current thread obeys a signal that is raised. It costs about a nanosecond.
#[inline]
pub fn checkpoint() {
    if OBEYED.with(|obeyed| obeyed.get().is_some_and(|signal| signal.0.load(Ordering::Relaxed))) {
        resume_unwind(Box::new(Stopped));
    }
}
