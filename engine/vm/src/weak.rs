//! References and tables that do not keep their targets alive.

use crate::cell::{Kind, cell_type};
use crate::{Array, CellType, Charge, External, Object, Result, Value, Vm};

impl Value {
    /// `CanBeHeldWeakly`
    #[inline]
    pub fn can_be_held_weakly(self) -> bool {
        self.is_object() || self.as_symbol().is_some_and(|symbol| !symbol.is_registered())
    }
}

cell_type!(WeakTarget);

impl WeakTarget {
    pub fn new(vm: &mut Vm, target: Value) -> WeakTarget {
        let cell = vm.alloc(Kind::WeakTarget, 0, 2);
        cell.init(1, target);
        WeakTarget(cell)
    }

    #[inline]
    pub fn get(self) -> Option<Value> {
        self.0.optional(1)
    }

    /// Gives the target, and keeps it alive until the running job ends. The tag is where it was last put in the list
    /// of such targets, so that it gets there once.
    pub fn keep(self, vm: &mut Vm) -> Result<Option<Value>> {
        let Some(target) = self.get() else { return Ok(None) };
        let kept = vm.roots.kept_targets.map_or_else(|| Array::empty(vm), Array::assume);
        if kept.values().get(self.0.tag() as usize) != Some(&target) {
            self.0.set_tag(kept.len() as u32);
            vm.roots.kept_targets = Some(kept.into());
            kept.push(vm, target)?;
        }
        Ok(Some(target))
    }
}

cell_type! {
    /// A hash table with linear probing, whose values live as long as their keys do. Its tag is its capacity. The
    /// collector turns the pair of a dead key into tombstones, as deleting does.
    WeakTable: kind => kind == Kind::Ephemerons
}

impl WeakTable {
    /// The word with the number of pairs that are not vacant.
    const USED: usize = 1;
    const PAIRS: usize = 2;
    const VACANT: Value = Value::HOLE;
    const MAX_CAPACITY: usize = 1 << 28;
    /// What the collector's index of pairs whose keys it has not reached yet may take, for each pair of a table.
    const MARKING_BYTES: usize = 24;

    pub fn new(vm: &mut Vm) -> Result<WeakTable> {
        WeakTable::with_capacity(vm, 4)
    }

    fn with_capacity(vm: &mut Vm, capacity: usize) -> Result<WeakTable> {
        if capacity > WeakTable::MAX_CAPACITY {
            return Err(vm.range_error("Too many entries in a weak collection"));
        }
        let charge = (capacity >= 16).then(|| Charge::new(vm, capacity * WeakTable::MARKING_BYTES)).transpose()?;
        let end = WeakTable::PAIRS + 2 * capacity;
        let cell = vm.alloc_filled(Kind::Ephemerons, capacity as u32, end + 2, WeakTable::VACANT.bits())?;
        cell.set_bits(WeakTable::USED, 0);
        if let Some(charge) = charge {
            // A pair beyond the others, whose key is the table, lives just as long as that.
            let charge = External::new(vm, charge);
            cell.set(vm, end, cell);
            cell.set(vm, end + 1, charge);
        }
        Ok(WeakTable(cell))
    }

    #[inline]
    fn capacity(self) -> usize {
        self.0.tag() as usize
    }

    /// `None` for a value that is in no weak table.
    #[inline]
    fn known_hash(vm: &Vm, key: Value) -> Option<u32> {
        key.as_object().map_or_else(|| key.as_symbol().map(|_| vm.hash_word(key.bits())), Object::known_hash)
    }

    /// The word of the first key on the way from a hash that `stops` the search. A vacant one must.
    #[inline]
    fn probe(self, hash: u32, stops: impl Fn(Value) -> bool) -> usize {
        let word = |index: usize| WeakTable::PAIRS + 2 * (index & (self.capacity() - 1));
        // Identity hashes come in runs, which would make long clusters.
        let mut index = (u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
        while !stops(self.0.get(word(index))) {
            index += 1;
        }
        word(index)
    }

    #[inline]
    fn find(self, vm: &Vm, key: Value) -> Option<usize> {
        let word = self.probe(WeakTable::known_hash(vm, key)?, |other| other == key || other == WeakTable::VACANT);
        (self.0.get(word) == key).then_some(word)
    }

    #[inline]
    pub fn get(self, vm: &Vm, key: Value) -> Option<Value> {
        self.find(vm, key).map(|word| self.0.get(word + 1))
    }

    pub fn delete(self, vm: &Vm, key: Value) -> bool {
        self.find(vm, key).map(|word| self.0.fill(word..word + 2, Value::TOMBSTONE)).is_some()
    }

    /// Takes a key that can be held weakly. Gives the table to use from now on, which may be a new one.
    pub fn set(self, vm: &mut Vm, key: Value, value: Value) -> Result<WeakTable> {
        if let Some(word) = self.find(vm, key) {
            self.0.set(vm, word + 1, value);
            return Ok(self);
        }
        let is_full = self.0.bits(WeakTable::USED) as usize >= self.capacity() / 4 * 3;
        let table = if is_full { self.rebuilt(vm)? } else { self };
        table.insert(vm, key, value);
        Ok(table)
    }

    fn insert(self, vm: &mut Vm, key: Value, value: Value) {
        let hash = key.as_object().map(|object| object.hash(vm)).unwrap_or_else(|| vm.hash_word(key.bits()));
        let word = self.probe(hash, |other| !other.is_cell());
        self.0
            .set_bits(WeakTable::USED, self.0.bits(WeakTable::USED) + u64::from(self.0.get(word) == WeakTable::VACANT));
        // SAFETY: the word is that of a key in this table.
        unsafe { vm.heap.store_pair(self.0.0, self.0.word(word), [key.bits(), value.bits()]) }
    }

    #[inline(never)]
    fn rebuilt(self, vm: &mut Vm) -> Result<WeakTable> {
        let words = || {
            (0..self.capacity()).map(|index| WeakTable::PAIRS + 2 * index).filter(|&word| self.0.get(word).is_cell())
        };
        let count = words().take_while(|_| vm.check_termination().is_ok()).count();
        let table = WeakTable::with_capacity(vm, (count * 2).max(4).next_power_of_two())?;
        for word in words() {
            table.insert(vm, self.0.get(word), self.0.get(word + 1));
            vm.check_termination()?;
        }
        Ok(table)
    }
}
