//! The record of one scope's captured variables. Its tag is their number.

use crate::cell::{Kind, cell_type};
use crate::{Result, Value, Vm};

cell_type!(Scope);

impl Scope {
    pub const PARENT: usize = 1;
    pub const FIRST_VARIABLE: usize = 2;

    /// Makes a record whose variables all hold `initial`, which is no pointer.
    #[inline]
    pub fn new(vm: &mut Vm, parent: Value, size: u32, initial: Value) -> Result<Scope> {
        let words = Scope::FIRST_VARIABLE + size as usize;
        let cell = vm.alloc_sized(Kind::Scope, size, words)?;
        cell.fill(Scope::FIRST_VARIABLE..words, initial);
        cell.set(vm, Scope::PARENT, parent);
        Ok(Scope(cell))
    }

    #[inline]
    pub fn copy(self, vm: &mut Vm) -> Result<Scope> {
        let words = Scope::FIRST_VARIABLE + self.0.tag() as usize;
        let cell = vm.alloc_sized(Kind::Scope, self.0.tag(), words)?;
        (Scope::PARENT..words).for_each(|word| cell.set(vm, word, self.0.get(word)));
        Ok(Scope(cell))
    }

    #[inline(always)]
    pub fn parent(self) -> Value {
        self.0.get(Scope::PARENT)
    }

    /// The record `depth` parents up, which the bytecode guarantees to exist.
    #[inline(always)]
    pub fn ancestor(self, depth: u16) -> Scope {
        (0..depth).fold(self, |scope, _| scope.0.load(Scope::PARENT))
    }

    #[inline(always)]
    pub fn get(self, index: u32) -> Value {
        debug_assert!(index < self.0.tag());
        self.0.get(Scope::FIRST_VARIABLE + index as usize)
    }

    #[inline(always)]
    pub fn set(self, vm: &mut Vm, index: u32, value: Value) {
        debug_assert!(index < self.0.tag());
        self.0.set(vm, Scope::FIRST_VARIABLE + index as usize, value);
    }
}
