//! A sampling profiler. A thread raises the runtime's poll word at an interval, and the script takes the sample itself
//! at its next call or loop iteration. So time in a built-in counts towards its caller.

use crate::vm::Vm;
use crate::{Context, Error, Frame, Result};
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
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
    /// The function's name and where it starts. The root has none.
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

struct Recording {
    profile: Profile,
    start: Instant,
    due: Arc<AtomicBool>,
    /// Each node by its parent and its function, which is kept so that its address stays its own.
    nodes: HashMap<(usize, usize), (usize, Arc<Function>)>,
    /// Dropping this ends the thread.
    _running: mpsc::Sender<()>,
}

fn recording(vm: &mut Vm) -> &mut Option<Recording> {
    vm.extension()
}

fn sample(vm: &mut Vm) {
    if !recording(vm).as_ref().is_some_and(|recording| recording.due.swap(false, Relaxed)) {
        return;
    }
    let mut stack = vec![];
    let _ = vm.walk_stack(|info, _| {
        stack.push(info);
        if stack.len() < MAX_FRAMES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    stack.iter().filter_map(|info| info.existing_feedback()).for_each(|feedback| vm.caches.register(feedback));
    let Some(Recording { profile, nodes, start, .. }) = recording(vm) else { return };
    let leaf = stack.iter().rev().map(|info| info.function()).fold(0, |parent, function| {
        let add = || {
            let node = profile.nodes.len();
            profile.nodes.push(ProfileNode { frame: Some(Frame::at_start(function)), children: vec![] });
            profile.nodes[parent].children.push(node);
            (node, function.clone())
        };
        nodes.entry((parent, Arc::as_ptr(function) as usize)).or_insert_with(add).0
    });
    profile.samples.push((start.elapsed(), leaf));
}

fn note_pause(vm: &mut Vm, duration: Duration, before: usize) {
    let footprint = [before, vm.heap.footprint()];
    if let Some(Recording { profile, start, .. }) = recording(vm) {
        profile.pauses.push(Pause { time: start.elapsed(), duration, footprint });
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
        let (due, remote) = (Arc::new(AtomicBool::new(false)), self.state().shared.remote.clone());
        let ((_running, stopped), flag) = (mpsc::channel(), due.clone());
        let tick = move || {
            while stopped.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
                flag.store(true, Relaxed);
                remote.with(|signals| signals.wake());
            }
        };
        std::thread::Builder::new().name("windlass-profiler".into()).spawn(tick).map_err(Error::host)?;
        let profile = Profile { nodes: vec![ProfileNode::default()], ..Profile::default() };
        *recording(&mut self.vm) =
            Some(Recording { profile, start: Instant::now(), due, nodes: HashMap::new(), _running });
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
            let at = node.frame.as_ref().map(Frame::position);
            serde_json::json!({
                "id": index + 1,
                "callFrame": {
                    "functionName": node.frame.as_ref().map_or("(root)", Frame::function),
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
