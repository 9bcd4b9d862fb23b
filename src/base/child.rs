//! Child processes for work that may crash, hang or exhaust memory, which no thread can contain.
//! A child is kept for the next call, so a small file does not pay for a process.

use std::{
    io::{self, Read, Write},
    process::{self, Child, Command, Stdio},
    sync::{Mutex, OnceLock, mpsc},
    thread,
    time::{Duration, Instant},
};

pub const MAX_MEMORY: usize = 1 << 30;
const MAX_IDLE: Duration = Duration::from_secs(10);
const WATCH_GAP: Duration = Duration::from_millis(10);
const STACK_BYTES: usize = 16 << 20;

const EXIT_OUT_OF_MEMORY: i32 = 71;
const EXIT_OUT_OF_TIME: i32 = 72;

/// The program and arguments of a process that calls `serve`.
static COMMAND: OnceLock<Vec<String>> = OnceLock::new();
static IDLE: Mutex<Vec<(Worker, Instant)>> = Mutex::new(Vec::new());

pub enum ChildFailure {
    CannotStart(io::Error),
    OutOfMemory,
    OutOfTime,
    Crashed,
}

pub fn set_command(command: Vec<String>) {
    COMMAND.get_or_init(|| command);
}

/// Has a child answer `request` about `body`, and waits.
pub fn call(request: &[u8], body: &[u8], allowed: Duration) -> Result<Vec<u8>, ChildFailure> {
    // The answer to this tells a child that has died, or could not load, from one that a file crashes.
    let greet =
        |mut worker: Worker| worker.exchange(&[&allowed.as_secs().to_le_bytes()]).map(|_| worker);
    let idle = IDLE.lock().unwrap().pop().map(|(worker, _)| worker);
    let worker =
        idle.and_then(|it| greet(it).ok()).map_or_else(|| Worker::start().and_then(greet), Ok);
    let mut worker = worker.map_err(ChildFailure::CannotStart)?;
    match worker.exchange(&[request, body]) {
        Ok(reply) => {
            keep(worker);
            Ok(reply)
        }
        Err(_) => Err(match worker.0.wait().ok().and_then(|status| status.code()) {
            Some(EXIT_OUT_OF_MEMORY) => ChildFailure::OutOfMemory,
            Some(EXIT_OUT_OF_TIME) => ChildFailure::OutOfTime,
            _ => ChildFailure::Crashed,
        }),
    }
}

fn keep(worker: Worker) {
    static REAPER: OnceLock<()> = OnceLock::new();
    IDLE.lock().unwrap().push((worker, Instant::now()));
    REAPER.get_or_init(|| {
        thread::spawn(|| {
            loop {
                thread::sleep(MAX_IDLE);
                IDLE.lock().unwrap().retain(|(_, since)| since.elapsed() < MAX_IDLE);
            }
        });
    });
}

struct Worker(Child);

impl Worker {
    fn start() -> io::Result<Self> {
        let [program, arguments @ ..] = COMMAND.get().map_or(&[][..], Vec::as_slice) else {
            return Err(io::Error::other("no program has been named for it"));
        };
        let mut command = Command::new(program);
        // The host's own flags, such as a debugger's port or a loader, are not for its child.
        command.args(arguments).env_remove("NODE_OPTIONS").env("ELECTRON_RUN_AS_NODE", "1");
        // Ctrl-C is for the host to handle. The child ends when its input closes.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.spawn().map(Self)
    }

    fn exchange(&mut self, frames: &[&[u8]]) -> io::Result<Vec<u8>> {
        let Child { stdin: Some(input), stdout: Some(output), .. } = &mut self.0 else {
            unreachable!("both are piped")
        };
        frames.iter().try_for_each(|frame| write_frame(input, frame))?;
        read_frame(output)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The child's side. It answers each request until its input closes, and never returns.
pub fn serve(answer: fn(&[u8], &[u8]) -> Vec<u8>) -> ! {
    let (sender, requests) = mpsc::channel();
    // Input is read even during a request, so that the child ends with its parent.
    thread::spawn(move || {
        let next = || read_frame(&mut io::stdin());
        while let Ok(seconds) = next()
            && write_frame(&mut io::stdout(), &[]).is_ok()
            && let (Ok(request), Ok(body)) = (next(), next())
        {
            let seconds = seconds.try_into().map_or(0, u64::from_le_bytes);
            let _ = sender.send((Duration::from_secs(seconds), request, body));
        }
        process::exit(0)
    });
    let (to_worker, work) = mpsc::channel::<(Vec<u8>, Vec<u8>)>();
    let (from_worker, replies) = mpsc::channel();
    let worker = move || {
        work.iter().try_for_each(|(request, body)| from_worker.send(answer(&request, &body)))
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(worker).expect("a thread can start");

    for (allowed, request, body) in requests {
        let _ = to_worker.send((request, body));
        let reply = watch(&replies, allowed).unwrap_or_else(|code| process::exit(code));
        let _ = write_frame(&mut io::stdout(), &reply);
    }
    process::exit(0)
}

/// The reply, or the code to exit with. Time is counted in checks, so a laptop's sleep uses none.
fn watch(replies: &mpsc::Receiver<Vec<u8>>, allowed: Duration) -> Result<Vec<u8>, i32> {
    for _ in 0..allowed.as_millis() / WATCH_GAP.as_millis() {
        match replies.recv_timeout(WATCH_GAP) {
            Ok(reply) => return Ok(reply),
            Err(mpsc::RecvTimeoutError::Disconnected) => return Err(1),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
        if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > MAX_MEMORY) {
            return Err(EXIT_OUT_OF_MEMORY);
        }
    }
    Err(EXIT_OUT_OF_TIME)
}

fn write_frame(output: &mut impl Write, frame: &[u8]) -> io::Result<()> {
    output.write_all(&(frame.len() as u32).to_le_bytes())?;
    output.write_all(frame)?;
    output.flush()
}

fn read_frame(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let mut frame = vec![0; u32::from_le_bytes(length) as usize];
    input.read_exact(&mut frame).map(|()| frame)
}
