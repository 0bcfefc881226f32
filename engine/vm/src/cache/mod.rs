//! Inline caches. A cache holds data, not code: [`Case`]s, each with its guards and an action. The interpreter executes
//! them and the optimizing tier translates them, so the rules for properties are written once, in `resolve`.
//!
//! A site's second word is nothing, one case, slots with several, or the mark of a megamorphic site, which uses a
//! table that the whole runtime shares. Its first word is a copy of the first case's [`Handler`] at a named site, and
//! an [`ElementProfile`] at a keyed one. Caches hold their cases strongly, and are emptied when memory is short.

mod access;
pub mod call;
mod case;
mod element;
mod explain;
mod global;
mod literal;
pub mod megamorphic;
mod resolve;

pub use access::Loaded;
pub use case::{Action, Case, Handler, shape_id_of};
pub use element::ElementProfile;
pub use global::{load_global, store_global};

use crate::{CellType, Feedback, Key, Kind, Slots, Value, Vm};
use windlass_bytecode::{Cache, ConstantId, Slot};

/// The most cases that a site keeps.
pub const MAX_CASES: usize = 6;

/// The two words of one instruction's cache.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub feedback: Feedback,
    pub cache: Cache,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum State {
    /// No named property was accessed here.
    Empty,
    Monomorphic,
    Polymorphic,
    Megamorphic,
}

/// What a site does with its property, which decides how a case is worked out.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Access {
    Load,
    Store,
    Define,
}

impl Site {
    #[inline(always)]
    pub fn new(feedback: Feedback, cache: Cache) -> Site {
        Site { feedback, cache }
    }

    #[inline(always)]
    fn first_word(self) -> u64 {
        self.feedback.0.bits(Feedback::word_of(Slot(self.cache.0)))
    }

    #[inline(always)]
    fn set_first_word(self, word: u64) {
        debug_assert!(word == 0 || word & Value::NOT_CELL != 0);
        self.feedback.0.set_bits(Feedback::word_of(Slot(self.cache.0)), word);
    }

    #[inline(always)]
    fn second_word(self) -> usize {
        Feedback::word_of(Slot(self.cache.0)) + 1
    }

    #[inline(always)]
    fn content(self) -> Option<Value> {
        self.feedback.0.optional(self.second_word())
    }

    fn set_content(self, vm: &mut Vm, content: impl Into<Value>) {
        self.feedback.0.set(vm, self.second_word(), content);
    }

    /// Whether the instruction has ever run.
    pub fn has_run(self) -> bool {
        self.first_word() != 0 || self.content().is_some()
    }

    /// Records a run of an instruction that caches nothing.
    #[inline]
    pub fn note_run(self) {
        self.set_first_word(self.first_word() | 2);
    }

    /// The handler of a named site's first case, or one that matches no shape.
    #[inline(always)]
    pub(crate) fn first_handler<'a>(self) -> &'a Handler {
        Handler::at(self.feedback.0, self.second_word() - 1)
    }

    #[inline(always)]
    pub fn state(self) -> State {
        match self.content().map(|content| content.as_cell().map(|cell| cell.kind())) {
            None => State::Empty,
            Some(Some(Kind::Case)) => State::Monomorphic,
            Some(Some(Kind::Slots)) => State::Polymorphic,
            Some(_) => State::Megamorphic,
        }
    }

    #[inline(always)]
    fn case_values<'a>(self) -> &'a [Value] {
        match self.state() {
            State::Monomorphic => self.feedback.0.values(self.second_word(), 1),
            State::Polymorphic => self.feedback.0.load::<Slots>(self.second_word()).values(),
            State::Empty | State::Megamorphic => &[],
        }
    }

    /// The site's own cases, oldest first. Some may no longer be valid.
    #[inline(always)]
    pub fn cases(self) -> impl Iterator<Item = Case> + Clone {
        self.case_values().iter().map(|&case| Case::assume(case))
    }

    /// The case of a site that is known to have some, if it has just one.
    #[inline(always)]
    pub(crate) fn only_case(self) -> Option<Case> {
        let content = crate::Cell::at(self.feedback.0.get(self.second_word()));
        (content.kind() == Kind::Case).then_some(Case(content))
    }

    /// A plain loop: an adapter that is not inlined takes a local's address, and costs a handler its sibling call.
    #[inline(always)]
    fn own_case(self, shape: u32, key: Option<Key>) -> Option<Case> {
        for &case in self.case_values() {
            let case = Case::assume(case);
            if case.shape_id() == shape && (key.is_none() || key == Some(case.key())) {
                return Some(case);
            }
        }
        None
    }

    /// The valid case for a shape, at a named site.
    #[inline(always)]
    pub(crate) fn find_named(self, vm: &Vm, access: Access, shape: u32) -> Option<Case> {
        match self.state() {
            State::Megamorphic => {
                megamorphic::find(vm, access, shape, Key::from_word(self.feedback.0.get(self.second_word())))
            }
            _ => self.own_case(shape, None),
        }
        .filter(|case| case.is_valid())
    }

    /// The valid case for a shape and a key.
    #[inline(always)]
    pub(crate) fn find(self, vm: &Vm, access: Access, shape: u32, key: Key) -> Option<Case> {
        match self.state() {
            State::Megamorphic => megamorphic::find(vm, access, shape, key),
            _ => self.own_case(shape, Some(key)),
        }
        .filter(|case| case.is_valid())
    }

    /// The key of a named site.
    #[inline]
    pub fn name(self, vm: &mut Vm, name: ConstantId) -> Key {
        match (self.state(), self.cases().next()) {
            (State::Megamorphic, _) => Key::from_word(self.feedback.0.get(self.second_word())),
            (_, Some(case)) => case.key(),
            _ => Key::intern(vm, self.feedback.body().text(name)),
        }
    }

    /// Keeps a case, in place of any that it makes stale.
    fn add(self, vm: &mut Vm, case: Case, named: bool) {
        if vm.hooks.no_caches || self.state() == State::Megamorphic {
            return;
        }
        let mut kept = [Value::HOLE; MAX_CASES + 1];
        let current = |old: &Case| old.is_valid() && (old.shape_id(), old.key()) != (case.shape_id(), case.key());
        let count =
            self.cases().filter(current).chain([case]).zip(&mut kept).map(|(case, slot)| *slot = case.into()).count();
        if self.state() == State::Empty {
            vm.caches.register(self.feedback);
        }
        let content = match count {
            1 => case.into(),
            ..=MAX_CASES => Slots::of(vm, &kept[..count]).into(),
            _ => case.key().word(),
        };
        self.set_content(vm, content);
        if let Some(log) = vm.hooks.trace_caches.clone() {
            log(&self.explain_change(vm, case));
        }
        if named {
            self.set_first_word(self.cases().next().map_or(0, |first| first.handler().bits()));
        }
    }
}

/// What a runtime knows about all its caches.
#[derive(Default)]
pub struct Caches {
    /// How many cases were worked out.
    pub misses: u64,
    /// How often a built-in has found no case.
    searches: u32,
    /// The feedback cells that hold something. Weak.
    filled: hashbrown::HashSet<Feedback>,
    last_filled: Option<Feedback>,
}

impl Caches {
    /// The functions that have filled a cache.
    pub fn functions(&self) -> impl Iterator<Item = Feedback> {
        self.filled.iter().copied()
    }

    #[inline]
    pub fn register(&mut self, feedback: Feedback) {
        if self.last_filled.replace(feedback) != Some(feedback) {
            self.filled.insert(feedback);
        }
    }

    pub(crate) fn sweep(&mut self, is_live: impl Fn(crate::Cell) -> bool) {
        self.last_filled = None;
        self.filled.retain(|feedback| is_live(feedback.0));
    }
}

impl Vm {
    /// Empties the caches and call profiles, so that they keep nothing alive.
    pub fn forget_caches(&mut self) {
        (self.roots.last_throw, self.roots.patterns, self.roots.evaluated) = ([None; _], None, None);
        self.roots.megamorphic = [None; _];
        self.caches.last_filled = None;
        for feedback in std::mem::take(&mut self.caches.filled) {
            for (_, _, Site { cache, .. }) in feedback.sites() {
                [cache.0, cache.0 + 1].into_iter().for_each(|slot| feedback.clear(Slot(slot)));
            }
        }
    }
}
