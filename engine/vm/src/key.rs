//! Property keys. A key is an array index, an interned string or a symbol, and the last two never move, so keys
//! compare and hash as words.

use crate::cell::{CellType, Kind, cell_type};
use crate::shape::SYMBOL_SHAPE;
use crate::string::names;
use crate::{JsString, Result, Units, Value, Vm, number};

/// An index is encoded like an int32, but unsigned. Use [`Key::to_value`] for what a script may see.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Key(Value);

impl Key {
    /// The key of an array index, which `u32::MAX` is not.
    #[inline(always)]
    pub fn index(index: u32) -> Key {
        debug_assert!(index != u32::MAX);
        Key(Value::int32(index as i32))
    }

    #[inline(always)]
    pub(crate) fn of_interned(string: JsString) -> Key {
        Key(string.into())
    }

    /// Interns units. Never fails or collects.
    pub fn intern<'a>(vm: &mut Vm, units: impl Into<Units<'a>>) -> Key {
        let units = units.into();
        Key::without_table(units).unwrap_or_else(|| Key::from_table(vm, units, units.hash()))
    }

    pub fn new(vm: &mut Vm, text: &str) -> Result<Key> {
        if text.is_ascii() && text.len() < 1024 {
            return Ok(Key::intern(vm, text.as_bytes()));
        }
        JsString::new(vm, text)?.to_key(vm)
    }

    #[inline]
    fn without_table(units: Units) -> Option<Key> {
        match units.get(0) {
            None => Some(Key::of_interned(JsString::empty())),
            Some(0x30..=0x39) => units.as_index().map(Key::index),
            Some(unit @ ..256) if units.len() == 1 => Some(Key::of_interned(names::character(unit as u8))),
            Some(_) => None,
        }
    }

    #[inline]
    fn from_table(vm: &mut Vm, units: Units, hash: u32) -> Key {
        Key::find(vm, units, hash, |name| name == units).unwrap_or_else(|| {
            let name = JsString::fixed(vm, units, hash);
            Key::add(vm, name)
        })
    }

    /// Like [`Key::from_table`], for a name that is worth charging, and takes long to compare and to copy.
    #[cold]
    fn from_table_in_pieces(vm: &mut Vm, units: Units, hash: u32) -> Result<Key> {
        match Key::find(vm, units, hash, |name| name.equals(vm, units) == Ok(true)) {
            Some(key) => Ok(key),
            None => JsString::fixed_in_pieces(vm, units, hash).map(|name| Key::add(vm, name)),
        }
    }

    #[inline(always)]
    fn find(vm: &Vm, units: Units, hash: u32, is_same: impl Fn(Units) -> bool) -> Option<Key> {
        let same = |name: &JsString| name.known_hash() == hash && name.flat_units().is_some_and(&is_same);
        vm.names.find(names::spread(hash), same).copied().or_else(|| names::find(units, hash)).map(Key::of_interned)
    }

    fn add(vm: &mut Vm, name: JsString) -> Key {
        let (before, spread) = (vm.names.allocation_size(), |name: &JsString| names::spread(name.known_hash()));
        vm.names.insert_unique(spread(&name), name, spread);
        vm.heap.charge_external(vm.names.allocation_size() - before);
        Key::of_interned(name)
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int32().map(|index| index as u32)
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.0.as_symbol()
    }

    /// The string of a key that is neither an index nor a symbol.
    #[inline]
    pub fn as_name(self) -> Option<JsString> {
        self.0.as_string()
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(Symbol::is_private)
    }

    /// The string or symbol.
    #[inline]
    pub fn to_value(self, vm: &mut Vm) -> Value {
        self.as_index().map_or(self.0, |index| number::index_to_string(vm, index).into())
    }

    /// The key as it is stored in a cell or a [`List`](crate::List).
    #[inline(always)]
    pub fn word(self) -> Value {
        self.0
    }

    /// Takes back what [`Key::word`] gave.
    #[inline(always)]
    pub fn from_word(word: Value) -> Key {
        Key(word)
    }

    /// The key of a value, if that takes no work.
    #[inline(always)]
    pub fn known(value: Value) -> Option<Key> {
        match value.as_cell() {
            Some(cell) if cell.kind() <= Kind::Symbol => cell.optional(JsString::KEY).map(Key),
            Some(_) => None,
            None => value.as_int32().filter(|&index| index >= 0).map(|_| Key(value)),
        }
    }
}

impl std::hash::Hash for Key {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.bits());
    }
}

/// Writes the key as error messages show it.
impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let text = |string: Option<JsString>| string.and_then(JsString::flat_units).unwrap_or(Units::Latin1(&[]));
        let cut = |units: Units<'static>| units.slice(..units.len().min(1000));
        match (self.as_index(), self.as_symbol()) {
            (Some(index), _) => index.fmt(f),
            (_, Some(symbol)) if symbol.is_private() => cut(text(symbol.description())).fmt(f),
            (_, Some(symbol)) => write!(f, "Symbol({})", cut(text(symbol.description()))),
            _ => cut(text(self.as_name())).fmt(f),
        }
    }
}

/// What property operations take as a key.
pub trait IntoKey: Copy {
    fn into_key(self, vm: &mut Vm) -> Key;
}

impl IntoKey for Key {
    #[inline(always)]
    fn into_key(self, _: &mut Vm) -> Key {
        self
    }
}

macro_rules! integer_keys {
    ($($integer:ty),*) => {$(
        impl IntoKey for $integer {
            #[inline(always)]
            fn into_key(self, vm: &mut Vm) -> Key {
                let integer = self as u64;
                if integer < u32::MAX.into() { Key::index(integer as u32) } else { beyond_indices(vm, integer) }
            }
        }
    )*};
}
integer_keys!(u32, u64, usize);

#[cold]
fn beyond_indices(vm: &mut Vm, integer: u64) -> Key {
    Key::intern(vm, integer.to_string().as_bytes())
}

impl JsString {
    #[inline]
    pub fn to_key(self, vm: &mut Vm) -> Result<Key> {
        match self.0.optional(JsString::KEY) {
            Some(key) => Ok(Key(key)),
            None => self.intern(vm),
        }
    }

    #[inline(never)]
    fn intern(self, vm: &mut Vm) -> Result<Key> {
        let units = self.units(vm)?;
        let key = match Key::without_table(units) {
            Some(key) => key,
            None => {
                let hash = self.hash(vm)?;
                match units.len() {
                    ..=4096 => Key::from_table(vm, units, hash),
                    _ => Key::from_table_in_pieces(vm, units, hash)?,
                }
            }
        };
        self.0.set(vm, JsString::KEY, key.0);
        Ok(key)
    }
}

cell_type! {
    /// A word of flags, the symbol itself where a string has its key, and the description.
    Symbol
}

impl Symbol {
    const FLAGS: usize = 1;
    const DESCRIPTION: usize = 3;
    /// A private name or brand. Scripts never hold one as a value, and no reflection or proxy sees it.
    pub const PRIVATE: u64 = 1;
    /// Made by `Symbol.for`.
    pub const REGISTERED: u64 = 2;

    /// Makes a symbol with some of the flags above.
    pub fn new(vm: &mut Vm, description: Option<JsString>, flags: u64) -> Result<Symbol> {
        let description = description.map(|text| text.units(vm).map(|_| text)).transpose()?;
        let cell = vm.alloc_fixed(Kind::Symbol, SYMBOL_SHAPE, Symbol::DESCRIPTION + 1);
        cell.set_bits(Symbol::FLAGS, flags);
        cell.init(JsString::KEY, cell);
        if let Some(description) = description {
            cell.set(vm, Symbol::DESCRIPTION, description);
        }
        Ok(Symbol::wrap(cell))
    }

    /// `Symbol.for`
    pub fn registered(vm: &mut Vm, description: JsString) -> Result<Symbol> {
        let key = description.to_key(vm)?;
        if let Some(&symbol) = vm.registry.0.get(&key) {
            return Ok(symbol);
        }
        // The interned string as the description keeps the key alive for as long as its entry.
        let symbol = Symbol::new(vm, key.as_name().or(Some(description)), Symbol::REGISTERED)?;
        vm.registry.0.insert(key, symbol);
        Ok(symbol)
    }

    pub fn description(self) -> Option<JsString> {
        self.0.load_optional(Symbol::DESCRIPTION)
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.0.bits(Symbol::FLAGS) & Symbol::PRIVATE != 0
    }

    pub fn is_registered(self) -> bool {
        self.0.bits(Symbol::FLAGS) & Symbol::REGISTERED != 0
    }
}

/// The symbols of `Symbol.for`. It is weak, which no script can notice, since nothing may hold such a symbol weakly.
#[derive(Default)]
pub(crate) struct Registry(hashbrown::HashMap<Key, Symbol>);

impl Registry {
    pub(crate) fn sweep(&mut self, is_live: impl Fn(crate::Cell) -> bool) {
        self.0.retain(|_, symbol| is_live(symbol.0));
        self.0.shrink_to(self.0.len() * 2);
    }
}

/// Takes the names among some dead fixed strings out of the table, and gives the bytes by which that shrank.
pub(crate) fn forget_names(
    table: &mut hashbrown::HashTable<JsString>,
    mut dead: impl Iterator<Item = JsString>,
    is_live: impl Fn(crate::Cell) -> bool,
) -> usize {
    let (before, hash) = (table.allocation_size(), |name: &JsString| names::spread(name.known_hash()));
    for string in dead.by_ref().take(table.len() / 4) {
        if let Ok(entry) = table.find_entry(hash(&string), |&name| name == string) {
            entry.remove();
        }
    }
    // For so many, one pass is quicker than a search for each.
    if dead.next().is_some() {
        table.retain(|name| is_live(name.0));
    }
    table.shrink_to(table.len() * 2, hash);
    before - table.allocation_size()
}

impl From<Symbol> for Key {
    #[inline(always)]
    fn from(symbol: Symbol) -> Key {
        Key(symbol.into())
    }
}
