//! The insertion-ordered hash table behind dictionaries, `Map` and `Set`, in one cell.
//!
//! Buckets and entries chain by links that can never be taken for pointers. A deleted entry stays as a tombstone until
//! the table is rebuilt. A table that was rebuilt names its successor, so that an iterator can find its place again.

use crate::cell::{Cell, Kind, cell_type};
use crate::{Result, Value, Vm};

cell_type! {
    /// As an object's dictionary, its tag and first word are those of the storage that it replaced.
    Table
}

/// An entry's position in insertion order.
pub type Entry = usize;

impl Table {
    /// The words with the number of entries that fit, were ever added, and are present, each as an int32.
    pub const CAPACITY: usize = 2;
    pub const USED: usize = 3;
    pub const LIVE: usize = 4;
    /// The word with the table that has replaced this one, which is no pointer until then.
    pub const SUCCESSOR: usize = 5;
    /// The word at which the 32-bit links of the buckets start, as many as the capacity. The entries follow.
    pub const BUCKETS: usize = 6;
    /// An entry is a key, a value, and a word with the next link, 24 bits of hash and 8 of attributes.
    pub const ENTRY_WORDS: usize = 3;
    /// Where an entry has its attributes, in bytes.
    pub const ATTRIBUTES_BYTE: usize = 23;
    /// Any other link is this plus four times one more than the entry.
    pub const NO_LINK: u32 = 2;
    pub const MAX_ENTRIES: usize = 1 << 24;
    pub const HASH_MASK: u32 = (1 << 24) - 1;
    /// Two empty buckets. In an unused entry it is just as harmless to the collector.
    const EMPTY: u64 = (Table::NO_LINK as u64) << 32 | Table::NO_LINK as u64;

    /// Makes a table for as many entries as something that already exists has. Never fails or collects.
    pub fn new(vm: &mut Vm, entries: usize) -> Table {
        let capacity = entries.max(4).next_power_of_two();
        let cell = vm.alloc_bounded(Kind::Table, 0, Table::words(capacity));
        // SAFETY: the cell is new and has this many words.
        unsafe { std::slice::from_raw_parts_mut(cell.word(1), Table::words(capacity) - 1).fill(Table::EMPTY) };
        Table::blank(cell, capacity)
    }

    fn words(capacity: usize) -> usize {
        Table::BUCKETS + capacity / 2 + capacity * Table::ENTRY_WORDS
    }

    /// Takes a new cell whose words are all [`Table::EMPTY`].
    fn blank(cell: Cell, capacity: usize) -> Table {
        cell.init(Table::CAPACITY, capacity);
        cell.init(Table::USED, 0);
        cell.init(Table::LIVE, 0);
        Table(cell)
    }

    #[inline(always)]
    fn count(self, word: usize) -> usize {
        self.0.bits(word) as u32 as usize
    }

    fn set_count(self, word: usize, count: usize) {
        self.0.set_bits(word, Value::raw(count as u64).bits());
    }

    /// The number of entries that are present.
    #[inline]
    pub fn len(self) -> usize {
        self.count(Table::LIVE)
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The word at which an entry starts.
    #[inline(always)]
    pub fn entry_word(self, entry: Entry) -> usize {
        debug_assert!(entry < self.count(Table::CAPACITY));
        Table::BUCKETS + self.count(Table::CAPACITY) / 2 + entry * Table::ENTRY_WORDS
    }

    #[inline(always)]
    fn bucket(self, hash: u32) -> *mut u32 {
        self.0.word(Table::BUCKETS).cast::<u32>().wrapping_add(hash as usize & (self.count(Table::CAPACITY) - 1))
    }

    #[inline(always)]
    fn meta(self, entry: Entry) -> u64 {
        self.0.bits(self.entry_word(entry) + 2)
    }

    /// Finds the entry with this hash whose key `matches`. It is also asked about tombstones.
    #[inline(always)]
    pub fn find(self, hash: u32, matches: impl Fn(Value) -> bool) -> Option<Entry> {
        // SAFETY: the bucket lies in the cell.
        let mut link = unsafe { self.bucket(hash).read() };
        while link != Table::NO_LINK {
            let entry = (link >> 2) as usize - 1;
            let meta = self.meta(entry);
            if ((meta >> 32) as u32 ^ hash) & Table::HASH_MASK == 0 && matches(self.key(entry)) {
                return Some(entry);
            }
            link = meta as u32;
        }
        None
    }

    /// Finds a key that never moves and is equal only to itself, such as a [`Key::word`](crate::Key::word).
    #[inline]
    pub fn find_word(self, vm: &Vm, word: Value) -> Option<Entry> {
        self.find(vm.hash_word(word.bits()), |candidate| candidate == word)
    }

    /// Adds such a key unless it is there, and says whether it did.
    pub fn add_word(&mut self, vm: &mut Vm, word: Value, value: Value) -> Result<bool> {
        let absent = self.find_word(vm, word).is_none();
        if absent {
            *self = self.insert(vm, vm.hash_word(word.bits()), word, value)?;
        }
        Ok(absent)
    }

    #[inline(always)]
    pub fn key(self, entry: Entry) -> Value {
        self.0.get(self.entry_word(entry))
    }

    #[inline(always)]
    pub fn value(self, entry: Entry) -> Value {
        self.0.get(self.entry_word(entry) + 1)
    }

    #[inline(always)]
    pub fn set_value(self, vm: &mut Vm, entry: Entry, value: Value) {
        self.0.set(vm, self.entry_word(entry) + 1, value);
    }

    #[inline(always)]
    pub(crate) fn attributes(self, entry: Entry) -> u8 {
        (self.meta(entry) >> 56) as u8
    }

    pub(crate) fn set_attributes(self, entry: Entry, attributes: u8) {
        self.0.set_bits(self.entry_word(entry) + 2, self.meta(entry) << 8 >> 8 | u64::from(attributes) << 56);
    }

    /// Adds an entry whose key is absent. Gives the table to use from now on, which may be a new one.
    #[inline]
    pub fn insert(self, vm: &mut Vm, hash: u32, key: Value, value: Value) -> Result<Table> {
        let table = self.with_room(vm)?;
        table.append(vm, hash, key, value, 0);
        Ok(table)
    }

    /// This table, or its successor, with room for one more entry.
    #[inline]
    pub(crate) fn with_room(self, vm: &mut Vm) -> Result<Table> {
        if self.count(Table::USED) < self.count(Table::CAPACITY) { Ok(self) } else { self.rebuilt(vm) }
    }

    #[inline]
    pub(crate) fn append(self, vm: &mut Vm, hash: u32, key: Value, value: Value, attributes: u8) {
        let entry = self.count(Table::USED);
        assert!(entry < self.count(Table::CAPACITY));
        // SAFETY: the bucket lies in the cell, and its word is no pointer before or after.
        let next = unsafe { self.bucket(hash).replace((entry as u32 + 1) << 2 | Table::NO_LINK) };
        let word = self.entry_word(entry);
        self.0.set(vm, word, key);
        self.0.set(vm, word + 1, value);
        let meta = u64::from(attributes) << 56 | u64::from(hash & Table::HASH_MASK) << 32 | u64::from(next);
        self.0.set_bits(word + 2, meta);
        self.set_count(Table::USED, entry + 1);
        self.set_count(Table::LIVE, self.len() + 1);
    }

    /// Deletes an entry. Gives the table to use from now on, which may be a smaller one.
    pub fn remove(self, vm: &mut Vm, entry: Entry) -> Result<Table> {
        self.erase(entry);
        let capacity = self.count(Table::CAPACITY);
        if capacity > 16 && self.len() < capacity / 8 { self.rebuilt(vm) } else { Ok(self) }
    }

    /// Deletes an entry and leaves the others where they are.
    pub(crate) fn erase(self, entry: Entry) {
        // Unlinking keeps a key that is deleted and added again and again from growing its chain.
        let meta = self.meta(entry);
        let mut link = self.bucket((meta >> 32) as u32);
        // SAFETY: links lie in the cell, and a present entry is on its bucket's chain.
        unsafe {
            while (link.read() >> 2) as usize - 1 != entry {
                link = self.0.word(self.entry_word((link.read() >> 2) as usize - 1) + 2).cast();
            }
            link.write(meta as u32);
        }
        self.0.fill(self.entry_word(entry)..self.entry_word(entry) + 2, Value::TOMBSTONE);
        self.set_count(Table::LIVE, self.len() - 1);
    }

    /// Gives the empty table that replaces this one.
    pub fn cleared(self, vm: &mut Vm) -> Table {
        let table = Table::new(vm, 0);
        self.set_count(Table::USED, 0);
        self.0.set(vm, Table::SUCCESSOR, table);
        table
    }

    #[inline(never)]
    fn rebuilt(self, vm: &mut Vm) -> Result<Table> {
        if self.len() >= Table::MAX_ENTRIES {
            return Err(vm.range_error("Too many entries: a collection or object holds at most 16777216"));
        }
        self.copied(vm).inspect(|&table| self.0.set(vm, Table::SUCCESSOR, table))
    }

    /// A table with the entries that are present, and room for more.
    pub(crate) fn copied(self, vm: &mut Vm) -> Result<Table> {
        self.filtered(vm, self.len(), |_| true)
    }

    /// Like [`Table::copied`], with only the `count` entries whose keys are `wanted`.
    #[inline]
    pub(crate) fn filtered(self, vm: &mut Vm, count: usize, wanted: impl Fn(Value) -> bool) -> Result<Table> {
        let capacity = (count + count / 2 + 1).next_power_of_two().clamp(4, Table::MAX_ENTRIES);
        let cell = vm.alloc_filled(Kind::Table, self.0.tag(), Table::words(capacity), Table::EMPTY)?;
        let table = Table::blank(cell, capacity);
        table.0.set(vm, 1, self.0.get(1));
        for entry in self.entries().filter(|&entry| wanted(self.key(entry))) {
            let hash = (self.meta(entry) >> 32) as u32;
            table.append(vm, hash, self.key(entry), self.value(entry), self.attributes(entry));
            vm.check_termination()?;
        }
        Ok(table)
    }

    /// The entries that are present, for a loop that adds and removes none.
    pub fn entries(self) -> impl Iterator<Item = Entry> {
        (0..self.count(Table::USED)).filter(move |&entry| self.key(entry) != Value::TOMBSTONE)
    }

    /// The first entry at or after an iterator's position, in the table that has taken this one's place by now.
    #[inline]
    pub fn seek(mut self, mut position: usize) -> Option<(Table, Entry)> {
        while let Some(successor) = self.0.get(Table::SUCCESSOR).cast::<Table>() {
            position = self.entries().take_while(|&entry| entry < position).count();
            self = successor;
        }
        (position..self.count(Table::USED)).find(|&entry| self.key(entry) != Value::TOMBSTONE).map(|at| (self, at))
    }
}

impl Vm {
    pub const HASH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
    /// The logarithm of the length of a run.
    pub const HASH_RUN: u32 = 6;

    /// A seeded hash under which short runs of consecutive words get consecutive buckets. Counting keys then seldom
    /// collide, and share cache lines.
    #[inline(always)]
    pub fn hash_in_runs(&self, word: u64) -> u32 {
        self.hash_word(word >> Vm::HASH_RUN).wrapping_add(word as u32 % (1 << Vm::HASH_RUN))
    }

    /// A seeded hash of a word.
    #[inline(always)]
    pub fn hash_word(&self, word: u64) -> u32 {
        let product = u128::from(word ^ self.hash_seed) * u128::from(Vm::HASH_FACTOR);
        ((product >> 64) as u64 ^ product as u64) as u32
    }
}
