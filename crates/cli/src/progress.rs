//! Progress on standard error, where that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mixcert::Progress;

/// Work that ends sooner shows nothing.
const QUIET_START: Duration = Duration::from_millis(200);

/// Runs `work` with an observer that draws one line, which is cleared at the end.
pub fn shown<T>(work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T) -> T {
    let style = ProgressStyle::with_template("{elapsed} {msg}").expect("the template is fixed");
    let line = ProgressBar::no_length().with_style(style);
    let result = work(&|Progress { stage, done, total, .. }| {
        if !line.is_hidden() && line.elapsed() > QUIET_START {
            line.set_message(match total {
                Some(1) => stage.into(),
                Some(total) => format!("{stage}: {done} of {total}"),
                None => format!("{stage}: {done}"),
            });
        }
    });
    line.finish_and_clear();
    result
}
