//! The search in a hash table, as in [`Table::find`], for the keys that need no call.

use super::*;
use crate::ir::{Keys, Type as Ty};
use windlass_vm::{JsString, Object, Table};

impl Lowering<'_> {
    /// [`Vm::hash_word`]
    fn hash_word(&mut self, word: Value) -> Value {
        let (seed, factor) = (self.word(self.addresses.hash_seed as usize), self.word(Vm::HASH_FACTOR as usize));
        let seeded = self.builder.ins().bxor(seed, word);
        let (low, high) = (self.builder.ins().imul(seeded, factor), self.builder.ins().umulhi(seeded, factor));
        let folded = self.builder.ins().bxor(low, high);
        self.builder.ins().ireduce(I32, folded)
    }

    /// The hash of a key of the expected kind. Any other goes to `other`.
    fn hash(&mut self, keys: Keys, key: Value, other: Block) -> Value {
        let given = self.node.given[1];
        match keys {
            Keys::Name | Keys::Any => self.hash_word(key),
            Keys::Int32 => {
                self.require_type(key, Ty::INT32, given, other);
                let (run, low) =
                    (self.builder.ins().ushr_imm_u(key, i64::from(Vm::HASH_RUN)), self.builder.ins().ireduce(I32, key));
                let (start, step) = (self.hash_word(run), self.builder.ins().band_imm_u(low, (1 << Vm::HASH_RUN) - 1));
                self.builder.ins().iadd(start, step)
            }
            Keys::Object => {
                self.require_type(key, Ty::OBJECT, given, other);
                let storage = self.load(I64, key, Object::STORAGE * 8);
                self.load(I32, storage, 0)
            }
            Keys::String => {
                self.require_type(key, Ty::STRING, given, other);
                let hash = self.load(I32, key, JsString::LENGTH * 8 + 4);
                self.leave_if(hash, false, other);
                hash
            }
        }
    }

    pub(super) fn find(&mut self, keys: Keys) -> Value {
        let (table, key) = (self.input(0), self.input(1));
        let by_helper = |this: &mut Self| {
            let word = this.call_rarely(&runtime::FIND, &[table, key], this.node.origin);
            this.builder.ins().ireduce(I32, word)
        };
        if keys == Keys::Any {
            return by_helper(self);
        }
        let [other, absent] = [(); 2].map(|()| self.builder.create_block());
        let (hash, step, join) = (self.hash(keys, key, other), self.join(I32), self.join(I32));
        let capacity = self.load(I32, table, Table::CAPACITY * 8);
        let mask = self.builder.ins().iadd_imm_s(capacity, -1);
        let bucket = self.builder.ins().band(hash, mask);
        let (bucket, links) = (self.indexed(table, bucket, 4), self.builder.ins().ushr_imm_u(capacity, 1));
        let first = self.load(I32, bucket, Table::BUCKETS * 8);
        self.jump(step, &[first]);

        let link = self.enter_join(step);
        let number = self.builder.ins().ushr_imm_u(link, 2);
        self.leave_if(number, false, absent);
        let words = self.builder.ins().imul_imm_s(number, Table::ENTRY_WORDS as i64);
        let entry = self.builder.ins().iadd(words, links);
        let entry = self.builder.ins().iadd_imm_s(entry, (Table::BUCKETS - Table::ENTRY_WORDS) as i64);
        let address = self.indexed(table, entry, 8);
        let candidate = self.load(I64, address, 0);
        let (differs, next, found) = (
            self.builder.ins().icmp(IntCC::NotEqual, candidate, key),
            self.builder.create_block(),
            self.builder.create_block(),
        );
        self.split(differs, (next, found));

        self.enter(next);
        if keys == Keys::String {
            let stored = self.load(I32, address, 20);
            let difference = self.builder.ins().bxor(stored, hash);
            let difference = self.builder.ins().band_imm_u(difference, i64::from(Table::HASH_MASK));
            self.leave_if(difference, false, other);
        }
        let link = self.load(I32, address, 16);
        self.jump(step, &[link]);
        self.enter(found);
        self.jump(join, &[entry]);
        self.enter(absent);
        let none = self.builder.ins().iconst(I32, -1);
        self.jump(join, &[none]);
        let finish = |this: &mut Self| {
            let entry = by_helper(this);
            this.jump(join, &[entry]);
        };
        match keys {
            Keys::Name => {}
            // Many programs look up strings that they have just made.
            Keys::String => {
                self.enter(other);
                finish(self);
            }
            _ => self.cold(other, finish),
        }
        self.enter_join(join)
    }
}
