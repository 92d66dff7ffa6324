//! Ctrl-C, where a temporary file has a name. One without a name needs no help to vanish.

/// From now on, removes the temporary files before a signal ends the process.
#[cfg(unix)]
pub fn clean_up_on_signal() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| {
        // The thread registers the signals itself: if it cannot start, they must go on ending the process.
        let (ready, wait) = std::sync::mpsc::channel::<()>();
        let _ = std::thread::Builder::new().spawn(move || {
            let signals = Signals::new([SIGINT, SIGTERM]);
            drop(ready);
            if let Some(signal) = signals
                .ok()
                .and_then(|mut signals| signals.forever().next())
            {
                taes_file::atomic::abandon_all(|| {
                    drop(signal_hook::low_level::emulate_default_handler(signal))
                });
            }
        });
        let _ = wait.recv();
    });
}

#[cfg(not(unix))]
pub fn clean_up_on_signal() {}
