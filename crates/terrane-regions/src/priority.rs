//! Lowering a thread's share of the CPU. Only Linux gives each thread its own nice value; elsewhere
//! this does nothing.

/// Makes the calling thread yield the CPU to tick threads. It adds 10 to the nice value, which leaves
/// about a tenth of the weight.
pub fn lower_own_priority() {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{getpriority_process, setpriority_process};
        let thread = Some(rustix::thread::gettid());
        let lowered = getpriority_process(thread)
            .and_then(|nice| setpriority_process(thread, (nice + 10).min(19)));
        if let Err(error) = lowered {
            tracing::debug!("Could not lower a thread's priority: {error}");
        }
    }
}
