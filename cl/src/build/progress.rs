//! The bar that a long build draws on a terminal. It measures bytes of source, and leaves nothing behind.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::{
    sync::{
        LazyLock,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

/// A shorter build stays silent.
const DELAY: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(250);

/// There is one, as there is one terminal.
static BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("Compiling [{bar:30}] {percent:>3}% {elapsed:>3} {wide_msg}");
    ProgressBar::hidden().with_style(style.expect("the template is valid").progress_chars("=> "))
});

/// Runs `build`, which is to [`advance`] by `total`.
pub fn show_during<T>(is_wanted: bool, total: u64, build: impl FnOnce() -> T) -> T {
    if !is_wanted {
        return build();
    }
    BAR.reset();
    BAR.set_length(total);
    thread::scope(|scope| {
        let (_while_building, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            if ended.recv_timeout(DELAY) == Err(RecvTimeoutError::Timeout) {
                BAR.set_draw_target(ProgressDrawTarget::stderr());
                BAR.tick();
                while ended.recv_timeout(REDRAW_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    BAR.tick();
                }
                BAR.finish_and_clear();
                BAR.set_draw_target(ProgressDrawTarget::hidden());
            }
        });
        build()
    })
}

pub fn announce(package: &str) {
    BAR.set_message(package.to_owned());
}

pub fn advance(work: u64) {
    BAR.inc(work);
}

/// Takes the bar off the terminal while `print` runs.
pub fn without_progress_bar<T>(print: impl FnOnce() -> T) -> T {
    BAR.suspend(print)
}
