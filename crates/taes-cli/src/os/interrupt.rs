//! Signals, where a temporary file has a name. One without a name needs no help to vanish.

pub use imp::clean_up_on_signal;

#[cfg(unix)]
#[allow(unsafe_code)]
mod imp {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Arc, LazyLock, mpsc};

    use nix::libc::{self, c_int};
    use signal_hook::iterator::Signals;

    /// From now on, removes the temporary files before a signal ends the process. If one has come, does so at once.
    pub fn clean_up_on_signal() {
        static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(start_catching);
        // Ctrl-C also ends the program that feeds our input. The work then looks complete, and must not be published
        // while the catching thread is still waking.
        if let signal @ 1.. = CAUGHT.load(Ordering::SeqCst) {
            end_by(signal as c_int);
        }
    }

    fn start_catching() -> Arc<AtomicUsize> {
        let caught = Arc::<AtomicUsize>::default();
        let (flag, (ready, wait)) = (caught.clone(), mpsc::channel::<()>());
        // The thread registers the signals itself: if it cannot start, they must go on ending the process.
        let _ = std::thread::Builder::new().spawn(move || {
            let Ok(mut signals) = Signals::new::<_, c_int>([]) else {
                return;
            };
            for signal in fatal_signals().filter(|&signal| has_default_action(signal)) {
                if signals.add_signal(signal).is_ok() {
                    let _ =
                        signal_hook::flag::register_usize(signal, flag.clone(), signal as usize);
                }
            }
            drop(ready);
            signals.forever().for_each(end_by);
        });
        let _ = wait.recv();
        caught
    }

    /// Those that end a process and can be caught, other than the CPU's faults.
    fn fatal_signals() -> impl Iterator<Item = c_int> {
        use libc::*;
        let everywhere = [
            SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU,
            SIGXFSZ, SIGVTALRM, SIGPROF,
        ];
        #[cfg(target_os = "linux")]
        let here = [SIGIO, SIGPWR].into_iter().chain(SIGRTMIN()..=SIGRTMAX());
        #[cfg(not(target_os = "linux"))]
        let here = [];
        everywhere.into_iter().chain(here)
    }

    /// A signal that `nohup` has had ignored, or that a host program handles, is none of our business.
    fn has_default_action(signal: c_int) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and without a new action the call only writes the present one to it.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_DFL
        }
    }

    fn end_by(signal: c_int) {
        taes_file::atomic::abandon_all(|| {
            // SAFETY: the default action runs none of our code.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
            let _ = signal_hook::low_level::raise(signal);
            // The first process of a container survives that.
            signal_hook::low_level::exit(128 + signal);
        });
    }
}

#[cfg(windows)]
#[allow(unsafe_code)]
mod imp {
    use std::sync::Once;
    use std::sync::atomic::{AtomicBool, Ordering};

    use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
    use windows_sys::core::BOOL;

    static CAUGHT: AtomicBool = AtomicBool::new(false);

    /// From now on, removes the temporary files before Ctrl-C, Ctrl-Break or the console's closing ends the process. If
    /// one has come, does so at once.
    pub fn clean_up_on_signal() {
        static CATCHING: Once = Once::new();
        // SAFETY: the handler is a function that lives as long as the process, and may run on any thread.
        CATCHING.call_once(|| _ = unsafe { SetConsoleCtrlHandler(Some(handle), 1) });
        if CAUGHT.load(Ordering::SeqCst) {
            end();
        }
    }

    /// Windows runs it on a thread of its own.
    extern "system" fn handle(_event: u32) -> BOOL {
        CAUGHT.store(true, Ordering::SeqCst);
        end();
        0
    }

    fn end() {
        taes_file::atomic::abandon_all(|| std::process::exit(STATUS_CONTROL_C_EXIT));
    }
}
