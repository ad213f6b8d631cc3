//! A program under measurement.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Resource, Rlimit, prlimit};

/// Dropping it kills the process.
pub struct Process(pub Child);

/// A process's CPU time at one moment.
pub struct Lap {
    at: Instant,
    cpu_seconds: f64,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.spawn();
        Ok(Self(
            child.with_context(|| format!("cannot start {}", command.get_program().display()))?,
        ))
    }

    /// Gives `command` a free loopback port as its last argument, and waits until it listens there.
    pub fn start_listening(command: &mut Command) -> Result<(Self, SocketAddr)> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let (process, started) =
            (Self::start(command.arg(address.port().to_string()))?, Instant::now());
        while TcpStream::connect(address).is_err() {
            ensure!(started.elapsed().as_secs() < 30, "nothing listens on {address}");
            sleep(Duration::from_micros(500));
        }
        Ok((process, address))
    }

    /// The memory that it has resident.
    pub fn mebibytes(&self) -> Result<f64> {
        self.memory("VmRSS:")
    }

    /// The most that it has had.
    pub fn peak_mebibytes(&self) -> Result<f64> {
        self.memory("VmHWM:")
    }

    /// From now on an allocation beyond this much private memory fails, which ends the process.
    pub fn cap_memory(&self, mebibytes: u64) -> Result<()> {
        let limit = Rlimit { current: Some(mebibytes << 20), maximum: Some(mebibytes << 20) };
        Ok(prlimit(Some(Pid::from_child(&self.0)), Resource::Data, limit).map(drop)?)
    }

    pub fn lap(&self) -> Result<Lap> {
        const CLOCK_TICKS_PER_SECOND: f64 = 100.0;
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id()))?;
        let user_and_system =
            stat.rsplit(") ").next().context("no stat")?.split(' ').skip(11).take(2);
        let ticks = user_and_system.map(str::parse::<f64>).sum::<Result<f64, _>>()?;
        Ok(Lap { at: Instant::now(), cpu_seconds: ticks / CLOCK_TICKS_PER_SECOND })
    }

    /// The cores that all its threads have used since `lap`, in the kernel too.
    pub fn cores_since(&self, lap: &Lap) -> Result<f64> {
        let now = self.lap()?;
        Ok((now.cpu_seconds - lap.cpu_seconds) / (now.at - lap.at).as_secs_f64())
    }

    /// The same over the next `time`.
    pub fn cores_over(&self, time: Duration) -> Result<f64> {
        let lap = self.lap()?;
        sleep(time);
        self.cores_since(&lap)
    }

    fn memory(&self, field: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix(field));
        Ok(line.context("it has ended")?.trim().trim_end_matches(" kB").parse::<f64>()? / 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The program of this build.
pub fn terrane() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("../terrane"))
}

/// How many bytes all threads of this process have written so far, to files or anywhere else.
pub fn own_bytes_written() -> Result<u64> {
    let counters = fs::read_to_string("/proc/self/io")?;
    let written = counters.lines().find_map(|line| line.strip_prefix("wchar: "));
    Ok(written.context("/proc/self/io has no wchar")?.parse()?)
}

/// Of all threads of this process.
pub fn own_cpu_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
