//! A sampling profiler. A thread counts ticks and raises the runtime's poll word, and the script gives those ticks to its
//! stack at its next poll. While a profiler runs, compiled code polls around calls too.

use crate::vm::Vm;
use crate::vm::stack_trace::StackFrame;
use crate::{Context, Error, Frame, Result};
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use windlass_bytecode::Function;

/// Deeper stacks lose their outermost frames.
const MAX_FRAMES: usize = 128;

/// What [`Context::start_profiling`] has recorded.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The tree of calls. The first node is its root.
    pub nodes: Vec<ProfileNode>,
    /// When each sample was taken, and the index of the node that was running.
    pub samples: Vec<(Duration, usize)>,
    /// The collector's pauses.
    pub pauses: Vec<Pause>,
    /// How long the recording ran.
    pub duration: Duration,
}

/// A function, as it was called along one path.
#[derive(Clone, Debug, Default)]
pub struct ProfileNode {
    /// The function's name and where it starts. The root has none. A built-in, `(garbage collector)` and `(program)`, which
    /// is the time outside scripts, have an empty file name.
    pub frame: Option<Frame>,
    /// The indices of the nodes that it called.
    pub children: Vec<usize>,
}

/// One pause of the collector.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    /// When it ended.
    pub time: Duration,
    /// How long it took.
    pub duration: Duration,
    /// The bytes that the heap held before and after it.
    pub footprint: [usize; 2],
}

/// What a node stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Work {
    /// By its address.
    Function(usize),
    Engine(String),
}

struct Recording {
    profile: Profile,
    start: Instant,
    /// The ticks that have no sample yet.
    ticks: Arc<AtomicU32>,
    /// Each node by its parent.
    nodes: HashMap<(usize, Work), usize>,
    /// The nodes' functions, which are kept so that their addresses stay their own.
    functions: Vec<Arc<Function>>,
    /// Dropping this ends the thread.
    _running: mpsc::Sender<()>,
}

impl Recording {
    fn child(&mut self, parent: usize, work: Work, function: Option<&Arc<Function>>) -> usize {
        let nodes = &mut self.profile.nodes;
        let add = |(_, work): &(usize, Work)| {
            let frame = match work {
                Work::Function(_) => function.map(|function| Frame::at_start(function)),
                Work::Engine(name) => Some(Frame::of_engine(name)),
            };
            let index = nodes.len();
            nodes.push(ProfileNode { frame, children: vec![] });
            nodes[parent].children.push(index);
            self.functions.extend(function.cloned());
            index
        };
        *self.nodes.entry((parent, work)).or_insert_with_key(add)
    }

    /// Spreads the ticks that are due over the time since the last sample.
    fn spend_ticks(&mut self, node: usize) {
        let (ticks, samples) = (self.ticks.swap(0, Relaxed), &mut self.profile.samples);
        let last = samples.last().map_or(Duration::ZERO, |&(time, _)| time);
        let step = (self.start.elapsed() - last) / ticks.max(1);
        samples.extend((1..=ticks).map(|tick| (last + step * tick, node)));
    }
}

fn recording(vm: &mut Vm) -> &mut Option<Recording> {
    vm.extension()
}

fn sample(vm: &mut Vm) {
    if recording(vm).as_ref().is_none_or(|recording| recording.ticks.load(Relaxed) == 0) {
        return;
    }
    let mut stack = vec![];
    let _ = vm.walk_stack(|info, offset| {
        stack.push(StackFrame { info, offset, is_awaiting: false });
        if stack.len() < MAX_FRAMES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    stack.iter().filter_map(|frame| frame.info.existing_feedback()).for_each(|feedback| vm.caches.register(feedback));
    let Some(recording) = recording(vm) else { return };
    let mut node = if stack.is_empty() { recording.child(0, Work::Engine("(program)".into()), None) } else { 0 };
    for frame in stack.iter().rev() {
        let function = frame.info.function();
        node = recording.child(node, Work::Function(Arc::as_ptr(function) as usize), Some(function));
        node = frame.builtin().map_or(node, |name| recording.child(node, Work::Engine(name), None));
    }
    recording.spend_ticks(node);
}

fn note_pause(vm: &mut Vm, duration: Duration, before: usize) {
    let footprint = [before, vm.heap.footprint()];
    if let Some(recording) = recording(vm) {
        recording.profile.pauses.push(Pause { time: recording.start.elapsed(), duration, footprint });
        let node = recording.child(0, Work::Engine("(garbage collector)".into()), None);
        recording.spend_ticks(node);
    }
}

impl Context {
    /// Starts to sample the running functions at an interval, such as a millisecond. Fails if no thread can be started.
    ///
    /// ```
    /// # use std::time::Duration;
    /// let mut rt = windlass::Runtime::new(&windlass::Engine::new());
    /// rt.start_profiling(Duration::from_millis(1))?;
    /// rt.eval::<()>("function busy() { for (const end = Date.now() + 200; Date.now() < end; ); } busy()")?;
    /// assert!(rt.stop_profiling().to_cpuprofile().contains(r#""functionName":"busy""#));
    /// # Ok::<(), windlass::Error>(())
    /// ```
    pub fn start_profiling(&mut self, interval: Duration) -> Result<()> {
        let (ticks, remote) = (Arc::new(AtomicU32::new(0)), self.state().shared.remote.clone());
        let ((_running, stopped), count) = (mpsc::channel(), ticks.clone());
        let tick = move || {
            while stopped.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
                count.fetch_add(1, Relaxed);
                remote.with(|signals| signals.wake());
            }
        };
        std::thread::Builder::new().name("windlass-profiler".into()).spawn(tick).map_err(Error::host)?;
        let profile = Profile { nodes: vec![ProfileNode::default()], ..Profile::default() };
        *recording(&mut self.vm) = Some(Recording {
            profile,
            start: Instant::now(),
            ticks,
            nodes: HashMap::new(),
            functions: vec![],
            _running,
        });
        self.vm.hooks.on_poll = Some(sample);
        self.vm.hooks.after_collection = Some(note_pause);
        Ok(())
    }

    /// Ends the recording, and gives it. It is empty if none was started.
    pub fn stop_profiling(&mut self) -> Profile {
        (self.vm.hooks.on_poll, self.vm.hooks.after_collection) = (None, None);
        let finish = |recording: Recording| Profile { duration: recording.start.elapsed(), ..recording.profile };
        recording(&mut self.vm).take().map(finish).unwrap_or_default()
    }
}

impl Profile {
    /// The profile in the `.cpuprofile` format, which Chrome's developer tools, VS Code and speedscope open.
    pub fn to_cpuprofile(&self) -> String {
        let node = |(index, node): (usize, &ProfileNode)| {
            let at = node.frame.as_ref().map(Frame::position).filter(|at| !at.file().is_empty());
            serde_json::json!({
                "id": index + 1,
                "callFrame": {
                    "functionName": node.frame.as_ref().map_or("(root)", Frame::label),
                    "scriptId": "0",
                    "url": at.map_or("", |at| at.file()),
                    "lineNumber": at.map_or(0, |at| i64::from(at.line())) - 1,
                    "columnNumber": at.map_or(0, |at| i64::from(at.column())) - 1,
                },
                "children": node.children.iter().map(|child| child + 1).collect::<Vec<_>>(),
            })
        };
        let times = self.samples.iter().map(|(time, _)| time.as_micros() as u64);
        serde_json::json!({
            "nodes": self.nodes.iter().enumerate().map(node).collect::<Vec<_>>(),
            "startTime": 0,
            "endTime": self.duration.as_micros() as u64,
            "samples": self.samples.iter().map(|(_, node)| node + 1).collect::<Vec<_>>(),
            "timeDeltas": times.scan(0, |last, time| Some(time - std::mem::replace(last, time))).collect::<Vec<_>>(),
        })
        .to_string()
    }
}
